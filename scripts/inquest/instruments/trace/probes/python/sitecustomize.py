"""Python imports this at start-up, because its folder is first on PYTHONPATH."""

import os
import sys


def _start() -> None:
    if sys.version_info[:2] >= (3, 8) and "INQUEST_PROBE" in os.environ:
        __import__("inquest_probe").install()


def _hand_over() -> None:
    """Leave the import path as the program expects it, and run the `sitecustomize` that this one hides."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        sys.modules[__name__] = own
        if error.name != __name__:
            raise


try:
    _start()
finally:
    _hand_over()
