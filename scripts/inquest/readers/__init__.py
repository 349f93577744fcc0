"""Reading text that others wrote: stack traces, front matter, and the roles of a project's files."""
