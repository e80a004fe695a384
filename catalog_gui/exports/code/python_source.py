"""Values as Python source, and the helpers that loading code may need."""

import json
import re
from collections.abc import Iterable

from catalog_gui.exports.batches import FALSE_WORDS, TRUE_WORDS
from catalog_gui.formats.known import FORMATS
from catalog_gui.formats.values.spellings import UNMISTAKABLE_NULLS
from catalog_gui.model.sequences import grouped
from catalog_gui.model.word_lists.months import ALL_MONTHS

_WIDEST_LITERAL = 80
_MONTHS = " ".join("|".join(names) for names in grouped(ALL_MONTHS, ALL_MONTHS.__getitem__).values())

# Each is added to the code that calls it.
_HELPERS = {
    "unpack": """def unpack(file, names):
    for name in names:
        if zipfile.is_zipfile(file):
            file = io.BytesIO(zipfile.ZipFile(file).read(name))
        else:
            file.seek(0)
            file = io.BytesIO(tarfile.open(fileobj=file).extractfile(name).read())
    return file""",
    "numbers": r'''def numbers(column, thousands="", mark=".", unit=None, fitting=None):
    """The column stays as it is written if a value would change."""
    texts = column.astype("string")
    if unit:
        if (texts.str.contains("[0-9]") & ~texts.str.contains(unit)).any():
            return column
        texts = texts.str.replace(unit, "", regex=True)
    if thousands:
        texts = texts.str.replace(f"[{thousands}]", "", regex=True)
    texts = texts.str.replace(mark, ".").str.removeprefix("+")
    texts = texts.str.replace(r"^\((.*)\)$|^(.*[0-9])-$|^[−–](.*)", r"-\1\2\3", regex=True)
    if fitting and not texts.str.fullmatch(fitting).all():
        return column
    if texts.str.fullmatch("-?[0-9]+").all():
        return texts.astype("Int64")
    for text in texts[texts.str.len().fillna(0) > 15]:
        exact, near = Decimal(text), float(text)
        if exact not in (Decimal(repr(near)), Decimal(f"{near:.{len(exact.as_tuple().digits) - 1}e}")):
            return texts.astype("object").map(Decimal, na_action="ignore")
    return texts.astype("object").map(float, na_action="ignore").astype("Float64")''',
    "moments": f'''def moments(column, expression, years=None, utc=False):
    """The column stays as it is written if a value doesn't fit."""
    months = [names.split("|") for names in "{_MONTHS}".split()]
    numbers = {{name: number for number, names in enumerate(months, 1) for name in names}}

    def iso(written):
        if not isinstance(written, str):
            return written
        if not utc and re.fullmatch("[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([T ][0-9:.]+)?", written.strip()):
            return written.strip()
        part = re.fullmatch(expression, written.strip()).groupdict("")
        year, hour = int(part["year"]), int(part["hour"] or 0)
        year = years[(year - years[0]) % 100] if years and year < 100 else year
        hour = hour % 12 + 12 * (part["half"] in "Pp") if part["half"] else hour
        month = numbers.get(part["month"].lower()) or int(part["month"])
        day = "%04d-%02d-%02d" % (year, month, int(part["day"]))
        clock = "%02d:%s:%s" % (hour, part["minute"] or "00", part["second"] or "00")
        return day + "T" + clock + "." + (part["fraction"] or "0") + part["offset"]

    try:
        return pd.to_datetime(column.map(iso), format="ISO8601", utc=utc)
    except (AttributeError, IndexError, ValueError):
        return column''',
    "only": '''def only(column, written, stored, unless=""):
    """All other values are missing. A cell that is no text must print as `stored` says."""

    def fits(cell):
        if not isinstance(cell, str):
            return bool(re.fullmatch(stored, str(cell)))
        return bool(re.fullmatch(written, cell.strip())) and not re.fullmatch(unless, cell.strip())

    return column.astype("object").where(column.astype("object").map(fits), None)''',
    "documents": r"""def documents(text, **options):
    decoder, gap, end = json.JSONDecoder(**options), re.compile(r"[\s\x1e]*"), 0
    while (start := gap.match(text, end).end()) < len(text):
        document, end = decoder.raw_decode(text, start)
        yield document""",
    "keyed": """def keyed(document, label):
    for key, member in document.items():
        is_records = isinstance(member, list) and all(isinstance(one, dict) for one in member)
        for record in (member or [{}]) if is_records else [member]:
            yield {label: key, **(record if isinstance(record, dict) else {"value": record})}""",
    "truths": f'''def truths(column):
    words = dict.fromkeys("{" ".join(TRUE_WORDS)}".split(), True)
    words |= dict.fromkeys("{" ".join(FALSE_WORDS)}".split(), False)
    return column.map(lambda word: words[str(word).lower()], na_action="ignore").astype("boolean")''',
    "fitting": f"""def fitting(name, expression, type):
    text = F.trim(F.col(name))
    misfit = F.raise_error("A value beyond the sample would change in the type of its column.")
    absent = text.isNull() | text.isin({json.dumps(sorted(UNMISTAKABLE_NULLS), ensure_ascii=False)})
    return F.when(absent, None).when(text.rlike(expression), text).otherwise(misfit).cast(type)""",
    "content_of": """def content_of(element):
    attributes = [(key, value) for key, value in element.items() if "XMLSchema-instance" not in key]
    found = {"@" + key.rpartition("}")[2]: value for key, value in attributes}
    children = {}
    for child in element:
        children.setdefault(child.tag.rpartition("}")[2], []).append(content_of(child))
    found |= {name: values if len(values) > 1 else values[0] for name, values in children.items()}
    text = (element.text or "").strip()
    return (found | {"#text": text} if text else found) if found else text or None""",
}
_IMPORTS = (
    {
        **{
            f"{name}.": f"import {name}"
            for name in ("bz2", "gzip", "io", "json", "lzma", "os", "re", "tarfile", "zipfile")
        },
        "Decimal": "from decimal import Decimal",
        "Path(": "from pathlib import Path",
        "PurePosixPath(": "from pathlib import PurePosixPath",
        "ElementTree.": "from xml.etree import ElementTree",
    },
    {
        "duckdb.": "import duckdb",
        **{f"{name}.": f"import {name}" for each in FORMATS.values() if (name := each.pandas_module)},
        "pd.": "import pandas as pd",
        "pyarrow.": "import pyarrow.fs",
        "DeltaTable(": "from deltalake import DeltaTable",
        "StaticTable.": "from pyiceberg.table import StaticTable",
        "SparkSession.": "from pyspark.sql import SparkSession",
        "F.": "from pyspark.sql import functions as F",
    },
)


