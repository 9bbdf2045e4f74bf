name: setup-python
description: Stands in for actions/setup-python, with a fresh environment of this machine's Python.
inputs:
  python-version:
    description: Not used.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/python"
        echo "$RUNNER_TEMP/python/bin" >> "$GITHUB_PATH"
