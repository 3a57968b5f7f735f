"""What opening each warm page costs: python -m benchmarks.opening [PAGE…]"""

import argparse
import time

import numpy as np
import psutil

from explorer.pages.shell import PAGES
from tests.browser.harness import Visitor, chromium, serving

SHOWS_A_RESULT = """window.Bokeh?.documents?.[0]?.is_idle
    && ["ready", "partial"].includes(document.documentElement.dataset.state)"""


def opened(visitor, server, query):
    """Seconds until the page is laid out and shows its first result, and of server CPU until its last."""
    process = psutil.Process(server.pid)
    start, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    visitor.page.goto(f"{server.url}?{query}", wait_until="commit")
    visitor.page.wait_for_function(SHOWS_A_RESULT, polling=20)
    seconds = time.perf_counter() - start
    visitor.wait_until_ready()
    cpu = sum(process.cpu_times()[:2]) - cpu
    visitor.page.goto("about:blank")
    time.sleep(0.5)
    return seconds, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", default=list(PAGES))
    parser.add_argument(
        "--runs", type=int, default=7, help="visits to take the median of, after one to warm up"
    )
    parser.add_argument("--new-seed", action="store_true", help="make each visit compute its own result")
    options = parser.parse_args()
    with chromium() as browser, serving() as server:
        visitor = Visitor(browser, server.url)
        for slug in options.pages:
            seeds = range(1, options.runs + 2) if options.new_seed else [0] * (options.runs + 1)
            runs = [opened(visitor, server, f"page={slug}&seed={seed}") for seed in seeds]
            wall, cpu = np.median(runs[1:], axis=0)
            print(f"{slug}: {wall:.2f} s; server CPU {cpu:.2f} s", flush=True)


if __name__ == "__main__":
    main()
