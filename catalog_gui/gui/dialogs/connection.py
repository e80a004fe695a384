"""Named S3 connections: edit, test and choose one."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QHBoxLayout, QLineEdit, QListWidget, QVBoxLayout, QWidget

from catalog_gui.gui.jobs import Jobs
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, Label, LabelTone, button, row_of
from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.model.location import Location
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.workspace import connections
from catalog_gui.workspace.error_log import log_unexpected

Result = TypeVar("Result")

_ABOUT_KEYS = (
    "Keys are optional. They go to your system's keyring (without one, they last until you quit), "
    "never into a catalog or an export."
)
_FIELDS = {
    "name": ("&Name", "The bucket's name, unless you give another"),
    "bucket": ("&Bucket", "my-bucket, or a whole s3://my-bucket/path"),
    "path": ("&Path", "The whole bucket"),
    "endpoint": ("&Endpoint", "AWS, unless you give one such as https://storage.example.com"),
    "region": ("&Region", "Found by itself on AWS"),
    "profile": ("Pro&file", "The usual AWS environment"),
    "access_key": ("&Access key", ""),
    "secret_key": ("&Secret key", ""),
}
_NEW_CONNECTION = "New connection"


def choose_bucket(parent: QWidget) -> str | None:
    """The s3:// root that the user chose, if any."""
    dialog = ConnectionDialog(parent)
    dialog.exec()
    dialog.deleteLater()
    return dialog.root


class ConnectionDialog(QDialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Connect to S3")
        self.root: str | None = None
        self.jobs = Jobs(self)
        self._saved: list[Connection] = []
        self.names = QListWidget()
        self.names.setAccessibleName("Saved connections")
        self.names.setFixedWidth(180)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.currentRowChanged.connect(self._fill)
        self.edits = {key: QLineEdit() for key in _FIELDS}
        for key, (_, hint) in _FIELDS.items():
            self.edits[key].setPlaceholderText(hint)
        self.edits["secret_key"].setEchoMode(QLineEdit.EchoMode.Password)
        self.outcome = Label(wrap=True)
        self.outcome.setMinimumHeight(2 * self.outcome.fontMetrics().lineSpacing())
        self.remove_button = button("Remove", self._remove)
        self.test_button = button("Test", self._test)
        self.connect_button = button("Connect", self._connect, kind="primary")
        self.connect_button.setDefault(True)
        self._lay_out()
        self._show_saved([])
        self._run("", connections.saved_connections, self._show_saved)
        self.finished.connect(lambda _: self.jobs.cancel(self))
        self.edits["bucket"].setFocus()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for key, (label, _) in _FIELDS.items():
            form.addRow(label, self.edits[key])
        hint = Label(_ABOUT_KEYS, tone="muted", wrap=True)
        hint.setMinimumHeight(2 * hint.fontMetrics().lineSpacing() + 2)
        form.addRow("", hint)
        form.addRow("", self.outcome)
        columns = QHBoxLayout()
        columns.setSpacing(PAGE_MARGIN)
        columns.addWidget(self.names)
        columns.addLayout(form, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN, PAGE_MARGIN)
        layout.addLayout(columns, 1)
        cancel = button("Cancel", self.reject)
        layout.addLayout(row_of(self.remove_button, None, self.test_button, cancel, self.connect_button))
        self.resize(800, 480)

    def _selected(self) -> Connection | None:
        row = self.names.currentRow()
        return self._saved[row] if 0 <= row < len(self._saved) else None

    def _show_saved(self, saved: list[Connection]) -> None:
        self._saved = saved
        is_typing = any(edit.isModified() for edit in self.edits.values())
        with QSignalBlocker(self.names):
            self.names.clear()
            self.names.addItems([*(each.name for each in saved), _NEW_CONNECTION])
            self.names.setCurrentRow(len(saved) if is_typing else 0)
        if not is_typing:
            self._fill()

    def _fill(self) -> None:
        shown = self._selected() or Connection()
        for key, edit in self.edits.items():
            edit.setText(getattr(shown, key, ""))
        for key in ("access_key", "secret_key"):
            self.edits[key].setPlaceholderText("Kept in the keyring" if shown.keys_in_keyring else "")
        self.remove_button.setEnabled(self._selected() is not None)
        self._say("")

    def _entered(self) -> tuple[Connection, Keys | None]:
        text = {key: edit.text().strip() for key, edit in self.edits.items()}
        bucket, _, path = Location.of(text["bucket"]).path.partition("/")
        if not bucket:
            raise UserError("Enter the bucket's name.")
        if "@" in text["endpoint"]:
            raise UserError("An endpoint holds no keys; enter them in their own boxes.")
        if bool(text["access_key"]) != bool(text["secret_key"]):
            raise UserError("Enter both keys, or neither.")
        keys = Keys(text["access_key"], text["secret_key"]) if text["access_key"] else None
        name, shown = text["name"] or bucket, self._selected()
        if (shown is None or shown.name != name) and any(each.name == name for each in self._saved):
            raise UserError(f"There is a connection named {name} already; give this one another name.")
        keeps_keys = bool(shown and shown.keys_in_keyring and not text["profile"])
        path = "/".join(filter(None, (path.strip("/"), text["path"].strip("/"))))
        settings = (text["endpoint"], text["region"], text["profile"])
        return Connection(name, bucket, path, *settings, keys_in_keyring=bool(keys) or keeps_keys), keys

    def _test(self) -> None:
        self._check_and(lambda connection: self._say(f"{connection.root} can be listed.", "good"), save=False)

    def _connect(self) -> None:
        def choose(connection: Connection) -> None:
            self.root = connection.root
            self.accept()

        self._check_and(choose, save=True)

    def _check_and(self, then: Callable[[Connection], None], *, save: bool) -> None:
        try:
            connection, typed_keys = self._entered()
        except UserError as error:
            self._fail(error)
            return
        before = self._selected()

        def check() -> None:
            keys = typed_keys or (connections.keys_of(before) if connection.keys_in_keyring else None)
            connections.check_connection(connection, keys)
            if save:
                connections.save_connection(connection, keys, before)

        self._run("Connecting…", check, lambda _: then(connection))

    def _remove(self) -> None:
        if shown := self._selected():
            self._fill()
            self._run("", lambda: connections.remove_connection(shown), self._show_saved)

    def _run(self, caption: str, work: Callable[[], Result], on_done: Callable[[Result], object]) -> None:
        self._say(caption, "muted")
        self.jobs.run(work, on_done, key=self, owner=self, on_error=self._fail)

    def _fail(self, error: Exception) -> None:
        self._say(str(error) if isinstance(error, UserError) else log_unexpected(error), "error")

    def _say(self, text: str, tone: LabelTone = "text") -> None:
        self.outcome.setText(text)
        self.outcome.set_tone(tone)
