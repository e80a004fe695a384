"""The right-click menu of one dataset or many. The Dataset menu is the same."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.gui.actions import corrections
from catalog_gui.gui.actions.files import add_path_actions, copy, teach
from catalog_gui.gui.dialogs.header import has_grid
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import file_count
from catalog_gui.gui.widgets.notes import add_note_actions
from catalog_gui.model.dataset import Dataset

_TOOLS = {"pandas": "pandas", "duckdb": "DuckDB", "spark": "Spark"}


def fill_dataset_menu(
    menu: QMenu, document: Document, datasets: Sequence[Dataset], parent: QWidget, folder: str | None = None
) -> None:
    if not datasets:
        menu.addAction("Select a dataset first").setEnabled(False)
        return
    first, alone = datasets[0], len(datasets) == 1
    in_one_root = all(each.root == first.root for each in datasets)
    places = [(first.root, folder)] if folder else [(each.root, each.place) for each in datasets]
    add_path_actions(menu, document, places)
    if alone:
        tools = menu.addMenu("Copy &loading code")
        for tool, title in _TOOLS.items():
            tools.addAction(title, partial(_copy_code, document, first, tool))
        menu.addAction("E&xtract rows…", partial(_extract, document, first, parent))
        menu.addAction("&Query in SQL", partial(_query, document, first))
    menu.addSeparator()
    add_note_actions(menu, document, datasets, parent)
    menu.addSeparator()
    menu.addAction(
        "Make a patter&n from these files…",
        lambda: document.make_pattern(first.root, [path for dataset in datasets for path in dataset.files]),
    ).setEnabled(in_one_root)
    if alone:
        if first.log is None:
            path = next(filter(has_grid, first.members), first.members[0]).entry.path
            menu.addAction("Say &how to read it…", lambda: teach(document, first.root, path, parent, first))
        menu.addAction("&Rename…", partial(corrections.rename, document, first, parent))
        splitting = menu.addAction("Spl&it…", lambda: document.split_wanted.emit(first.id))
        splitting.setEnabled(file_count(first) > 1)
        snapshots = menu.addAction(
            "Each file is a &full snapshot",
            partial(corrections.mark_as_snapshots, document, first, not first.snapshots),
        )
        snapshots.setCheckable(True)
        snapshots.setChecked(first.snapshots)
        snapshots.setEnabled(first.snapshots or len(first.members) > 1)
    merging = menu.addAction(
        "&Merge (select two or more)"
        if alone
        else "&Merge…"
        if in_one_root
        else "&Merge (only within a root)",
        partial(corrections.merge, document, datasets, parent),
    )
    merging.setEnabled(in_one_root and not alone)
    if not corrections.offer_to_exclude_folder(menu, document, first.root, folder):
        menu.addAction("&Exclude from the catalog", partial(corrections.exclude, document, datasets))


def _copy_code(document: Document, dataset: Dataset, tool: str) -> None:
    catalog = document.catalog

    def write() -> str:
        from catalog_gui.exports.code.loading import loading_code

        return loading_code(catalog, dataset, tool)

    document.run(write, lambda code: copy(document, code, f"{_TOOLS[tool]} code"))


def _query(document: Document, dataset: Dataset) -> None:
    from catalog_gui.workspace.contents.query_texts import dataset_query

    document.run(partial(dataset_query, document.catalog, dataset), document.query_wanted.emit)


def _extract(document: Document, dataset: Dataset, parent: QWidget) -> None:
    from catalog_gui.gui.actions.extract import extract_rows

    extract_rows(document, dataset, parent)
