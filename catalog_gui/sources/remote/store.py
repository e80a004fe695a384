"""What an object store provides: a page of a listing, and a range of an object."""

import os
import ssl
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple, Protocol

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.sources.remote.credentials import Keys

REQUESTS_AT_ONCE = 64
SECONDS_TO_CONNECT = 5
SECONDS_OF_SILENCE = 20

_EPOCH = datetime.fromtimestamp(0, UTC)


class StoredObject(NamedTuple):
    key: str  # A folder's marker ends in "/".
    size: int
    stamp: int


class ListingPage(NamedTuple):
    objects: list[StoredObject]
    folders: list[str]  # Whole prefixes, which end in "/".
    next_token: str | None


class ObjectRange(NamedTuple):
    content: bytes
    size: int  # Of the whole object.
    stamp: int  # 0 where the store doesn't tell.
    version: str | None


class Remedy(Enum):
    """What may help after a request has failed."""

    WAIT = auto()  # The network or the server is down, or busy.
    SIGN_IN = auto()  # The credentials are wrong or have expired.
    PERMISSION = auto()  # For this object or folder.
    SETTINGS = auto()  # No request can succeed with these.
    NONE = auto()  # For this object.


class Refusal(NamedTuple):
    remedy: Remedy
    cause: str  # A clause in our own words, since a library's or a server's may hold a key or a token.


GONE = Refusal(Remedy.NONE, "it is no longer there")
CHANGED = Refusal(Remedy.NONE, "it changed while it was read; try again")
COLD = Refusal(Remedy.NONE, "it is archived in cold storage; restore it first")
DENIED = Refusal(Remedy.PERMISSION, "access is denied; check the credentials and their permissions")
NO_BUCKET = Refusal(Remedy.SETTINGS, "there is no such bucket")
SILENT = Refusal(Remedy.WAIT, "the endpoint does not answer; check its address and the network")
NO_PROXY = Refusal(Remedy.WAIT, "the proxy does not pass the request on; check HTTPS_PROXY and the network")
_THROTTLED = Refusal(Remedy.WAIT, "the server is throttling requests")
_BY_STATUS = {
    401: Refusal(Remedy.SIGN_IN, "the credentials are wrong or have expired"),
    403: DENIED,
    404: GONE,
    407: Refusal(Remedy.SETTINGS, "the proxy wants a name and a password; give them in HTTPS_PROXY"),
    408: SILENT,
    416: CHANGED,
    429: _THROTTLED,
    503: _THROTTLED,
}


class Store(Protocol):
    """One bucket, through its vendor's library. Threads share it. It makes each request once."""

    is_anonymous: bool

    def __init__(self, connection: Connection, keys: Keys | None) -> None:
        """With no keys it looks in the vendor's usual places, and failing that stays anonymous."""

    def list_page(self, prefix: str, *, deep: bool, token: str | None, most: int) -> ListingPage:
        """Unless `deep`, what lies in subfolders is given as those folders."""

    def read_range(self, key: str, start: int, length: int) -> ObjectRange:
        """The bytes as they are stored, whatever their Content-Encoding."""

    @staticmethod
    def refusal_of(error: Exception) -> Refusal:
        """What an error of the three above means."""


def refusal_of_status(status: int) -> Refusal:
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if status >= 500:
        return Refusal(Remedy.WAIT, f"the server fails (HTTP status {status})")
    return Refusal(Remedy.NONE, f"the endpoint refuses the request (HTTP status {status})")


def refusal_of_transport(error: BaseException) -> Refusal | None:
    """All three libraries send through urllib3, and wrap its errors in their own."""
    from urllib3.exceptions import HTTPError, LocationValueError, ProxyError

    causes = list(_causes(error))

    def holds(*kinds: type[BaseException]) -> bool:
        return any(isinstance(each, kinds) for each in causes)

    if holds(ssl.SSLCertVerificationError):
        cause = "the endpoint's certificate is not trusted; name your certificate authority in SSL_CERT_FILE"
        return Refusal(Remedy.SETTINGS, cause)
    if any(
        getattr(each, "reason", None) in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE") for each in causes
    ):
        return Refusal(Remedy.SETTINGS, "the endpoint does not speak https://; check its address")
    if holds(LocationValueError):
        return Refusal(Remedy.SETTINGS, "the address of the endpoint or the proxy is not valid")
    if holds(ProxyError):
        return _BY_STATUS[407] if any("failed: 407" in str(each) for each in causes) else NO_PROXY
    return SILENT if holds(HTTPError, ConnectionError, TimeoutError) else None


def unexpected(error: Exception, service: str) -> Refusal:
    return Refusal(Remedy.NONE, f"the endpoint does not answer as {service} does ({type(error).__name__})")


def _causes(error: BaseException) -> Iterator[BaseException]:
    waiting, seen = [error], set()
    while waiting:
        if id(each := waiting.pop()) not in seen:
            seen.add(id(each))
            yield each
            inner = (each.__cause__, each.__context__, getattr(each, "inner_exception", None), *each.args)
            waiting += [one for one in inner if isinstance(one, BaseException)]


def authorities(*named: str | None) -> str | None:
    """The file of trusted certificates. Left alone, the libraries would ignore those of the system."""
    file = next(filter(None, (*named, os.environ.get("REQUESTS_CA_BUNDLE"))), None)
    if not (file := file or os.environ.get("SSL_CERT_FILE")):
        return ssl.get_default_verify_paths().cafile
    try:
        ssl.create_default_context(cafile=file)
    except OSError:
        raise UserError(f"{file} is not a PEM file of certificates; name another.") from None
    return file


def stamp_of(moment: datetime | None) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1) * 1000 if moment else 0


def range_of(content: bytes, start: int, told: str | None, stamp: int, version: str | None) -> ObjectRange:
    """`told` is the Content-Range. A server that sends none has sent the whole object."""
    if told:
        return ObjectRange(content, int(told.rpartition("/")[2]), stamp, version)
    return ObjectRange(content[start:], len(content), stamp, version)
