"""The examples and the training behind `inquest.hooks.classifier`."""

import benchmarks.harness  # noqa: F401 (puts the product on the import path)
