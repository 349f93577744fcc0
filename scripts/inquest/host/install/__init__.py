"""Installing the plugin into Claude Code (`setup`), and checking the install (`doctor`)."""
