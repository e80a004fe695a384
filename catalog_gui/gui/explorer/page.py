"""The tree, and beside it the page for whatever is selected."""

from collections.abc import Callable, Sequence, Set
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, TypeVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QStackedWidget, QWidget

from catalog_gui.gui.actions.corrections import rename
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.actions.roots import fill_root_menu
from catalog_gui.gui.dataset.files import ListedFile, files_at, fill_file_menu
from catalog_gui.gui.dataset.tabs import TABS
from catalog_gui.gui.document import Document
from catalog_gui.gui.explorer.branches import Branch, BranchKind, datasets_in, leaves_of, next_to_review
from catalog_gui.gui.explorer.files_page import ADVICE, FilesPage
from catalog_gui.gui.explorer.listing import Lister, Listing
from catalog_gui.gui.explorer.places import INBOX, OVERVIEW, PLACES
from catalog_gui.gui.explorer.search_page import SearchPage
from catalog_gui.gui.explorer.sidebar import Sidebar
from catalog_gui.gui.jobs import CATALOG_QUEUE
from catalog_gui.gui.overview.page import Overview, Scope
from catalog_gui.gui.phrases import joined, root_text
from catalog_gui.gui.warmup import load_pages
from catalog_gui.gui.widgets.parts import EmptyState, made_widget
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.finding import Finding
from catalog_gui.model.wording import counted, quoted, size_text, some_of
from catalog_gui.store.search import Hit
from catalog_gui.study.briefing import Briefing

if TYPE_CHECKING:
    from catalog_gui.gui.dataset.page import DatasetPage
    from catalog_gui.gui.inbox.page import InboxPage
    from catalog_gui.gui.sql.page import SqlPage

_Page = TypeVar("_Page", bound=QWidget)
_PAGE_JOB = "explorer page"


