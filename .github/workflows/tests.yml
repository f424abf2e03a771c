# The README's commands on each system, and all of `make test-all` on Debian.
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
          python -m pip install --editable ".[classroom]" --group test
          war no-edge
          pytest -n auto -m "not slow"

  all:
    strategy:
      fail-fast: false
      matrix:
        target:
          - lint
          - lint-workflow
          - test
          - test-slow
          - test-audit
          - test-wheel
          - test-extras
          - test-training
          - test-oldest
          - test-oldest-extras
          - test-newest
          - test-numbas
    runs-on: ubuntu-latest
    container:
      image: python:3.11-bookworm # The tests drive Debian's browsers.
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/install-packages
      - run: make ${{ matrix.target }}
