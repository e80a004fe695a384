"""A connection's keys, which live in the system's keyring and nowhere else."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from catalog_gui.model.errors import UserError

_SERVICE = "Catalog Explorer"


class Keys(NamedTuple):
    access_key: str
    secret_key: str
    session_token: str | None = None

    def __repr__(self) -> str:
        return "Keys(hidden)"


def stored_keys(connection_name: str) -> Keys:
    import keyring

    with _explained():
        stored = keyring.get_password(_SERVICE, connection_name)
    if stored is None:
        raise UserError(f"The keyring has no keys for the connection {connection_name}; enter them again.")
    return Keys(*json.loads(stored))


def store_keys(connection_name: str, keys: Keys) -> None:
    import keyring

    with _explained():
        keyring.set_password(_SERVICE, connection_name, json.dumps(keys))


def forget_keys(connection_name: str) -> None:
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        keyring.delete_password(_SERVICE, connection_name)


@contextmanager
def _explained() -> Iterator[None]:
    import keyring.errors

    try:
        yield
    except keyring.errors.KeyringError:
        raise UserError(
            "The system's keyring is locked or missing; unlock it, or use an AWS profile."
        ) from None
