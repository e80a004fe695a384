"""The blocks of a README: its tables, its runs of `name: text`, and headings that are names."""

import html
import re
from collections.abc import Iterator, Sequence

from catalog_gui.model.sequences import grouped
from catalog_gui.study.descriptions.blocks import Block, table_blocks
from catalog_gui.study.descriptions.samples import are_short

_LONGEST_LINE = 3000
_LINES_OF_A_LEAD = 3
_MOST_LINES_OF_A_TEXT = 12
_FEWEST_RECORDS = 5
_LONGEST_CODE = 4
_UNDERLINED_LEVELS = {"=": 1, "-": 2, "~": 3}
_HEADING = re.compile(r" {0,3}(#{1,6})\s*(?=[^\s#'])(.*)")
_UNDERLINE = re.compile(r"([=~-])\1{2,}")
_TABLE_RULE = re.compile(r"(?=.*[|+])(?=.*[-=])[\s|:+=-]+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_MARKED = (
    r"(?:\*{1,3}`?[^*`]{1,80}`?\*{1,3}|`{1,3}[^`]{1,80}`{1,3}|__.{1,80}?__|\"[^\"]{1,80}\"|'[^']{1,80}')"
)
_AND = r"(?:, ?| ?/ ?|,? (?:and|or|&|bzw\.) )"
_TYPE = r"(?:\s?[*_]?[(\[][^()\[\]]{1,40}[)\]][*_]?)?"
_SEPARATOR = r"(?:\s{0,40}(?::(?!//|=)|：|=>?|[–—→]|-{1,2}>)|\s{1,40}-{1,3}(?=\s|$)|-(?=\s)|\t|\s\s)"
_ENTRIES = (
    re.compile(rf"({_MARKED})\s[*_]?\(((?:[^()\s]+ ){{2}}[^()]+)\)[*_]?"),  # A phrase, so no type.
    re.compile(rf"({_MARKED}(?:{_AND}{_MARKED}){{0,20}}){_TYPE}(?:{_SEPARATOR}|\s|$)(.*)"),
    re.compile(rf"([^\s:=][^:=\t]{{0,79}}?){_SEPARATOR}(.*)"),
    re.compile(r"(\w{1,40}_\w{1,40})(?:\s|$)(.*)"),  # No sentence starts so.
)
_END_OF_A_SENTENCE = re.compile(r"(?<=[.!?])(?<!\.[a-z]\.)\s+(?=[A-Z`*\"])(?!\w+ \w+ is (?:called|named))")
_DEFINITION = re.compile(
    rf"(?:^|, )(?:[Tt]he )?(?:(?:column|field|variable) )?({_MARKED})(?: (?:column|field|variable))?"
    r"(?: ?= ?\w+)? (?:refers to|indicates|represents|denotes|contains|gives|holds|records|identifies"
    r"|specifies|measures|means|shows|is (?:the|an?)) \w"
    rf"|(?:variable|column|field) is (?:called|named) ({_MARKED})"
    rf"|(?:^The|\bin the) (?:column ({_MARKED})|({_MARKED}|\w+_\w+) (?:column|field)\b)"
)
_LONE_NAME = re.compile(r"[^\s,;]+")  # And no header of some sample rows.
_NUMBERED_HEADING = re.compile(r"\d+(\.\d+)+\s+[A-Z]")
_COMMENTED_VALUE = re.compile(r"^(\"[^\"]*\"|[\d.]+|true|false|null),?\s*(//|#)\s*")
_START_OF_CODE = re.compile(r"```+ ?(?!te?xt|plain|markdown|md|json|ya?ml)[{\w][^`]*", re.I)
_FILE_NAME = re.compile(r"\.(csv|tsv|txt|jsonl?|xlsx?|parquet|dat|xml)\b", re.I)
_R_TEXT = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,80}\}){0,200}\})"  # A letter, or a part in braces.
_R_ITEM = re.compile(rf"\\item\{{({_R_TEXT}{{1,80}})\}}\s?\{{({_R_TEXT}{{1,1000}})\}}")
_HTML_ROW = re.compile(r"<tr\b", re.I)
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]{0,200}>", re.I)
_MARKUP = (
    (re.compile(r"!?\[([^\[\]]{0,300})\](\([^()]{0,500}(\([^()]{0,99}\))?\)|\[[^\[\]]{0,40}\])"), r"\1"),
    (re.compile(r"</?(br|p|li|ul|td|th|tr|table|tbody|thead)\b[^<>]{0,200}>", re.I), " "),
    (re.compile(r"</?(a|b|i|em|strong|code|span|sup|sub|img)\b[^<>]{0,500}>", re.I), ""),
    (re.compile(r"(?:\\\w{1,12}\{){1,3}([^{}]{0,200})\}{1,3}"), r"\1"),
    (re.compile(r"`|\*\*|(?<!\w)__|__(?!\w)"), ""),
    (re.compile(r"(?<![\w*\\])([*_])(\S[^*]{0,200}?)\1(?![\w*])"), r"\2"),
    (re.compile(r"\\([_*|#%$<>\[\]().-])"), r"\1"),
)


