"""The steps that commands and hooks share: each uses the packages below, and records its result."""
