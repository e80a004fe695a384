import json
import os
from pathlib import Path

import keyring
import keyring.backend
import pytest

from catalog_gui.gui.dialogs.connection import ConnectionDialog
from catalog_gui.workspace.connections import connected_source
from tests.s3_server import ACCESS_KEY, SECRET_KEY, bucket

__all__ = ["bucket"]


class MemoryKeyring(keyring.backend.KeyringBackend):
    priority = 0

    def __init__(self):
        self.secrets = {}

    def get_password(self, service, name):
        return self.secrets.get(name)

    def set_password(self, service, name, secret):
        self.secrets[name] = secret

    def delete_password(self, service, name):
        del self.secrets[name]


@pytest.fixture
def secrets(monkeypatch):
    backend = MemoryKeyring()
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend)
    return backend.secrets


@pytest.fixture
def open_dialog(qtbot, settle):
    def open_dialog():
        dialog = ConnectionDialog()
        qtbot.addWidget(dialog)
        dialog.show()
        settle(dialog)
        return dialog

    return open_dialog


def test_a_connection_is_tested_saved_renamed_and_removed(bucket, secrets, open_dialog, settle, monkeypatch):
    bucket.put("sales/orders.csv", b"id\n1\n")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")
    dialog = open_dialog()
    dialog.edits["bucket"].setText(f"{bucket.root}/sales")
    dialog.edits["endpoint"].setText(bucket.endpoint)

    dialog.test_button.click()
    settle(dialog)
    assert "access key is not known" in dialog.outcome.text()

    dialog.edits["access_key"].setText(ACCESS_KEY)
    dialog.edits["secret_key"].setText(SECRET_KEY)
    dialog.test_button.click()
    settle(dialog)
    assert (dialog.outcome.text(), secrets) == (f"{bucket.root}/sales can be listed.", {})

    dialog.connect_button.click()
    settle(dialog)
    saved = Path(os.environ["CATALOG_GUI_HOME"], "connections.json")
    assert dialog.root == f"{bucket.root}/sales"
    assert [each.path for each in connected_source(dialog.root).list() if each] == ["orders.csv"]
    assert ACCESS_KEY not in saved.read_text()
    assert SECRET_KEY not in saved.read_text()

    dialog = open_dialog()
    dialog.edits["name"].setText("Sales")
    dialog.connect_button.click()
    settle(dialog)
    assert list(secrets) == [each["name"] for each in json.loads(saved.read_text())] == ["Sales"]

    dialog = open_dialog()
    dialog.remove_button.click()
    settle(dialog)
    assert (secrets, json.loads(saved.read_text())) == ({}, [])


def test_what_is_missing_is_asked_for(open_dialog):
    dialog = open_dialog()

    dialog.connect_button.click()

    assert (dialog.outcome.text(), dialog.isVisible()) == ("Enter the bucket's name.", True)
