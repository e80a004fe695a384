"""Which block speaks of which dataset."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from catalog_gui.content.sensitive.secrets import SECRET_TEXT, is_named_as_secret
from catalog_gui.content.sensitive.words import words_of
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.study.descriptions.blocks import Block, loose
from catalog_gui.study.descriptions.documents import Documentation, folders_around, reach_of, stem_of
from catalog_gui.study.descriptions.samples import KnownCells, without_cells

_FEWEST_MATCHES = 2
_MANY_MATCHES = 8  # So many names of one block don't meet in a dataset by chance.
_SHARE_NEARBY = 0.5  # Of the block's names, or of the dataset's fields.
_SHARE_ELSEWHERE = 0.8  # Of the fields, for a block in a neighbouring folder or on another file.
_MOST_BLOCKS_WITH_A_NAME = 50  # A name that more have, such as `date`, points to none of them.
_LONGEST_TEXT = 1000
_FILES_NAMED = 50
_MOST_WORDS_OF_A_NAME = 8
_WORDS_OF_A_SENTENCE = 3
_MOST_SIGNS_FOR_A_LETTER = 5
_SEVERAL = re.compile(r",|/| (?:and|or|&|bzw\.) ")
_REMARK = re.compile(r"\s?[(\[][^()\[\]]*[)\]]:?$")
_FILE = re.compile(r"([\w.-]{1,100})\.(?:csv|tsv|txt|jsonl?|xlsx?|parquet|dat|xml)\b", re.I)
_TITLE_OF_FIELDS = re.compile(r"(?i)dictionary|code ?book|^(columns|fields|variables)\W*$").search
_SAYS_NOTHING = re.compile(
    r"(an? |\d+ non-null )?(u?int(eger)?|(big|small|tiny)int|float|double"
    r"|decimal|num(ber|eric)?|real|str(ing)?|text|n?(var)?char(acter)?"
    r"|bool(ean)?|date(time)?|timestamp|object|factor|categorical|n/?a|none|null|tbd|todo|true|false)?[\W\d]*",
    re.I,
)
_SECRET_OR_CONTACT = re.compile(rf"{SECRET_TEXT}|\B@\w|\w@\w+\.\w")


class Description(Value, frozen=True):
    field: FieldPath
    text: str
    source: str  # The document's path.


class _Glossary:
    """A block, ready to be looked up in."""

    def __init__(self, file: Documentation, block: Block, place: int) -> None:
        self.file, self.place, self.size = file, place, len(block.entries)
        self.is_prose = block.is_prose
        self.exact = {name.strip("\"':"): text for name, text in reversed(block.entries)}
        self.nested = {(loose(above), loose(name)): text for above, name, text in block.nested}
        self.texts = {loose(name): text for name, text in reversed(block.entries)}
        for name, text in block.entries:
            for part in _SEVERAL.split(_REMARK.sub("", name)):
                self.texts.setdefault(loose(part), text)
        self.texts.pop("", None)
        self.sheet = block.titles[0] if file.kind == "workbook" else None
        around = (*block.titles, block.lead)
        self.lists_fields = any(map(_TITLE_OF_FIELDS, block.titles[-1:]))
        self.files = {loose(stem) for text in around for stem in _FILE.findall(text)}
        self.titles = {loose(stem_of(title)) for title in (*block.titles, file.entry.name)}
        self.mentions = {run for text in (*around, stem_of(file.entry.name)) for run in _runs_of_words(text)}

    def text_for(self, path: FieldPath, field: Field, is_unique: bool) -> str | None:
        """`Rate` and `rate` may be two columns, and then only the exact name will do."""
        above = next((name for name in path[-2::-1] if name != "element"), "")
        exact = self.nested.get((loose(above), loose(field.name))) or self.exact.get(".".join(path))
        if exact or not is_unique:
            return exact
        names = ("".join(path), field.name, _REMARK.sub("", field.name))
        return self.exact.get(field.name) or next(filter(None, map(self.texts.get, map(loose, names))), None)


def _runs_of_words(text: str) -> Iterator[str]:
    """`The order_lines table` mentions `orderlines`, and not `order`."""
    words = [loose(stem_of(word.strip(".,:;()'\""))) for word in re.split(r"[\s/]+", text[-_LONGEST_TEXT:])]
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + _MOST_WORDS_OF_A_NAME) + 1):
            yield "".join(words[start:end])


class Glossaries:
    def __init__(self, blocks: Mapping[Documentation, Sequence[Block]], datasets: Sequence[Dataset]) -> None:
        self._by_name: dict[tuple[str, str], list[_Glossary]] = defaultdict(list)  # With their folder.
        self._of_neighbours: dict[tuple[str, str], list[_Glossary]] = defaultdict(list)
        self._by_title: dict[str, list[_Glossary]] = defaultdict(list)
        codebooks = {loose(stem_of(file.entry.name)) for file in blocks if file.kind in ("table", "workbook")}
        self._all_names = {name for dataset in datasets for name in _names_of(dataset)} - codebooks
        pairs = ((file, block) for file in blocks for block in blocks[file])
        for place, (file, block) in enumerate(pairs):
            glossary, (own, *others) = _Glossary(file, block, place), reach_of(file.folder)
            for title in glossary.titles | glossary.files:
                self._by_title[title].append(glossary)
            for name in glossary.texts:
                self._by_name[own, name].append(glossary)
                for folder in others:
                    self._of_neighbours[folder, name].append(glossary)

    def describe(self, dataset: Dataset, known_cells: Callable[[], KnownCells]) -> list[Description]:
        fields = dict(walk_fields(dataset.fields))
        by_key = grouped(fields, lambda path: loose(path[-1]))
        folders, names = list(folders_around(dataset)), _names_of(dataset)
        keys = [*by_key, *(loose("".join(path)) for path in fields if path[1:])]
        members = {path: hash(tuple(each.name for each in field.children)) for path, field in fields.items()}
        # Structs with the same members, such as `home` and `away`, share their descriptions.
        unique = {
            key for key, paths in by_key.items() if len({(p[-1], members.get(p[:-1])) for p in paths}) == 1
        }
        ranked, others, own_files = [], [], set(dataset.files)
        glossaries = sorted(self._candidates(folders, keys, names), key=lambda each: each.place)
        known = known_cells() if glossaries else KnownCells()
        for glossary in glossaries:
            said = {
                path: text
                for path, field in fields.items()
                if (text := glossary.text_for(path, field, loose(field.name) in unique))
            }
            texts = without_cells(said, known)
            is_itself = glossary.file.entry.path in own_files and dataset.sheet in (None, glossary.sheet)
            if is_itself or not texts:
                continue
            if rank := self._rank(glossary, len(texts), len(fields), folders, names):
                ranked.append((rank, glossary, texts))
            elif not glossary.is_prose:
                others.append((glossary.file, texts))
        taken: dict[FieldPath, tuple[str, Documentation]] = {}
        for _, glossary, texts in sorted(ranked, key=lambda each: each[0]):
            taken = {
                path: (text, glossary.file)
                for path, text in texts.items()
                if _tells_something(text, fields[path])
            } | taken
        applying = {glossary.file for _, glossary, _ in ranked if not glossary.is_prose}
        taken = _undisputed(others, applying, folders[0]) | taken
        return [
            Description(path, _shortened(taken[path][0]), taken[path][1].entry.path)
            for path, field in fields.items()
            if path in taken and _tells_something(taken[path][0], field)
        ]

    def _candidates(self, folders: Sequence[str], keys: Sequence[str], names: set[str]) -> set[_Glossary]:
        lists = (
            index.get((folder, key), ())
            for index in (self._by_name, self._of_neighbours)
            for folder in folders
            for key in keys
        )
        titled = (self._by_title.get(name, ()) for name in names)
        found = {
            each for some in chain(lists, titled) if len(some) <= _MOST_BLOCKS_WITH_A_NAME for each in some
        }
        return {each for each in found if not set(reach_of(each.file.folder)).isdisjoint(folders)}

    def _rank(
        self, glossary: _Glossary, matches: int, fields: int, folders: list[str], names: set[str]
    ) -> tuple[int, ...] | None:
        """The lower the better, and None for a block that is not about the dataset."""
        folder = glossary.file.folder
        is_near = folder in folders
        subjects = glossary.files | glossary.titles
        is_named = not names.isdisjoint(subjects)
        is_of_another = not is_named and not self._all_names.isdisjoint(subjects)
        is_mentioned = not names.isdisjoint(glossary.mentions)
        is_mostly_matched = matches >= _SHARE_ELSEWHERE * glossary.size
        if glossary.is_prose:
            applies = is_named or (folder == folders[0] and not is_of_another)
        elif is_named and (is_near or matches >= _SHARE_NEARBY * min(fields, glossary.size)):
            applies = True
        elif matches >= _MANY_MATCHES and (is_mostly_matched or not is_of_another):
            applies = is_near or not glossary.file.is_sidecar
        elif is_near and not is_of_another:
            # Two of a README's four headings, such as Format and Source, are fields by chance.
            of_block = glossary.size * (_SHARE_NEARBY if matches > _FEWEST_MATCHES else 1)
            is_vouched_for = is_mentioned or (glossary.lists_fields and folder in folders[:2])
            applies = matches >= _FEWEST_MATCHES and (
                is_vouched_for or matches >= min(_SHARE_NEARBY * fields, of_block)
            )
        elif glossary.file.is_codebook and not is_of_another:
            applies = matches >= max(_FEWEST_MATCHES, _SHARE_NEARBY * fields)
        elif glossary.file.is_sidecar:
            applies = False
        else:  # A file may also join the columns of several that the README beside it describes.
            whole = min(fields, glossary.size) if folder == folders[0] else fields
            applies = matches > _FEWEST_MATCHES and matches >= _SHARE_ELSEWHERE * whole
        distance = next(folders.index(each) for each in reach_of(folder) if each in folders)
        is_its_own = is_near and (is_named or (distance == 0 and not is_of_another))
        merits = (not glossary.is_prose, is_its_own, is_named, is_near, not is_of_another, is_mentioned)
        rank = (*(not merit for merit in merits), distance, -matches, glossary.place)
        return rank if applies else None


def _undisputed(
    blocks: Sequence[tuple[Documentation, Mapping[FieldPath, str]]], applying: set[Documentation], folder: str
) -> dict[FieldPath, tuple[str, Documentation]]:
    """What blocks on other files agree on, in the dataset's README, a codebook or a document that applies.

    A name of one word, such as `name`, means too many things for a single block to settle it.
    """
    said: dict[FieldPath, list[tuple[str, Documentation]]] = defaultdict(list)
    for file, texts in blocks:
        for path, text in texts.items():
            is_its_readme = file.is_readme and file.folder == folder
            if file in applying or is_its_readme or (file.is_codebook and " " in words_of(path[-1])):
                said[path].append((text, file))
    agreed = {}
    for path, sayings in said.items():
        nearest = min(
            (file for _, file in sayings), key=lambda file: (file.folder != folder, len(file.folder))
        )
        near = [text for text, file in sayings if file.folder == nearest.folder]
        if len(set(near)) == 1 and (len(near) > 1 or " " in words_of(path[-1])):
            agreed[path] = near[0], nearest
    return agreed


def _names_of(dataset: Dataset) -> set[str]:
    members = (*dataset.members[:_FILES_NAMED], *dataset.members[-1:])
    names = (dataset.name, dataset.sheet or "", *(stem_of(member.entry.path) for member in members))
    return set(map(loose, names)) - {"", "data", "readme", "sheet1"}


def _tells_something(text: str, field: Field) -> bool:
    """`password: hunter2` in a README is no description of a column of that name."""
    if loose(text) == loose(field.name) or _SAYS_NOTHING.fullmatch(text) or _SECRET_OR_CONTACT.search(text):
        return False
    if _MOST_SIGNS_FOR_A_LETTER * sum(map(str.isalpha, text)) < len(text):  # A row of a program's output.
        return False
    return not is_named_as_secret(field) or len(text.split()) >= _WORDS_OF_A_SENTENCE


def _shortened(text: str) -> str:
    text = " ".join(text.encode(errors="replace").decode().split()).lstrip(":-–— ").rstrip(";")
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT].rpartition(' ')[0]}…"
