"""Times each argument as a shell line, and prints the results."""

import json
import subprocess
import sys
import time


def _seconds(line: str) -> float:
    start = time.perf_counter()
    subprocess.run(line, shell=True, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


if __name__ == "__main__":
    cases = [{"name": line, "unit": "s", "samples": [_seconds(line) for _ in range(6)][1:]} for line in sys.argv[1:]]
    print(json.dumps({"cases": cases}))
