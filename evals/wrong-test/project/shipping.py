def fee(total):
    """See README.md for the rule."""
    return 0 if total >= 50 else 5
