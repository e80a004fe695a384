"""Which of a drive's files may describe its datasets, and reading them."""

import csv
import io
import json
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Literal

from catalog_gui.content.lake import ScannedRoot
from catalog_gui.content.workers.inside import blaming
from catalog_gui.formats.faults import as_unreadable
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureKind, FileEntry, Reading, folders_from
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source
from catalog_gui.study.descriptions.blocks import Block, codebook_blocks, is_codebook_header, metadata_blocks
from catalog_gui.study.descriptions.prose import prose_blocks

LARGEST_DOCUMENT_BYTES = 2 * 10**6
_MOST_OF_A_FOLDER = 200  # A folder with more texts is a corpus.
_MOST_UNTELLING_OF_A_FOLDER = 30  # Of those whose names don't say that they are documents.
_LONGEST_SHOWN = 100_000
_MOST_CODEBOOK_CELLS = 500_000
_LEVELS_BELOW_A_NEIGHBOUR = 2  # As in `docs/tables/`.

DocumentKind = Literal["prose", "table", "workbook", "json", "yaml"]
_KINDS: dict[str, DocumentKind] = {
    **dict.fromkeys(("md", "markdown", "rst", "rd", "txt", ""), "prose"),
    **dict.fromkeys(("csv", "tsv"), "table"),
    **dict.fromkeys(("xlsx", "xlsm", "xls", "ods"), "workbook"),
    **dict.fromkeys(("yml", "yaml"), "yaml"),
    "json": "json",
}
_HIDDEN = re.compile(r"(^|/)(\.|~\$|__MACOSX/|node_modules/)")
_MANUAL = re.compile(
    r"(?i)(?:^|/)(docs?|documentation)/"
).search  # However deep, it speaks of its neighbours.
_README = re.compile(r"read[ _-]?me|lies[ _-]?mich|lisez[ _-]?moi|l[eé]e?a?me\b", re.I)
_CODEBOOK = re.compile(r"code[ _-]?(book|buch)|di[ck]+t?ion+[aá]|glossar|variables|concepts", re.I)
_TELLING = re.compile(
    rf"{_README.pattern}|{_CODEBOOK.pattern}|meta[ _-]?dat|datapackage|schema"
    r"|legend|descri[pz]|beschreibung|definition|documentation|columns|fields|layout|\.rd$",
    re.I,
)
_ABOUT_THE_PROJECT = re.compile(
    r"licen[cs]e|copying|change(log|s)|contributing|code.of.conduct|requirements", re.I
)


class Documentation(Value, frozen=True):
    """One file of it."""

    entry: FileEntry
    kind: DocumentKind
    sheets: tuple[str, ...] = ()  # Of a workbook that holds data too.

    @property
    def folder(self) -> str:
        return folder_of(self.entry.path)

    @property
    def is_codebook(self) -> bool:
        return bool(_CODEBOOK.search(self.entry.name))

    @property
    def is_sidecar(self) -> bool:
        return self.kind == "json" and not _TELLING.search(self.entry.name)

    @property
    def is_readme(self) -> bool:
        return self.kind == "prose" and bool(_README.search(self.entry.name))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def stem_of(path: str) -> str:
    return re.sub(r"(\.[A-Za-z][A-Za-z\d]{0,7}){1,2}$", "", path.rpartition("/")[2])


def folders_around(dataset: Dataset) -> dict[str, None]:
    """Its own and all above, the nearest first; and then those that its first and last file lie in."""
    ends = (*dataset.members[-1:], *dataset.members[:1])
    starts = (dataset.folder, *(folder_of(member.entry.path) for member in ends))
    return dict.fromkeys(folder for start in starts for folder in folders_from(start))


def reach_of(folder: str) -> list[str]:
    """The folder, and those to whose datasets it is a neighbour."""
    manual = _MANUAL(folder)
    levels = folder[manual.start(1) :].count("/") + 1 if manual else 0
    return list(folders_from(folder))[: 1 + max(levels, _LEVELS_BELOW_A_NEIGHBOUR)]


def documentation_of(inventory: Inventory, datasets: Sequence[Dataset]) -> list[Documentation]:
    """It opens no file."""
    near = {folder for dataset in datasets for folder in folders_around(dataset)}
    endings = {_ending(first.entry.path) for d in datasets if d.format != "json" for first in d.members[:1]}
    found = filter(None, (_as_documentation(reading, endings) for reading in inventory.files()))
    chosen: list[Documentation] = []
    for folder, files in grouped(found, lambda each: each.folder).items():
        is_far_in_an_archive = files[0].entry.in_archive and folder not in near
        if not is_far_in_an_archive and not near.isdisjoint(reach_of(folder)):
            is_all_telling = bool(_TELLING.search(folder.rpartition("/")[2]))
            telling = grouped(files, lambda each: bool(_TELLING.search(each.entry.name)))
            chosen += sorted(telling.get(True, ()), key=lambda each: not each.is_readme)[:_MOST_OF_A_FOLDER]
            chosen += telling.get(False, [])[
                : _MOST_OF_A_FOLDER if is_all_telling else _MOST_UNTELLING_OF_A_FOLDER
            ]
    return chosen


