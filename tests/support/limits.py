"""Tests of what happens at a time limit, which hold on a machine of any speed."""


def with_enough_time(attempt, got_far_enough):
    """The result of `attempt(seconds)` for the first limit that let the program get to where it hangs.

    The limit starts short and grows, so a quick machine waits little and a loaded one doesn't fail.
    """
    for seconds in (1, 4, 16, 64):
        if got_far_enough(result := attempt(seconds)):
            break
    return result