def code_of(value: object, indent: str = "", *, dense: bool = False) -> str:
    """Text, or a list or dictionary of it. JSON's string literals are Python's too."""
    if isinstance(value, dict):
        return _bracketed("{}", [f"{code_of(key)}: {code_of(item)}" for key, item in value.items()], indent)
    if isinstance(value, list) and dense:  # Many short items, on one line.
        return f"[{', '.join(map(code_of, value))}]"
    if isinstance(value, list):
        return _bracketed("[]", list(map(code_of, value)), indent)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def call(function: str, *arguments: str, indent: str = "", **options: object) -> str:
    """The arguments are code already. Options are values, and those that are None are left out."""
    named = [
        f"{key}={code_of(value, indent + '    ')}" for key, value in options.items() if value is not None
    ]
    return function + _bracketed("()", [*arguments, *named], indent)


def _bracketed(brackets: str, items: list[str], indent: str) -> str:
    line = ", ".join(items)
    if len(line) > _WIDEST_LITERAL or "\n" in line:
        line = "\n" + "".join(f"{indent}    {item},\n" for item in items) + indent
    return brackets[0] + line + brackets[1]


def program(blocks: Iterable[str]) -> str:
    """The blocks, after the imports and helpers that they use."""
    body = list(filter(None, blocks))
    helpers = [helper for name, helper in _HELPERS.items() if _uses(body, f"{name}(")]
    imports = (
        "\n".join(line for use, line in group.items() if _uses(helpers + body, use)) for group in _IMPORTS
    )
    return "\n\n".join([*filter(None, imports), *helpers, *body]) + "\n"


def _uses(blocks: list[str], name: str) -> bool:
    without_text = re.sub(r'"(?:[^"\\\n]|\\.)*"|#.*', "", "\n".join(blocks))
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}", without_text))
