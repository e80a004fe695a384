"""Remakes the pictures in docs/images from the sample lake.

.venv/bin/python docs/screenshots.py
.venv/bin/python docs/screenshots.py FOLDER    # every screen, light and dark, small and large
"""

import os
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog

from catalog_gui.gui.actions.catalog import open_sample
from catalog_gui.gui.app import start_application
from catalog_gui.gui.dialogs.classifier.dialog import edit_classifiers
from catalog_gui.gui.dialogs.connection import ConnectionDialog
from catalog_gui.gui.dialogs.schedule import edit_schedule
from catalog_gui.gui.main_window import MainWindow
from catalog_gui.model.notes import NoteEdit
from catalog_gui.study.briefing import Topic

IN_THE_DOCS = {
    "explorer": "Light",
    "overview": "Light",
    "calendar": "Light",
    "personal-data": "Light",
    "joins": "Light",
    "treemap": "Dark",
}
FIELD_NOTES = {
    "order_id": "Given at checkout, and never reused",
    "customer_id": "Joins to customers",
    "discount": "Share taken off the price, from 0 to 1",
}


def settle(window):
    for _ in range(8):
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
    for place in ("Inbox", "Fields", "SQL"):
        window.show_place(place)
        yield place.lower()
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
    window.show_patterns().suggest_for(named(window, "returns").files)
    yield "patterns"


def photograph(theme, size, file_for):
    window = MainWindow()
    window.set_theme(theme)
    window.showNormal()
    window.resize(*size)
    for name in screens(window):
        settle(window)
        dialogs = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
        if file := file_for(name):
            (dialogs[0] if dialogs else window).grab().save(str(file))
        for dialog in dialogs:
            dialog.close()
    window.close()


def main():
    start_application()
    with tempfile.TemporaryDirectory(prefix="catalog-") as home:
        os.environ.update(CATALOG_GUI_HOME=home, HOME=home, LOGNAME="ada")
        for theme in ("Light", "Dark"):
            if len(sys.argv) == 1:
                images = Path(__file__).parent / "images"
                files = {name: images / f"{name}.png" for name, t in IN_THE_DOCS.items() if t == theme}
                photograph(theme, (1280, 720), files.get)
                continue
            Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
            for size in ((1280, 720), (1920, 1080)):
                pattern = str(Path(sys.argv[1], f"{theme.lower()}-{size[0]}-"))
                photograph(theme, size, lambda name, start=pattern: f"{start}{name}.png")


if __name__ == "__main__":
    main()