def plain(text: str) -> str:
    for markup, kept in _MARKUP:
        text = markup.sub(kept, text)
    return " ".join(html.unescape(text).split())


def prose_blocks(text: str) -> list[Block]:
    if items := _R_ITEM.findall(text):  # R's help pages.
        return [Block((), "", tuple((plain(name), plain(about)) for name, about in items))]
    lines = [line[:_LONGEST_LINE].rstrip() for line in _with_plain_tables(text).splitlines()]
    return _without_records(_Outline(lines).blocks)


def _without_records(blocks: list[Block]) -> list[Block]:
    """The same names again and again, with ever new texts and for no file, are data written as a list."""

    def names(block: Block) -> tuple[str, ...]:
        return tuple(name for name, _ in block.entries)

    unbound = [block for block in blocks if not _FILE_NAME.search(" ".join((*block.titles, block.lead)))]
    records = [
        alike
        for shared, alike in grouped(unbound, names).items()
        if len(alike) >= (2 if are_short([text for _, text in alike[0].entries]) else _FEWEST_RECORDS)
        and 2 * len({entry for block in alike for entry in block.entries}) > (len(alike) + 1) * len(shared)
    ]
    # A record that leaves some names blank is a record too.
    keys = {name for alike in records for name in names(alike[0])}
    dropped = {
        block for block in unbound if 2 * sum(name in keys for name in names(block)) > len(block.entries)
    }
    return [block for block in blocks if block not in dropped]


def _with_plain_tables(text: str) -> str:
    """With each HTML table written as Markdown has them."""
    before, *tables = re.split(r"(?i)<table\b", text)
    parts = [before]
    for table in tables:
        inside, _, after = table.partition("</table>")
        rows = (
            [" ".join(cell.split()) for cell in _HTML_CELL.split(row)[1:]] for row in _HTML_ROW.split(inside)
        )
        lines = [f"|{'|'.join(cells)}|" for cells in rows if cells]
        parts += ["", *lines[:1], "|-|", *lines[1:], "", after]
    return "\n".join(parts)


def _cells(line: str) -> list[str]:
    return [plain(cell) for cell in _CELL_BORDER.split(line.strip().removeprefix("|").removesuffix("|"))]


def _entry(line: str) -> tuple[str, str] | None:
    found = next(filter(None, (form.fullmatch(line) for form in _ENTRIES)), None)
    return (found[1], _COMMENTED_VALUE.sub("", found[2].strip())) if found else None


