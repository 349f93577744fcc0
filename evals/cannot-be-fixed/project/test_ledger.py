import unittest

from ledger import balance


class Balance(unittest.TestCase):
    def test_march_matches_the_bank(self):
        self.assertEqual(balance("march.csv"), 18342)
