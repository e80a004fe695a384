"""Finds the folders that moved, and takes along the settings and the notes that name them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from catalog_gui.model.files import Reading, folders_from
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import FILE_PREFIX, FOLDER_PREFIX, rooted, unrooted
from catalog_gui.model.question import Question
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.paths.partitions import folder_at
from catalog_gui.patterns.java.engine import quote
from catalog_gui.sources.filters import literal_glob
from catalog_gui.store.identity.fields import heading_of
from catalog_gui.store.identity.files import SeenTable, Tracing
from catalog_gui.store.state import State

# As a correction writes them: perhaps some paths that are not meant, then flags, then a path's outline.
_EXPRESSION = re.compile(r"(?:\(\?!\(\?:(?P<spared>.*)\)\\z\))?(?P<flags>\(\?iu\))?(?P<rest>.*)", re.DOTALL)
_BAR = re.compile(r"(?<!\\)\|")


class Moves(Value, frozen=True):
    """New paths by old ones. Each folder below one that moved is listed too."""

    folders: Mapping[str, str] = {}
    files: Mapping[str, str] = {}

    def subject(self, subject: str, root: str, new_root: str) -> str:
        """The moves are those of the `root` with that key, which another catalog knows as `new_root`."""
        for prefix, moved in ((FOLDER_PREFIX, self.folders), (FILE_PREFIX, self.files)):
            if subject.startswith(prefix):
                key, path = unrooted(subject.removeprefix(prefix))
                return prefix + rooted(new_root, moved.get(path, path)) if key == root else subject
        return subject

    def settings(self, settings: Settings) -> Settings:
        if not self.folders:
            return settings
        return replace(
            settings,
            rules=tuple(
                replace(rule, match=tuple(map(self._expression, rule.match))) for rule in settings.rules
            ),
            families=tuple(replace(rule, match=self._outlines(rule.match)) for rule in settings.families),
            newest_version=tuple(map(self._glob, settings.newest_version)),
            classifiers=tuple(
                replace(each, files=self._glob(each.files)) if each.files else each
                for each in settings.classifiers
            ),
            answers=tuple(
                replace(
                    answer,
                    added=answer.added and self.settings(answer.added),
                    removed=answer.removed and self.settings(answer.removed),
                )
                for answer in settings.answers
            ),
        )

    def _expression(self, expression: str) -> str:
        parts = _EXPRESSION.fullmatch(expression)
        assert parts  # Every part is optional.
        spared = "|".join(self._rebased(path, quote) for path in _BAR.split(parts["spared"] or ""))
        exception = f"(?!(?:{spared})\\z)" if parts["spared"] else ""
        rest = self._rebased(parts["rest"], quote)
        if rest == parts["rest"]:  # A script's rule also escapes spaces and hyphens.
            rest = self._rebased(rest, re.escape)
        return f"{exception}{parts['flags'] or ''}{rest}"

    def _outlines(self, outlines: tuple[str, ...]) -> tuple[str, ...]:
        """They hold only the words of folders, which others may share, so the old ones stay too."""
        moved = (
            self._rebased(each, lambda path: folder_at(path).shape.removesuffix("/")) for each in outlines
        )
        return tuple(dict.fromkeys((*outlines, *moved)))

    def _glob(self, glob: str) -> str:
        """One without a slash fits any folder."""
        if "/" not in glob:
            return glob
        moved = self._rebased(glob.removeprefix("/"), lambda path: literal_glob(path).removeprefix("/"))
        return glob if moved == glob.removeprefix("/") else f"/{moved}"

    def _rebased(self, text: str, spelled: Callable[[str], str]) -> str:
        def start(folder: str) -> str:
            return f"{spelled(folder)}/".lstrip("/") if folder else ""

        old = max((each for each in self.folders if text.startswith(start(each))), key=len, default=None)
        return text if old is None else start(self.folders[old]) + text.removeprefix(start(old))


def moves_between(older: Inventory, newer: Inventory) -> Moves:
    """A folder has moved when most of its files are in one new folder, and none is left behind."""
    before = {file.entry: file for file in older.files() if not file.is_filtered}
    after = {file.entry: file for file in newer.files() if not file.is_filtered}
    left = [_seen(file) for entry, file in before.items() if entry not in after]
    came = [_seen(file) for entry, file in after.items() if entry not in before] if left else []
    pairs = [(left[old].entry.path, came[new].entry.path) for new, old in Tracing(left, came).origins.items()]
    files = {old: new for old, new in pairs if old != new}
    if not files:
        return Moves()
    stayed = [
        *(entry.path for entry in before.keys() & after.keys()),
        *(old for old, new in pairs if old == new),
    ]
    unmoved = _counted(stayed)
    held, taken = _counted(table.entry.path for table in left), _counted(files.values())
    went: dict[str, Counter[str]] = defaultdict(Counter)
    for (source, target), count in Counter(
        (folder_of(old), folder_of(new)) for old, new in files.items()
    ).items():
        for old, new in alike_above(source, target):
            went[old][new] += count
    folders = {}
    for old, places in went.items():
        ((new, count),) = places.most_common(1)
        is_whole = 2 * count > held[old] and count == taken[new]
        if is_whole and old != new and old not in unmoved and new not in unmoved:
            folders[old] = new
    return Moves(folders, files)


def with_answers_handed_on(old: State, new: State) -> Settings:
    """A question's id comes from its place, so after a move the same question has another."""

    def subjects(state: State) -> Callable[[Question], object]:
        ids = {dataset.key: dataset.id for dataset in state.datasets}
        return lambda question: (question.kind, frozenset(map(ids.get, question.datasets)))

    old_ids, new_ids = ({question.id for question in state.questions} for state in (old, new))
    went = grouped((each for each in old.questions if each.id not in new_ids), subjects(old))
    came = grouped((each for each in new.questions if each.id not in old_ids), subjects(new))
    heirs = {
        question.id: heir.id
        for subject, questions in went.items()
        if len(came.get(subject, ())) == len(questions)
        for question, heir in zip(questions, came[subject], strict=True)
    }
    answers = (
        replace(each, question=heirs.get(each.question, each.question)) for each in new.settings.answers
    )
    return replace(new.settings, answers=tuple(answers))


def _seen(file: Reading) -> SeenTable:
    """A file's columns are no evidence here: a classifier that stayed behind may have given them."""
    heading = heading_of(file.tables[0].schema) if file.tables and not file.digest else ()
    return SeenTable(folder_of(file.entry.path), file.entry, None, heading, None, file.digest)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _counted(paths: Iterable[str]) -> Counter[str]:
    """How many of the files lie in or below each folder."""
    counts: Counter[str] = Counter()
    for folder, count in Counter(map(folder_of, paths)).items():
        for above in folders_from(folder):
            counts[above] += count
    return counts


def alike_above(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The two folders, and those above them for as long as the names on the way are the same."""
    yield old, new
    while old and new and old.rpartition("/")[2] == new.rpartition("/")[2]:
        old, new = folder_of(old), folder_of(new)
        yield old, new
