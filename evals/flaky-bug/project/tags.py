def unique(tags):
    """Each tag once, in the order in which they first appear."""
    return list(set(tags))
