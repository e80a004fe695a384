import json
import threading

import pytest
from PySide6.QtCore import Qt

from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import size_text
from catalog_gui.study.copies import matching
from catalog_gui.study.keys.search import JoinSearch
from catalog_gui.study.reading import read_one
from catalog_gui.workspace.user_data import cache_folder
from tests.gui.steps import indexes, pick_file, press, texts, trigger
from tests.s3_server import bucket

__all__ = ["bucket"]

STAFF = "id,mail,grade\n" + "".join(f"{n},kim{n}@example.com,band-{n % 3}\n" for n in range(30))


@pytest.fixture(autouse=True)
def drive(write):
    write("hr/staff.csv", STAFF)
    write("old/people.csv", STAFF)
    write("shop/prices.csv", "item,price\nnut,1\nbolt,2\n")


def studied(window):
    return [bool(dataset.studied) for dataset in window.document.catalog.datasets]


def show(window, folder):
    window.document.dataset_wanted.emit(
        next(d.id for d in window.document.catalog.datasets if d.folder == folder)
    )
    return window.explorer.dataset_page


def test_a_scan_is_followed_by_a_study_that_names_the_copy_and_its_original(open_window):
    window = open_window()

    page = show(window, "old")
    assert page.about.study_line.text.text().startswith("Identical to ")
    press(page, "Show the original")
    assert page.about.study_line.text.text() == "The original of 1 copy: old/people.csv."
    assert not show(window, "shop").about.study_line.isVisible()


def test_the_count_of_copies_is_unknown_until_they_are_compared_and_waits_for_no_later_step(
    window, lake, qtbot, settle, monkeypatch
):
    released = {"compared": threading.Event(), "joined": threading.Event()}

    def held(name, work):
        def wait(*given):
            while not released[name].wait(0.01):
                yield Progress(f"Not yet {name}")
            return (yield from work(*given))

        return wait

    monkeypatch.setattr(matching, "likenesses", held("compared", matching.likenesses))
    monkeypatch.setattr(JoinSearch, "run", held("joined", JoinSearch.run))
    card = window.explorer.overview.cards["Copies"]
    window.open(str(lake))
    qtbot.waitUntil(lambda: window.status.text.text() == "Not yet compared…")
    window.document.publish()
    qtbot.waitUntil(lambda: len(window.explorer.overview.briefing.register) == 2)
    assert (card.headline.count, card.headline.detail) == (None, "3 not compared")

    released["compared"].set()

    qtbot.waitUntil(lambda: card.headline.count == 1)
    released["joined"].set()
    settle(window.document)


def test_a_copy_is_marked_and_listed_after_the_live_datasets(open_window, write):
    write("Backup/list.csv", STAFF)
    write("Zoo/pens.csv", "pen,area\n1,2\n")
    explorer = open_window().explorer

    assert texts(explorer.overview.datasets.table, 1) == ["hr", "shop", "Zoo", "Backup", "old"]
    for view in (explorer.tree, explorer.overview.datasets.table):
        tips = [each.data(Qt.ItemDataRole.ToolTipRole) for each in indexes(view.model())]
        assert sum("copy of another dataset" in tip for tip in tips) == 2


def test_a_paused_study_stays_paused_and_goes_on_after_a_restart(window, lake, qtbot, settle, monkeypatch):
    released = threading.Event()

    def held(lake, cache, assignment, **options):
        while assignment.dataset.folder != "shop" and not released.wait(0.01):
            yield Progress("Studying")
        return (yield from read_one(lake, cache, assignment, **options))

    monkeypatch.setattr("catalog_gui.workspace.contents.studying.read_one", held)
    window.open(str(lake))
    qtbot.waitUntil(lambda: window.status.text.text() == "Studying 1 of 3 datasets")
    press(window.status, "Pause")
    settle(window.document)
    assert studied(window) == [False, False, True]
    assert "The study is paused" in window.status.text.text()
    released.set()
    window.document.scan()
    settle(window.document)
    assert window.status.resume_button.isVisible()
    assert studied(window) == [False, False, True]

    file = window.document.workspace.catalog_file
    window.close_catalog()
    window.open(str(file))
    settle(window.document)

    assert studied(window) == [True, True, True]


def test_a_profile_is_there_when_opened_and_reads_sensitive_values_only_on_request(open_window, settle):
    window = open_window()
    page = show(window, "hr")
    page.show_tab("Profile")
    settle(window.document)
    panel = page.panel("Profile")
    assert texts(panel.view, 4) == ["0 – 29", "not kept", "band-0 – band-2"]

    press(panel, "Read all values")
    settle(window.document)

    assert texts(panel.view, 4)[1].startswith("kim0@example.com")


