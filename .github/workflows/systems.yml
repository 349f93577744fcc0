# The demonstration drives the whole loop through real processes, locks and copies on each system.
name: systems
on: [push, pull_request]
permissions:
  contents: read
jobs:
  loop:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.9", "3.x"]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bin/inquest --version
      - run: python examples/demo.py
      - if: matrix.python == '3.x'
        run: |
          python -m pip install --requirement requirements.lock
          python -m mypy
          python -m pytest tests/case/test_rules.py tests/case/test_conversations.py tests/classifier tests/system/test_redaction.py
      - if: matrix.python == '3.x' && matrix.system == 'macos-latest'
        run: sh tests/run
