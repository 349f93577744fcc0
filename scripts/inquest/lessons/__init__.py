"""What closed cases taught: lessons, their recall, and friction notes."""
