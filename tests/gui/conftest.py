import gc
import threading
from functools import partial

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QCoreApplication, QEvent

from catalog_gui.gui.document import Document
from catalog_gui.model.progress import Progress
from catalog_gui.scanning.scan import read_root
from tests.gui.steps import write_shop

PATIENCE = 60_000


@pytest.fixture(autouse=True, scope="module")
def no_collector_in_worker_threads():
    """Each test leaves a window behind, and Qt crashes if another thread is the one to free it."""
    gc.disable()
    yield
    free_windows(generation=2)
    gc.enable()


@pytest.fixture(autouse=True)
def earlier_windows_are_freed(qapp):
    free_windows(generation=1)


def free_windows(generation):
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(generation)


@pytest.fixture
def qtbot(qtbot, monkeypatch):
    """With patience enough for a busy machine."""
    monkeypatch.setattr(qtbot, "waitUntil", partial(qtbot.waitUntil, timeout=PATIENCE))
    return qtbot


@pytest.fixture
def settle(qtbot):
    """Waits until a document has no job left."""

    def settle(document):
        qtbot.waitUntil(lambda: not document.jobs.running)

    return settle


@pytest.fixture
def document(qapp):
    """A Document with nothing open. An error that no job handles fails the test."""
    document = Document()
    errors = []
    document.jobs.failed.connect(errors.append)
    yield document
    assert document.jobs.stop(30)
    assert not errors


@pytest.fixture
def open_document(document, lake, settle):
    """Call it once the lake is written: it gives the Document of the scanned lake."""

    def open_document(source=lake, **overrides):
        document.open(str(source), overrides)
        settle(document)
        return document

    return open_document


@pytest.fixture
def window(qtbot):
    """The real window, on its start screen. Its Document is `window.document`."""
    from catalog_gui.gui.main_window import MainWindow

    window = MainWindow()
    qtbot.addWidget(window)
    window.showNormal()
    window.resize(1280, 720)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    assert window.document.jobs.stop(30)


@pytest.fixture
def open_window(window, lake, settle):
    """Call it once the lake is written: it gives the real window, with the lake scanned."""

    def open_window(source=lake, **overrides):
        window.document.open(str(source), overrides)
        settle(window.document)
        return window

    return open_window


@pytest.fixture
def held_scan(window, lake, qtbot, settle, monkeypatch):
    """Call it to open the lake, with the scan held before every ninth file. It gives what ends the scan."""
    released = threading.Event()

    def held(source, settings, previous, *, full, on_partial):
        inventory = yield from read_root(source, settings, previous, full=full)
        on_partial(
            replace(inventory, readings=tuple(r for n, r in enumerate(inventory.readings) if n % 9 != 4))
        )
        while not released.wait(0.01):
            yield Progress("Reading")
        return inventory

    def finish():
        released.set()
        settle(window.document)

    def held_scan():
        monkeypatch.setattr("catalog_gui.workspace.scan.read_root", held)
        window.open(str(lake))
        qtbot.waitUntil(lambda: len(window.explorer.tree.rows.items) > 0)
        return finish

    return held_scan


@pytest.fixture
def shop(open_window, write):
    """The real window on a small lake with the datasets orders, customers and events."""
    write_shop(write)
    return open_window()
