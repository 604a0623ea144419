name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # NIST's files are not in this repository, so the tests that read them are skipped here.
  POLYTUTOR_NO_SHARED: "1"

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        include:
          - python: "3.11"
            on-lowest-versions: tests
          - python: "3.13"
            on-lowest-versions: none
    env:
      UV_PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run ${{ matrix.on-lowest-versions }}

  portable:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install uv
      - run: uv pip install --system --constraint constraints.txt --editable . --group dev
      - run: pytest -n auto "@tests/portable.txt"
