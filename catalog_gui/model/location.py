"""A place on a disk or in an object store."""

import os
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from catalog_gui.model.value import Value

_SCHEME = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)  # One letter would be a Windows drive.


class Location(Value, frozen=True):
    scheme: str | None  # In lower case. None for a path on a disk.
    path: str  # In an object store, the bucket comes first.

    @staticmethod
    @lru_cache(maxsize=16)  # An export asks for its root once for each file.
    def of(text: str) -> "Location":
        found = _SCHEME.match(text)
        return Location(found[1].lower(), text[found.end() :]) if found else Location(None, text)

    @property
    def is_remote(self) -> bool:
        return self.scheme is not None

    def __truediv__(self, below: str) -> "Location":
        if not self.is_remote:
            return Location(None, str(Path(self.path, below)))
        return Location(self.scheme, f"{self.path.rstrip('/')}/{below}") if below else self

    def __str__(self) -> str:
        """As the user would type it."""
        return f"{self.scheme}://{self.path}" if self.is_remote else self.path

    @property
    def url(self) -> str:
        if self.is_remote:
            bucket, slash, key = self.path.partition("/")
            return f"{self.scheme}://{bucket}{slash}{quote(key, safe='/=')}"
        try:
            return Path(self.path).absolute().as_uri()
        except UnicodeEncodeError:  # A name that the locale can't spell was read as UTF-8.
            return Path(os.fsdecode(self.path.encode(errors="surrogateescape"))).absolute().as_uri()
