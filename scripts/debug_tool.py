#!/usr/bin/env python3
"""The `inquest` command with JSON as its default output, for programs."""

import os
import sys

if __name__ == "__main__":
    sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
    from launch import prepare

    prepare(as_json=True)
    from inquest.cli.main import main

    sys.exit(main(json_default=True))
