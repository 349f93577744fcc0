"""Reading Claude Code's transcripts, to notice an interrupted conversation and recover its work."""
