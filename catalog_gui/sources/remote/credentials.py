"""A connection's keys, which are stored in the system's keyring and nowhere else."""

import json
from contextlib import suppress
from typing import NamedTuple

from catalog_gui.model.errors import UserError

_SERVICE = "Catalog Explorer"


class Keys(NamedTuple):
    access_key: str
    secret_key: str
    session_token: str | None = None

    def __repr__(self) -> str:
        return "Keys(hidden)"


held_keys: dict[str, Keys] = {}  # By connection. Where there is no keyring, they last until the program ends.


def stored_keys(connection_name: str) -> Keys:
    import keyring.errors

    if connection_name in held_keys:
        return held_keys[connection_name]
    with suppress(keyring.errors.KeyringError):
        if stored := keyring.get_password(_SERVICE, connection_name):
            return Keys(*json.loads(stored))
    raise UserError(
        f"No unlocked keyring holds the keys of {connection_name}; enter them again in the window."
    )


def store_keys(connection_name: str, keys: Keys) -> None:
    import keyring.errors

    held_keys[connection_name] = keys
    with suppress(keyring.errors.KeyringError):
        keyring.set_password(_SERVICE, connection_name, json.dumps(keys))


def forget_keys(connection_name: str) -> None:
    import keyring.errors

    held_keys.pop(connection_name, None)
    with suppress(keyring.errors.KeyringError):
        keyring.delete_password(_SERVICE, connection_name)
