"""Cells of a preview as text for the clipboard, and a nested value laid out for reading."""

import csv
import html
import io
import re
from collections.abc import Collection, Generator, Sequence

from catalog_gui.content.formulas import defused
from catalog_gui.content.preview.grid import Grid
from catalog_gui.content.sensitive.tags import MASK
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType

_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|\{\s*\}|\[\s*\]|[{}\[\],:]|[^\s"{}\[\],:]+')
_DEEPEST_INDENT = 30
_AS_TEXT = ' style="mso-number-format:\'\\@\'" sdnum="1033;0;@"'  # Excel's and LibreOffice's mark for it.


def copied(
    grid: Grid, rows: Sequence[int], columns: Sequence[int], masked: Collection[str]
) -> Generator[Progress, None, tuple[str, str]]:
    """Tab-separated text and HTML, with a header unless it is one cell. No cell can become a formula."""
    headings = [grid.headings[column] for column in columns]
    is_text = [heading.type is FieldType.STRING or heading.name in masked for heading in headings]
    plain, markup = io.StringIO(), ['<meta charset="utf-8"><table>']
    writer = csv.writer(plain, delimiter="\t", lineterminator="\n")
    alone = len(rows) == len(columns) == 1
    if not alone:
        writer.writerow(defused(heading.shown_name) for heading in headings)
        markup.append(_html_row("th", [(heading.shown_name, True) for heading in headings]))
    for done, row in enumerate(rows):
        yield Progress("Copying", done, len(rows), "rows")
        texts = [
            MASK if heading.name in masked else grid.text(row, column) or ""
            for column, heading in zip(columns, headings, strict=True)
        ]
        cells = list(zip(texts, is_text, strict=True))
        if alone and not re.search("[\t\r\n]", texts[0]):
            plain.write(defused(texts[0]) if is_text[0] else texts[0])
        else:
            writer.writerow(defused(text) if as_text else text for text, as_text in cells)
        markup.append(_html_row("td", cells))
    return plain.getvalue(), "".join(markup) + "</table>"


def indented(json_text: str) -> str:
    """By tokens rather than by parsing, so that numbers keep their digits and a cut text works too."""
    parts, depth = [], 0
    for token in _JSON_TOKEN.findall(json_text):
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        new_line = "\n" + "  " * min(depth, _DEEPEST_INDENT)
        if token in ("}", "]"):
            parts.append(new_line + token)
        else:
            parts.append(token + (new_line if token in ("{", "[", ",") else " " if token == ":" else ""))
    return "".join(parts)


def _html_row(tag: str, cells: Sequence[tuple[str, bool]]) -> str:
    inner = (f"<{tag}{_AS_TEXT if as_text else ''}>{html.escape(text)}</{tag}>" for text, as_text in cells)
    return f"<tr>{''.join(inner)}</tr>"
