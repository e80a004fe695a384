"""Values as Python source, and the helpers that loading code may need."""

import json
import re
from collections.abc import Iterable

from catalog_gui.exports.batches import FALSE_WORDS, TRUE_WORDS

_WIDEST_LITERAL = 80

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
    "numbers": r"""def numbers(column, thousands="", mark="."):
    for separator in thousands:
        column = column.replace(f"[{separator}]", "", regex=True)
    if mark != ".":
        column = column.replace(mark, ".", regex=True)
    try:
        return pd.to_numeric(column, dtype_backend="numpy_nullable")
    except ValueError:  # Accountants write (12.50) and 12.50- for -12.50.
        column = column.replace(r"^\((.*)\)$|^(.*)-$|^−(.*)", r"-\1\2\3", regex=True)
        return pd.to_numeric(column, dtype_backend="numpy_nullable")""",
    "documents": r"""def documents(text):
    decoder, gap, end = json.JSONDecoder(), re.compile(r"[\s\x1e]*"), 0
    while (start := gap.match(text, end).end()) < len(text):
        document, end = decoder.raw_decode(text, start)
        yield document""",
    "truths": f'''def truths(column):
    words = dict.fromkeys("{" ".join(TRUE_WORDS)}".split(), True)
    words |= dict.fromkeys("{" ".join(FALSE_WORDS)}".split(), False)
    return column.map(lambda word: words[str(word).lower()], na_action="ignore").astype("boolean")''',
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
            for name in ("bz2", "gzip", "io", "json", "lzma", "re", "tarfile", "zipfile")
        },
        "Path(": "from pathlib import Path",
        "PurePosixPath(": "from pathlib import PurePosixPath",
        "ElementTree.": "from xml.etree import ElementTree",
    },
    {
        "duckdb.": "import duckdb",
        "fastavro.": "import fastavro",
        "pd.": "import pandas as pd",
        "pyarrow.": "import pyarrow.fs",
        "DeltaTable(": "from deltalake import DeltaTable",
        "StaticTable.": "from pyiceberg.table import StaticTable",
        "SparkSession.": "from pyspark.sql import SparkSession",
        "F.": "from pyspark.sql import functions as F",
    },
)


def code_of(value: object, indent: str = "") -> str:
    """Text, or a list or dictionary of it. JSON's string literals are Python's too."""
    if isinstance(value, dict):
        return _bracketed("{}", [f"{code_of(key)}: {code_of(item)}" for key, item in value.items()], indent)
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
