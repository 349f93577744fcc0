"""What differs between a run that works and one that doesn't."""
