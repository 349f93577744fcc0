"""What `bin/inquest` starts. A script, unlike `-m`, keeps the user's folder off the import path."""

import os
import sys

if __name__ == "__main__":
    sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
    from inquest.cli.main import main

    sys.exit(main())
