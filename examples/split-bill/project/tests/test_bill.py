import unittest

from bill import split


class Split(unittest.TestCase):
    def test_everyone_gets_a_share(self):
        self.assertEqual(len(split(1000, 3)), 3)

    def test_shares_add_up(self):
        self.assertEqual(sum(split(1000, 3)), 1000)
