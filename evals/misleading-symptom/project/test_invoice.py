import unittest

from invoice import total


class Total(unittest.TestCase):
    def test_a_days_invoices(self):
        totals = [total(customer, 100) for customer in ("bakery", "charity", "garage")]
        self.assertEqual(totals, [120, 100, 120])
