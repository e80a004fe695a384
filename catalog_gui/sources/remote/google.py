"""Google Cloud Storage, through Google's library."""

import json
import os
import threading
import warnings
from email.utils import parsedate_to_datetime
from typing import Any

import google.auth
import requests
from google.api_core.exceptions import GoogleAPICallError
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import DefaultCredentialsError, GoogleAuthError
from google.auth.transport.requests import AuthorizedSession, Request
from google.cloud.storage import Client
from google.oauth2 import credentials as tokens
from google.oauth2 import service_account

from catalog_gui.model.connection import Connection
from catalog_gui.sources.remote import store
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.sources.remote.sessions import prepared
from catalog_gui.sources.remote.store import ListingPage, ObjectRange, Refusal, Remedy, StoredObject, stamp_of

_SCOPES = ["https://www.googleapis.com/auth/devstorage.read_only"]
_ONCE = {"retry": None, "timeout": (store.SECONDS_TO_CONNECT, store.SECONDS_OF_SILENCE)}
_LISTED = "items(name,size,updated),prefixes,nextPageToken"
_NO_PAYER = Refusal(Remedy.SETTINGS, "the requester pays for this bucket; name a project to bill")
_NO_KEY = Refusal(Remedy.SETTINGS, "the key or its file is not one of Google's; check it")
_NOT_SIGNED_IN = Refusal(
    Remedy.SIGN_IN, "the sign-in to Google fails; run gcloud auth application-default login, or check the key"
)


class GoogleStore:
    def __init__(self, connection: Connection, keys: Keys | None) -> None:
        signing_in = Request(prepared(requests.Session(), connection))
        credentials = _credentials(connection, keys, signing_in)
        self.is_anonymous = isinstance(credentials, AnonymousCredentials)
        session = AuthorizedSession(credentials, auth_request=signing_in, max_refresh_attempts=0)
        # A download tells the object's size and time, but the library keeps neither.
        self._last = threading.local()
        session.hooks["response"].append(lambda got, **_: setattr(self._last, "headers", got.headers))
        options = {"api_endpoint": connection.endpoint_url}
        if not self.is_anonymous:
            options["universe_domain"] = credentials.universe_domain
        self._client = Client(None, credentials, prepared(session, connection), client_options=options)
        self._client._bucket_metadata_cache = None  # It would ask about the bucket, only to label traces.
        self._bucket = self._client.bucket(connection.bucket, connection.billing_project or None)

    def list_page(self, prefix: str, *, deep: bool, token: str | None, most: int) -> ListingPage:
        listing = self._client.list_blobs(
            self._bucket,
            prefix=prefix,
            delimiter=None if deep else "/",
            page_token=token,
            page_size=most,
            fields=_LISTED,
            **_ONCE,
        )
        page = next(listing.pages)
        objects = [StoredObject(blob.name, blob.size, stamp_of(blob.updated)) for blob in page]
        return ListingPage(objects, list(page.prefixes), listing.next_page_token)

    def read_range(self, key: str, start: int, length: int) -> ObjectRange:
        content = self._bucket.blob(key).download_as_bytes(
            start=start, end=start + length - 1, raw_download=True, checksum=None, **_ONCE
        )
        told = self._last.headers.get
        stamp = stamp_of(parsedate_to_datetime(changed)) if (changed := told("Last-Modified")) else 0
        return store.range_of(content, start, told("Content-Range"), stamp, told("X-Goog-Generation"))

    @staticmethod
    def refusal_of(error: Exception) -> Refusal:
        if isinstance(error, GoogleAPICallError) and error.code:
            if "requester pays" in str(error).lower() and error.code == 400:
                return _NO_PAYER
            return store.refusal_of_status(int(error.code))
        if isinstance(error, DefaultCredentialsError):
            return _NO_KEY
        otherwise = (
            _NOT_SIGNED_IN if isinstance(error, GoogleAuthError) else store.unexpected(error, "Google")
        )
        return store.refusal_of_transport(error) or otherwise


def _credentials(connection: Connection, keys: Keys | None, signing_in: Request) -> Any:
    if connection.anonymous:
        return AnonymousCredentials()
    if keys and not keys.secret_key.startswith("{"):
        return tokens.Credentials(keys.secret_key)
    if keys:
        try:
            key = json.loads(keys.secret_key)
            return service_account.Credentials.from_service_account_info(key, scopes=_SCOPES)
        except ValueError as error:
            raise DefaultCredentialsError from error
    with warnings.catch_warnings(action="ignore"):  # About quota projects, which reading needs none of.
        if connection.profile:
            return google.auth.load_credentials_from_file(connection.profile, _SCOPES, request=signing_in)[0]
        try:
            return google.auth.default(_SCOPES, signing_in)[0]
        except DefaultCredentialsError:
            if os.environ.get("GOOGLE_APPLICATION_CREDENTIALS"):
                raise
            return AnonymousCredentials()
