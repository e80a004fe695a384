"""The window's actions, and their places in the menus and the toolbar."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter

from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QMessageBox, QSizePolicy, QToolBar, QToolButton, QWidget

from catalog_gui import __version__
from catalog_gui.gui import theme
from catalog_gui.gui.actions import catalog as file_commands
from catalog_gui.gui.actions import roots
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.actions.export import choose_dictionary_to_import, fill_export_menu
from catalog_gui.gui.actions.merging import choose_catalog_to_merge
from catalog_gui.gui.background_study import BackgroundStudy
from catalog_gui.gui.dataset.tabs import TABS
from catalog_gui.gui.explorer.places import PLACES, SCAN_HISTORY
from catalog_gui.gui.navigation import Navigator
from catalog_gui.gui.phrases import STRATEGIES, root_text
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.notes import set_on_datasets
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import column_of, live_menu, plain_title, show_message
from catalog_gui.model.dataset import Status
from catalog_gui.study.briefing import Topic
from catalog_gui.workspace.user_data import data_folder

Key = QKeySequence.StandardKey
_OTHER_KEYS = (
    ("Edit the selected row", "F2"),
    ("Back to the overview", "Esc"),
    ("Inbox: answer yes or no", "Y, N"),
    ("Inbox: accept a failed check", "A"),
    ("Inbox: dismiss a finding", "D"),
    ("Inbox: reopen what is settled", "R"),
    ("Inbox: undo", "U"),
    ("Inbox: next or previous", "J, K"),
    ("Inbox: filter", "/"),
)


def _give_toolbar_icon(action: QAction, name: str) -> None:
    action.setIcon(theme.icon(name, "text"))
    action.setIconVisibleInMenu(False)


class Menus:
    def __init__(self, window: Navigator, study: BackgroundStudy) -> None:
        self._window, self._document, self._study = window, window.document, study
        self._needing_a_catalog: list[QAction] = []
        self._with_shortcuts: list[QAction] = []
        self._export = QMenu("&Export", window)
        fill_export_menu(self._export, window.document, window.explorer.selected_datasets)
        self._needing_a_catalog.append(self._export.menuAction())
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._edit_menu(bar.addMenu("&Edit"))
        self._view_menu(bar.addMenu("&View"))
        self._catalog_menu(bar.addMenu("&Catalog"))
        self._needing_a_catalog.append(bar.addMenu(live_menu("&Dataset", self._fill_dataset, window)))
        help_menu = bar.addMenu("&Help")
        self._add(help_menu, "&Keyboard shortcuts", self._list_shortcuts, Key.HelpContents, always=True)
        self._add(help_menu, "&About Catalog Explorer", self._about, always=True)
        self.toolbar = self._toolbar()

    def update(self) -> None:
        for action in self._needing_a_catalog:
            action.setEnabled(self._document.is_open)
        for action in (self.rescan, self.full_rescan):
            action.setEnabled(self._document.is_open and not self._document.scanning)
        self.confirm.setEnabled(self._window.pages.currentWidget() is self._window.explorer)

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        keys: Key | str = "",
        icon: str = "",
        *,
        always: bool = False,
    ) -> QAction:
        action = menu.addAction(text)
        action.triggered.connect(lambda: act())
        action.setShortcuts(QKeySequence.keyBindings(keys) if isinstance(keys, Key) else [QKeySequence(keys)])
        if keys:
            self._with_shortcuts.append(action)
        if icon:
            _give_toolbar_icon(action, icon)
        if not always:
            self._needing_a_catalog.append(action)
        return action

    def _file_menu(self, menu: QMenu) -> None:
        window, document, add = self._window, self._document, partial(self._add, menu)
        opening = partial(file_commands.open_folder, document, window)
        self.open = add("&Open folder…", opening, Key.Open, "folder-open-outline", always=True)
        self.open.setIconText("Open")
        add(
            "Open &catalog or file…",
            partial(file_commands.open_file, document, window),
            "Ctrl+Shift+O",
            always=True,
        )
        add("Connect to a &bucket…", partial(file_commands.open_bucket, document, window), always=True)
        menu.addMenu(live_menu("Open &recent", self._fill_recent, window))
        add("Try the sample &lake", partial(file_commands.open_sample, document), always=True)
        menu.addSeparator()
        add("Save catalog &as…", partial(file_commands.save_as, document, window), "Ctrl+Shift+S")
        add("Save a cop&y for a colleague…", partial(file_commands.save_copy, document, window))
        add("&Point at a moved folder…", lambda: roots.move(document, document.root_in_view, window))
        menu.addSeparator()
        imports = menu.addMenu("&Import")
        self._needing_a_catalog.append(imports.menuAction())
        notes = partial(choose_dictionary_to_import, document, window)
        self._add(imports, "&Notes from a data dictionary…", notes).setObjectName("importNotes")
        self._add(imports, "&Merge a catalog…", partial(choose_catalog_to_merge, document, window))
        menu.addMenu(self._export)
        menu.addSeparator()
        add("Close catalo&g", window.close_catalog, "Ctrl+W")
        add("&Quit", window.close, "Ctrl+Q", always=True).setMenuRole(QAction.MenuRole.QuitRole)

    def _edit_menu(self, menu: QMenu) -> None:
        window, stack = self._window, self._document.undo_stack
        self.undo, self.redo = (
            stack.createUndoAction(window, "&Undo"),
            stack.createRedoAction(window, "&Redo"),
        )
        for action, keys in ((self.undo, Key.Undo), (self.redo, Key.Redo)):
            action.setShortcuts(keys)
            _give_toolbar_icon(action, keys.name.lower())
            menu.addAction(action)
            self._with_shortcuts.append(action)
        menu.addSeparator()
        self._add(menu, "&Find", window.focus_search, Key.Find)
        self.confirm = self._add(menu, "&Confirm and go to the next", self._confirm, "Ctrl+Return")
        self._add(menu, "&Next dataset to review", window.explorer.show_next_to_review, "Ctrl+J")

    def _view_menu(self, menu: QMenu) -> None:
        window, sidebar = self._window, self._window.explorer.sidebar
        for place in PLACES:
            self._add(menu, place.title, partial(window.show_place, place.title), place.keys)
        menu.addSeparator()

        def switch() -> None:
            (
                sidebar.datasets_button if sidebar.folders_button.isChecked() else sidebar.folders_button
            ).click()

        self._add(menu, "Switch between datasets and &folders", switch, "Ctrl+T")
        self._add(menu, "Go to the &tree", sidebar.tree.setFocus, "F6")
        menu.addSeparator()
        for number, tab in enumerate((tab for tab in TABS if tab.is_worth_a_tab), 1):
            self._add(menu, tab.title, partial(window.show_tab, tab.title), f"Ctrl+{number}")
        menu.addSeparator()
        themes, group = menu.addMenu("T&heme"), QActionGroup(menu)
        for name in ("System", "Light", "Dark"):
            action = group.addAction(
                self._add(themes, f"&{name}", partial(window.set_theme, name), always=True)
            )
            action.setCheckable(True)
            action.setChecked(name == window.theme)

    def _catalog_menu(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        self.rescan = add("&Rescan", self._document.scan, Key.Refresh, "refresh")
        self.full_rescan = add("Read every &file again", lambda: self._document.scan(full=True))
        fill_roots = partial(roots.fill_roots_menu, document=self._document, parent=window)
        self._needing_a_catalog.append(menu.addMenu(live_menu("R&oots", fill_roots, window)))
        add("Sch&edule…", self._edit_schedule)
        add("Scan &history", partial(window.show_place, SCAN_HISTORY))
        menu.addSeparator()
        self.patterns = add("&Patterns", window.show_patterns, "Ctrl+P", "regex", always=True)
        self.patterns.setObjectName("editPatterns")
        self._needing_a_catalog.append(menu.addMenu(live_menu("&Group by", self._fill_strategies, window)))
        add("&Classifiers…", self._edit_classifiers)
        self.settings = add("&Settings…", window.edit_settings, "Ctrl+,", "tune-variant")
        menu.addSeparator()
        add("S&tudy the contents", self._study.start)
        add("C&lear the cache of profiles", self._study.clear_cache, always=True)
        self.personal_data = add("&Find personal data", self._show_register)
        self.settings.setIconText("Settings")

    def _toolbar(self) -> QToolBar:
        bar = QToolBar("Toolbar")
        bar.setMovable(False)
        bar.setObjectName("toolbar")
        bar.toggleViewAction().setVisible(False)
        bar.setIconSize(QSize(24, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.addActions([self.open, self.rescan, self.patterns, self.settings])
        _give_toolbar_icon(self._export.menuAction(), "export-variant")
        export = QToolButton(bar)
        export.setDefaultAction(self._export.menuAction())
        export.setToolButtonStyle(bar.toolButtonStyle())
        export.setIconSize(bar.iconSize())
        export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        bar.addWidget(export)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        for action in (self.undo, self.redo):
            action.setPriority(QAction.Priority.LowPriority)  # The toolbar then shows the icon alone.
            bar.addAction(action)
        self._needing_a_catalog.append(bar.addWidget(self._window.search))
        return bar

    def _fill_recent(self, menu: QMenu) -> None:
        for recent in self._window.start.recent.rows.items:
            menu.addAction(plain_title(root_text(recent.root)), partial(self._document.open, recent.file))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _fill_dataset(self, menu: QMenu) -> None:
        fill_dataset_menu(menu, self._document, self._window.explorer.selected_datasets(), self._window)

    def _fill_strategies(self, menu: QMenu) -> None:
        catalog, root = self._document.catalog, self._document.root_in_view
        settings = self._document.settings_of(root)
        if len(catalog.roots) > 1:
            menu.addAction(plain_title(f"In {catalog.root_at(root).name}")).setEnabled(False)
        for strategy, (title, _) in STRATEGIES.items():
            regroup = partial(
                self._document.apply_settings, replace(settings, strategy=strategy), "Change strategy", root
            )
            action = menu.addAction(title, regroup)
            action.setCheckable(True)
            action.setChecked(strategy == settings.strategy)

    def _confirm(self) -> None:
        explorer = self._window.explorer
        if dataset := explorer.shown:
            set_on_datasets(self._document, [dataset], "status", Status.CONFIRMED)
        explorer.show_next_to_review()

    def _edit_schedule(self) -> None:
        from catalog_gui.gui.dialogs.schedule import edit_schedule

        edit_schedule(self._document, self._window)

    def _edit_classifiers(self) -> None:
        from catalog_gui.gui.dialogs.classifier.dialog import edit_classifiers

        edit_classifiers(self._document, self._window, root=self._document.root_in_view)

    def _show_register(self) -> None:
        self._study.resume()
        self._window.show_topic(Topic.PERSONAL_DATA)

    def _list_shortcuts(self) -> None:
        rows = [
            (
                action.iconText().rstrip("…"),
                action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
            )
            for action in self._with_shortcuts
        ]
        columns: list[ListColumn[tuple[str, str]]] = [
            ListColumn("Action", itemgetter(0)),
            ListColumn("Keys", itemgetter(1), 16),
        ]
        table = ItemView(PagedModel(columns), "Keyboard shortcuts")
        table.rows.set_items([*rows, *_OTHER_KEYS])
        dialog = QDialog(self._window)
        dialog.setWindowTitle("Keyboard shortcuts")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        column_of(table, on=dialog).resize(480, 560)
        dialog.open()

    def _about(self) -> None:
        kept = self._document.workspace.catalog_file if self._document.is_open else None
        place = f"This catalog is kept in {kept}" if kept else f"Catalogs are kept in {data_folder()}"
        show_message(
            self._window, f"Catalog Explorer {__version__}\n\n{place}", icon=QMessageBox.Icon.Information
        )
