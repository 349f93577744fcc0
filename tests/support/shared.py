"""Inputs that belong to other people, kept beside the checkout and never in it."""

from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
DATA = REPOSITORY.parent / "shared" / "data"


def shared_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the outside data set {name} is absent")
    return DATA / name
