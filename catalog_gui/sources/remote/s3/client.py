"""Builds pyarrow's S3 file system from a connection, and puts its errors into plain words."""

import configparser
import functools
import os
import re
import threading
from pathlib import Path

import pyarrow.fs

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.sources.remote.credentials import Keys, stored_keys

_SECONDS_TO_CONNECT = 3
_SECONDS_OF_SILENCE = 20
_TELLING_VARIABLES = ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_PROFILE")
_building = threading.Lock()

# pyarrow's message is never shown: a server may echo the access key in it.
_CAUSES = (
    ("INVALID_ACCESS_KEY_ID|InvalidAccessKeyId|InvalidClientTokenId", "the access key is not known there"),
    ("SIGNATURE_DOES_NOT_MATCH|SignatureDoesNotMatch", "the secret key is wrong"),
    ("ExpiredToken|InvalidToken", "the session token has expired or is wrong"),
    ("REQUEST_TIME_TOO_SKEWED", "this computer's clock is too far off"),
    ("NO_SUCH_BUCKET|NoSuchBucket", "there is no such bucket"),
    ("InvalidBucketName", "that is not a bucket's name"),
    ("InvalidObjectState|storage class|access tier", "it is archived in cold storage; restore it first"),
    # A HEAD has just been allowed. The error page goes to the object's buffer, and may be lost there.
    (
        "ACCESS_DENIED during GetObject|Failed to flush",
        "the server won't send it; it may be in cold storage, or encrypted with a key that you may not use",
    ),
    ("ACCESS_DENIED|AccessDenied|HTTP status 403", "access is denied; check the keys and their permissions"),
    ("PermanentRedirect|AuthorizationHeaderMalformed|HTTP status 301", "the bucket is in another region"),
    ("SLOW_DOWN|THROTTLING|SERVICE_UNAVAILABLE|HTTP status (429|503)", "the server is throttling requests"),
    ("curlCode: (35|51|58|60|77)\\b", "the endpoint's TLS certificate is refused, or it speaks only http://"),
    ("NETWORK_CONNECTION|REQUEST_TIMEOUT", "the endpoint does not answer; check its address and the network"),
    ("NO_SUCH_KEY|RESOURCE_NOT_FOUND|Path does not exist", "it is no longer there"),
)
_PASSING = re.compile("SLOW_DOWN|THROTTLING|SERVICE_UNAVAILABLE|INTERNAL_FAILURE|HTTP status (429|5\\d\\d)")


def s3_cause(error: BaseException) -> str:
    text = re.sub(r"'.*' in bucket '[^']*'", "", str(error))  # A key may be named like an error.
    for words, cause in _CAUSES:
        if re.search(words, text):
            return cause
    status = re.search(r"HTTP status \d+", text)
    return "the endpoint does not answer as S3 does" + (f" ({status[0]})" if status else "")


def is_passing(error: BaseException) -> bool:
    """Whether the server asks to be tried again later."""
    return bool(_PASSING.search(str(error)))


def file_system(connection: Connection, keys: Keys | None = None) -> pyarrow.fs.S3FileSystem:
    """One for each process and connection, since it holds the open sockets."""
    with _building:
        return _build(connection, keys, tuple(map(os.environ.get, _TELLING_VARIABLES)))


def forget_file_systems() -> None:
    _build.cache_clear()


@functools.lru_cache(maxsize=8)
def _build(connection: Connection, keys: Keys | None, _environment: object) -> pyarrow.fs.S3FileSystem:
    if keys is None and connection.keys_in_keyring:
        keys = stored_keys(connection.name)
    profile = _profile(connection.profile or os.environ.get("AWS_PROFILE", ""))
    endpoint = (
        connection.endpoint
        or os.environ.get("AWS_ENDPOINT_URL_S3")
        or os.environ.get("AWS_ENDPOINT_URL")
        or profile.get("endpoint_url")
    )
    region = connection.region or _region(connection.bucket, endpoint, profile)
    scheme, _, address = (endpoint or "").rstrip("/").rpartition("://")
    # pyarrow takes a profile only from the environment, where keys would outrank it.
    saved = dict(os.environ)
    if connection.profile:
        os.environ["AWS_PROFILE"] = connection.profile
        keys = keys or _keys_of(profile)
    try:
        return pyarrow.fs.S3FileSystem(
            **(keys._asdict() if keys else {}),
            region=region,
            scheme=scheme.lower() or "https",
            endpoint_override=address or None,
            connect_timeout=_SECONDS_TO_CONNECT,
            request_timeout=_SECONDS_OF_SILENCE,
            retry_strategy=pyarrow.fs.AwsStandardS3RetryStrategy(max_attempts=2),
        )
    finally:
        os.environ.pop("AWS_PROFILE", None)
        os.environ.update(saved)


def _region(bucket: str, endpoint: str | None, profile: dict[str, str]) -> str:
    if not endpoint:  # AWS tells where a bucket is, and the user's usual region may be another.
        region: str = pyarrow.fs.resolve_s3_region(bucket)
        return region
    usual = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or profile.get("region")
    return usual or "us-east-1"


def _profile(name: str) -> dict[str, str]:
    """A profile's settings from AWS's two files. With no name, the default one's, if there is one."""
    files = configparser.RawConfigParser(strict=False)
    places = (("AWS_CONFIG_FILE", "config"), ("AWS_SHARED_CREDENTIALS_FILE", "credentials"))
    try:
        files.read([os.environ.get(key) or Path.home() / ".aws" / file for key, file in places], "utf-8-sig")
    except (configparser.Error, UnicodeError):
        raise UserError("The AWS config or credentials file can't be parsed; correct it.") from None
    sections = [each for each in (f"profile {name or 'default'}", name or "default") if each in files]
    if name and not sections:
        raise UserError(f"There is no AWS profile named {name}; check the name, or leave it empty.")
    return {key: value for section in sections for key, value in files[section].items()}


def _keys_of(profile: dict[str, str]) -> Keys | None:
    if "aws_access_key_id" not in profile or "role_arn" in profile:
        return None
    secret = profile.get("aws_secret_access_key", "")
    return Keys(profile["aws_access_key_id"], secret, profile.get("aws_session_token"))
