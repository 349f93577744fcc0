"""Finding out which agents Claude Code has (`agents`), and what it sends to the model (`prompt`)."""
