"""The examples and the training behind `inquest.hooks.meaning`."""

import benchmarks.harness  # noqa: F401 (puts the product on the import path)
