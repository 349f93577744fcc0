"""Facts from the running program: diagnose, locate, trace, bisect, compare."""