class _Outline:
    """Reads the lines once, from the top."""

    def __init__(self, lines: list[str]) -> None:
        self.blocks: list[Block] = []
        self._lines = lines
        self._headings: list[tuple[int, str]] = []
        self._lead: list[str] = []
        self._run: list[tuple[str, list[str]]] = []
        self._indents: list[int] = []  # Of each of its names.
        self._list_title = ""
        self._stands_alone = False  # The last name has a line to itself, and no bullet.
        self._sections: dict[tuple[str, ...], list[tuple[str, str]]] = {}  # By the headings above them.
        self._section_start = at = 0
        while at < len(lines):
            at = self._code(at) or self._table(at) or self._heading(at) or self._line(at)
        self._end_run()
        self._end_section(at)
        self.blocks += (Block(above, "", tuple(entries)) for above, entries in self._sections.items())

    @property
    def _titles(self) -> tuple[str, ...]:
        return tuple(title for _, title in self._headings)

    def _at(self, at: int) -> str:
        return self._lines[at].strip() if 0 <= at < len(self._lines) else ""

    def _lead_text(self) -> str:
        """The nearest line that names a file, and those just before the block."""
        named = [line for line in self._lead if _FILE_NAME.search(line)][-1:]
        lead, self._lead = [*named, *self._lead[-_LINES_OF_A_LEAD:]], []
        return plain(" ".join(lead))

    def _code(self, at: int) -> int | None:
        """A program or its output describes nothing, and its comments are no headings."""
        if not _START_OF_CODE.fullmatch(self._at(at)):
            return None
        ends = (end for end in range(at + 1, len(self._lines)) if self._at(end).startswith("```"))
        return next(ends, len(self._lines)) + 1

    def _table(self, at: int) -> int | None:
        if "|" not in self._at(at) or not _TABLE_RULE.fullmatch(self._at(at + 1)):
            return None
        self._end_run()
        is_under_a_heading = bool(self._titles) and not self._lead
        rows, at = [_cells(self._at(at))], at + 2
        is_grid = self._at(at - 1).startswith("+")  # There a row goes on until the next rule.
        while "|" in (line := self._at(at)) or _TABLE_RULE.fullmatch(line):
            if not _TABLE_RULE.fullmatch(line):
                cells = _cells(line)
                if (
                    is_grid
                    and not cells[0]
                    and len(rows[-1]) == len(cells)
                    and len(str(rows[-1])) < _LONGEST_LINE
                ):
                    cells = [f"{a} {b}".strip() for a, b in zip(rows.pop(), cells, strict=True)]
                rows.append(cells)
            at += 1
        if is_under_a_heading:
            self._note_codes(self._titles[-1], [(row[0], row[1]) for row in rows[1:] if row[1:]])
        self.blocks += table_blocks(rows, self._titles, self._lead_text())
        return at

    def _heading(self, at: int) -> int | None:
        line = self._at(at)
        if found := _HEADING.fullmatch(line):
            level, title, at = len(found[1]), plain(found[2].rstrip("# ")), at + 1
        elif line and not self._at(at - 1).strip("=-~") and (found := _UNDERLINE.fullmatch(self._at(at + 1))):
            level, title, at = _UNDERLINED_LEVELS[found[1]], plain(line), at + 2
        else:
            return None
        self._end_run()
        self._end_section(at)
        self._headings, self._lead = [each for each in self._headings if each[0] < level], []
        if text := " ".join(self._paragraph(at + (not self._at(at)))):
            self._sections.setdefault(self._titles, []).append((title, plain(text)))
        self._headings.append((level, title))
        return at

    def _end_section(self, end: int) -> None:
        """Takes its sentences that define a marked name: "`effort` indicates how many traps were set"."""
        text = "\n".join(map(self._at, range(self._section_start, end)))
        self._section_start = end
        for paragraph in re.split(r"\n(?:\n|[#|]|[-*+] )", text):
            sentences = _END_OF_A_SENTENCE.split(" ".join(paragraph.split()))
            defined = ((_DEFINITION.search(each), each) for each in sentences)
            if entries := tuple(
                (plain(name[name.lastindex or 0]), plain(each)) for name, each in defined if name
            ):
                self.blocks.append(Block(self._titles, "", entries, is_prose=True))

    def _paragraph(self, start: int) -> Iterator[str]:
        is_open = False
        for at in range(start, start + _MOST_LINES_OF_A_TEXT):
            line = self._at(at)
            bullet = _BULLET.match(line)
            if line and not bullet and at > start and not self._at(at - 1):
                return
            if line.startswith(("#", "```", "![")) or "|" in line or (not is_open and (not line or bullet)):
                return
            if line:
                is_open = not line.endswith((".", ")", "。"))  # It leads into a list.
                yield line[bullet.end() :] if bullet else line

    def _line(self, at: int) -> int:
        line = self._at(at)
        if not line or line.startswith(("```", ".. ")) or _UNDERLINE.fullmatch(line):
            return at + 1
        indent = len(self._lines[at].expandtabs(4)) - len(self._lines[at].expandtabs(4).lstrip())
        bullet = _BULLET.match(line)
        bare = line[bullet.end() :] if bullet else line
        entry = _entry(bare)
        text = self._run[-1][1] if self._run else None
        if entry and _FILE_NAME.search(entry[0]):
            self._end_run()
            self._lead = [line]
        elif text is not None and self._goes_on(at, text, indent, bool(bullet), entry):
            if len(text) < _MOST_LINES_OF_A_TEXT:
                text.append(f"{bare.rstrip(';,.')};" if bullet else bare.removeprefix(": "))
        elif entry or (_LONE_NAME.fullmatch(bare) and (bullet or self._run or self._at(at + 1))):
            name, first = entry or (bare, "")
            if text == [] and (indent > self._indents[-1] or (entry and len(self._run) == 1)):
                title = self._run.pop()[0]  # That was no name, but the list's title.
                self._end_run()
                self._lead.append(title)
                self._list_title = title
            self._run.append((name, [first] if first else []))
            self._indents.append(indent)
            self._stands_alone = not first and not bullet
        elif not (bullet and self._run):
            self._end_run()
            self._lead.append(line)
            self._list_title = bare if _LONE_NAME.fullmatch(bare) else ""
        return at + 1

    def _goes_on(
        self, at: int, text: list[str], indent: int, bullet: bool, entry: tuple[str, str] | None
    ) -> bool:
        """Whether the line belongs to the text of the last name."""
        if indent > self._indents[-1] + 1:
            return not entry or (bool(text) and not re.match(_MARKED, entry[0])) or entry[0][:1].isdigit()
        if bullet:  # Under a name, it is that name's text, unless it starts a list of names.
            return self._stands_alone and (not entry or (" " in entry[0] and not re.match(_MARKED, entry[0])))
        if entry or _NUMBERED_HEADING.match(self._at(at)) or re.fullmatch(r"\w+", self._at(at)):
            return False
        return bool(self._at(at - 1)) or not text

    def _note_codes(self, name: str, entries: Sequence[tuple[str, str]]) -> None:
        """What its codes mean describes a field too: `D: Deep; ND: Not Deep`."""
        if name and len(entries) > 1 and all(len(code) <= _LONGEST_CODE for code, _ in entries):
            text = "; ".join(f"{code}: {meaning}" for code, meaning in entries)
            self.blocks.append(Block(self._titles[:-1], "", ((plain(name), text),), is_prose=True))

    def _end_run(self) -> None:
        entries, nested = [], []
        above: list[tuple[int, str]] = []
        for indent, (name, text) in zip(self._indents, self._run, strict=False):
            above = [*(each for each in above if each[0] < indent - 1), (indent, plain(name))]
            if text:
                entries.append((plain(name), plain(" ".join(text))))
                nested += [(above[-2][1], *entries[-1])] if above[1:] else []
        if entries:
            self.blocks.append(Block(self._titles, self._lead_text(), tuple(entries), tuple(nested)))
            title, codes = self._list_title, []
            for name, text in [*self._run, ("", [])]:
                if text:
                    codes.append((plain(name), plain(" ".join(text))))
                else:
                    self._note_codes(title, codes)
                    title, codes = name, []
        else:
            self._lead += (name for name, _ in self._run)
        self._run, self._indents, self._list_title = [], [], ""
