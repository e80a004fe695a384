"""Azure Blob Storage and Data Lake, which both answer to the Blob library."""

import os
from typing import Any

import requests
from azure.core.exceptions import ClientAuthenticationError, HttpResponseError
from azure.core.pipeline.transport import RequestsTransport
from azure.identity import AzureCliCredential, DefaultAzureCredential
from azure.storage.blob import BlobPrefix, ContainerClient

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.sources.remote import store
from catalog_gui.sources.remote.azure_accounts import (
    PUBLIC_CLOUD,
    StorageAccount,
    account_in,
    named_account,
    parts_of,
    settings_in,
    variable,
)
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.sources.remote.sessions import prepared
from catalog_gui.sources.remote.store import ListingPage, ObjectRange, Refusal, Remedy, StoredObject, stamp_of

# Where each cloud signs in. A token goes to no other host, unless the user gives it as the endpoint.
_AUTHORITIES = {
    PUBLIC_CLOUD: "login.microsoftonline.com",
    "fabric.microsoft.com": "login.microsoftonline.com",
    "core.chinacloudapi.cn": "login.chinacloudapi.cn",
    "core.usgovcloudapi.net": "login.microsoftonline.us",
}
_SCOPE = "https://storage.azure.com/.default"
_LONGEST_RANGE = 2**31  # The library would cut a longer one into several requests.
_NOT_SIGNED_IN = Refusal(Remedy.SIGN_IN, "the sign-in to Azure fails; run az login, or check the credentials")
_BY_CODE = {
    "AuthenticationFailed": Refusal(Remedy.SIGN_IN, "the account key or SAS token is wrong or has expired"),
    "AuthorizationFailure": Refusal(  # It is about the whole account, and never about one blob.
        Remedy.SIGN_IN, "the account key or SAS token is wrong, or the account's firewall bars this network"
    ),
    "BlobArchived": store.COLD,
    "BlobBeingRehydrated": store.COLD,
    "ContainerNotFound": Refusal(Remedy.SETTINGS, "there is no such container"),
    "InvalidResourceName": Refusal(Remedy.SETTINGS, "that is not a container's name"),
    # These are what a private container tells a stranger.
    "NoAuthenticationInformation": store.DENIED,
    "PublicAccessNotPermitted": store.DENIED,
    "ResourceNotFound": store.DENIED,
}


class AzureStore:
    def __init__(self, connection: Connection, keys: Keys | None) -> None:
        container, account, _ = parts_of(connection.bucket)
        transport = RequestsTransport(
            session=prepared(requests.Session(), connection),
            session_owner=False,
            connection_timeout=store.SECONDS_TO_CONNECT,
            read_timeout=store.SECONDS_OF_SILENCE,
        )
        options: dict[str, Any] = {"transport": transport, "retry_total": 0}
        secret = keys.secret_key if keys else _usual_secret(account)
        endpoint = connection.endpoint_url
        credential: Any
        if _is_connection_string(secret):
            stated = ContainerClient.from_connection_string(secret, container)
            address, _, sas_token = stated.url.partition("?")
            endpoint = endpoint or address.rpartition("/")[0]
            secret = sas_token or getattr(stated.credential, "account_key", "")
        endpoint = endpoint or _usual_endpoint(account)
        if not endpoint and account.cloud not in _AUTHORITIES:
            raise UserError(f"{account.cloud} is not one of Azure's clouds; give the connection an endpoint.")
        if connection.anonymous:
            credential = None
        elif connection.profile:
            credential = AzureCliCredential(subscription=connection.profile)
        elif secret:
            credential = secret if "sig=" in secret else {"account_name": account.name, "account_key": secret}
        else:
            credential = _signed_in(account, options)
        self.is_anonymous = credential is None
        self._client = ContainerClient(
            endpoint or f"https://{account.host('blob')}",
            container,
            credential,
            max_single_get_size=_LONGEST_RANGE,
            **options,
        )

    def list_page(self, prefix: str, *, deep: bool, token: str | None, most: int) -> ListingPage:
        listing = self._client.list_blobs if deep else self._client.walk_blobs
        pages: Any = listing(prefix or None, include=["metadata"], results_per_page=most).by_page(token)
        objects, folders = [], []
        for each in next(pages):
            if isinstance(each, BlobPrefix):
                folders.append(each.name)
            else:  # Data Lake lists each folder as an empty blob.
                is_folder = (each.metadata or {}).get("hdi_isfolder") == "true"
                objects.append(
                    StoredObject(each.name + "/" * is_folder, each.size, stamp_of(each.last_modified))
                )
        return ListingPage(objects, folders, pages.continuation_token or None)

    def read_range(self, key: str, start: int, length: int) -> ObjectRange:
        hook = self._keep_dots if not {".", ".."}.isdisjoint(key.split("/")) else None
        download = self._client.download_blob(key, start, length, decompress=False, raw_request_hook=hook)
        told = download.properties
        return store.range_of(
            download.readall(), start, told.content_range, stamp_of(told.last_modified), told.etag
        )

    def _keep_dots(self, sent: Any) -> None:
        """The HTTP library would take `a/./b` for `a/b`, which is another blob."""
        container = self._client.url.partition("?")[0] + "/"
        name, mark, query = sent.http_request.url.removeprefix(container).partition("?")
        sent.http_request.url = container + name.replace("/", "%2F") + mark + query

    @staticmethod
    def refusal_of(error: Exception) -> Refusal:
        if refusal := store.refusal_of_transport(error):
            return refusal
        if isinstance(error, HttpResponseError) and error.response is not None and error.status_code:
            code = error.response.headers.get("x-ms-error-code", "")  # type: ignore[attr-defined]
            return _BY_CODE.get(code) or store.refusal_of_status(error.status_code)
        if isinstance(error, ClientAuthenticationError):
            return _NOT_SIGNED_IN
        return store.unexpected(error, "Azure")


def _is_connection_string(secret: str) -> bool:
    return not {"accountname", "blobendpoint", "usedevelopmentstorage"}.isdisjoint(settings_in(secret))


def _is_usual(account: StorageAccount) -> bool:
    """What the environment holds for one account is not sent to another."""
    return (named_account() or account).name == account.name


def _usual_secret(account: StorageAccount) -> str:
    if account_in(connection_string := variable("CONNECTION_STRING")) == account:
        return connection_string
    return variable("KEY", "ACCOUNT_KEY", "SAS_TOKEN") if _is_usual(account) else ""


def _usual_endpoint(account: StorageAccount) -> str:
    return variable("SERVICE_ENDPOINT") if _is_usual(account) else ""


def _signed_in(account: StorageAccount, options: dict[str, Any]) -> DefaultAzureCredential | None:
    authority = os.environ.get("AZURE_AUTHORITY_HOST") or _AUTHORITIES.get(account.cloud)
    credential = DefaultAzureCredential(authority=authority, **options)
    try:
        credential.get_token(_SCOPE)
    except ClientAuthenticationError:
        if os.environ.get("AZURE_CLIENT_ID"):  # An identity was named, so its failure is the cause to tell.
            raise
        return None
    return credential
