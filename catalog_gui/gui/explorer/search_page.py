"""The datasets and fields that the search found, best first."""

from collections.abc import Sequence

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import ElidedLabel, PageFrame
from catalog_gui.model.titles import titled_path
from catalog_gui.model.wording import counted
from catalog_gui.store.search import Hit


class SearchPage(PageFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        columns: list[ListColumn[Hit]] = [
            ListColumn(
                "Found",
                lambda hit: ".".join(titled_path(hit.dataset, hit.field)) or hit.dataset.name,
                icon=lambda hit: theme.icon("table-column") if hit.field else theme.dataset_icon(hit.dataset),
            ),
            ListColumn(
                "Is",
                lambda hit: f"a field of {hit.dataset.name}" if hit.field else "a dataset",
                28,
                grows=True,
            ),
            ListColumn(
                "Folder",
                lambda hit: document.catalog.path_of(hit.dataset),
                tone=lambda _: "muted",
                keeps_end=True,
            ),
            ListColumn("Description", lambda hit: hit.description or "", room=0),
        ]
        self.title = ElidedLabel(scale=1.5)
        self.hint = ElidedLabel(tone="muted")
        self.table = ItemView(PagedModel(columns), "Search results")
        self.table.setProperty("kind", "flush")
        self.table.empty_text = "Try fewer words. To find a file by its name, switch the tree to Folders."
        self.head.addWidget(self.title)
        self.head.addWidget(self.hint)
        self.body.addWidget(self.table)
        self.setFocusProxy(self.table)

    def show_hits(self, words: str, hits: Sequence[Hit]) -> None:
        self.title.setText(f"{counted(len(hits), 'result') if hits else 'No results'} for “{words}”")
        self.hint.setText("In the names, paths, fields, descriptions, owners and tags of all datasets.")
        self.table.columns.do_without(() if any(hit.description for hit in hits) else ("Description",))
        self.table.show_items(hits, lambda hit: (hit.dataset.id, hit.field))