class Explorer(QSplitter):
    rules_wanted = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._lister = Lister(document.catalog)
        self._words = ""
        self._are_pages_ready = False
        self.shown: Dataset | None = None  # None as soon as another page is on its way.
        self._listing: Listing | None = None
        self._after_listing: Callable[[], object] | None = None
        self.sidebar = Sidebar()
        self.tree = self.sidebar.tree
        self.pages = QStackedWidget(self)
        self.empty = EmptyState("database-search-outline")
        self.pages.addWidget(self.empty)
        self.overview = self._added(Overview(document, self.pages))
        self._places: dict[str, QWidget] = {OVERVIEW: self.overview}
        self._place = OVERVIEW  # What is shown while the tree has no selection.
        self._explain_emptiness()
        self.addWidget(self.sidebar)
        self.addWidget(self.pages)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(1)
        self.setStretchFactor(1, 1)
        self.setSizes([320, 960])
        self.setFocusProxy(self.tree)

        self.tree.fill_menu = self._fill_menu
        self.tree.selection_changed.connect(self._on_selection)
        QShortcut(QKeySequence("F2"), self.tree, self._rename, Qt.ShortcutContext.WidgetShortcut)
        self.sidebar.place_chosen.connect(self.show_place)
        self.sidebar.folders_button.toggled.connect(self._list)
        self.overview.inbox_wanted.connect(self.show_inbox)
        self.overview.tab_wanted.connect(self.show_dataset)
        self.overview.description_wanted.connect(self._offer_description)
        document.opened.connect(self._forget)
        document.changed.connect(self._list)
        document.scanning_changed.connect(self._explain_emptiness)
        document.scanning_changed.connect(self._get_pages_ready)
        document.dataset_wanted.connect(self.show_dataset)
        document.query_wanted.connect(lambda sql: cast("SqlPage", self.show_place("SQL")).open_query(sql))
        document.split_wanted.connect(self._offer_split)

    @cached_property
    def dataset_page(self) -> "DatasetPage":
        from catalog_gui.gui.dataset.page import DatasetPage

        page = self._added(DatasetPage(self._document, self.pages))
        page.finding_wanted.connect(self._show_finding)
        return page

    @cached_property
    def files_page(self) -> FilesPage:
        page = self._added(FilesPage(self._document))
        page.files.preview_wanted.connect(self._preview_elsewhere)
        return page

    @cached_property
    def search_page(self) -> SearchPage:
        page = self._added(SearchPage(self._document))
        page.table.chosen.connect(self._open_hit)
        page.table.clicked.connect(lambda at: self._open_hit(page.table.rows.item(at)))
        return page

    @cached_property
    def inbox(self) -> "InboxPage":
        page = cast("InboxPage", self._page_of(INBOX))
        page.panel.view_wanted.connect(self._show_finding)
        return page

    def selected_datasets(self) -> Sequence[Dataset]:
        page = self.pages.currentWidget()
        if self.shown:
            return [self.shown]
        if page is self.overview and (picked := self.overview.datasets.table.selected_items()):
            return picked
        return datasets_in(self.tree.selected_items())

    def search(self, words: str) -> None:
        self._words = words.strip()
        self._list()

    def open_best_hit(self) -> None:
        listing = self._listing
        if listing is None or listing.words != self._words:
            self._after_listing = self.open_best_hit
        elif listing.hits:
            self._open_hit(listing.hits[0])
        elif member := next((file for file in listing.files if isinstance(file, Member)), None):
            self._preview_elsewhere(member)

    def focus_results(self) -> None:
        page = self.pages.currentWidget()
        (page if isinstance(page, SearchPage | FilesPage) else self.tree).setFocus()

    def show_home(self) -> None:
        """The overview; or during a search, its results."""
        self._go_to(OVERVIEW)

    def show_place(self, title: str) -> QWidget:
        """One of the sidebar's, whose page it gives."""
        if title == INBOX:
            self.inbox.narrow_to()
        self._go_to(title)
        if (page := self._page_of(title)).focusProxy():  # It is worked from the keyboard.
            page.setFocus()
        return page

    def show_inbox(self, ids: Set[str] | None, name: str) -> None:
        self.inbox.narrow_to(ids, name)
        self._go_to(INBOX)
        self.inbox.setFocus()

    def show_dataset(self, dataset_id: str, tab: str = "") -> None:
        if dataset := self._document.dataset(dataset_id):
            if self.sidebar.folders_button.isChecked() or not self.tree.select_dataset(dataset):
                self.tree.clearSelection()
            if self.shown is not dataset or self.pages.currentWidget() is not self.dataset_page:
                self._open_dataset(dataset)
            if tab:
                self.dataset_page.show_tab(tab)

    def show_next_to_review(self) -> None:
        """In the order of the tree, from the dataset in view on."""
        shown, branches = self.shown, self.tree.rows.items

        def show(dataset: Dataset | None) -> None:
            if dataset:
                self.show_dataset(dataset.id)
            else:
                self._document.said.emit("No other dataset waits for review.")
                self.show_home()

        self._document.run(lambda: next_to_review(branches, shown), show, key="next to review")

    def _added(self, page: _Page) -> _Page:
        self.pages.addWidget(page)
        return page

    def _page_of(self, title: str) -> QWidget:
        if title not in self._places:
            name = next(place.page for place in PLACES if place.title == title)
            self._places[title] = self._added(made_widget(name, self._document, self.pages))
        return self._places[title]

    def _go_to(self, title: str) -> None:
        self._place = title
        if self.tree.selectionModel().hasSelection():
            self.tree.clearSelection()
        else:
            self._show_selection()

    def _forget(self) -> None:
        self._listing, self.shown, self._place = None, None, OVERVIEW
        self.tree.show_branches((), {}, self.sidebar.folders_button.isChecked())
        self.overview.show_briefing(Scope(), Briefing())
        self._turn_to(self.empty)

    def _list(self) -> None:
        if self._lister.catalog is not self._document.catalog:
            self._document.jobs.cancel(self)
            self._document.run(self._lister.free, queue=CATALOG_QUEUE)
            self._lister = Lister(self._document.catalog)
        lister, words, raw = self._lister, self._words, self.sidebar.folders_button.isChecked()
        watched = self.shown
        self._document.run(
            lambda: lister.listing(words, raw, watched), self._show_listing, key=self, queue=CATALOG_QUEUE
        )

    def _show_listing(self, listing: Listing) -> None:
        before, self._listing = self._listing, listing
        shown, heir = self.shown, listing.heir
        if shown and shown is not listing.watched:
            heir = self._document.dataset(shown.id)
        self.tree.show_branches(listing.branches, listing.marks, listing.raw)
        if shown and listing.raw and not (before and before.raw):
            self.tree.scroll_to_dataset(shown)
        self.sidebar.home_button.setText("Results" if listing.words else OVERVIEW)
        waiting = len(listing.briefing.questions) + len(listing.briefing.findings)
        waiting += len(self._document.catalog.failures)
        self.sidebar.waiting.setText(f"{waiting:,}" if waiting else "")
        if listing.words and (before is None or (before.words, before.raw) != (listing.words, listing.raw)):
            self.show_home()
        elif shown and heir:
            if heir.id != shown.id:
                self.dataset_page.follow(heir)
            if self.tree.selectionModel().hasSelection():
                self._open_dataset(heir)
            else:
                self.show_dataset(heir.id)
        else:
            self._show_selection()
        self._explain_emptiness()
        self._get_pages_ready()
        after, self._after_listing = self._after_listing, None
        if after:
            after()

    def _get_pages_ready(self) -> None:
        """Once, when there are datasets and no scan that it would slow."""
        if not (self._are_pages_ready or self._document.scanning) and self._document.catalog.datasets:
            self._are_pages_ready = True
            names = ("dataset.page", *(tab.panel for tab in TABS), *(place.page for place in PLACES))
            load_pages(self._document, names, lambda: self.dataset_page)

    def _on_selection(self) -> None:
        self._show_selection()
        selected = self.tree.selected_items()
        if len(selected) == 1 and (member := selected[0].member) and member.table:
            self.dataset_page.preview_file(member)

    def _show_selection(self) -> None:
        selected, listing = self.tree.selected_items(), self._listing
        first, self.shown = selected[0] if selected else None, None
        self._document.jobs.cancel(_PAGE_JOB)
        if first is None and self._place != OVERVIEW:
            self._turn_to(self._page_of(self._place))
        elif first is None and listing and listing.words:
            self._show_results(listing)
        elif first is None and not (listing and listing.briefing.datasets):
            self._turn_to(self.empty)
        elif first is None and listing:
            catalog = self._document.catalog
            self._brief(_scope_of_all(catalog), listing.briefing)
        elif first and first.dataset and all(branch.dataset is first.dataset for branch in selected):
            self._open_dataset(first.dataset)
        elif first and all(branch.left_out for branch in selected):
            files = first.left_out if len(selected) == 1 else [f for b in selected for f in b.left_out]
            self.files_page.show_files(first.text, ADVICE[first.failure], files)
            self._turn_to(self.files_page)
        else:
            self._summarise(selected)
        if first:
            self._place, self._document.root_in_view = OVERVIEW, first.root
        self.sidebar.mark_place(None if first else self._place)

    def _show_results(self, listing: Listing) -> None:
        if listing.raw:
            found = counted(len(listing.files), "file") if listing.files else "No files"
            hint = "By their paths. To search fields and notes, switch the tree to Datasets."
            self.files_page.show_files(f"{found} for {quoted(listing.words)}", hint, listing.files)
        else:
            self.search_page.show_hits(listing.words, listing.hits)
        self._turn_to(self.files_page if listing.raw else self.search_page)

    def _summarise(self, selected: Sequence[Branch]) -> None:
        lister, raw = self._lister, self.sidebar.folders_button.isChecked()
        catalog = lister.catalog

        def summarise() -> tuple[Scope, Briefing]:
            datasets = datasets_in(selected)
            folder, root = _folder_of(selected), selected[0].root
            title = (
                f"{counted(len(datasets), 'dataset')} selected"
                if folder is None
                else catalog.shown_path(root, folder)
            )
            facts = _facts_of_files(selected, len(datasets)) if raw else ""
            if folder == "":
                facts = _facts_of_root(catalog.root_at(root))
            return Scope(title, folder, facts, root), lister.briefing(datasets, folder, root)

        self._document.run(summarise, lambda made: self._brief(*made), key=_PAGE_JOB)

    def _brief(self, scope: Scope, briefing: Briefing) -> None:
        self.overview.show_briefing(scope, briefing)
        self._turn_to(self.overview)

    def _open_dataset(self, dataset: Dataset) -> None:
        self._document.jobs.cancel(_PAGE_JOB)
        self.shown, self._place, self._document.root_in_view = dataset, OVERVIEW, dataset.root
        if self._listing:
            self.dataset_page.keys = self._listing.keys
            self.dataset_page.briefing = self._listing.briefing
        self.dataset_page.show_dataset(dataset)
        self._turn_to(self.dataset_page)
        self.sidebar.mark_place(None)

    def _turn_to(self, page: QWidget) -> None:
        left = self.pages.currentWidget()
        if page is left:
            return
        if left.isAncestorOf(QApplication.focusWidget()):
            self.tree.setFocus()
        self.pages.setCurrentWidget(page)
        if left is vars(self).get("dataset_page"):
            self.dataset_page.show_dataset(None)

    def _explain_emptiness(self) -> None:
        document = self._document
        left_out = len(document.catalog.unassigned)
        if document.scanning or document.catalog.datasets or not document.is_open:
            self.empty.say("Looking for datasets…", "They appear on the left as they are found.")
        elif document.catalog.scanned is None:
            self.empty.say("The scan has not finished", "Choose Rescan to go on.")
        elif left_out:
            where = "Select “Not in a dataset” on the left to see why."
            self.empty.say("No datasets here", f"{counted(left_out, 'file')} gave no table. {where}")
        else:
            self.empty.say(
                "This folder is empty", "Open another folder, or put files in it and choose Rescan."
            )

    def _open_hit(self, hit: Hit) -> None:
        self.show_dataset(hit.dataset.id)
        if hit.field:
            self.dataset_page.show_tab("Schema")
            self.dataset_page.schema.show_field(hit.field)
            self.dataset_page.schema.table.setFocus()

    def _show_finding(self, dataset: Dataset | None, finding: Finding, view: str) -> None:
        catalog = self._document.catalog

        def show_files(files: Sequence[ListedFile]) -> None:
            if dataset:
                self.dataset_page.show_files(files, finding.message)
            else:
                self.files_page.show_files("Files of a finding", finding.message, files)
                self._turn_to(self.files_page)
                self.sidebar.mark_place(None)

        if view == "Rules":
            self._document.root_in_view = (dataset or finding).root
            self.rules_wanted.emit()
        elif view == "Orphans":
            self.show_place(INBOX)
            self.inbox.show_part("Orphaned notes")
        else:
            if dataset:
                self.show_dataset(dataset.id, view)
            if view == "Files":
                self._document.run(
                    lambda: files_at(catalog.within((dataset or finding).root), dataset, finding.files),
                    show_files,
                    key=_PAGE_JOB,
                )

    def _preview_elsewhere(self, member: Member) -> None:
        holders = (d for d in self._document.catalog.datasets if member.entry.path.startswith(d.folder))
        alike = [dataset for dataset in holders if member in dataset.members]
        own = (dataset for dataset in alike if any(each is member for each in dataset.members))
        if dataset := next(chain(own, alike), None):  # Two roots may have equal files.
            self.show_dataset(dataset.id)
            self.dataset_page.preview_file(member)

    def _offer_description(self, dataset_id: str) -> None:
        self.show_dataset(dataset_id)
        self.dataset_page.description.setFocus()

    def _offer_split(self, dataset_id: str) -> None:
        self.show_dataset(dataset_id, "Files")
        self.dataset_page.files.table.setFocus()
        self._document.said.emit("Select the files that don't belong here, then choose “Split off selected”.")

    def _rename(self) -> None:
        if self.shown and not self.sidebar.folders_button.isChecked():
            rename(self._document, self.shown, self)

    def _fill_menu(self, menu: QMenu) -> None:
        selected = self.tree.selected_items()
        folder = _folder_of(selected)
        if len(selected) == 1 and (root := selected[0].stands_for):
            fill_root_menu(menu, self._document, root, self)
        elif self.sidebar.folders_button.isChecked() or not (datasets := datasets_in(selected)):
            leaves = leaves_of(selected)
            files = [(leaf.root, leaf.member.entry.path) for leaf in leaves if leaf.member]
            files += [(file.root, file.path) for leaf in leaves for file in leaf.left_out]
            if files:
                fill_file_menu(menu, self._document, files, self, folder)
        else:
            fill_dataset_menu(menu, self._document, datasets, self, folder)


