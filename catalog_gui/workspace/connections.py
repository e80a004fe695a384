"""The user's named connections. They are kept in the data folder, never in a catalog."""

import re
from urllib.parse import unquote

import msgspec

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.model.location import Location
from catalog_gui.sources.output import replacing
from catalog_gui.sources.registry import scheme_of, source_for
from catalog_gui.sources.remote.credentials import Keys, forget_keys, store_keys, stored_keys
from catalog_gui.sources.remote.schemes import AZURE
from catalog_gui.sources.source import Source, cause_of
from catalog_gui.workspace.user_data import data_folder

_AZURE_URL = re.compile(r"(?P<host>[^/]+\.(?:blob|dfs)\.[^/]+)/(?P<container>[^/]+)(?P<path>.*)")


def saved_connections() -> list[Connection]:
    """The one used last comes first."""
    file = data_folder() / "connections.json"
    try:
        return msgspec.json.decode(file.read_bytes(), type=list[Connection])
    except FileNotFoundError:
        return []
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(f"{file} can't be read ({error}); correct or remove it.") from error


def connected_source(root: str) -> Source:
    """The root's source, through the saved connection to its bucket that fits it most closely."""
    location = Location.of(root)
    if not location.is_remote:
        return source_for(root)
    scheme = scheme_of(location).name
    bucket, slash, path = location.path.partition("/")
    saved = [each for each in saved_connections() if each.scheme == scheme]
    # An az:// root names a container, and leaves its account to a connection or to the environment.
    fitting = [each for each in saved if each.bucket.partition("@")[0] == bucket]
    if not fitting:
        bucket = _full_bucket(location)
        fitting = [each for each in saved if each.bucket == bucket]
    closest = max(
        fitting, key=lambda each: len(each.prefix) if f"{path}/".startswith(each.prefix) else -1, default=None
    )
    return source_for(f"{scheme}://{closest.bucket if closest else bucket}{slash}{path}", closest)


def connection_to(address: str) -> tuple[Connection, Keys | None]:
    """What an address says, as it is typed or copied from Azure's portal, where it may end in a SAS token."""
    place, _, query = address.partition("?")
    keys = Keys("", query) if "sig=" in query else None
    location = Location.of(place if keys else address)
    if location.scheme == "https" and (found := _AZURE_URL.fullmatch(location.path)):
        location = Location("abfss", f"{found['container']}@{found['host']}{unquote(found['path'])}")
    scheme = scheme_of(location)
    bucket, _, path = location.path.partition("/")
    if scheme is not AZURE or "@" in bucket:  # A container's account may be entered later.
        bucket = _full_bucket(location)
    return Connection(bucket=bucket, path=path.strip("/"), scheme=str(scheme.name)), keys


def _full_bucket(location: Location) -> str:
    """As a connection has it. Refuses an address that is not well formed."""
    return Location.of(source_for(str(location)).root).path.partition("/")[0]


def check_connection(connection: Connection, keys: Keys | None) -> None:
    """Raises UserError, with the cause, unless the connection's path can be listed."""
    from catalog_gui.sources.remote.source import BucketSource

    source = source_for(connection.root, connection)
    assert isinstance(source, BucketSource)
    source.check(keys)


def keys_of(connection: Connection | None) -> Keys | None:
    return stored_keys(connection.name) if connection and connection.keys_in_keyring else None


def save_connection(connection: Connection, keys: Keys | None, replaced: Connection | None = None) -> bool:
    """False if the keyring refuses the keys, which then last only until the program ends."""
    is_kept = not keys or store_keys(connection.name, keys)
    outdated = {connection.name, replaced and replaced.name}
    _write([connection, *(each for each in saved_connections() if each.name not in outdated)])
    if replaced and replaced.keys_in_keyring and (replaced.name != connection.name or not keys):
        forget_keys(replaced.name)
    return is_kept


def remove_connection(connection: Connection) -> list[Connection]:
    """Returns those that are left."""
    others = [each for each in saved_connections() if each.name != connection.name]
    _write(others)
    if connection.keys_in_keyring:
        forget_keys(connection.name)
    return others


def _write(connections: list[Connection]) -> None:
    try:
        data_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Connections can't be kept in {data_folder()}: {cause_of(error)}.") from error
    with replacing(data_folder() / "connections.json") as temporary:
        temporary.write_bytes(msgspec.json.format(msgspec.json.encode(connections)))
