"""A block is one list of names with their texts. Tables and JSON or YAML metadata give them here."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from catalog_gui.content.sensitive.words import words_of
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value

_TITLE_ROWS = 10  # At most so many stand above a codebook's header.
_WORDS_OF_A_PHRASE = 2
_NAME_HEADER = re.compile(
    r"(?!.*\b(type|description|desc|label|definition|format|number|length|values?|unit|position|size)\b)"
    r".*\b(var(iab(le|el|ile))?s?|columns?|col|fields?|headers?|attributes?|attribut|feature|element|propert(y|ies)"
    r"|spalten?(name)?|feld(name)?|merkmal|colonnes?|champs?|campos?|columna|coluna|variavel|varname|fieldname"
    r"|question (name|id|code))\b.*"
)
_VAGUE_NAME_HEADER = re.compile(
    r"(short )?(name|nom|nome|nombre|key|code|item|parameter|concept|term|id|tag)s?"
)
_TEXT_HEADERS = (  # The best first.
    re.compile(r".*\b(descriptions?|definitions?|meaning|explanation)\b.*"),
    re.compile(
        r".*\b(desc|descr\w+|beschreibung|bedeutung|erlauterung|definicion|significado|omschrijving)\b.*"
    ),
    re.compile(
        r".*\b(label|libelle|question|contents?|details?|comments?|notes?|remarks?|long name|title)\b.*"
    ),
)
_NO_TEXT_HEADER = re.compile(
    r".*\b(\w*type|typ|tipo|format\w*|examples?|sample|values|units?|source|default|required|null\w*|range)\b.*"
)
_TABLE_HEADER = re.compile(r"(data |source )?(table|file|dataset|sheet|tabelle|datei|tabla|entity)( ?name)?")
_LISTS_OF_FIELDS = ("fields", "columns", "properties", "variables", "attributes", "features")
_KEYS_OF_A_NAME = ("name", "titles", "id", "column", "field")
_KEYS_OF_A_TEXT = ("description", "dc:description", "doc", "definition", "longname", "label", "title")
_KEYS_OF_A_PLACE = ("path", "url", "name", "file", "filename", "identifier")


class Block(Value, frozen=True):
    titles: tuple[str, ...]  # The headings above it, or the keys that name its table.
    lead: str  # The lines just before it.
    entries: tuple[tuple[str, str], ...]
    nested: tuple[tuple[str, str, str], ...] = ()  # Those under another, each after that one's name.
    is_prose: bool = False  # Its texts are sentences that were picked from paragraphs.


def loose(name: str) -> str:
    """Without case, accents, spaces or punctuation. `%` and `#` tell columns apart, so they stay."""
    return "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if c.isalnum() or c in "%#")


def is_codebook_header(cells: Sequence[str], *, vague: bool) -> bool:
    """`name` and `description` head many a table of data too, so they count only with `vague`."""
    headers = [words_of(cell) for cell in cells]
    return bool(_name_columns(headers, vague=vague)) and _text_column(headers) is not None


def codebook_blocks(rows: Sequence[Sequence[str]], title: str) -> Iterator[Block]:
    """A header that comes again starts another table, which the row above it names."""
    starts = [n for n, row in enumerate(islice(rows, _TITLE_ROWS)) if is_codebook_header(row, vague=True)][:1]
    if starts:
        starts = [n for n, row in enumerate(rows) if row == rows[starts[0]]]
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            above = " ".join(
                cell for row in rows[max(0, start - 2) : start] for cell in row if not row[1:2] or not row[1]
            )
            yield from table_blocks(rows[start:end], (title,), above)
    elif rows:
        yield from table_blocks([[""] * len(rows[0]), *rows], (title,), "")


def table_blocks(rows: Sequence[Sequence[str]], titles: tuple[str, ...], lead: str) -> Iterator[Block]:
    """The first row is the header. Each column that may hold the names gives a block."""
    headers = [words_of(cell) for cell in rows[0]]
    body = [[*row, *[""] * (len(headers) - len(row))] for row in rows[1:]]
    text = _text_column(headers)
    if text is None and body and headers[1:] and _TEXT_HEADERS[0].fullmatch(words_of(body[0][0])):
        yield Block(titles, lead, tuple(zip(rows[0][1:], body[0][1:], strict=False)))  # It lies on its side.
        return
    names = [n for n in _name_columns(headers, vague=True) if n != text] or [
        n for n in range(len(headers)) if n != text and not all(row[n].isdigit() for row in body)
    ][:1]
    if text is None and names:
        text = _wordiest_column(headers, body, names[0])
    if text is None:
        return
    table = next((n for n, header in enumerate(headers) if _TABLE_HEADER.fullmatch(header)), None)
    if table is not None:
        for above, row in pairwise(body):
            row[table] = row[table] or above[table]
    for of, part in grouped(body, lambda row: "" if table is None else row[table]).items():
        for name in names:
            entries = tuple((row[name], row[text]) for row in part if row[name] and name != text)
            yield Block((*titles, of) if of else titles, "" if of else lead, entries)


def _name_columns(headers: Sequence[str], *, vague: bool) -> list[int]:
    return [
        n
        for n, header in enumerate(headers)
        if _NAME_HEADER.fullmatch(header) or (vague and _VAGUE_NAME_HEADER.fullmatch(header))
    ]


def _text_column(headers: Sequence[str]) -> int | None:
    fitting = (n for words in _TEXT_HEADERS for n, header in enumerate(headers) if words.fullmatch(header))
    others = ("table", "file", "value", "dataset", "question name", "question id", "question code")
    return next((n for n in fitting if not headers[n].startswith(others)), None)


def _wordiest_column(headers: Sequence[str], body: Sequence[Sequence[str]], name: int) -> int | None:
    """For headers in a language that we lack. Chinese and Japanese have about a word for two letters."""

    def words(column: int) -> float:
        return sum(len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\W\d]+", row[column])) for row in body)

    others = [n for n in range(name + 1, len(headers)) if not _NO_TEXT_HEADER.fullmatch(headers[n])]
    best = max(others, key=words, default=None)
    return best if best is not None and words(best) >= _WORDS_OF_A_PHRASE * len(body) else None


def metadata_blocks(document: object) -> Iterator[Block]:
    """Data Package, CSVW, dbt, JSON Schema and Avro list their fields; a sidecar has a key for each."""
    if isinstance(document, dict) and (entries := _entries(document)):
        yield Block((), "", entries)
    waiting: list[tuple[object, tuple[str, ...]]] = [(document, ())]
    seen: set[int] = set()  # YAML can name one part many times.
    while waiting:
        node, titles = waiting.pop()
        if not isinstance(node, dict | list) or id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, list):
            waiting += ((item, titles) for item in reversed(node))
            continue
        titles = tuple(node[key] for key in _KEYS_OF_A_PLACE if isinstance(node.get(key), str)) or titles
        for key, value in node.items():
            if key in _LISTS_OF_FIELDS and (entries := _entries(value, plain=True)):
                yield Block(titles, "", entries)
            waiting.append((value, titles))


def _entries(fields: object, *, plain: bool = False) -> tuple[tuple[str, str], ...]:
    """With `plain`, a field's text may stand right under its name."""
    if isinstance(fields, dict):
        keys = (*_KEYS_OF_A_TEXT, "name") if plain else _KEYS_OF_A_TEXT
        pairs = [
            (str(name), about if plain and isinstance(about, str) else _first_of(about, keys))
            for name, about in fields.items()
        ]
    elif isinstance(fields, list):
        pairs = [(_first_of(each, _KEYS_OF_A_NAME), _first_of(each, _KEYS_OF_A_TEXT)) for each in fields]
    else:
        return ()
    return tuple((name, text) for name, text in pairs if name and text)


def _first_of(node: object, keys: Sequence[str]) -> str:
    texts = (
        {str(k).lower(): v for k, v in node.items() if isinstance(v, str)} if isinstance(node, dict) else {}
    )
    return next(filter(None, map(texts.get, keys)), "")
