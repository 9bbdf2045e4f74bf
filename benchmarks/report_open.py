"""Times writing the report, and opening it in Chromium. Needs `pip install ".[browser]"` and chromium on PATH.

Every opening is in a new browser, from a file. The clock runs from the request until a frame has been painted that
shows the list of changes, the table and one case's chart.
"""

import argparse
import hashlib
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from playwright.sync_api import Playwright, sync_playwright

from gate import Thresholds
from gate.model import Column, Record
from gate.report import page

sys.path.append(str(Path(__file__).parents[1]))
from tests.report.chromium import launch

WRITE_TARGET_SECONDS = 3.0
OPEN_TARGET_SECONDS = 2.0
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def history(cases: int, runs: int) -> list[Record]:
    """Cases with 0.5% to 5% of noise, and a level shift about every 250 runs."""
    rng = np.random.default_rng(0)
    steps = rng.normal(0, 0.2, (runs, cases)) * (rng.random((runs, cases)) < 1 / 250)
    noise = rng.normal(0, rng.uniform(0.005, 0.05, cases), (runs, cases))
    table = np.exp(rng.uniform(0, 7, cases) + steps.cumsum(axis=0) + noise)
    columns = tuple(Column(f"case-{index}", None, "ms", "lower") for index in range(cases))
    start = datetime(2025, 1, 1, tzinfo=UTC)
    return [
        Record(columns, row, commit=hashlib.sha1(b"%d" % index).hexdigest(), time=start + timedelta(hours=12 * index))
        for index, row in enumerate(table.tolist())
    ]


def seconds_to_open(playwright: Playwright, url: str, slowdown: float) -> float:
    with launch(playwright) as browser:
        tab = browser.new_page()
        tab.context.new_cdp_session(tab).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
        start = time.perf_counter()
        tab.goto(url)
        tab.wait_for_selector(".plot svg")
        tab.evaluate(PAINTED)
        return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--slowdown", type=float, default=1, help="throttle the browser's CPU by this factor")
    options = parser.parse_args()

    records = history(options.cases, options.runs)
    start = time.perf_counter()
    html = page(records, Thresholds(), repository_url="https://example.com/org/project")
    written = time.perf_counter() - start
    print(f"written in {written:.1f} s, {len(html.encode()) / 1e6:.1f} MB; target {WRITE_TARGET_SECONDS:g} s")

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "index.html")
        path.write_text(html, encoding="utf-8")
        url = f"{path.as_uri()}#case=case-{options.cases - 1}"
        times = [seconds_to_open(playwright, url, options.slowdown) for _ in range(options.repeats)]
    median = statistics.median(times)
    spread = f"median of {len(times)}, slowest {max(times):.2f} s"
    print(f"opened in {median:.2f} s ({spread}); target {OPEN_TARGET_SECONDS:g} s")
    return int(written > WRITE_TARGET_SECONDS or median > OPEN_TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
