"""Remakes the pictures in docs/images from the sample lake. It needs Chromium and pngquant.

.venv/bin/python -m docs.screenshots
.venv/bin/python -m docs.screenshots FOLDER    # every screen, light and dark, small and large
"""

import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from playwright.sync_api import sync_playwright
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from catalog_gui.__main__ import main as run_command
from catalog_gui.gui.actions.catalog import deliver_to_sample, open_sample
from catalog_gui.gui.app import start_application
from catalog_gui.gui.dialogs.classifier.dialog import edit_classifiers
from catalog_gui.gui.dialogs.connection import ConnectionDialog
from catalog_gui.gui.dialogs.schedule import edit_schedule
from catalog_gui.gui.main_window import MainWindow
from catalog_gui.model.notes import NoteEdit
from catalog_gui.study.briefing import Topic
from tests.exports.test_web_page import BROWSERS, OFFLINE
from tests.gui.pattern_editor.steps import point_at

DOCS = Path(__file__).parent
SIZE = (1280, 720)
FIELD_NOTES = {
    "order_id": "Given at checkout",
    "customer_id": "Who placed the order",
    "discount": "A share, from 0 to 1",
}


def settle(window):
    for _ in range(20):
        while window.document.jobs.running:
            QApplication.processEvents()
            time.sleep(0.01)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QApplication.processEvents()
        time.sleep(0.02)


def named(window, name):
    return next(dataset for dataset in window.document.catalog.datasets if dataset.name == name)


def write_notes(window):
    orders = named(window, "orders")
    reviewed = ("customers", "payments", "staff", "orders", "targets")
    edits = [
        NoteEdit(orders.id, (), "description", "One row for each order in the web shop, loaded every night."),
        NoteEdit(orders.id, (), "tags", ("sales", "gold")),
        NoteEdit("folder:sales", (), "owner", "Sales analytics"),
        NoteEdit("folder:finance", (), "owner", "Controlling"),
        *(NoteEdit(orders.id, (f.name,), "description", FIELD_NOTES.get(f.name)) for f in orders.fields),
        *(NoteEdit(named(window, name).id, (), "status", "confirmed") for name in reviewed),
    ]
    window.document.edit_notes(edits, "Describe")


def screens(window):
    """Walks through the window, and yields the name of each screen when it is up."""
    explorer = window.explorer
    yield "start"
    open_sample(window.document)
    settle(window)
    write_notes(window)
    settle(window)
    for topic in reversed(Topic):
        window.show_topic(topic)
        yield "overview" if topic is Topic.DATASETS else topic.lower().replace(" ", "-")
    explorer.overview.datasets.show_view("Sizes")
    yield "treemap"
    explorer.overview.datasets.show_view("Table")
    window.show_place("Inbox")
    settle(window)
    QTest.keyClick(window.focusWidget(), "j")  # On to the question.
    yield "inbox"
    window.show_place("Fields")
    yield "fields"
    sql = explorer.show_place("SQL")
    sql.open_query(
        re.search(r"```sql\n(.*?)\n```", (DOCS / "guide/rows-and-sql.md").read_text("utf-8"), re.S)[1]
    )
    sql.run()
    yield "sql"
    for name, dataset, tab in (
        ("explorer", "orders", "Schema"),
        ("preview", "orders", "Preview"),
        ("profile", "orders", "Profile"),
        ("joins", "bookings", "Joins"),
        ("files", "orders", "Files"),
        ("history", "orders", "History"),
        ("calendar", "returns", "Partitions"),
        ("months", "stock_levels", "Partitions"),
        ("nested", "clickstream", "Schema"),
    ):
        explorer.show_dataset(named(window, dataset).id)
        explorer.dataset_page.show_tab(tab)
        yield name
    explorer.dataset_page.about.properties_button.click()
    yield "notes"
    explorer.tree.reveal(explorer.tree.rows.index(len(explorer.tree.rows.items) - 1, 0))
    yield "left-out"
    window.search.setText("customer id")
    yield "search"
    window.go_home()
    explorer.sidebar.folders_button.click()
    settle(window)
    explorer.tree.expandToDepth(0)
    yield "folders"
    explorer.sidebar.datasets_button.click()
    for tab in ("Files", "Rules", "Advanced"):
        window.edit_settings(tab)
        yield f"settings-{tab.lower()}"
    edit_classifiers(window.document, window, named(window, "returns").files[0])
    yield "classifiers"
    window.show_place("Scan history")
    yield "scans"
    edit_schedule(window.document, window)
    yield "schedule"
    ConnectionDialog(window).open()
    yield "connection"
    deliver_to_sample(window.document)
    settle(window)
    explorer.show_dataset(named(window, "returns").id, "Checks")
    yield "checks"
    editor = window.show_patterns()
    editor.suggest_for(named(window, "footfall").files)
    settle(window)
    QTest.mouseClick(editor.marker.strip, Qt.MouseButton.LeftButton, pos=point_at(editor, "Bristol"))
    QTest.keyClick(editor.marker.strip, "p")
    QTest.keyClicks(editor.marker.key_edit, "town")
    yield "patterns"


def photograph_web_page(catalog, file):
    page = Path.home() / "lake.html"
    run_command(["export", str(catalog), str(page)])
    page.write_text(page.read_text("utf-8").replace(str(Path.home()), "~"), "utf-8")
    with sync_playwright() as driver:
        chromium = next(filter(None, map(shutil.which, BROWSERS)))
        browser = driver.chromium.launch(executable_path=chromium, args=[*OFFLINE, "--disable-lcd-text"])
        tab = browser.new_page(viewport={"width": SIZE[0], "height": SIZE[1]})
        tab.goto(page.as_uri())
        tab.screenshot(path=file)


def photograph(theme, size, file_for):
    with tempfile.TemporaryDirectory(prefix="catalog-") as home:
        os.environ.update(CATALOG_GUI_HOME=home, HOME=home, LOGNAME="ada")
        window = MainWindow()
        window.set_theme(theme)
        window.showNormal()
        window.resize(*size)
        for name in screens(window):
            settle(window)
            if name == "overview" and (file := file_for("web-page")):
                photograph_web_page(window.document.workspace.catalog_file, file)
            dialogs = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
            if file := file_for(name):
                (dialogs[0] if dialogs else window).grab().save(str(file))
            for dialog in dialogs:
                dialog.close()
        window.close()


def remake_the_manuals_pictures():
    pages = "".join(page.read_text("utf-8") for page in (DOCS.parent / "README.md", *DOCS.rglob("*.md")))
    files = {name: DOCS / f"images/{name}.png" for name in re.findall(r"images/(.+?)\.png", pages)}
    photograph("Light", SIZE, files.get)
    subprocess.run(["pngquant", "--force", "--nofs", "--ext", ".png", *files.values()], check=True)


def main():
    app = start_application()
    (font := app.font()).setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # No coloured fringes.
    app.setFont(font)
    if len(sys.argv) == 1:
        remake_the_manuals_pictures()
        return
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for theme, size in itertools.product(("Light", "Dark"), (SIZE, (1920, 1080))):
        pattern = str(Path(sys.argv[1], f"{theme.lower()}-{size[0]}-"))
        photograph(theme, size, lambda name, start=pattern: f"{start}{name}.png")


if __name__ == "__main__":
    main()
