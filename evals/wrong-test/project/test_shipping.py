import unittest

from shipping import fee


class Fee(unittest.TestCase):
    def test_a_small_order(self):
        self.assertEqual(fee(49), 5)

    def test_an_order_at_the_threshold(self):
        self.assertEqual(fee(50), 5)
