"""A process's way to a bucket. It waits out a network drop, and takes up credentials that were renewed."""

import errno
import functools
import logging
import os
import pkgutil
import random
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import OutOfReach, UserError, WrongCall
from catalog_gui.model.value import Value
from catalog_gui.sources.remote.credentials import Keys, stored_keys
from catalog_gui.sources.remote.store import GONE, Refusal, Remedy, Store

Answer = TypeVar("Answer")

_SECONDS_OF_PATIENCE = 15
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
# For this share of the patience, giving up stands, so that other threads and files don't each wait anew.
_WHILE_GIVEN_UP = 1 / 3
_SECONDS_UNTIL_A_DENIAL_RENEWS = 10  # Most denials are meant, and looking for credentials is slow.
_STRANGER = Refusal(Remedy.PERMISSION, "it is not public, and there are no credentials for it; sign in")
_SHUT_OUT = Refusal(Remedy.SIGN_IN, "access to all of it is denied now; check the sign-in and the network")

for _library in ("azure", "botocore", "google", "msal"):  # Their warnings may quote a server's answer.
    logging.getLogger(_library).addHandler(logging.NullHandler())


class StoreLibrary(Value, frozen=True):
    store: str  # The `Store`, as `module:Class`. It is imported on first use.
    service: str
    packages: str

    def load(self) -> type[Store]:
        try:
            store: type[Store] = pkgutil.resolve_name(self.store)
        except ImportError:
            command = f'"{sys.executable}" -m pip install {self.packages}'
            raise UserError(
                f"{self.service} needs libraries that are not installed; run: {command}"
            ) from None
        return store


class Refused(OSError):
    """One object or folder can't be had, though others can."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(errno.EIO, refusal.cause)
        self.refusal = refusal

    def __reduce__(self) -> tuple[type["Refused"], tuple[Refusal]]:
        return type(self), (self.refusal,)


def patience() -> float:
    """The seconds for which a request that fails is made again."""
    try:
        return float(os.environ.get("CATALOG_GUI_NETWORK_WAIT") or _SECONDS_OF_PATIENCE)
    except ValueError:
        raise WrongCall("CATALOG_GUI_NETWORK_WAIT must be a number of seconds.") from None


class BucketLink:
    def __init__(
        self, library: StoreLibrary, connection: Connection, keys: Keys | None, seconds: float
    ) -> None:
        self._kind = library.load()
        self._connection = connection
        self._keys = keys
        self._patience = seconds
        self._lock = threading.Lock()
        self._store: Store | None = None
        self._opened_at = self._given_up_at = float("-inf")

    def ask(self, request: Callable[[Store], Answer], *, was_listed: bool) -> Answer:
        """Raises OSError where the object or folder is to blame, and OutOfReach where nothing can be had.

        Once the root `was_listed`, access that is lost is waited for: new keys or a VPN may be on their way.
        """
        asked_at = time.monotonic()
        answer = self._attempt(request, was_listed)
        if isinstance(answer, Refusal) and self._renews(answer.remedy, asked_at):
            answer = self._attempt(request, was_listed)
        passing = (Remedy.WAIT, Remedy.SIGN_IN) if was_listed else (Remedy.WAIT,)
        was_given_up = asked_at < self._given_up_at + self._patience * _WHILE_GIVEN_UP
        deadline, pause = time.monotonic() + (0 if was_given_up else self._patience), _FIRST_PAUSE
        while isinstance(answer, Refusal) and answer.remedy in passing:
            is_last_try = time.monotonic() >= deadline
            if is_last_try and not (self._patience and self._root_is_served()):
                self._given_up_at = time.monotonic()
                break
            time.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, _LONGEST_PAUSE)
            self._renews(answer.remedy, time.monotonic() - pause)
            answer = self._attempt(request, was_listed)
            if is_last_try and isinstance(answer, Refusal):
                raise Refused(answer)
        if isinstance(answer, Refusal):
            raise self._error_for(answer)
        return answer

    def forget_credentials(self) -> None:
        self._store = None

    def _attempt(self, request: Callable[[Store], Answer], was_listed: bool) -> Answer | Refusal:
        answer = self._once(request)
        is_denied = isinstance(answer, Refusal) and answer.remedy is Remedy.PERMISSION
        return _SHUT_OUT if is_denied and was_listed and not self._root_is_served() else answer

    def _once(self, request: Callable[[Store], Answer]) -> Answer | Refusal:
        store = None
        try:
            store = self._store or self._opened()
            return request(store)
        except UserError:
            raise
        except Exception as error:  # Each library, and each of its ways to sign in, fails in its own way.
            refusal = self._kind.refusal_of(error)
        if store is None and refusal.remedy is Remedy.NONE:
            return Refusal(Remedy.SETTINGS, "the endpoint or the credentials are not well formed; check them")
        is_stranger = store and store.is_anonymous and refusal.remedy in (Remedy.SIGN_IN, Remedy.PERMISSION)
        return _STRANGER if is_stranger else refusal

    def _opened(self) -> Store:
        with self._lock:
            if (store := self._store) is None:
                connection = self._connection
                keys = self._keys or (stored_keys(connection.name) if connection.keys_in_keyring else None)
                self._store = store = self._kind(connection, keys)
                self._opened_at = time.monotonic()
            return store

    def _renews(self, remedy: Remedy, asked_at: float) -> bool:
        """Whether newer credentials may help. Unless another thread just did, it has them looked up again."""
        if remedy not in (Remedy.SIGN_IN, Remedy.PERMISSION):
            return False
        if self._opened_at < asked_at - _SECONDS_UNTIL_A_DENIAL_RENEWS * (remedy is Remedy.PERMISSION):
            self.forget_credentials()
        return self._store is None or self._opened_at > asked_at

    def _root_is_served(self) -> bool:
        """Tells one object's trouble, which must not end every scan, from that of the whole bucket."""
        prefix = self._connection.prefix
        page = self._once(lambda store: store.list_page(prefix, deep=False, token=None, most=1))
        return not isinstance(page, Refusal)

    def _error_for(self, refusal: Refusal) -> Exception:
        if refusal is GONE:
            return FileNotFoundError(errno.ENOENT, refusal.cause)
        if refusal.remedy in (Remedy.PERMISSION, Remedy.NONE):
            return Refused(refusal)
        return OutOfReach(f"{self._connection.root} can't be read: {refusal.cause}.")


_finding = threading.Lock()


def shared_link(library: StoreLibrary, connection: Connection) -> BucketLink:
    """One for each process, since it holds the open sockets."""
    with _finding:
        return _link(library, connection, frozenset(os.environ.items()))


@functools.lru_cache(maxsize=8)
def _link(library: StoreLibrary, connection: Connection, _environment: object) -> BucketLink:
    return BucketLink(library, connection, None, patience())
