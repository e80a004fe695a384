"""What a steward needs to see to settle an item: the rows in doubt, the files, or a delivery's figures."""

from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from catalog_gui.gui.checks.chart import ComparisonChart
from catalog_gui.gui.dialogs.header import choose_header, has_grid
from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.items import InboxItem
from catalog_gui.gui.phrases import rows_text, shortened, stamp_text
from catalog_gui.gui.widgets.file_top import FileTopView
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, button
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.finding import Finding, FindingKind
from catalog_gui.model.question import Question
from catalog_gui.model.schema import FieldType
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, quoted, size_text
from catalog_gui.store.history.changes import arrival_order

_DATASET, _REMARK, _FIGURES, _CHANGED = 1, 2, (3, 4), 5  # Places of columns.
_COLUMNS_NAMED, _NEIGHBOURS = 8, 5
_ABOUT_ROWS = (FindingKind.RAGGED_ROWS, FindingKind.MENDED_ROWS)


class _Exhibit(Value, frozen=True):
    """One file, with its path cut down to what differs from the others'."""

    name: str
    path: str
    dataset: str = ""
    member: Member | None = None
    remark: str = ""
    is_at_fault: bool = False


class _Case(Value, frozen=True):
    caption: str = ""
    exhibits: Sequence[_Exhibit] = ()
    columns: str = ""
    cause: str = ""  # Why the files gave no table, where it is the same for all.
    doubted: tuple[Dataset, Member, Doubt | FindingKind] | None = None
    extra: int | None = None  # The paths need the room, so at most one of three columns shows.


def _case_of(catalog: Catalog, item: InboxItem) -> _Case:
    about = item.about
    if isinstance(about, Question):
        return _of_question(catalog, about)
    dataset = next((each for each in catalog.datasets if each.id == item.dataset), None)
    if isinstance(about, FailedCheck):
        return _of_failure(catalog, dataset, about)
    return _of_finding(catalog.within(item.root), dataset, about) if about else _Case()


def _of_question(catalog: Catalog, question: Question) -> _Case:
    from catalog_gui.detection.questions.reading import HowToRead
    from catalog_gui.workspace.answers import details_of

    datasets = catalog.datasets_of(question)
    held = _held_by(datasets)
    paths = question.files or tuple(held)
    details = details_of(question)
    if isinstance(details, HowToRead) and paths and paths[0] in held:
        return _Case(doubted=(*held[paths[0]], details.doubt))
    # The question may settle other sets of datasets too, whose columns are others.
    shown = list({held[path][0].id: held[path][0] for path in paths if path in held}.values())
    files = counted(len(paths), "file")
    what = f"For example, {files}" if len(datasets) > 1 and len(held) > len(paths) else files
    return _listing(catalog, question.root, what, paths, held, columns=_columns_compared(shown))


def _of_failure(catalog: Catalog, dataset: Dataset | None, failure: FailedCheck) -> _Case:
    failed = [each.file for each in failure.deliveries if each.file]
    members = sorted(dataset.members if dataset else (), key=arrival_order)
    end = next(
        (
            at
            for at, member in enumerate(members)
            if member.entry.path == failure.file
            or (not failed and failure.period and str(member.period) > failure.period)
        ),
        len(members),
    )
    earlier = [member.entry.path for member in members[:end][-_NEIGHBOURS:]]
    what = (
        "This delivery, and those before it"
        if failed and earlier
        else "The last files"
        if earlier
        else "The file"
    )
    held = _held_by([dataset] if dataset else [])
    paths = list(dict.fromkeys((*failed[::-1], *earlier[::-1])))
    return _listing(catalog, dataset.root if dataset else "", what, paths, held, failure.field, failed)


def _of_finding(catalog: Catalog, dataset: Dataset | None, finding: Finding) -> _Case:
    related = set(finding.related)
    datasets = [*([dataset] if dataset else ()), *(each for each in catalog.datasets if each.key in related)]
    held, paths, what = _held_by(datasets), list(finding.files), counted(len(finding.files), "file")
    if finding.kind in _ABOUT_ROWS and paths and paths[0] in held:
        return _Case(doubted=(*held[paths[0]], finding.kind))
    if dataset and (finding.field or not paths):  # One file alone shows no difference.
        named = set(paths)
        for each in datasets:
            ordered = [member.entry.path for member in sorted(each.members, key=arrival_order)]
            first = next((at for at, path in enumerate(ordered) if path in named), len(ordered))
            paths[:0] = [path for path in ordered[:first][-_NEIGHBOURS:] or ordered[-1:] if path not in named]
        what = "These files, beside others" if named else "The last files"
    at_fault = finding.files if len(paths) > len(finding.files) else ()
    root = dataset.root if dataset else finding.root
    return _listing(catalog, root, what, paths, held, finding.field, at_fault, _columns_compared(datasets))


def _held_by(datasets: Sequence[Dataset]) -> dict[str, tuple[Dataset, Member]]:
    return {member.entry.path: (each, member) for each in datasets for member in reversed(each.members)}


