"""Which Azure storage account a root lies in, and what the environment says of it."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from catalog_gui.model.errors import WrongCall

PUBLIC_CLOUD = "core.windows.net"
_HOST = re.compile(r"([a-z0-9-]+)(?:(?:\.privatelink)?\.(?:dfs|blob)\.([a-z0-9.-]+))?")


class StorageAccount(NamedTuple):
    name: str
    cloud: str = PUBLIC_CLOUD

    @staticmethod
    def of(host: str) -> "StorageAccount":
        """From a bare name, or from the host of its Blob or Data Lake service."""
        if not (found := _HOST.fullmatch(host.lower())):
            raise WrongCall("An Azure root is abfss://container@account.dfs.core.windows.net/path.")
        return StorageAccount(found[1], found[2] or PUBLIC_CLOUD)

    def host(self, service: str) -> str:
        return f"{self.name}.{service}.{self.cloud}"


def parts_of(path: str) -> tuple[str, StorageAccount, str]:
    """The container, the account and the key in `container@host/key`."""
    bucket, _, key = path.partition("/")
    container, _, host = bucket.partition("@")
    return container, StorageAccount.of(host), key


def settings_in(connection_string: str) -> dict[str, str]:
    pairs = (part.strip().partition("=") for part in connection_string.split(";"))
    return {name.lower(): value for name, _, value in pairs}


def account_in(connection_string: str) -> StorageAccount | None:
    settings = settings_in(connection_string)
    if settings.get("usedevelopmentstorage") == "true":
        return StorageAccount("devstoreaccount1")
    endpoint = urlsplit(settings.get("blobendpoint", ""))
    if ".blob." in (host := endpoint.hostname or ""):
        return StorageAccount.of(host)
    # An emulator has the account in its path.
    name = settings.get("accountname") or endpoint.path.strip("/") or host.partition(".")[0]
    return StorageAccount(name.lower(), settings.get("endpointsuffix", PUBLIC_CLOUD)) if name else None


def variable(*names: str) -> str:
    """Azure's command line and the data tools name the same setting differently."""
    return next(filter(None, (os.environ.get(f"AZURE_STORAGE_{name}") for name in names)), "")


def named_account() -> StorageAccount | None:
    name = variable("ACCOUNT", "ACCOUNT_NAME")
    return StorageAccount.of(name) if name else None


def usual_account() -> StorageAccount:
    if account := account_in(variable("CONNECTION_STRING")) or named_account():
        return account
    raise WrongCall(
        "An az:// root names no storage account; set AZURE_STORAGE_ACCOUNT, "
        "or name abfss://container@account.dfs.core.windows.net/path."
    )
