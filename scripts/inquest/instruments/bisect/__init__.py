"""Finding what breaks a command: a commit, uncommitted hunks, part of an input, or other tests."""
