import gzip
import hashlib
import json
import os
import sys
from pathlib import Path

import keyring
import pytest

from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.remote.credentials import Keys, held_keys
from catalog_gui.workspace.connections import connected_source
from tests.s3_server import ACCESS_KEY, SECRET_KEY
from tests.sources.remote.scans import ORDERS, connect, contents, files, reasons

ALL = {"orders.csv": ORDERS}


@pytest.fixture(autouse=True)
def orders(bucket):
    bucket.put("orders.csv", ORDERS)


@pytest.fixture
def profile(bucket, tmp_path, monkeypatch):
    """Writes the profile that the saved connection names. The environment has other keys."""
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")
    connect(bucket, profile="work")
    return lambda text: (tmp_path / "aws-config").write_text(f"[profile work]\n{text}\n")


def test_many_folders_are_listed_in_few_requests(bucket, scan):
    from moto.core import DEFAULT_ACCOUNT_ID
    from moto.s3.models import s3_backends

    keys = [f"wide/{n}/x/_SUCCESS" for n in range(520)] + [f"some/{n}/x/_SUCCESS" for n in range(20)]
    for key in keys:
        s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object(bucket.name, key, b"")

    assert sorted(reasons(scan(source=bucket.root))) == sorted(keys)
    assert len(bucket.sent) < 40


def test_markers_are_passed_over_and_cold_objects_are_named(bucket, scan):
    bucket.put("empty folder/")
    bucket.put("full/", b"claim,paid\n1,true\n")
    bucket.put("cold.csv", ORDERS, StorageClass="GLACIER")
    bucket.put("packed.csv", gzip.compress(b"stop,town\n1,Oslo\n"), ContentEncoding="gzip")

    catalog = scan(source=bucket.root.replace("s3:", "s3a:"))

    assert files(catalog) == ["full/", "orders.csv", "packed.csv"]
    assert list(reasons(catalog)) == ["cold.csv"]
    assert "cold storage" in reasons(catalog)["cold.csv"]


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("AWS_ACCESS_KEY_ID", "ANOTHERKEY", "access key is not known"),
        ("AWS_SECRET_ACCESS_KEY", "", "settings are incomplete"),
        ("AWS_PROFILE", "absent", "no AWS profile named absent"),
        ("AWS_ENDPOINT_URL", "no address", "not well formed"),
        ("AWS_CA_BUNDLE", "absent.pem", "absent.pem is not a PEM file"),
    ],
)
def test_a_wrong_setting_gets_one_sentence_with_the_cause(bucket, run, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)

    status, output, errors = run("scan", bucket.root)

    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors
    assert ACCESS_KEY not in errors


def test_a_named_profile_beats_the_environment(bucket, profile, authority, tmp_path, monkeypatch, server):
    bucket.relay.use_tls(authority)
    monkeypatch.setenv("AWS_ENDPOINT_URL", server(lambda _: (400, {}, b"")).url)
    keys = json.dumps({"Version": 1, "AccessKeyId": ACCESS_KEY, "SecretAccessKey": SECRET_KEY})
    (tmp_path / "keys.py").write_text(f"print({keys!r})")
    profile(
        f'credential_process = "{sys.executable}" "{tmp_path / "keys.py"}"\n'
        f"region = cn-north-1\nca_bundle = {authority.file}\nservices = ours\n"
        f"[services ours]\ns3 =\n  endpoint_url = {bucket.endpoint}"
    )

    assert contents(bucket.root) == ALL
    assert "/cn-north-1/s3/" in bucket.sent[-1].headers["Authorization"]


def test_single_sign_on_gives_keys_and_says_when_it_has_expired(
    bucket, profile, server, tmp_path, monkeypatch
):
    from botocore.credentials import SSOProvider

    def portal(sent):
        if sent.headers["x-amz-sso_bearer_token"] != "valid":
            return 401, {"x-amzn-errortype": "UnauthorizedException"}, b"{}"
        keys = {
            "accessKeyId": ACCESS_KEY,
            "secretAccessKey": "s",
            "sessionToken": "sso",
            "expiration": 4 * 10**12,
        }
        return 200, {}, json.dumps({"roleCredentials": keys}).encode()

    def log_in(token):
        cached = tmp_path / f"{hashlib.sha1(start.encode()).hexdigest()}.json"
        cached.write_text(json.dumps({"accessToken": token, "expiresAt": "2999-01-01T00:00:00Z"}))

    monkeypatch.setenv("AWS_ENDPOINT_URL_SSO", start := server(portal).url)
    monkeypatch.setattr(SSOProvider, "_SSO_TOKEN_CACHE_DIR", str(tmp_path))
    profile(f"sso_start_url = {start}\nsso_region = us-east-1\nsso_account_id = 1\nsso_role_name = Steward")

    log_in("old")
    with pytest.raises(UserError, match="run aws sso login"):
        contents(bucket.root)
    log_in("valid")
    assert contents(bucket.root) == ALL
    assert bucket.sent[-1].headers["X-Amz-Security-Token"] == "sso"


