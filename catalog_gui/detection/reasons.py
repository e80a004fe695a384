"""One true sentence on why a dataset's files belong together."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from catalog_gui.detection.drafts import Basis, Draft
from catalog_gui.detection.schemas.compare import column_keys
from catalog_gui.detection.sheets import LIKE_SHEETS, PERIOD_SHEETS
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.schema import Schema
from catalog_gui.model.wording import counted, quoted
from catalog_gui.paths.partitions import Folder
from catalog_gui.paths.tokens import file_name

STANDS_ALONE = "This file stands alone: no other file continues it."
_CLAIMS = (Basis.TABLE, Basis.RULE, Basis.PATTERN, Basis.MEMBER_PATTERN)
_TRAILING_PIECE = re.compile(r"(?:\d[\d\-_.:T]*|[^\W\d_]+)$")
_ENDINGS = re.compile(r"(?=([-_. ]\D+)$)")


def why(
    draft: Draft,
    schemas: Sequence[Schema],
    count: int,
    folder: str,
    folders: Sequence[Folder],
    threshold: float,
) -> str:
    if draft.basis is Basis.ALL_PERIODS:
        return "It is about as large as the dated files beside it together, so it seems to repeat them."
    if draft.basis is Basis.SETTLED:
        return f"It keeps its {counted(count, 'file')} as it was when you reviewed it."
    if count == 1 and draft.basis not in _CLAIMS:
        return _why_alone(draft)
    files, place = counted(count, "file"), folder or "the top folder"
    if draft.log:
        return f"The {FORMATS[draft.log.format].title} log lists {files} in the table's current version."
    if draft.basis is Basis.RULE:
        return f"Your rule {quoted(draft.name)} matches {files}."
    if draft.basis is Basis.PATTERN:
        return f"The pattern {quoted(draft.title)} gives {files} this name."
    if draft.basis is Basis.MEMBER_PATTERN:
        return f"The member pattern picks {files} from the archives."
    if draft.basis is Basis.FOLDER:
        return f"The {files} lie in {place}, which has no subfolders other than partitions."
    if draft.basis is Basis.PARTS:
        return f"The {files} in {place} have one format and names of one length."
    if draft.basis is Basis.SIMILARITY:
        return f"At least {threshold:.0%} of the files or partitions in {place} have similar columns."
    columns = _columns(schemas, draft)
    likeness = _likeness(draft, folders)
    sign = f"; {draft.sign}" if draft.sign else ""
    if draft.sheet_key is not None and not draft.sheet_key.startswith((PERIOD_SHEETS, LIKE_SHEETS)):
        return f"The {files} {likeness}, and each has a {_table_word(draft)} with {columns}{sign}."
    return f"The {files} {likeness} and have {columns}{sign}."


def _table_word(draft: Draft) -> str:
    return FORMATS[draft.files[0].table.format].table_word


def _likeness(draft: Draft, folders: Sequence[Folder]) -> str:
    path = _outline(draft, folders)
    first, last = draft.files[0], draft.files[-1]
    names = first.member.entry.name, last.member.entry.name
    # Where people spell one name in several ways, the outline would be no more than `*.xlsx`.
    if first.name.words and first.name.words == last.name.words and names[0] != names[1]:
        outline = path.rpartition("/")[2]
        if outline.startswith("*") and not file_name(outline).words:
            return f"are named alike ({', '.join(map(quoted, names))})"
    return f"follow the path {path}"


def _why_alone(draft: Draft) -> str:
    first = draft.files[0]
    if len(draft.files) > 1:
        reason = "alike" if draft.sheet_key in (None, "", LIKE_SHEETS) else "named for periods"
        return f"The {len(draft.files)} {_table_word(draft)}s of {first.member.entry.name} are {reason}."
    if first.among_sheets:
        name = quoted(first.table.sheet or "")
        return f"The {_table_word(draft)} {name} of {first.member.entry.name} is a dataset of its own."
    if draft.basis is Basis.SERIES:
        return STANDS_ALONE
    return "The chosen strategy puts this file with no other."


def _columns(schemas: Sequence[Schema], draft: Draft) -> str:
    if len({column_keys(schema) for schema in schemas if schema not in draft.silent}) == 1:
        return "the same columns" if schemas[0].has_names else "the same number of columns"
    return "similar columns"


def _outline(draft: Draft, folders: Sequence[Folder]) -> str:
    """The path that all the files have, with `*` for what varies."""
    files = (*draft.files, *draft.empty)
    paths = [folder.path.split("/") if folder.path else [] for folder in folders]
    if len(set(map(len, paths))) == 1:
        levels = [_outline_of(names) for names in zip(*paths, strict=True)]
    else:
        levels = [*commonprefix(paths), "*"]
    if len(paths) == 1:  # In one folder, they sort and end as the names do.
        levels.append(_outline_of([file.member.entry.path for file in files]))
    else:
        levels.append(_outline_of([file.member.entry.path.rpartition("/")[2] for file in files]))
    return "/".join(levels)


def _outline_of(names: Sequence[str]) -> str:
    first, last = min(names).rpartition("/")[2], max(names).rpartition("/")[2]
    if first == last:
        return first
    start = commonprefix([first, last])
    if "=" in start:
        return start[: start.index("=") + 1] + "*"
    if start[-1:].isdigit() or last[len(start) : len(start) + 1].islower():
        start = _TRAILING_PIECE.sub("", start, count=1)
    endings, lines = _ENDINGS.findall(first[len(start) :]), "\0".join([*names, ""])
    end = next((ending for ending in endings if lines.count(f"{ending}\0") == len(names)), "")
    return f"{start}*{end}"
