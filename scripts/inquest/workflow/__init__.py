"""What each command does: it composes the subjects and records the result."""
