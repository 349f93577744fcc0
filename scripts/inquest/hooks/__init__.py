"""What Inquest does on Claude Code's events: one module an event."""