def _folder_of(selected: Sequence[Branch]) -> str | None:
    """Empty for a root's own row."""
    is_folder = len(selected) == 1 and selected[0].kind in (BranchKind.FOLDER, BranchKind.ROOT)
    return selected[0].key if is_folder else None


def _scope_of_all(catalog: Catalog) -> Scope:
    if len(catalog.roots) == 1:
        return Scope(catalog.name, "", root_text(catalog.addresses))
    away = [root.name for root in catalog.roots if root.away]
    facts = f"{some_of(away)} {'is' if len(away) == 1 else 'are'} away" if away else ""
    return Scope(some_of([root.name for root in catalog.roots]), "", facts)


def _facts_of_root(root: Root) -> str:
    state = "away, and shown as last seen" if root.away else "" if root.is_scanned else "not scanned yet"
    return joined([root_text(root.address), state])


def _facts_of_files(branches: Sequence[Branch], datasets: int) -> str:
    """Of the files themselves, since their datasets may reach into other folders."""
    leaves = leaves_of(branches)
    sizes = {(leaf.root, leaf.member.entry.path): leaf.member.entry.size for leaf in leaves if leaf.member}
    sizes |= {(file.root, file.path): file.size for leaf in leaves for file in leaf.left_out}
    return joined(
        [counted(len(sizes), "file"), size_text(sum(sizes.values())), f"in {counted(datasets, 'dataset')}"]
    )
