import json

import pytest

from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.workspace.connections import connected_source
from tests.sources.remote.scans import ORDERS, connect, contents

ALL = {"orders.csv": ORDERS}


@pytest.fixture(autouse=True)
def orders(google_bucket):
    google_bucket.put("orders.csv", ORDERS)


@pytest.mark.parametrize("given", ["key file", "key", "token"])
def test_a_connection_beats_the_environment(google_bucket, monkeypatch, given):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "absent.json")
    with pytest.raises(UserError, match="not one of Google's"):
        contents(google_bucket.root)

    if given == "key file":
        connect(google_bucket, profile=str(google_bucket.key_file))
    else:
        connect(
            google_bucket,
            Keys("", google_bucket.key_file.read_text() if given == "key" else google_bucket.token),
        )

    assert contents(google_bucket.root) == ALL


def test_the_sign_in_of_gcloud_is_used_and_its_token_renewed(google_bucket, monkeypatch, tmp_path):
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path))
    single_sign_on = {
        "type": "external_account_authorized_user",
        "audience": "workforce",
        "refresh_token": "r",
    }
    single_sign_on |= {"client_id": "c", "client_secret": "s", "token_url": f"{google_bucket.endpoint}/token"}
    (tmp_path / "application_default_credentials.json").write_text(json.dumps(single_sign_on))
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "alder")
    source = connected_source(google_bucket.root)

    for google_bucket.token in ("first", "second"):
        assert source.open(FileEntry("orders.csv")).read() == ORDERS
    google_bucket.token = "third"
    google_bucket.refuse("/token", 400, "invalid_grant")
    with pytest.raises(UserError, match="run gcloud auth"):
        source.open(FileEntry("orders.csv"))


def test_a_bucket_whose_requester_pays_asks_for_a_project(google_bucket):
    answer = google_bucket.answer
    unpaid = google_bucket.error(400, "Bucket is a requester pays bucket but no user project provided.")
    google_bucket.answer = lambda sent: (
        answer(sent) if "userProject=alder" in sent.target or sent.method == "POST" else unpaid
    )

    with pytest.raises(UserError, match="name a project to bill"):
        contents(google_bucket.root)
    connect(google_bucket, billing_project="alder")
    assert contents(google_bucket.root) == ALL


def test_the_environment_can_name_the_project_to_bill(google_bucket, monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "alder")

    assert contents(google_bucket.root) == ALL
    assert google_bucket.sent[-1].headers["x-goog-user-project"] == "alder"


def test_the_bare_emulator_is_enough(google_bucket, monkeypatch, run):
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", google_bucket.emulator_url)

    assert json.loads(run("profile", google_bucket.root, "orders", "--json")[1])["rows"] == 2
