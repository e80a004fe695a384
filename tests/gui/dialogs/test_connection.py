import json
import os
from pathlib import Path

import keyring
import keyring.backend
import pytest

from catalog_gui.gui.dialogs.connection import ConnectionDialog
from catalog_gui.gui.dialogs.connection_form import SignIn
from catalog_gui.sources.remote.credentials import held_keys
from catalog_gui.workspace.connections import connected_source
from tests.azure_server import ACCOUNT, azurite, container
from tests.google_server import google_bucket
from tests.s3_server import ACCESS_KEY, SECRET_KEY, bucket

__all__ = ["azurite", "bucket", "container", "google_bucket"]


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
    yield backend.secrets
    held_keys.clear()


@pytest.fixture
def open_dialog(window, settle):
    def open_dialog():
        dialog = ConnectionDialog(window)
        dialog.show()
        settle(dialog)
        return dialog

    return open_dialog


def test_a_connection_is_tested_saved_renamed_and_removed(bucket, secrets, open_dialog, settle, monkeypatch):
    bucket.put("sales/orders.csv", b"id\n1\n")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")
    dialog = open_dialog()
    dialog.form.edits["bucket"].setText(f"{bucket.root}/sales")
    dialog.form.edits["endpoint"].setText(bucket.endpoint)

    dialog.test_button.click()
    settle(dialog)
    assert "access key is not known" in dialog.outcome.text()

    dialog.form.sign_in.setCurrentIndex(SignIn.KEYS)
    dialog.form.edits["access_key"].setText(ACCESS_KEY)
    dialog.form.edits["secret_key"].setText(SECRET_KEY)
    dialog.test_button.click()
    settle(dialog)
    assert (dialog.outcome.text(), secrets) == (f"{bucket.root}/sales can be listed.", {})

    dialog.primary.click()
    settle(dialog)
    saved = Path(os.environ["CATALOG_GUI_HOME"], "connections.json")
    assert dialog.root == f"{bucket.root}/sales"
    assert [each.path for each in connected_source(dialog.root).list() if each] == ["orders.csv"]
    assert ACCESS_KEY not in saved.read_text()
    assert SECRET_KEY not in saved.read_text()

    dialog = open_dialog()
    dialog.form.edits["name"].setText("Sales")
    dialog.primary.click()
    settle(dialog)
    assert list(secrets) == [each["name"] for each in json.loads(saved.read_text())] == ["Sales"]

    dialog = open_dialog()
    dialog.remove_button.click()
    settle(dialog)
    assert (secrets, json.loads(saved.read_text())) == ({}, [])


def test_what_is_missing_is_asked_for(open_dialog):
    dialog = open_dialog()

    dialog.primary.click()

    assert (dialog.outcome.text(), dialog.isVisible()) == ("Enter the bucket.", True)


def shown_boxes(dialog):
    return [key for key, box in (dialog.form.edits | dialog.form.checks).items() if box.isVisible()]


def test_only_the_boxes_that_are_needed_show(open_dialog):
    dialog = open_dialog()
    assert shown_boxes(dialog) == ["bucket", "path"]

    dialog.form.store.setCurrentIndex(dialog.form.store.findData("gs"))
    dialog.form.sign_in.setCurrentIndex(SignIn.PROFILE)
    dialog.form.more_button.click()

    assert shown_boxes(dialog) == [
        "bucket",
        "path",
        "profile",
        "name",
        "endpoint",
        "ca_file",
        "billing_project",
    ]


def test_the_token_of_a_pasted_sas_url_goes_to_the_keyring_alone(container, secrets, open_dialog, settle):
    container.put("my sales/orders.csv", b"id\n1\n")
    token = container.sas_token()
    dialog = open_dialog()
    dialog.form.edits["endpoint"].setText(container.endpoint)
    dialog.form.edits["bucket"].setText(
        f"https://{ACCOUNT}.blob.core.windows.net/{container.name}/my%20sales?{token}"
    )

    dialog.primary.click()
    settle(dialog)

    assert dialog.root == f"{container.root}/my sales"
    assert json.loads(secrets[container.name])[1] == token
    assert "sig=" in container.sent[-1].target
    assert "sig" not in Path(os.environ["CATALOG_GUI_HOME"], "connections.json").read_text()
    assert [open_dialog().form.edits[key].text() for key in ("bucket", "account")] == [
        container.name,
        ACCOUNT,
    ]


def test_a_keyring_that_refuses_says_so_and_the_keys_serve_meanwhile(
    google_bucket, secrets, open_dialog, settle, monkeypatch
):
    def refuse(*_):
        raise OSError("locked")

    google_bucket.put("orders.csv", b"id\n1\n")
    monkeypatch.setattr(MemoryKeyring, "set_password", refuse)
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    dialog = open_dialog()
    dialog.form.edits["bucket"].setText(google_bucket.root)
    dialog.form.sign_in.setCurrentIndex(SignIn.KEYS)
    dialog.form.edits["secret_key"].setText(google_bucket.token)

    dialog.primary.click()
    settle(dialog)
    assert ("keyring refused" in dialog.outcome.text(), dialog.isVisible()) == (True, True)

    dialog.primary.click()
    assert (dialog.result(), dialog.root) == (1, google_bucket.root)
    assert [each.path for each in connected_source(dialog.root).list() if each] == ["orders.csv"]
