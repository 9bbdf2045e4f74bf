#!/usr/bin/env bash
# Usage: setup.sh FOLDER. Builds the action's own environment under FOLDER and prints the path of its Python.
set -euo pipefail

script=${BASH_SOURCE[0]//\\//}
cache=${RUNNER_TOOL_CACHE:-/nonexistent}
cache=${cache//\\//}

# The Python on PATH is the project's, and may be any version. Hosted runners keep others in their tool cache.
for python in python3 python python3.1{4,3,2,1} "$cache"/Python/3.1[1-4].*/*/{bin/python3,python.exe}; do
  if "$python" -I "${script%setup.sh}bootstrap.py" --probe >/dev/null 2>&1; then
    exec "$python" -I -X utf8 "${script%setup.sh}bootstrap.py" "$1"
  fi
done

echo "::error title=speed-gate::This runner has no CPython 3.11 to 3.14 with pip." \
  "Install one, or put actions/setup-python before this step." >&2
exit 2