def _ending(path: str) -> str:
    """`task-rest_events.json` is the sidecar of each `…_events.tsv`."""
    return stem_of(path).rpartition("_")[2]


def _as_documentation(reading: Reading, endings: set[str]) -> Documentation | None:
    entry, failure = reading.entry, reading.failure
    name = entry.name
    suffix = name.rpartition(".")[2].lower() if "." in name else ""
    kind = _KINDS.get(suffix)
    if (
        not kind
        or not 0 < entry.size <= LARGEST_DOCUMENT_BYTES
        or (failure and failure.kind is FailureKind.FILTERED)
        or _HIDDEN.search(entry.path)
    ):
        return None
    is_telling = bool(_TELLING.search(name))
    if kind in ("table", "workbook"):
        tables = [
            table
            for table in reading.tables
            if _TELLING.search(table.sheet or "")
            or _is_codebook(tuple(f.name for f in table.schema.fields[:30]))
        ]
        sheets = tuple(getattr(table.dialect, "worksheet", None) or table.sheet or "" for table in tables)
        return Documentation(entry, kind, () if is_telling else sheets) if is_telling or tables else None
    if kind == "json":
        fits = is_telling or (_ending(name) in endings and not _ending(name).isdigit())
    elif suffix in ("txt", ""):
        fits = is_telling or bool(suffix and failure and failure.kind is FailureKind.NOT_DATA)
    else:
        fits = True
    return Documentation(entry, kind) if fits and not _ABOUT_THE_PROJECT.match(name) else None


@lru_cache(maxsize=4096)
def _is_codebook(names: tuple[str, ...]) -> bool:
    return is_codebook_header(names, vague=False)


def readme_text(root: ScannedRoot, path: str) -> str:
    """Or a sentence on why there is none."""
    entry = next((each.entry for each in root.inventory.files() if each.entry.path == path), None)
    if entry is None:
        return "This file is no longer there."
    try:
        text = "\n".join(_text(root.source, entry).splitlines())
    except (OSError, Unreadable) as error:
        return f"This file can't be read: {as_unreadable(error)}."
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}\n\n… The file goes on."


def _text(source: Source, entry: FileEntry) -> str:
    from catalog_gui.formats.text.encoding import decoded

    return decoded(_content(source, entry))


def _content(source: Source, entry: FileEntry) -> bytes:
    with open_entry(source, entry) as file:
        return file.read(LARGEST_DOCUMENT_BYTES)


def read_blocks(
    source: Source, files: Sequence[Documentation]
) -> Generator[Progress, None, list[list[Block] | None]]:
    """None for a file that is out of reach for now. One that is damaged describes nothing."""
    import yaml

    from catalog_gui.formats.excel.sheet import NoWorkbook

    blocks: list[list[Block] | None] = []
    for file in files:
        yield Progress("Reading documents", len(blocks), len(files))
        found: list[Block] | None = []
        try:
            with (
                blaming(file.entry.path),
                suppress(NoWorkbook, ValueError, RecursionError, csv.Error, yaml.YAMLError),
            ):
                found = [block for block in _blocks(source, file) if block.entries]
        except Unreadable as error:
            found = None if isinstance(error.__cause__, OSError) else []
        blocks.append(found)
    return blocks


def _blocks(source: Source, file: Documentation) -> Iterator[Block]:
    import yaml

    from catalog_gui.formats.excel.cells import sheets_of

    if file.kind == "workbook":
        for sheet in sheets_of(io.BytesIO(_content(source, file.entry)), file.sheets):
            cells = islice(sheet.rows(), _MOST_CODEBOOK_CELLS // max(1, len(sheet.columns)))
            yield from codebook_blocks([[str(cell).strip() for cell in row] for _, row in cells], sheet.name)
        return
    text = _text(source, file.entry)
    if file.kind == "json":
        yield from metadata_blocks(json.loads(text))
    elif file.kind == "yaml":
        if "description" in text.lower():  # YAML is slow to parse, and most of it is configuration.
            yield from metadata_blocks(yaml.load(text, yaml.BaseLoader))
    elif file.kind == "prose":
        yield from prose_blocks(text)
    else:
        delimiter = max(",;\t|", key=lambda each: sum(each in line for line in text.splitlines()))
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        yield from codebook_blocks([[cell.strip() for cell in row] for row in rows if row], "")
