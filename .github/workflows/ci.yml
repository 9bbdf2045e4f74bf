name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[test]"
      - run: python -m pytest

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # The example is a regression. This workflow's token is read-only, so the pull request is left alone.
      - id: gate
        continue-on-error: true
        uses: ./ # zizmor: ignore[self-repository] actionlint does not know the newer syntax yet
        with:
          mode: check
          results: examples/oneflow/results.txt
          history: examples/oneflow/history
      - name: The step failed, and for the right reason
        shell: bash
        env:
          SEEN: ${{ steps.gate.outcome }} ${{ steps.gate.outputs.outcome }}
        run: test "$SEEN" = "failure regression"

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: .ci/run lint install

  docker:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: docker build --tag speed-gate .
      - name: The image finds the example's regression
        run: |
          status=0
          docker run --rm --volume "$PWD:/repo" speed-gate \
            check examples/oneflow/results.txt --history examples/oneflow/history || status=$?
          test "$status" = 1
