"""Reads the edits to tests. Runs of the old tests decide, in `checks/tamper.py`, and this explains them."""
