"""The tree, and beside it the page for whatever is selected."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QWidget

from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.dataset.files import ListedFile, files_at, fill_file_menu
from catalog_gui.gui.dataset.page import DatasetPage
from catalog_gui.gui.document import Document
from catalog_gui.gui.explorer.branches import Branch, BranchKind, datasets_in, leaves_of, next_to_review
from catalog_gui.gui.explorer.files_page import ADVICE, FilesPage
from catalog_gui.gui.explorer.listing import Lister, Listing
from catalog_gui.gui.explorer.search_page import SearchPage
from catalog_gui.gui.explorer.sidebar import Sidebar
from catalog_gui.gui.overview.page import Overview, Summary, summary_of
from catalog_gui.gui.phrases import joined
from catalog_gui.gui.widgets.parts import EmptyState
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.finding import Finding
from catalog_gui.model.wording import counted, size_text
from catalog_gui.store.search import Hit

_PAGE_JOB = "explorer page"


class Explorer(QSplitter):
    rules_wanted = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._lister = Lister(document.catalog)
        self._words = ""
        self._shown: Dataset | None = None  # None as soon as another page is on its way.
        self._listing: Listing | None = None
        self._after_listing: Callable[[], object] | None = None
        self.sidebar = Sidebar()
        self.tree = self.sidebar.tree
        self.pages = QStackedWidget(self)
        self.empty = EmptyState("database-search-outline")
        self.pages.addWidget(self.empty)
        self.overview = Overview(document, self.pages)
        self.dataset_page = DatasetPage(document, self.pages)
        self.files_page = FilesPage(document)
        self.search_page = SearchPage(document)
        self._explain_emptiness()
        for page in (self.overview, self.dataset_page, self.files_page, self.search_page):
            self.pages.addWidget(page)
        self.addWidget(self.sidebar)
        self.addWidget(self.pages)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(1)
        self.setStretchFactor(1, 1)
        self.setSizes([320, 960])
        self.setFocusProxy(self.tree)

        self.tree.fill_menu = self._fill_menu
        self.tree.selection_changed.connect(self._on_selection)
        self.sidebar.home_button.clicked.connect(self.show_home)
        self.sidebar.folders_button.toggled.connect(self._list)
        self.search_page.table.chosen.connect(self._open_hit)
        self.search_page.table.clicked.connect(
            lambda at: self._open_hit(self.search_page.table.rows.item(at))
        )
        self.files_page.files.preview_wanted.connect(self._preview_elsewhere)
        for owner in (self.overview, self.dataset_page):
            owner.findings.view_wanted.connect(self._show_finding)
            owner.all_findings.view_wanted.connect(self._show_finding)
        document.opened.connect(self._forget)
        document.changed.connect(self._list)
        document.scanning_changed.connect(self._explain_emptiness)
        document.dataset_wanted.connect(self.show_dataset)
        document.split_wanted.connect(self._offer_split)

    def selected_datasets(self) -> Sequence[Dataset]:
        page = self.pages.currentWidget()
        if page is self.dataset_page and self.dataset_page.dataset:
            return [self.dataset_page.dataset]
        if page is self.overview and (picked := self.overview.datasets.table.selected_items()):
            return picked
        return datasets_in(self.tree.selected_items())

    def search(self, words: str) -> None:
        self._words = words.strip()
        self._list()

    def open_best_hit(self) -> None:
        if self._listing is None or self._listing.words != self._words:
            self._after_listing = self.open_best_hit
        elif self._listing.hits:
            self._open_hit(self._listing.hits[0])

    def show_home(self) -> None:
        """The overview; or during a search, its results."""
        self.tree.clearSelection()
        self._show_selection()

    def show_dataset(self, dataset_id: str) -> None:
        if dataset := self._document.dataset(dataset_id):
            if self.sidebar.folders_button.isChecked() or not self.tree.select_dataset(dataset):
                self.tree.clearSelection()
            self._open_dataset(dataset)

    def show_next_to_review(self) -> None:
        """In the order of the tree, from the dataset in view on."""
        shown, branches = self._shown, self.tree.rows.items

        def show(dataset: Dataset | None) -> None:
            if dataset:
                self.show_dataset(dataset.id)
            else:
                self._document.said.emit("No other dataset waits for review.")
                self.show_home()

        self._document.run(lambda: next_to_review(branches, shown), show, key="next to review")

    def _forget(self) -> None:
        self._listing = self._shown = None
        self.tree.show_branches((), {}, self.sidebar.folders_button.isChecked())
        self.overview.show_summary(Summary())
        self._turn_to(self.empty)

    def _list(self) -> None:
        if self._lister.catalog is not self._document.catalog:
            self._lister = Lister(self._document.catalog)
        lister, words, raw = self._lister, self._words, self.sidebar.folders_button.isChecked()
        watched = self._shown
        self._document.run(lambda: lister.listing(words, raw, watched), self._show_listing, key=self)

    def _show_listing(self, listing: Listing) -> None:
        before, self._listing = self._listing, listing
        shown, heir = self._shown, listing.heir
        if shown and shown is not listing.watched:
            heir = self._document.dataset(shown.id)
        self.tree.show_branches(listing.branches, listing.changes, listing.raw)
        if shown and listing.raw and not (before and before.raw):
            self.tree.scroll_to_dataset(shown)
        self.sidebar.home_button.setText("Results" if listing.words else "Overview")
        if listing.words and (before is None or before.words != listing.words):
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
        after, self._after_listing = self._after_listing, None
        if after:
            after()

    def _on_selection(self) -> None:
        self._show_selection()
        selected = self.tree.selected_items()
        if len(selected) == 1 and (member := selected[0].member) and member.table:
            self.dataset_page.preview_file(member)

    def _show_selection(self) -> None:
        selected, listing = self.tree.selected_items(), self._listing
        first, self._shown = selected[0] if selected else None, None
        self._document.jobs.cancel(_PAGE_JOB)
        if first is None and listing and listing.words:
            self.search_page.show_hits(listing.words, listing.hits)
            self._turn_to(self.search_page)
        elif first is None and not self._document.catalog.datasets:
            self._turn_to(self.empty)
        elif first and first.dataset and all(branch.dataset is first.dataset for branch in selected):
            self._open_dataset(first.dataset)
        elif first and all(branch.left_out for branch in selected):
            files = first.left_out if len(selected) == 1 else [f for b in selected for f in b.left_out]
            self.files_page.show_files(first.text, ADVICE[first.failure], files)
            self._turn_to(self.files_page)
        else:
            self._summarise(selected)
        self.sidebar.home_button.setChecked(first is None)

    def _summarise(self, selected: Sequence[Branch]) -> None:
        catalog, raw = self._document.catalog, self.sidebar.folders_button.isChecked()

        def summarise() -> Summary:
            if not selected:
                return summary_of(catalog, catalog.datasets, "")
            is_folder = len(selected) == 1 and selected[0].kind is BranchKind.FOLDER
            summary = summary_of(catalog, datasets_in(selected), selected[0].key if is_folder else None)
            return (
                replace(summary, facts=_facts_of_files(selected, len(summary.datasets))) if raw else summary
            )

        def show(summary: Summary) -> None:
            self.overview.show_summary(summary)
            self._turn_to(self.overview)

        self._document.run(summarise, show, key=_PAGE_JOB)

    def _open_dataset(self, dataset: Dataset) -> None:
        self._document.jobs.cancel(_PAGE_JOB)
        self._shown = dataset
        self.dataset_page.show_dataset(dataset)
        self._turn_to(self.dataset_page)
        self.sidebar.home_button.setChecked(False)

    def _turn_to(self, page: QWidget) -> None:
        had_focus = self.pages.currentWidget().isAncestorOf(self.focusWidget())
        if page is not self.pages.currentWidget() and had_focus:
            self.tree.setFocus()
        self.pages.setCurrentWidget(page)
        if page is not self.dataset_page and self.dataset_page.dataset:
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
                self.sidebar.home_button.setChecked(False)

        if view == "Rules":
            self.rules_wanted.emit()
        elif view == "Orphans":
            self.show_home()
            self.overview.show_tab(view)
        else:
            if dataset:
                self.show_dataset(dataset.id)
                self.dataset_page.show_tab(view)
            if view == "Files":
                self._document.run(
                    lambda: files_at(catalog, dataset, finding.files), show_files, key=_PAGE_JOB
                )

    def _preview_elsewhere(self, member: Member) -> None:
        holders = (d for d in self._document.catalog.datasets if member.entry.path.startswith(d.folder))
        if dataset := next((dataset for dataset in holders if member in dataset.members), None):
            self.show_dataset(dataset.id)
            self.dataset_page.preview_file(member)

    def _offer_split(self, dataset_id: str) -> None:
        self.show_dataset(dataset_id)
        self.dataset_page.show_tab("Files")
        self.dataset_page.files.table.setFocus()
        self._document.said.emit("Select the files that don't belong here, then choose “Split off selected”.")

    def _fill_menu(self, menu: QMenu) -> None:
        selected = self.tree.selected_items()
        folder = selected[0].key if len(selected) == 1 and selected[0].kind is BranchKind.FOLDER else None
        if self.sidebar.folders_button.isChecked() or not (datasets := datasets_in(selected)):
            leaves = leaves_of(selected)
            paths = [leaf.member.entry.path for leaf in leaves if leaf.member]
            paths += [file.path for leaf in leaves for file in leaf.left_out]
            fill_file_menu(menu, self._document, paths, self, folder)
        else:
            fill_dataset_menu(menu, self._document, datasets, self, folder)


def _facts_of_files(branches: Sequence[Branch], datasets: int) -> str:
    """Of the files themselves, since their datasets may reach into other folders."""
    leaves = leaves_of(branches)
    sizes = {leaf.member.entry.path: leaf.member.entry.size for leaf in leaves if leaf.member}
    sizes |= {file.path: file.size for leaf in leaves for file in leaf.left_out}
    return joined(
        [counted(len(sizes), "file"), size_text(sum(sizes.values())), f"in {counted(datasets, 'dataset')}"]
    )