def _listing(
    catalog: Catalog,
    root: str,
    what: str,
    paths: Sequence[str],
    held: dict[str, tuple[Dataset, Member]],
    field: str | None = None,
    at_fault: Sequence[str] = (),
    columns: str = "",
) -> _Case:
    folder, faulty = "".join(commonprefix(list(paths)).rpartition("/")[:2]), set(at_fault)
    strays = set(paths) - held.keys()
    unread = (each for each in catalog.unassigned if each.path in strays and each.root == root)
    reasons = {each.path: each.reason for each in unread} if strays else {}
    cause = ""
    if len(reasons) == len(paths) and len(set(reasons.values())) == 1:  # A cell would cut it short.
        cause, reasons = f"Why: {reasons[paths[0]]}", {}

    def exhibit(path: str) -> _Exhibit:
        dataset, member = held.get(path, (None, None))
        remark = _column_in(member, field) if member and field else reasons.get(path, "")
        name = dataset.name if dataset else ""
        return _Exhibit(path.removeprefix(folder), path, name, member, remark, path in faulty)

    exhibits = [exhibit(path) for path in paths]
    place = catalog.shown_path(root, folder.removesuffix("/"))
    holders = len({each.dataset for each in exhibits if each.dataset})
    extra: int | None = _REMARK if any(each.remark for each in exhibits) else None if cause else _CHANGED
    if holders > 1:  # Where each file is a dataset, its name says nothing new.
        extra = _DATASET if holders < len(exhibits) else None
    return _Case(
        f"{what} in {place}" if place and what[0].isdigit() else what, exhibits, columns, cause, extra=extra
    )


def _column_in(member: Member, name: str) -> str:
    if member.table is None or "." in name:
        return ""
    fields = member.table.schema.fields
    found = next((each for each in fields if each.name.casefold() == name.casefold()), None)
    if found is None:
        return f"no {quoted(name)}"
    return f"{quoted(name)} is {'empty' if found.type is FieldType.NULL else found.type}"


def _columns_compared(datasets: Sequence[Dataset]) -> str:
    if len(datasets) < 2:
        return ""
    holders = Counter(field.name for dataset in datasets for field in dataset.fields)
    shared = [name for name, count in holders.items() if count == len(datasets)]
    others = [name for name, count in holders.items() if count < len(datasets)]
    lines = (("Columns in all of them", shared), ("Only in some", others))
    return "\n".join(f"{title}: {_first_of(names)}" for title, names in lines if names)


def _first_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _COLUMNS_NAMED:,} more" if len(names) > _COLUMNS_NAMED else ""
    return shortened(", ".join(names[:_COLUMNS_NAMED])) + more


class EvidenceView(QWidget):
    def __init__(self, document: Document, *, is_a_tab: bool) -> None:
        super().__init__()
        self._document, self._is_a_tab = document, is_a_tab
        self._asked: tuple[InboxItem | None, Catalog] | None = None
        self._doubted: tuple[Dataset, Member, Doubt | FindingKind] | None = None
        columns: list[ListColumn[_Exhibit]] = [
            ListColumn(
                "File",
                lambda each: each.name,
                tone=lambda each: "error" if each.is_at_fault else None,
                tooltip=lambda each: each.path,
            ),
            ListColumn("Now in", lambda each: each.dataset, 14),
            ListColumn("Remark", lambda each: each.remark, 15, grows=True),
            ListColumn("Rows", _rows, 8, lambda _: 0),
            ListColumn(
                "Size", lambda each: size_text(each.member.entry.size) if each.member else "", 9, lambda _: 0
            ),
            ListColumn(
                "Changed", lambda each: stamp_text(each.member.entry.stamp) if each.member else "", 12
            ),
        ]
        self.files = ItemView(PagedModel(columns), "Files in question")
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.chart = ComparisonChart()
        self.caption = ElidedLabel(tone="muted")
        self.columns, self.cause = Label(wrap=True), Label(wrap=True)
        self.top = FileTopView(document)
        self.header_button = button("Choose the header…", self._choose_header, kind="link")
        self.top.bar.addWidget(self.header_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 8, 0, 0)
        for part in (self.chart, self.columns, self.cause, self.caption, self.files, self.top):
            layout.addWidget(part, int(part in (self.files, self.top)))
        layout.addStretch()
        self._show(_Case())

    def show_item(self, item: InboxItem | None) -> None:
        """That of the item before goes at once, so that it is never taken for this one's."""
        before, catalog = self._asked, self._document.catalog
        is_same = before is not None and (before[0] and before[0].id) == (item and item.id)
        if before and is_same and before[1] is catalog:
            return
        self._asked = item, catalog
        self._document.jobs.cancel(self)
        if not is_same:
            self._show(_Case())
        self.chart.show_comparison(
            item.about.comparison if item and isinstance(item.about, FailedCheck) else None
        )
        if item and item.about:
            self._document.run(lambda: _case_of(catalog, item), self._show, key=self, owner=self)

    def _show(self, case: _Case) -> None:
        before, self._doubted = self._doubted, case.doubted
        if case.doubted:
            dataset, member, doubt = case.doubted
            if not before or (before[0].fields, *before[1:]) != (dataset.fields, member, doubt):
                self.top.show_file(dataset, member, doubt)
            self.header_button.setVisible(isinstance(doubt, Doubt) and has_grid(member))
        else:
            self._document.jobs.cancel(self.top)
        self.top.setVisible(bool(case.doubted))
        self.caption.setText(case.caption)
        for label, text in ((self.columns, case.columns), (self.cause, case.cause)):
            label.setText(text)
            label.setVisible(bool(text))
        self.files.show_items(case.exhibits, lambda each: each.path)
        has_room = self.chart.isHidden() or not self._is_a_tab
        for part in (self.caption, self.files):
            part.setVisible(bool(case.exhibits) and has_room)
        for place in (_DATASET, _REMARK, _CHANGED):
            self.files.setColumnHidden(place, place != case.extra)
        for place in _FIGURES:
            self.files.setColumnHidden(place, not any(each.member for each in case.exhibits))

    def _choose_header(self) -> None:
        if self._doubted:
            dataset, member, _ = self._doubted
            choose_header(self._document, dataset, member, self)


def _rows(exhibit: _Exhibit) -> str:
    table = exhibit.member and exhibit.member.table
    return rows_text(table.row_count, table.row_estimate) if table else ""
