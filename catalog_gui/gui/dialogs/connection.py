"""Named connections to buckets: edit, test and choose one."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QLayout, QListWidget, QVBoxLayout, QWidget

from catalog_gui.gui.dialogs.connection_form import ConnectionForm
from catalog_gui.gui.jobs import Jobs
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, Label, button
from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.workspace import connections
from catalog_gui.workspace.error_log import log_unexpected

Result = TypeVar("Result")

_NEW_CONNECTION = "New connection"
_KEYS_NOT_KEPT = "Your system's keyring refused to save the keys, so they last only until you quit."


def choose_bucket(parent: QWidget) -> str | None:
    """The root that the user chose, if any."""
    dialog = ConnectionDialog(parent)
    return dialog.root if dialog.exec() else None


class ConnectionDialog(Dialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__("Connect to a bucket", parent)
        self.root: str | None = None
        self.jobs = Jobs(self)
        self._saved: list[Connection] = []
        self.names = QListWidget()
        self.names.setAccessibleName("Saved connections")
        self.names.setFixedWidth(180)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.currentRowChanged.connect(self._fill)
        self.form = ConnectionForm()
        self.outcome = Label(wrap=True)
        self.outcome.setMinimumHeight(3 * self.outcome.fontMetrics().lineSpacing())
        self.outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remove_button = button("Remove", self._remove)
        self.test_button = button("Test", self._test)
        self._lay_out()
        self._show_saved([])
        self._run("", connections.saved_connections, self._show_saved)
        self.finished.connect(lambda _: self.jobs.cancel(self))
        self.form.edits["bucket"].setFocus()

    def _lay_out(self) -> None:
        details = QVBoxLayout()
        details.addWidget(self.form)
        details.addStretch()
        details.addWidget(self.outcome)
        columns = QHBoxLayout()
        columns.setSpacing(PAGE_MARGIN)
        columns.addWidget(self.names)
        columns.addLayout(details, 1)
        self.body.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
        self.body.addLayout(columns, 1)
        self.end_with("Connect", self._connect, self.remove_button, self.test_button)
        self.resize(800, 480)

    def _selected(self) -> Connection | None:
        row = self.names.currentRow()
        return self._saved[row] if 0 <= row < len(self._saved) else None

    def _show_saved(self, saved: list[Connection]) -> None:
        self._saved = saved
        is_typing = any(edit.isModified() for edit in self.form.edits.values())
        with QSignalBlocker(self.names):
            self.names.clear()
            self.names.addItems([*(each.name for each in saved), _NEW_CONNECTION])
            self.names.setCurrentRow(len(saved) if is_typing else 0)
        if not is_typing:
            self._fill()

    def _fill(self) -> None:
        self.form.show_connection(self._selected() or Connection())
        self.remove_button.setEnabled(self._selected() is not None)
        self.root = None
        self.form.setEnabled(True)
        self.primary.setText("Connect")
        self.outcome.clear()

    def _test(self) -> None:
        self._check_and(lambda root, _: self.outcome.say(f"{root} can be listed.", "good"), save=False)

    def _connect(self) -> None:
        def choose(root: str, keys_are_kept: bool) -> None:
            self.root = root
            if keys_are_kept:
                self.accept()
            else:
                self.outcome.say(_KEYS_NOT_KEPT, "warning")
                self.form.setEnabled(False)
                self.primary.setText("Continue")

        if self.root:
            self.accept()
        else:
            self._check_and(choose, save=True)

    def _check_and(self, then: Callable[[str, bool], None], *, save: bool) -> None:
        before = self._selected()
        try:
            connection, typed_keys = self.form.entered()
            if any(each.name == connection.name for each in self._saved if each is not before):
                self.form.show_more()
                raise UserError(f"There is a connection named {connection.name}; give this one another name.")
        except UserError as error:
            self._fail(error)
            return

        def check() -> bool:
            keys = typed_keys or (connections.keys_of(before) if connection.keys_in_keyring else None)
            connections.check_connection(connection, keys)
            return not save or connections.save_connection(connection, keys, before)

        self._run("Connecting…", check, lambda keys_are_kept: then(connection.root, keys_are_kept))

    def _remove(self) -> None:
        if shown := self._selected():
            self._fill()
            self._run("", lambda: connections.remove_connection(shown), self._show_saved)

    def _run(self, caption: str, work: Callable[[], Result], on_done: Callable[[Result], object]) -> None:
        self.outcome.say(caption, "muted")
        self.jobs.run(work, on_done, key=self, owner=self, on_error=self._fail)

    def _fail(self, error: Exception) -> None:
        self.outcome.say(str(error) if isinstance(error, UserError) else log_unexpected(error), "error")
