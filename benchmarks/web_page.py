"""How quickly the web page of 5,000 datasets answers in Chromium, in the CPU time of its main thread."""

import shutil
import tempfile
from collections import deque
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.exports import DATASETS, make_dataset
from benchmarks.measuring import report_time
from catalog_gui.exports.targets import TARGETS
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.workspace.exporting import export_catalog

GOAL_SECONDS = 0.1
SEARCHES = ("column 17 means", '"table 42"', "part 2025", "nothing")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def measure(page, path: Path) -> None:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    def cost(action) -> float:
        before = busy()
        action()
        page.evaluate(PAINTED)
        return busy() - before

    page.goto(path.as_uri())
    loaded = busy()
    page.wait_for_function("() => !document.getElementById('search').ariaBusy", polling=250)
    print(f"Loaded after {loaded:.1f} s, and indexed after {busy():.1f} s")
    # By the page's own methods: Playwright's selectors would walk the whole page in the measured thread.
    for words in SEARCHES:
        page.evaluate("document.getElementById('search').select()")
        slowest = max(cost(partial(page.keyboard.type, key)) for key in words)
        report_time(f"Slowest key of {words}", slowest, GOAL_SECONDS)
    for name, selector in (
        ("Overview", "#home"),
        ("A dataset", "#results a"),
        ("Findings", "[href='#findings']"),
    ):
        click = partial(page.evaluate, "selector => document.querySelector(selector).click()", selector)
        report_time(name, cost(click), GOAL_SECONDS)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        datasets = tuple(map(make_dataset, range(DATASETS)))
        catalog = Catalog(roots=(Root(address=folder, base=folder),), name="lake", datasets=datasets)
        path, target = Path(folder, "lake.html"), next(each for each in TARGETS if each.name == "html")
        deque(export_catalog(catalog, None, path, target), maxlen=0)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_context(offline=True).new_page()
        page.set_default_timeout(300_000)
        measure(page, path)


if __name__ == "__main__":
    main()
