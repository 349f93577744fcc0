"""One module a command: `configure(parser)` declares its flags, and `run(args)` returns a Reply."""
