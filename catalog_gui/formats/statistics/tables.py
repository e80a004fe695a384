"""A statistics file's fields. Values stay the codes that they are, and their labels describe the field."""

import re
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from msgspec.structs import replace

from catalog_gui.formats.known import SAS, SPSS, STATA
from catalog_gui.formats.origin import FileOrigin
from catalog_gui.formats.statistics.library import (
    AS_BYTES,
    MAX_BYTES_READ_WHOLE,
    StatisticsFile,
    WrongEncoding,
    redecoded,
)
from catalog_gui.formats.stored_schema import named, properties_of, shared_schema
from catalog_gui.formats.text.encoding import Encoding, guessed_encoding
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Format, Table
from catalog_gui.model.schema import Field, FieldType

_ROWS_FOR_A_GUESS = 1_000
_LOSES_LAST_LETTERS = ("WINDOWS-1255", "WINDOWS-1258")  # The library waits there for an accent to follow.
# A number is a moment if it is displayed as one. Months, quarters and Stata's %tC, which counts leap seconds,
# have no type of their own and stay numbers.
_MOMENTS = {
    SPSS.name: (
        (r"(DATETIME|YMDHMS)[\d.]*", FieldType.TIMESTAMP),
        (r"([AEJS]?DATE|MOYR|QYR|WKYR)\d*", FieldType.DATE),
        (r"TIME[\d.]*", FieldType.TIME),
        (r"[DM]TIME[\d.]*", FieldType.DURATION),
    ),
    STATA.name: (
        (r"%-?tc[Hh]+:MM(:SS(\.s+)?)?", FieldType.TIME),
        (r"%-?tc.*", FieldType.TIMESTAMP),
        (r"%-?t?d.*", FieldType.DATE),
    ),
    SAS.name: (
        (r"(DATETIME|DATEAMPM|MDYAMPM|DTDATE|NLDATM|(IS|[EB])8601D[TN])[\d.]*", FieldType.TIMESTAMP),
        (
            r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQ)[BCDNPS]?|MONYY|YYMON|JULIAN|(WEEK|WORD)DAT[EX]"
            r"|NLDATE|(IS|[EB])8601DA)[\d.]*",
            FieldType.DATE,
        ),
        (r"(TIME|TIMEAMPM|HHMM|(IS|[EB])8601TM)[\d.]*", FieldType.TIME),
    ),
}


def _read(kind: Format, file: BinaryIO, origin: FileOrigin) -> tuple[Table, ...]:
    whole = StatisticsFile(file, kind)
    return tuple(_table(member, origin, is_one_of_several=member is not whole) for member in whole.members())


read_spss, read_stata, read_sas = (partial(_read, kind) for kind in (SPSS, STATA, SAS))


def _table(file: StatisticsFile, origin: FileOrigin, *, is_one_of_several: bool) -> Table:
    metadata, encoding = _metadata(file, origin.stated_encoding)
    name = encoding and encoding.name
    labels = _catalog_labels(origin) if file.kind is SAS else {}
    fields = named(_field(file.kind, metadata, column, name, labels) for column in metadata.column_names)
    table = Table(
        file.kind.name,
        shared_schema(fields),
        metadata.number_rows,
        sheet=metadata.table_name if is_one_of_several else None,
        doubts=encoding.doubts if encoding else (),
        encoding=name,
    )
    if file.size <= MAX_BYTES_READ_WHOLE:  # Reading one column proves the header's count, or finds one.
        first = metadata.column_names[0]
        values, _ = file.read(AS_BYTES, output_format="dict", usecols=[first] if first.isascii() else None)
        return replace(table, row_count=len(next(iter(values.values()), ())))
    if table.row_count is None and file.is_transport:
        return replace(table, row_estimate=file.size // max(sum(metadata.variable_storage_width.values()), 1))
    return table


def _metadata(file: StatisticsFile, stated: str | None) -> tuple[Any, Encoding | None]:
    """With the encoding, if the library doesn't know it. The metadata's text is then `AS_BYTES`."""
    if file.is_portable:
        return file.read(None, metadataonly=True, output_format="dict")[1], None
    if not stated:
        with suppress(WrongEncoding):
            _, metadata = file.read(None, metadataonly=True, output_format="dict")
            if metadata.file_encoding in _LOSES_LAST_LETTERS:
                stated = metadata.file_encoding.lower()
            elif metadata.file_encoding or file.is_unicode:
                return metadata, None
    _, metadata = file.read(AS_BYTES, metadataonly=True, output_format="dict")
    if stated:
        return metadata, Encoding(stated)
    values, _ = file.read(AS_BYTES, row_limit=_ROWS_FOR_A_GUESS, output_format="dict")
    columns = (
        metadata.column_labels,
        *(each.values() for each in metadata.value_labels.values()),
        *values.values(),
    )
    texts = dict.fromkeys(text for column in columns for text in column if isinstance(text, str))
    return metadata, guessed_encoding("\n".join(texts).encode(AS_BYTES, "replace"), whole=True)


def _catalog_labels(origin: FileOrigin) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a catalog, named after the data or simply `formats`."""
    for name in (".sas7bcat", "formats.sas7bcat"):
        with origin.companion(name) as file, suppress(Unreadable):  # Labels are not worth a refusal.
            if file:
                labels = StatisticsFile(file, SAS).value_labels()
                return {_without_width(display): each for display, each in labels.items()}
    return {}


def _without_width(display: str) -> str:
    return display.rstrip("0123456789.")


def _field(
    kind: Format, metadata: Any, name: str, encoding: str | None, catalog: dict[str, dict[Any, str]]
) -> Field:
    stored = metadata.readstat_variable_types[name]
    display = metadata.original_variable_types[name] or ""
    if stored == "string":
        field_type = FieldType.STRING
    else:
        number = FieldType.INTEGER if stored.startswith("int") else FieldType.FLOAT
        field_type = next(
            (each for words, each in _MOMENTS[kind.name] if re.fullmatch(words, display)), number
        )
    own_labels = metadata.variable_value_labels.get(name, {})
    labels = {
        code_text(code, encoding): redecoded(label, encoding) for code, label in own_labels.items()
    } or {code_text(code, None): label for code, label in catalog.get(_without_width(display), {}).items()}
    missing = [
        " to ".join(dict.fromkeys(code_text(each[end], encoding) for end in ("lo", "hi")))
        for each in metadata.missing_ranges.get(name, ())
    ]
    properties = {"value_labels": labels, "missing_values": missing, "format": display}
    description = redecoded(metadata.column_names_to_labels.get(name) or "", encoding).strip()
    name = redecoded(name, encoding)
    return Field(
        name,
        name,
        field_type,
        stored,
        description=description or None,
        properties=properties_of(properties),
    )


def code_text(code: object, encoding: str | None) -> str:
    """SPSS and SAS store every number as a float, but people write the code 1."""
    return repr(code).removesuffix(".0") if isinstance(code, float) else redecoded(str(code), encoding)