def test_the_cache_is_cleared_from_the_menu(open_window, settle):
    window = open_window()
    assert list(cache_folder().glob("*/*"))

    trigger(window.menuBar(), "Catalog", "Clear the cache")
    settle(window.document)

    assert not list(cache_folder().glob("*/*"))
    assert studied(window) == [True, True, True]


def test_the_cleanup_list_shows_the_space_and_exports(open_window, settle, tmp_path):
    window = open_window()
    overview = window.explorer.overview
    overview.cards["Copies"].click()
    assert texts(overview.cleanup.table) == ["old/people.csv"]
    assert overview.cleanup.summary.text() == f"1 copy takes {len(STAFF)} bytes."

    press(overview, "Export")
    pick_file(window, tmp_path / "list.csv")
    settle(window.document)

    assert "old/people.csv" in (tmp_path / "list.csv").read_text()


def test_a_copy_is_not_reported_again_as_having_the_same_columns(open_window, write):
    for path in ("music/customer.csv", "backup/customer.csv"):
        write(path, "id,town,total,day,rep\n1,Bern,2.5,2024-01-02,a\n")
    window = open_window()

    assert [f.kind for d in window.document.catalog.datasets for f in d.findings] == ["same-schema"]
    assert not window.explorer.overview.briefing.findings


def test_the_overview_counts_a_file_of_several_tables_once(open_window, write, lake):
    lists = {"nuts": [{"size": n} for n in range(900)], "shops": [{"town": f"t{n}"} for n in range(900)]}
    write("stock.json", json.dumps(lists))
    window = open_window()

    size = size_text(sum(file.stat().st_size for file in lake.rglob("*.*")))
    assert window.explorer.overview.cards["Datasets"].headline.detail.endswith(size)
    assert len(window.document.catalog.datasets) == 5


def test_a_bucket_is_studied_only_when_asked(open_window, bucket, lake, settle):
    bucket.upload(lake)
    window = open_window(bucket.root)
    assert studied(window) == [False, False, False]

    trigger(window.menuBar(), "Catalog", "Study the contents")
    settle(window.document)

    assert studied(window) == [True, True, True]


def test_an_unstudied_bucket_gets_no_all_clear_but_an_offer_with_its_cost(open_window, bucket, lake, settle):
    bucket.upload(lake)
    window = open_window(bucket.root)
    overview, offer = window.explorer.overview, window.status.bucket_button
    for card in ("Copies", "Personal data"):
        overview.cards[card].click()
    for panel, step in ((overview.cleanup, "compared"), (overview.register, "studied")):
        assert panel.table.empty_text.startswith(f"3 datasets have yet to be {step}")
    assert offer.isVisible()
    assert size_text(sum(file.stat().st_size for file in lake.rglob("*.*"))) in offer.text()

    offer.click()
    settle(window.document)

    assert (studied(window), offer.isVisible()) == ([True, True, True], False)


def test_resuming_the_study_of_a_folder_downloads_no_bucket(open_window, bucket, settle):
    bucket.put("sales.csv", b"id,total\n1,5\n")
    window = open_window()
    window.document.add_root(bucket.root, "cloud")
    settle(window.document)
    window.study.pause()

    window.status.resume_button.click()
    trigger(window.menuBar(), "Catalog", "Find personal data")
    settle(window.document)

    assert sorted(studied(window)) == [False, True, True, True]


def test_a_study_promises_no_end_by_the_pace_of_its_small_datasets(window, lake, qtbot, settle, monkeypatch):
    released = {folder: threading.Event() for folder in ("shop", "hr", "old")}

    def held(lake, cache, assignment, **options):
        while not released[assignment.dataset.folder].wait(0.01):
            yield Progress("Studying")
        return (yield from read_one(lake, cache, assignment, **options))

    monkeypatch.setattr("catalog_gui.workspace.contents.studying.read_one", held)
    monkeypatch.setattr("catalog_gui.gui.widgets.status_bar._SECONDS_BEFORE_A_FORECAST", 0)
    window.open(str(lake))
    qtbot.waitUntil(lambda: window.status.text.text() == "Studying 0 of 3 datasets")
    released["shop"].set()
    qtbot.waitUntil(lambda: window.status.text.text() == "Studying 1 of 3 datasets")
    forecast = window.status.time_left.text()
    for each in released.values():
        each.set()
    settle(window.document)

    assert forecast == ""