def test_a_role_is_assumed_through_a_private_authority(bucket, profile, server, authority, monkeypatch):
    keys = f"<AccessKeyId>{ACCESS_KEY}</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"
    keys += "<SessionToken>role</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>"
    result = f"<AssumeRoleResult><Credentials>{keys}</Credentials></AssumeRoleResult>"
    sts = server(lambda _: (200, {}, f"<AssumeRoleResponse>{result}</AssumeRoleResponse>".encode()))
    sts.use_tls(authority)
    monkeypatch.setenv("AWS_ENDPOINT_URL_STS", sts.url)
    connect(bucket, profile="work", ca_file=authority.file)
    profile("role_arn = arn:aws-us-gov:iam::123456789012:role/steward\ncredential_source = Environment")

    assert contents(bucket.root) == ALL
    assert bucket.sent[-1].headers["X-Amz-Security-Token"] == "role"
    sts.answer = lambda _: bucket.error(403, "AccessDenied")
    with pytest.raises(UserError, match="role can't be assumed"):
        contents(bucket.root)


def test_keys_that_are_renewed_meanwhile_are_taken_up(bucket, profile):
    profile(f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = s\naws_session_token = first")
    source = connected_source(bucket.root)
    assert source.open(FileEntry("orders.csv")).read() == ORDERS

    bucket.access_keys = {"RENEWED"}
    with pytest.raises(UserError, match="access key is not known"):
        source.open(FileEntry("orders.csv"))
    profile("aws_access_key_id = RENEWED\naws_secret_access_key = s\naws_session_token = second")

    assert source.open(FileEntry("orders.csv")).read() == ORDERS
    assert bucket.sent[-1].headers["X-Amz-Security-Token"] == "second"


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [(400, "ExpiredToken", "token has expired"), (403, "AccessDenied", "denied now")],
)
def test_access_that_is_lost_during_a_scan_ends_it_and_blames_no_file(bucket, run, status, code, cause):
    bucket.before_each = lambda sent: "orders.csv" in sent.address and bucket.refuse("", status, code)

    ended, output, errors = run("scan", bucket.root)

    assert (ended, output, cause in errors) == (1, "", True)


def test_the_requester_pays_only_when_told_to(bucket, monkeypatch):
    def payers():
        bucket.sent.clear()
        assert contents(bucket.root) == ALL
        return {each.headers["x-amz-request-payer"] for each in bucket.sent}

    assert payers() == {None}
    with monkeypatch.context() as patch:
        patch.setenv("AWS_REQUEST_PAYER", "requester")
        assert payers() == {"requester"}
    connect(bucket, requester_pays=True)
    assert payers() == {"requester"}


@pytest.mark.parametrize("said_in", ["connection", "profile"])
def test_a_host_style_store_gets_the_bucket_in_its_host(bucket, profile, proxy, said_in):
    in_profile = "s3 =\n  addressing_style = virtual" * (said_in == "profile")
    profile(f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = s\n{in_profile}")
    connect(
        bucket, profile="work", endpoint=f"http://localhost:{bucket.relay.port}", host_style=not in_profile
    )

    assert contents(bucket.root) == ALL
    assert bucket.sent[-1].headers["Host"] == f"{bucket.name}.localhost:{bucket.relay.port}"


def test_a_bucket_in_another_region_is_followed_there(bucket):
    answer = bucket.answer
    moved = 400, {"x-amz-bucket-region": "eu-north-1"}, b"<Error><Code>AuthorizationHeaderMalformed</Code>"
    moved = *moved[:2], moved[2] + b"<Region>eu-north-1</Region></Error>"
    bucket.answer = lambda sent: answer(sent) if "/eu-north-1/" in sent.headers["Authorization"] else moved

    assert contents(bucket.root) == ALL
    assert len(bucket.sent) == 3


def test_a_connection_that_release_1_saved_still_works(bucket, monkeypatch):
    saved = {"name": "Old", "bucket": bucket.name, "path": "", "endpoint": bucket.endpoint, "region": ""}
    saved |= {"profile": "", "keys_in_keyring": True}
    Path(os.environ["CATALOG_GUI_HOME"], "connections.json").write_text(json.dumps([saved]))
    in_keyring = {("Catalog Explorer", "Old"): json.dumps([ACCESS_KEY, SECRET_KEY, None])}
    monkeypatch.setattr(keyring, "get_password", lambda *name: in_keyring[name])
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")

    assert contents(bucket.root) == ALL


def test_without_a_keyring_typed_keys_last_as_long_as_the_program(bucket, run, scan, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")

    assert connect(bucket, Keys(ACCESS_KEY, SECRET_KEY, "typed")) is False
    assert files(scan(source=bucket.root)) == ["orders.csv"]
    assert bucket.sent[-1].headers["X-Amz-Security-Token"] == "typed"

    held_keys.clear()
    assert "enter them again" in run("scan", bucket.root)[2]
