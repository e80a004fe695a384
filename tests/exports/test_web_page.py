import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.exports import lakes

BROWSERS = (
    "chromium",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture
def visit(outside_program):
    """Opens a file in Chromium, offline. A script error or any other request fails the test."""
    chromium = outside_program("chromium", next(filter(None, map(shutil.which, BROWSERS)), None))
    troubles = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)

        def visit(path, **options):
            page = browser.new_context(offline=True, **options).new_page()
            page.on("pageerror", troubles.append)
            page.on("console", lambda message: troubles.append(message.text))
            page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))
            page.goto(path.as_uri())
            return page

        yield visit
        browser.close()
    assert not troubles


def shown(page):
    return page.locator(".dataset:not([hidden]) > summary b").all_text_contents()


def test_search_and_filters_narrow_the_datasets_down(sample, export, visit):
    path = export(sample.file, "lake.html").path
    page = visit(path)
    assert shown(page) == list(sample.datasets)

    page.fill("#search", "Customer ID")
    assert shown(page) == ["customers", "orders"]
    assert page.locator("tr.match:visible td.name").all_text_contents() == ["customer_id"] * 2
    assert page.inner_text("#count") == "2 of 25 datasets"
    page.fill("#search", "gepruft")
    assert shown(page) == ["Lieferanten"]
    page.fill("#search", "no such (thing[")
    assert page.is_visible("#nothing")
    page.fill("#search", "")
    page.check("#with-findings")
    page.select_option("#format", "parquet")
    assert shown(page) == ["orders", "sensor_readings"]

    assert shown(visit(path, java_script_enabled=False)) == list(sample.datasets)


def test_hostile_names_and_notes_show_as_typed(hostile, export, visit):
    page = visit(export(hostile.file, "lake.html").path)

    page.fill("#search", "</script>")

    assert sorted(shown(page)) == sorted(hostile.datasets)
    assert lakes.MARKUP in page.locator("td.name").all_text_contents()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.evaluate("window.hacked") is None


def test_the_page_says_what_changed_since_the_last_scan(lake, write, run, export, visit, tmp_path):
    write("towns.csv", "town,people,area,county\nAyr,46000,5,Ayrshire\n")
    run("scan", lake, "--catalog", tmp_path / "lake.catalog")
    write("towns.csv", "town,people,area\nAyr,46000,5\n")
    run("scan", tmp_path / "lake.catalog")

    page = visit(export(tmp_path / "lake.catalog", "lake.html").path)

    assert "county" in page.inner_text("#changes tr:has(.bad)")
    page.click("#changes a >> nth=0")
    page.wait_for_selector(".dataset[open]")
