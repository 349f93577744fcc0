import unittest

from tags import unique


class Unique(unittest.TestCase):
    def test_repeats_are_dropped(self):
        self.assertEqual(unique(["sale", "new", "sale"]), ["sale", "new"])
