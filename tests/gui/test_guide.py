"""A newcomer follows the guide in the real window, and sees what it says."""

import re
from pathlib import Path

from PySide6.QtCore import Qt

from tests.gui.steps import click, named, press, texts

GUIDE = Path(__file__).parents[2] / "docs/guide"


def test_the_sample_lake_shows_what_the_guide_promises(window, settle, qtbot):
    explorer, document = window.explorer, window.document

    def tab(dataset, title):
        click(explorer.tree, dataset)
        window.show_tab(title)
        settle(document)
        return explorer.dataset_page.panel(title)

    press(window, "Try the sample lake")
    settle(document)
    assert "2025-06-17" in tab("returns", "Partitions").gaps.text()

    window.show_place("Inbox")
    settle(document)
    explorer.inbox.show_part("Questions")
    press(explorer.inbox, "Yes")
    settle(document)
    opened = tab("depots", "Preview").table.model().index(0, 3)
    assert (opened.data(), document.catalog.questions) == ("2016-05-02", ())

    joins = tab("bookings", "Joins").table
    assert dict(zip(texts(joins), texts(joins, 3), strict=True))["hirer_id"] == "6"

    preview = tab("orders", "Preview")
    filters = re.findall(r"^\| `(.+)` \|", (GUIDE / "rows-and-sql.md").read_text(encoding="utf-8"), re.M)
    assert filters
    for text in filters:
        preview.filter.setText(text)
        qtbot.keyClick(preview.filter, Qt.Key.Key_Return)
        settle(document)
        assert re.match(r"[1-9][\d,]* matches in all 3,994 rows", preview.coverage.text()), text

    press(tab("returns", "Checks"), "Deliver a bad day")
    settle(document)
    assert {failure.dataset for failure in document.catalog.failures} == {
        named(window, name).id for name in ("orders", "returns")
    }
