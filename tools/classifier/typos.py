"""Slips of the keyboard for the words that matter most, worked out ahead so that the hook need not."""

WORDS = {
    "broken": "broken crashes crashed crashing failing failed freezes",
    "failure": "crash fails failure timeout",
    "fault": "error errors exception",
    "trouble": "problem issue",
    "wrong": "wrong incorrect disappears",
    "odd": "blank empty missing nothing",
    "not": "doesnt isnt didnt arent",
    "behave": "work working loading showing happens connect start",
    "still": "still again keeps",
    "got": "getting",
}
# Slips that are words in their own right.
REAL = "bank cash cashed cashes cashing dint filed filing keep lading noting sill sowing star stat"


def slips(word):
    """Two letters swapped, or one dropped or doubled. The first letter is seldom the one mistyped."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail[:1] + letter + tail[1:]
        yield head + letter * 2 + tail
        if len(word) > 4:
            yield head + tail


def misspellings():
    """Each slip with the role of the word that was meant."""
    return {
        slip: role
        for role, words in WORDS.items()
        for word in words.split()
        for slip in slips(word)
        if slip not in REAL.split()
    }
