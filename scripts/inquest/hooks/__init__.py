"""What Inquest does on Claude Code's hook events."""
