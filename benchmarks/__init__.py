"""Measurements. `python -m benchmarks` runs them all, and `python -m benchmarks.NAME` runs one."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))
