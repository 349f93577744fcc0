"""A case: its events, its journal, its rules, and the views made from them."""
