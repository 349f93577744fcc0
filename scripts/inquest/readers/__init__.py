"""Reading text that others wrote: stack traces and front matter."""
