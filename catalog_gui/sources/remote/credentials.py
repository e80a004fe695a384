"""A connection's keys, which are stored in the system's keyring and nowhere else."""

import json
from contextlib import suppress
from typing import NamedTuple

from catalog_gui.model.errors import UserError

_SERVICE = "Catalog Explorer"


class Keys(NamedTuple):
    access_key: str  # Only S3 has one.
    secret_key: str  # Azure's account key, SAS token or connection string; Google's token or JSON key.
    session_token: str | None = None

    def __repr__(self) -> str:
        return "Keys(hidden)"


held_keys: dict[str, Keys] = {}  # By connection. Where there is no keyring, they last until the program ends.


# Besides keyring's own errors, each system's backend lets through those of its library.
_ANY_REFUSAL = Exception


def stored_keys(connection_name: str) -> Keys:
    import keyring

    if connection_name in held_keys:
        return held_keys[connection_name]
    with suppress(_ANY_REFUSAL):
        if stored := keyring.get_password(_SERVICE, connection_name):
            return Keys(*json.loads(stored))
    raise UserError(
        f"No unlocked keyring holds the keys of {connection_name}; enter them again in the window."
    )


def store_keys(connection_name: str, keys: Keys) -> bool:
    """False if the keyring refuses, so that they last only until the program ends."""
    import keyring

    try:
        keyring.set_password(_SERVICE, connection_name, json.dumps(keys))
        is_kept = keyring.get_password(_SERVICE, connection_name) == json.dumps(keys)
    except _ANY_REFUSAL:
        is_kept = False
    if not is_kept:
        forget_keys(connection_name)  # Older keys must not come back at the next start.
    held_keys[connection_name] = keys
    return is_kept


def forget_keys(connection_name: str) -> None:
    import keyring

    held_keys.pop(connection_name, None)
    with suppress(_ANY_REFUSAL):
        keyring.delete_password(_SERVICE, connection_name)
