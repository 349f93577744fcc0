"""Claude Code itself: its agents, prompts, transcripts and installs."""
