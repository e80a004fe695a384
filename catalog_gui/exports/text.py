"""Names and figures as the targets write them."""

import json
import re
from collections.abc import Callable, Sequence

import msgspec

from catalog_gui.exports.request import LeftOut
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field, FieldType

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")


def visible(text: str) -> str:
    """With each control character but tab and line feed shown by its Unicode picture, such as ␀."""
    return _INVISIBLE.sub(_picture, text.replace("\r\n", "\n"))


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "␡" if code == 0x7F else "\ufffd"


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def slug(text: str, fallback: str) -> str:
    """Lower-case ASCII letters, digits and underscores, for targets that allow no more in a name."""
    from unicodedata import normalize

    unaccented = re.sub("[\u0300-\u036f]", "", normalize("NFKD", text.casefold()))
    return re.sub("[^a-z0-9]+", "_", unaccented).strip("_")[:100] or fallback


class UniqueNames:
    """Hands out each name once, as `fold` compares them, and numbers those that come again."""

    def __init__(self, template: str = "{}_{}", fold: Callable[[str], str] = str.lower) -> None:
        self._template, self._fold = template, fold
        self._taken: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        name, key = wanted, self._fold(wanted)
        while self._fold(name) in self._taken:
            self._taken[key] += 1
            name = self._template.format(wanted, self._taken[key])
        self._taken[self._fold(name)] = 1
        return name


def namespace(catalog: Catalog, dataset: Dataset | None = None) -> str:
    """A dataset's goes by its own root, so that it stays when another root is removed."""
    return (
        catalog.settings.database or (dataset and catalog.root_of(dataset).name) or catalog.name or "catalog"
    )


def format_title(name: str) -> str:
    return FORMATS[name].title


def period_text(dataset: Dataset) -> str:
    period = dataset.period
    if period is None:
        return ""
    span = period.span()
    return f"{span}, {period.cadence}" if period.cadence else span


def scan_time(catalog: Catalog) -> str:
    return f"{catalog.scanned[:10]} at {catalog.scanned[11:16]} UTC" if catalog.scanned else ""


def type_text(field: Field) -> str:
    if field.type is FieldType.DECIMAL and field.precision:
        return f"decimal({field.precision},{field.scale or 0})"
    return field.type.value


def field_properties(field: Field) -> dict[str, str]:
    """Text as it is, and other values as JSON. Among them are its `owner` and its description's source."""
    own = {key: json.loads(text) if text.startswith('"') else text for key, text in field.properties}
    return own | {"description source": field.description_source} if field.description_source else own


def sourced_description(field: Field) -> str | None:
    """For a target that has no other place for the source."""
    source = field.description_source
    return f"{field.description} (from {source})" if source else field.description


def properties_text(properties: dict[str, str]) -> str:
    return "; ".join(f"{key}: {value}" for key, value in properties.items())


def filled(**entries: object) -> dict[str, object]:
    """The entries that hold something. Zero and false do."""
    return {key: value for key, value in entries.items() if value or value == 0}


def json_bytes(value: object, *, indented: bool = True) -> bytes:
    line = msgspec.json.Encoder().encode_lines([value])
    return msgspec.json.format(line, indent=2) + b"\n" if indented else line


def sql_remark(text: str) -> str:
    """A comment's line, or nothing."""
    # Some clients split a script at each semicolon, and fill in ${variables}, in comments too.
    return text and f"-- {one_line(text).replace(';', ',').replace('${', '$ {')}\n"


def sql_script(catalog: Catalog, what: str, statements: Sequence[str], left_out: Sequence[LeftOut]) -> bytes:
    remarks = [f"{what} of the datasets in {catalog.addresses}, written by Catalog Explorer."]
    remarks += [f"Left out {each.dataset.name}: {each.reason}." for each in left_out]
    header = "".join(map(sql_remark, remarks)).rstrip()
    return ("\n\n".join([header, *statements]) + "\n").encode()
