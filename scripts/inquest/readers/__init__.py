"""Other programs' output: test results and stack traces."""
