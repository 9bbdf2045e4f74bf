name: speed
on:
  push:
    branches: [main]
  pull_request:
permissions: {}
jobs:
  speed:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: python -m pip install .
      - uses: ./ # zizmor: ignore[self-repository] actionlint does not know the newer syntax yet
        with:
          run: python benchmarks/suite.py
          thresholds: benchmarks/thresholds.yaml
          timeout: 900
