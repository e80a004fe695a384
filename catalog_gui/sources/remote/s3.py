"""Amazon S3, and stores that speak its protocol, through botocore."""

import os
from datetime import datetime
from typing import Any

import botocore.exceptions as errors
import botocore.session
from botocore import UNSIGNED
from botocore.config import Config
from botocore.configprovider import ConfiguredEndpointProvider
from botocore.utils import parse_timestamp

from catalog_gui.model.connection import Connection
from catalog_gui.sources.remote import store
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.sources.remote.store import ListingPage, ObjectRange, Refusal, Remedy, StoredObject, stamp_of

_EXPIRED = Refusal(Remedy.SIGN_IN, "the session token has expired or is wrong")
_NO_NAME = Refusal(Remedy.SETTINGS, "that is not a bucket's name")
_ELSEWHERE = Refusal(Remedy.SETTINGS, "the bucket is in another region; name that region")
_BY_CODE = {
    "AuthorizationHeaderMalformed": _ELSEWHERE,
    "ExpiredToken": _EXPIRED,
    "IllegalLocationConstraintException": _ELSEWHERE,
    "InvalidAccessKeyId": Refusal(Remedy.SIGN_IN, "the access key is not known there"),
    "InvalidBucketName": _NO_NAME,
    "InvalidObjectState": store.COLD,
    "InvalidToken": _EXPIRED,
    "NoSuchBucket": store.NO_BUCKET,
    "PermanentRedirect": _ELSEWHERE,
    "RequestTimeTooSkewed": Refusal(Remedy.SETTINGS, "this computer's clock is too far off"),
    "RequestTimeout": store.SILENT,
    "SignatureDoesNotMatch": Refusal(Remedy.SIGN_IN, "the secret key is wrong"),
    "TokenRefreshRequired": _EXPIRED,
}
_BY_CLASS = (
    (
        (errors.SSOError, errors.TokenRetrievalError),
        Refusal(Remedy.SIGN_IN, "the single sign-on has expired; run aws sso login"),
    ),
    (errors.CredentialRetrievalError, Refusal(Remedy.SIGN_IN, "the profile's source of keys gives none")),
    (
        (errors.ConfigParseError, errors.InvalidConfigError, errors.PartialCredentialsError),
        Refusal(Remedy.SETTINGS, "the AWS settings are incomplete or can't be parsed; correct them"),
    ),
    (errors.MissingDependencyException, Refusal(Remedy.SETTINGS, "this sign-in needs the package awscrt")),
    (errors.InvalidRegionError, Refusal(Remedy.SETTINGS, "that is not a region's name")),
    (errors.ParamValidationError, _NO_NAME),
    (errors.IncompleteReadError, store.SILENT),
)


class S3Store:
    def __init__(self, connection: Connection, keys: Keys | None) -> None:
        session = _session(connection)
        if keys:
            session.set_credentials(*keys)
        self.is_anonymous = connection.anonymous or session.get_credentials() is None
        config = Config(
            signature_version=UNSIGNED if self.is_anonymous else None,
            s3={"addressing_style": "virtual"} if connection.host_style else None,
            max_pool_connections=store.REQUESTS_AT_ONCE,
            response_checksum_validation="when_required",  # A range has none.
        )
        self._client = session.create_client("s3", endpoint_url=_endpoint(connection, session), config=config)
        self._bucket = {"Bucket": connection.bucket}
        if connection.requester_pays or os.environ.get("AWS_REQUEST_PAYER") in ("requester", "true"):
            self._bucket["RequestPayer"] = "requester"

    def list_page(self, prefix: str, *, deep: bool, token: str | None, most: int) -> ListingPage:
        options = ({} if deep else {"Delimiter": "/"}) | ({"ContinuationToken": token} if token else {})
        page = self._client.list_objects_v2(**self._bucket, Prefix=prefix, MaxKeys=most, **options)
        return ListingPage(
            [
                StoredObject(each["Key"], each["Size"], stamp_of(each.get("LastModified")))
                for each in page.get("Contents", ())
            ],
            [each["Prefix"] for each in page.get("CommonPrefixes", ())],
            page["NextContinuationToken"] if page.get("IsTruncated") else None,
        )

    def read_range(self, key: str, start: int, length: int) -> ObjectRange:
        got = self._client.get_object(**self._bucket, Key=key, Range=f"bytes={start}-{start + length - 1}")
        stamp = stamp_of(got.get("LastModified"))
        return store.range_of(got["Body"].read(), start, got.get("ContentRange"), stamp, got.get("ETag"))

    @staticmethod
    def refusal_of(error: Exception) -> Refusal:
        if isinstance(error, errors.ClientError):
            refusal = store.refusal_of_status(error.response["ResponseMetadata"]["HTTPStatusCode"])
            if error.operation_name in ("GetObject", "ListObjectsV2") or refusal.remedy is Remedy.WAIT:
                return _BY_CODE.get(error.response.get("Error", {}).get("Code"), refusal)
            return Refusal(Remedy.SIGN_IN, "the profile's role can't be assumed; sign in again")
        if isinstance(error, errors.ProfileNotFound):
            return Refusal(Remedy.SETTINGS, f"there is no AWS profile named {error.kwargs['profile']}")
        known = next((refusal for kinds, refusal in _BY_CLASS if isinstance(error, kinds)), None)
        return known or store.refusal_of_transport(error) or store.unexpected(error, "S3")


def _session(connection: Connection) -> Any:
    """Its settings also hold for the requests that sign in. A profile that is named beats the environment."""
    session = botocore.session.Session(profile=connection.profile or None)
    named = session.get_scoped_config() if connection.profile else {}
    region = connection.region or named.get("region") or os.environ.get("AWS_REGION")
    session.set_config_variable("region", region or session.get_config_variable("region") or "us-east-1")
    usual = session.get_config_variable("ca_bundle")
    session.set_config_variable(
        "ca_bundle", store.authorities(connection.ca_file, named.get("ca_bundle"), usual)
    )
    session.set_default_client_config(
        Config(
            connect_timeout=store.SECONDS_TO_CONNECT,
            read_timeout=store.SECONDS_OF_SILENCE,
            retries={"mode": "standard", "total_max_attempts": 1},
        )
    )
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=_moment)
    return session


def _endpoint(connection: Connection, session: Any) -> str | None:
    if connection.endpoint or not connection.profile:
        return connection.endpoint_url
    of_profile = ConfiguredEndpointProvider(
        session.full_config, session.get_scoped_config(), "s3", environ={}
    )
    endpoint: str | None = of_profile.provide()
    return endpoint


def _moment(written: Any) -> Any:
    """botocore's own parser takes most of a listing's time."""
    return datetime.fromisoformat(written) if str(written).endswith("Z") else parse_timestamp(written)
