"""The HTTP session through which Azure's and Google's libraries send."""

from typing import Any, TypeVar

import requests
from requests.adapters import HTTPAdapter

from catalog_gui.model.connection import Connection
from catalog_gui.sources.remote.store import REQUESTS_AT_ONCE, authorities

AnySession = TypeVar("AnySession", bound=requests.Session)


class _Trusting(HTTPAdapter):
    """A session's own `verify` would give way to the environment."""

    def __init__(self, ca_file: str | None) -> None:
        super().__init__(pool_maxsize=REQUESTS_AT_ONCE)
        self._verify = ca_file or True

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        options["verify"] = self._verify
        return super().send(request, *arguments, **options)


def prepared(session: AnySession, connection: Connection) -> AnySession:
    adapter = _Trusting(authorities(connection.ca_file))
    session.mount("https://", adapter)
    session.mount("http://", adapter)
    return session
