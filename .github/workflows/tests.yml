# The README's commands, on each system. `.ci/run` has the rest of the checks, for Linux.
name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: With make
        if: runner.os != 'Windows'
        run: |
          make run
          make test

      - name: Without make
        if: runner.os == 'Windows'
        shell: bash # It stops at the first command that fails.
        run: |
          python -m pip install "pip>=25.1"
          python -m pip install --editable . --group test
          war no-edge
          pytest -n auto -m "not slow"
