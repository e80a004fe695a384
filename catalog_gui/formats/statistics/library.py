"""The calls to pyreadstat, with its errors as ours."""

import io
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, BinaryIO

import pyreadstat

from catalog_gui.formats.errors import unsupported
from catalog_gui.formats.known import SAS, SPSS, STATA
from catalog_gui.formats.limits import MAX_UNPACKED_BYTES, MB, past_limit
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Format

AS_BYTES = "ISO-8859-1"  # One character for each byte, so the text can be decoded afterwards.
MAX_BYTES_READ_WHOLE = 4 * MB
_TRANSPORT_MAGIC = b"HEADER RECORD*******LIB"
_TRANSPORT_RECORD = 80
_STRAY_BYTES = 2  # A line's end, which a transfer may add.
_TRANSPORT_OPENING = 3 * _TRANSPORT_RECORD
_TRANSPORT_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD!{7}")


class WrongEncoding(Unreadable):
    def __init__(self) -> None:
        super().__init__("its text is not in the encoding that it states")


class _Watched:
    """The library swallows a stream's errors, so the file would be blamed for the disk or the network."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.seek, self.tell = file.seek, file.tell
        self.error: Exception | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            return self._file.read(size)
        except (OSError, Unreadable) as error:
            self.error = error
            raise


class StatisticsFile:
    def __init__(self, file: BinaryIO, kind: Format) -> None:
        self.kind = kind
        self.size = file.seek(0, os.SEEK_END)
        file.seek(0)
        self._file = io.BytesIO(file.read()) if self.size <= MAX_BYTES_READ_WHOLE else file
        self._file.seek(0)
        head = self._file.read(_TRANSPORT_RECORD)
        self.is_transport = head.startswith(_TRANSPORT_MAGIC)
        self.is_portable = kind is SPSS and not head.startswith(b"$FL")
        if self.is_transport and self.size % _TRANSPORT_RECORD > _STRAY_BYTES:  # It states no count of rows.
            raise Unreadable("its last SAS record is incomplete; the file may be cut short")
        # From version 14 on, Stata's text is UTF-8 without saying so.
        self.is_unicode = kind is STATA and re.search(rb"<release>1(?!17)", head) is not None

    def members(self) -> Iterator["StatisticsFile"]:
        """A transport file may hold several tables, and the library takes the later ones for rows."""
        starts = list(self._member_starts()) if self.is_transport else []
        if len(starts) <= 1:
            yield self
            return
        for start, end in pairwise([*starts, self.size]):
            if end - start > MAX_UNPACKED_BYTES:
                raise past_limit("transport member", f"{MAX_UNPACKED_BYTES // MB} MB")
            self._file.seek(0)
            opening = self._file.read(_TRANSPORT_OPENING)
            self._file.seek(start)
            yield StatisticsFile(io.BytesIO(opening + self._file.read(end - start)), SAS)

    def _member_starts(self) -> Iterator[int]:
        offset = self._file.seek(0)
        while records := self._file.read(_TRANSPORT_RECORD * 2**14):
            starts = (found.start() for found in _TRANSPORT_MEMBER.finditer(records))
            yield from (offset + start for start in starts if start % _TRANSPORT_RECORD == 0)
            offset += len(records)

    def read(self, encoding: str | None, **options: Any) -> tuple[Any, Any]:
        """The values and the metadata. Dates come as numbers, as the library drops fractions of a second."""
        function: Any = {SPSS: pyreadstat.read_sav, STATA: pyreadstat.read_dta}.get(
            self.kind, pyreadstat.read_sas7bdat
        )
        if self.is_portable:
            function = pyreadstat.read_por
        elif self.is_transport:
            function, options = pyreadstat.read_xport, options | {"encoding": encoding}
        else:
            options |= {"encoding": encoding, "user_missing": True}
        return self._call(function, disable_datetime_conversion=True, **options)

    def value_labels(self) -> dict[str, dict[Any, str]]:
        """Of a SAS catalog, by the name of each of its formats."""
        labels: dict[str, dict[Any, str]] = self._call(pyreadstat.read_sas7bcat, output_format="dict")[
            1
        ].value_labels
        return labels

    def _call(self, function: Any, **options: Any) -> tuple[Any, Any]:
        self._file.seek(0)
        stream = _Watched(self._file)
        try:
            values, metadata = function(stream, **options)
        except UnicodeDecodeError as error:
            raise WrongEncoding from error
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            if stream.error:
                raise stream.error from None
            if re.search("encoding|character set", str(error)):
                raise WrongEncoding from error
            if "not supported" in str(error):
                raise unsupported(f"a kind of {self.kind.title} file") from error
            raise Unreadable(f"its {self.kind.title} data is damaged; the file may be cut short") from error
        return values, metadata


def redecoded(text: str, encoding: str | None) -> str:
    """For text that was read `AS_BYTES`, if an encoding is given."""
    if encoding is None or text.isascii():
        return text
    return text.encode(AS_BYTES, "backslashreplace").decode(encoding, "backslashreplace")
