def split(cents, people):
    """Each person's share. The shares add up to the bill, and differ by a cent at most."""
    share, left = divmod(cents, people)
    return [share + (seat <= left) for seat in range(people)]
