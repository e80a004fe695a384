"""The boxes of one connection. Only those show that its store and its way of signing in call for."""

from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLabel, QLineEdit, QWidget

from catalog_gui.gui.widgets.parts import Label, button, row_of
from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.sources.remote.azure_accounts import PUBLIC_CLOUD, StorageAccount
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.workspace.connections import connection_to


class SignIn(IntEnum):
    USUAL = 0
    PROFILE = 1
    KEYS = 2
    ANONYMOUS = 3


class _StoreWords(NamedTuple):
    title: str
    with_profile: str
    with_keys: str
    boxes: dict[str, tuple[str, str]]  # Each box's label and hint.


_COMMON = {
    "path": ("&Path", "All of it"),
    "name": ("&Name", "The bucket's, unless you give another"),
    "endpoint": ("&Endpoint", "The usual one, or such as https://storage.example.com"),
    "ca_file": ("Cer&tificates", "The PEM file of a private certificate authority"),
}
_STORES = {
    "s3": _StoreWords(
        "Amazon S3, or compatible",
        "With an AWS profile",
        "With keys",
        _COMMON
        | {
            "bucket": ("&Bucket", "Its name, or a whole s3://bucket/path"),
            "profile": ("Pro&file", "Its name in ~/.aws/config"),
            "access_key": ("&Access key", ""),
            "secret_key": ("Secret &key", ""),
            "session_token": ("Sessi&on token", "Only for temporary keys"),
            "region": ("&Region", "Found by itself, except in China and GovCloud"),
            "host_style": ("", "The bucket's name goes in front of the endpoint's"),
            "requester_pays": ("", "I pay for the requests (requester pays)"),
        },
    ),
    "abfss": _StoreWords(
        "Azure Blob Storage or Data Lake",
        "With a subscription of the Azure CLI",
        "With a key or a SAS token",
        _COMMON
        | {
            "bucket": ("&Container", "Its name, a whole abfss:// address, or a SAS URL"),
            "account": ("&Account", "The storage account's name"),
            "profile": ("S&ubscription", "Its name or id"),
            "secret_key": ("&Key or token", "An account key, a SAS token or a connection string"),
        },
    ),
    "gs": _StoreWords(
        "Google Cloud Storage",
        "With a key file",
        "With a key or a token",
        _COMMON
        | {
            "bucket": ("&Bucket", "Its name, or a whole gs://bucket/path"),
            "profile": ("Key &file", "The path of its JSON file"),
            "secret_key": ("&Key or token", "A service account's JSON key, or an access token"),
            "billing_project": ("Project to bi&ll", "Only where the requester pays"),
        },
    ),
}
_PLACE = ("bucket", "account", "path")
_KEYS = Keys._fields
_OF_SIGN_IN = {SignIn.PROFILE: ("profile",), SignIn.KEYS: _KEYS}
_MORE = ("name", "endpoint", "region", "ca_file", "billing_project")
_CHECKS = ("host_style", "requester_pays")
_ABOUT_KEYS = "Keys go to your system's keyring, never into a catalog or an export."


class ConnectionForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown = Connection()
        self.store, self.sign_in = QComboBox(), QComboBox()
        for scheme, words in _STORES.items():
            self.store.addItem(words.title, scheme)
        self.sign_in.addItems(["As this computer is set up", "", "", "Not at all, since it is public"])
        self.edits = {key: QLineEdit() for key in (*_PLACE, "profile", *_KEYS, *_MORE)}
        self.checks = {key: QCheckBox(_STORES["s3"].boxes[key][1]) for key in _CHECKS}
        for key in ("secret_key", "session_token"):
            self.edits[key].setEchoMode(QLineEdit.EchoMode.Password)
        self._about_keys = Label(_ABOUT_KEYS, tone="muted")
        self.more_button = button("More settings", self.show_more, kind="link")
        self.more_button.setAutoDefault(False)
        self._more_row = row_of(self.more_button, None)
        self._shows_more = False
        self._lay_out()
        self.store.currentIndexChanged.connect(self._arrange)
        self.sign_in.currentIndexChanged.connect(self._arrange)
        self.edits["bucket"].editingFinished.connect(self._spread_if_valid)

    def _lay_out(self) -> None:
        self._rows = rows = QFormLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        rows.addRow("&Store", self.store)
        for key, edit in self.edits.items():
            if key == "profile":
                rows.addRow("Sign &in", self.sign_in)
            elif key == _MORE[0]:
                rows.addRow("", self._about_keys)
                rows.addRow("", self._more_row)
            rows.addRow(key, edit)
        for check in self.checks.values():
            rows.addRow("", check)
        # The boxes keep their place whichever labels show.
        labels = [label for words in _STORES.values() for label, _ in words.boxes.values()]
        rows.labelForField(self.store).setMinimumWidth(max(map(self.fontMetrics().horizontalAdvance, labels)))

    def show_connection(self, connection: Connection) -> None:
        self._shown = connection
        for key, edit in self.edits.items():
            edit.setText(getattr(connection, key, ""))
        for key, check in self.checks.items():
            check.setChecked(getattr(connection, key))
        self._show_place(connection)
        ways = (True, connection.profile, connection.keys_in_keyring, connection.anonymous)
        self.sign_in.setCurrentIndex(max(way for way in SignIn if ways[way]))
        if connection.name == self.edits["bucket"].text():
            self.edits["name"].clear()
        self._shows_more = any(getattr(connection, key) for key in (*_MORE[1:], *_CHECKS))
        self._arrange()

    def show_more(self) -> None:
        self._shows_more = True
        self._arrange()

    def entered(self) -> tuple[Connection, Keys | None]:
        """The keys are None where none are wanted, or those in the keyring stay."""
        self._spread_address()
        scheme, way = self.store.currentData(), self.sign_in.currentIndex()
        wanted = self._wanted(more=True)
        text = {key: edit.text().strip() if key in wanted else "" for key, edit in self.edits.items()}
        is_kept = self._keeps_keys() and not any(text[key] for key in _KEYS)
        for key in ("bucket", "account", "profile", *(() if is_kept else _KEYS[:2])):
            if key in wanted and not text[key]:
                raise UserError(f"Enter the {_STORES[scheme].boxes[key][0].replace('&', '').lower()}.")
        if set(text["endpoint"]) & set("@?"):
            raise UserError("An endpoint holds no keys; enter them in their own boxes.")
        bucket = "@".join(filter(None, (text["bucket"], text["account"])))
        place = connection_to(f"{scheme}://{bucket}/{text['path']}")[0]
        connection = Connection(
            text["name"] or text["bucket"],
            place.bucket,
            place.path,
            text["endpoint"],
            text["region"],
            text["profile"],
            keys_in_keyring=way == SignIn.KEYS,
            scheme=scheme,
            anonymous=way == SignIn.ANONYMOUS,
            ca_file=text["ca_file"],
            billing_project=text["billing_project"],
            **{key: key in wanted and check.isChecked() for key, check in self.checks.items()},
        )
        keys = Keys(text["access_key"], text["secret_key"], text["session_token"] or None)
        return connection, keys if keys.secret_key else None

    def _keeps_keys(self) -> bool:
        return self._shown.keys_in_keyring and self._shown.scheme == self.store.currentData()

    def _wanted(self, *, more: bool) -> set[str]:
        keys = {*_PLACE, *_OF_SIGN_IN.get(SignIn(self.sign_in.currentIndex()), ()), *(_MORE + _CHECKS) * more}
        return keys & _STORES[self.store.currentData()].boxes.keys()

    def _arrange(self) -> None:
        words, wanted = _STORES[self.store.currentData()], self._wanted(more=self._shows_more)
        self.sign_in.setItemText(SignIn.PROFILE, words.with_profile)
        self.sign_in.setItemText(SignIn.KEYS, words.with_keys)
        for key, box in (*self.edits.items(), *self.checks.items()):
            self._rows.setRowVisible(box, key in wanted)
            if key in wanted and isinstance(box, QLineEdit):
                text, hint = words.boxes[key]
                label = self._rows.labelForField(box)
                assert isinstance(label, QLabel)
                label.setText(text)
                box.setPlaceholderText("Kept in the keyring" if key in _KEYS and self._keeps_keys() else hint)
        self._rows.setRowVisible(self._about_keys, "secret_key" in wanted)
        self._rows.setRowVisible(self._more_row, not self._shows_more)

    def _show_place(self, connection: Connection) -> None:
        self.store.setCurrentIndex(self.store.findData(connection.scheme))
        bucket, _, host = connection.bucket.partition("@")
        self.edits["bucket"].setText(bucket)
        if host:
            account = StorageAccount.of(host)
            self.edits["account"].setText(account.name if account.cloud == PUBLIC_CLOUD else host)

    def _spread_if_valid(self) -> None:
        with suppress(UserError):  # Test and Connect say what is wrong.
            self._spread_address()

    def _spread_address(self) -> None:
        """A whole address goes to the boxes of its parts, and a token in it to the hidden one."""
        typed = self.edits["bucket"].text().strip()
        if "/" not in typed:
            return
        connection, keys = connection_to(typed if "://" in typed else f"{self.store.currentData()}://{typed}")
        self._show_place(connection)
        self.edits["bucket"].setModified(True)
        self.edits["path"].setText(connection.path or self.edits["path"].text())
        if keys:
            self.sign_in.setCurrentIndex(SignIn.KEYS)
            self.edits["secret_key"].setText(keys.secret_key)
