import pytest

from catalog_gui.gui.document import Document
from tests.gui.steps import write_shop

PATIENCE = 60_000


@pytest.fixture
def settle(qtbot):
    """Waits until a document has no job left."""

    def settle(document):
        qtbot.waitUntil(lambda: not document.jobs.running, timeout=PATIENCE)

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
def shop(open_window, write):
    """The real window on a small lake with the datasets orders, customers and events."""
    write_shop(write)
    return open_window()
