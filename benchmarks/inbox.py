"""How long a key in the inbox keeps the steward waiting, and how soon its decisions are saved.

    .venv/bin/python -m benchmarks.inbox [CATALOG]

It settles the first fifty items of CATALOG, so give it a copy. Without one, it makes a lake of 50 questions,
and then also times the keys with 50,000 findings that are laid over that lake's catalog.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from benchmarks.window import is_busy, letters

ITEMS, MANY = 50, 50_000
SECONDS_BETWEEN_KEYS = 0.2


def wait(window, seconds=None):
    from PySide6.QtTest import QTest

    end = time.monotonic() + (seconds or 0)
    while time.monotonic() < end if seconds else is_busy(window) or window.document.is_changing:
        QTest.qWait(1)
        time.sleep(0.005)


def press(window, keys):
    """Milliseconds from the key to the end of the repaint."""
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest

    started = time.perf_counter()
    QTest.keySequence(window.focusWidget(), QKeySequence(keys))
    window.repaint()
    return 1000 * (time.perf_counter() - started)


def clear_fifty(window):
    from catalog_gui.gui.inbox.detail import Reply

    waits, started = [], time.monotonic()
    while len(waits) < ITEMS and (picked := window.explorer.inbox.panel.list.picked_items()):
        waits.append(press(window, next(each.key for each in Reply if each.part is picked[0].kind.part)))
        wait(window, SECONDS_BETWEEN_KEYS)
    typed = time.monotonic()
    wait(window)
    print(
        f"{len(waits)} items in {typed - started:.1f} s, all saved {time.monotonic() - typed:.1f} s later. "
        f"A key took {median(waits):.0f} ms, and at most {max(waits):.0f} ms."
    )


def among_many(window):
    from catalog_gui.model.finding import Finding, FindingKind

    document, kinds = window.document, list(FindingKind)
    first = document.catalog.datasets[0]
    datasets = tuple(
        replace(first, id=name, name=name, findings=(Finding(kinds[n % len(kinds)], f"About {name}."),))
        for n, name in enumerate(map(letters, range(MANY)))
    )
    document.catalog = replace(document.catalog, datasets=datasets)
    document.edit_notes = lambda *_: None  # These datasets are in no file.
    window.explorer.inbox.narrow_to()
    wait(window)
    for keys in ("Down", "D", "U", "Left", "D", "U", "Ctrl+A", "D", "U", "/", "G", "Backspace"):
        print(f"{keys} among {MANY:,} items: {press(window, keys):.0f} ms")
        wait(window)


def main(folder):
    os.environ.update(QT_QPA_PLATFORM="offscreen", CATALOG_GUI_HOME=str(folder / "home"))
    from catalog_gui.gui.app import start_application
    from catalog_gui.gui.main_window import MainWindow

    (lake := folder / "lake").mkdir()
    for name in map(letters, range(ITEMS)):
        (lake / f"{name}.csv").write_text(f"{name}_ref,{name}_day\n1,01/02/2024\n2,03/04/2024\n")
    start_application()
    window = MainWindow()
    window.showNormal()
    window.resize(1280, 720)
    window.open(sys.argv[1] if sys.argv[1:] else str(lake))
    wait(window)
    window.show_place("Inbox")
    wait(window)
    clear_fifty(window)
    if not sys.argv[1:]:
        among_many(window)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
