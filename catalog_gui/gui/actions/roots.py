"""Adding a root to the open catalog, and what can be done with one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.gui.actions.files import add_path_actions, teach
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import plain_title
from catalog_gui.gui.widgets.prompts import ask_text, choose_path
from catalog_gui.model.catalog import Root


def add_folder(document: Document, parent: QWidget) -> None:
    choose_path(parent, "Add a folder to this catalog", lambda path: _add(document, str(path), parent))


def add_bucket(document: Document, parent: QWidget) -> None:
    _choose_bucket(parent, lambda address: _add(document, address, parent))


def fill_roots_menu(menu: QMenu, document: Document, parent: QWidget) -> None:
    menu.addAction("Add a &folder…", partial(add_folder, document, parent))
    menu.addAction("Add a &bucket…", partial(add_bucket, document, parent))
    if len(document.catalog.roots) > 1:
        menu.addSeparator()
        for root in document.catalog.roots:
            fill_root_menu(menu.addMenu(plain_title(root.name)), document, root, parent)


def fill_root_menu(menu: QMenu, document: Document, root: Root, parent: QWidget) -> None:
    """For one of several."""
    menu.addAction("&Rescan this root", partial(document.scan, root=root.key)).setEnabled(
        not document.scanning
    )
    menu.addAction("&Settings…", partial(edit_settings, document, root.key, parent))
    menu.addAction("&Classifiers…", partial(teach, document, root.key, "", parent))
    menu.addSeparator()
    add_path_actions(menu, document, [(root.key, "")])
    menu.addAction("It has &moved…", partial(move, document, root.key, parent))
    menu.addSeparator()
    menu.addAction("Remove from the catalo&g", partial(document.remove_root, root))


def edit_settings(document: Document, root: str, parent: QWidget, tab: str = "") -> None:
    from catalog_gui.gui.dialogs.settings import SettingsDialog

    SettingsDialog(document, root, parent, tab).open()


def move(document: Document, key: str, parent: QWidget) -> None:
    workspace, root = document.workspace, document.catalog.root_at(key)

    def point_at(address: Path | str) -> None:
        document.run(
            lambda: workspace.move_root(str(address), key),
            lambda _: document.scan(root=key),
            on_end=document.publish,
        )

    if root.location.is_remote and len(document.catalog.roots) > 1:
        _choose_bucket(parent, point_at)
    else:
        choose_path(parent, f"Where are the files of {root.name} now?", point_at)


def _choose_bucket(parent: QWidget, on_choice: Callable[[str], None]) -> None:
    from catalog_gui.gui.dialogs.connection import choose_bucket

    if address := choose_bucket(parent):
        on_choice(address)


def _add(document: Document, address: str, parent: QWidget) -> None:
    workspace = document.workspace

    def name_it(usual: str) -> None:
        if any(root.name.casefold() == usual.casefold() for root in document.catalog.roots):
            prompt = f"The catalog has a root named {usual} already. Name for {address}:"
            ask_text(parent, "Add", prompt, f"{usual} 2", partial(document.add_root, address))
        else:
            document.add_root(address, usual)

    document.run(lambda: workspace.name_for(address), name_it, label="Adding")
