"""What the window shows with nothing open."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import root_text
from catalog_gui.gui.theme.stylesheet import app_icon
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import IconLabel, Label, button, row_of
from catalog_gui.model.wording import counted
from catalog_gui.workspace.user_data import RecentCatalog, data_folder, recent_catalogs

_WIDTH = 660
_RECENT_ROWS = 5


class StartPage(QWidget):
    folder_wanted = Signal()
    bucket_wanted = Signal()
    sample_wanted = Signal()
    source_chosen = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        logo = IconLabel("table", 56)
        logo.icon = app_icon()
        titles = QVBoxLayout()
        titles.setSpacing(0)
        titles.addWidget(Label("Catalog Explorer", scale=2))
        titles.addWidget(Label("Open a folder or a bucket, and see the datasets in it.", tone="muted"))
        head = row_of(logo, spacing=14)
        head.addLayout(titles, 1)

        columns: list[ListColumn[RecentCatalog]] = [
            ListColumn("Catalog", _name, 22, icon=lambda _: theme.icon("database-outline")),
            ListColumn("Root", _roots, tone=lambda _: "muted"),
            ListColumn("Datasets", lambda r: counted(r.datasets, "dataset"), 15, lambda r: r.datasets),
        ]
        self.recent = ItemView(PagedModel(columns), "Recent catalogs")
        self.recent.setHeaderHidden(True)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.chosen.connect(lambda recent: self.source_chosen.emit(recent.file))
        self.recent.clicked.connect(lambda index: self.source_chosen.emit(self.recent.rows.item(index).file))
        self._recent_title = Label("Recent", tone="muted")

        column = QWidget()
        column.setFixedWidth(_WIDTH)
        layout = QVBoxLayout(column)
        layout.addLayout(head)
        layout.addSpacing(16)
        layout.addWidget(self._drop_area())
        layout.addSpacing(12)
        layout.addWidget(self._recent_title)
        layout.addWidget(self.recent)
        page = QVBoxLayout(self)
        page.addStretch(2)
        page.addWidget(column, alignment=Qt.AlignmentFlag.AlignHCenter)
        page.addStretch(3)
        self._show_recent(())
        self._find_recent()
        document.scanning_changed.connect(self._find_recent)

    def _drop_area(self) -> QFrame:
        self._drop = QFrame()
        self._drop.setProperty("kind", "drop")
        self.open_button = button(
            "Open folder…", self.folder_wanted.emit, icon="folder-open-outline", kind="primary"
        )
        bucket = button("Connect to a bucket…", self.bucket_wanted.emit, icon="cloud-outline")
        self.sample_button = button("Try the sample lake", self.sample_wanted.emit, icon="flask-outline")
        promise = "Your files are only read, and never changed."
        layout = QVBoxLayout(self._drop)
        layout.setContentsMargins(24, 26, 24, 26)
        for widget in (
            IconLabel("tray-arrow-down", 40, "accent"),
            Label("Drop a folder, a data file or a catalog here", scale=1.2),
            Label(promise, tone="muted"),
        ):
            layout.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addSpacing(12)
        layout.addLayout(row_of(None, self.open_button, bucket, self.sample_button, None))
        self.setFocusProxy(self.open_button)
        return self._drop

    def show_ready_for_drop(self, ready: bool) -> None:
        self._drop.setProperty("ready", ready)
        self._drop.style().polish(self._drop)

    def _find_recent(self) -> None:
        self._document.run(recent_catalogs, self._show_recent, key=self)

    def _show_recent(self, catalogs: Sequence[RecentCatalog]) -> None:
        self.recent.rows.set_items(catalogs)
        self.recent.setFixedHeight(min(len(catalogs), _RECENT_ROWS) * self.recent.sizeHintForRow(0) + 4)
        for widget in (self.recent, self._recent_title):
            widget.setVisible(bool(catalogs))


def _roots(recent: RecentCatalog) -> str:
    return ", ".join(map(root_text, (recent.root, *recent.other_roots)))


def _name(recent: RecentCatalog) -> str:
    """A catalog that was saved under a name goes by it, and so differs from the one kept for its root."""
    file = Path(recent.file)
    return recent.name if file.is_relative_to(data_folder()) else file.name
