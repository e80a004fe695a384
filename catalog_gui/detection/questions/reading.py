"""The readers' doubts as questions: one for a whole series, whose answer covers its later files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from catalog_gui.detection.corrections.globs import globs_for
from catalog_gui.detection.questions.kind import QuestionKind
from catalog_gui.formats.classifiers import speaks_of
from catalog_gui.formats.values.conventions import FellowTables
from catalog_gui.formats.values.doubts import shared_doubts
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import GridDialect, header_start
from catalog_gui.model.doubt import Choice, Doubt
from catalog_gui.model.question import Question
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Classifier, Settings
from catalog_gui.model.wording import quoted
from catalog_gui.paths import vocabulary
from catalog_gui.paths.tokens import words_of
from catalog_gui.sources.filters import glob_matcher, literal_glob


class HowToRead(QuestionKind, frozen=True):
    kind: ClassVar[str] = "reading"

    doubt: Doubt  # That of the first file in doubt.
    dataset: str
    files: int
    other_files: int = 0  # Those of the dataset that are not in doubt.
    copies: int = 0  # Other datasets whose one file has the same bytes.

    def message(self) -> str:
        files, total = quoted(self.dataset), self.files + self.other_files
        if total > 1:
            files += f" ({self.files:,} of {total:,} files)" if self.other_files else f" ({total:,} files)"
        if self.copies:
            files += " (and its copy)" if self.copies == 1 else f" (and its {self.copies:,} copies)"
        return self.doubt.asks.format(files=files, field=quoted(self.doubt.field or ""))

    def does(self, yes: bool) -> str:
        return (self.doubt.yes if yes else self.doubt.no).does

    def answered(self, yes: bool, question: Question, catalog: Catalog) -> Settings:
        settings = catalog.settings
        for dataset in catalog.datasets_of(question):
            settings = self._answered_of(dataset, yes, settings, catalog)
        return settings

    def _answered_of(self, dataset: Dataset, yes: bool, settings: Settings, catalog: Catalog) -> Settings:
        chosen = {
            member: doubt.yes if yes else doubt.no
            for member, doubt in _doubts(dataset)[self.doubt.topic, self.doubt.field]
        }
        # The series' other files follow, so that one glob covers it, unless they are laid out otherwise.
        first, usual = next(iter(chosen.items()))
        for member in laid_out_like(first, dataset):
            chosen.setdefault(member, usual)
        for choice, members in grouped(chosen, chosen.__getitem__).items():
            settings = read_as(settings, choice, members, dataset, catalog)
        return settings


def reading_questions(datasets: Iterable[Dataset], digests: Mapping[str, str]) -> Iterator[Question]:
    in_doubt = (
        dataset
        for dataset in datasets  # An office drive has as many as files.
        if len(members := dataset.members) != 1 or ((table := members[0].table) and table.doubts)
    )
    for equal in grouped(in_doubt, lambda dataset: _content(dataset, digests)).values():
        dataset, *copies = sorted(equal, key=_original_first) if len(equal) > 1 else equal
        for (topic, field), doubted in _doubts(dataset).items():
            own = dict.fromkeys(member.entry.path for member, _ in doubted)
            files = [*own, *(path for copy in copies for path in copy.files)]
            how = HowToRead(doubted[0][1], dataset.name, len(own), len(dataset.files) - len(own), len(copies))
            yield how.ask(
                (dataset.key, topic, field or ""),
                datasets=[dataset, *copies],
                files=files,
                consequence=len(files),
            )


def _content(dataset: Dataset, digests: Mapping[str, str]) -> object:
    """The same for lone files that have the same bytes and are read alike. A series goes its own way."""
    members = dataset.members
    path = members[0].entry.path if members else ""
    if path in digests and all(member.entry.path == path for member in members):
        return digests[path], *(member.table for member in members)
    return dataset.key


def _original_first(dataset: Dataset) -> tuple[bool, int, int, str]:
    entry = dataset.members[0].entry
    is_put_aside = not vocabulary.BACKUP_WORDS.isdisjoint(words_of(entry.path.replace("/", " "), True))
    return is_put_aside, entry.stamp, len(entry.name), entry.path


def laid_out_like(member: Member, dataset: Dataset) -> list[Member]:
    top = _top(member)
    return [other for other in dataset.members if other.table is None or _top(other) == top]


def read_as(
    settings: Settings, choice: Choice, members: Sequence[Member], dataset: Dataset, catalog: Catalog
) -> Settings:
    """With classifiers for these files and later ones like them. What earlier ones state of them stays."""
    unstated = Classifier(dataset.name)
    earlier = {
        entry.path: next((at for at, each in enumerate(settings.classifiers) if speaks_of(each, entry)), None)
        for entry in (member.entry for member in dataset.members)
    }

    def stated_of(path: str, glob: str) -> Classifier:
        at = earlier[path]
        return replace(unstated if at is None else settings.classifiers[at], name=dataset.name, files=glob)

    chosen = dict.fromkeys(member.entry.path for member in members)
    foreign = [path for other in catalog.datasets for path in other.files if path not in earlier]
    named: dict[str | None, Classifier] = {}  # These match no other file, so they go first.
    general: dict[str | None, Classifier] = {}
    for paths in grouped(chosen, earlier.__getitem__).values():
        others = sorted(earlier.keys() - paths)
        # A few odd files are named as exceptions. Else they would have all the rest named, and no later one.
        are_few = len(others) < len(paths) and next(reversed(earlier)) in paths
        globs = globs_for(paths, foreign if are_few else [*foreign, *others])
        for glob in globs:
            (general if are_few else named)[glob] = choice.laid_over(stated_of(paths[0], glob))
        for path in filter(glob_matcher(globs), others):
            if path not in chosen:
                named[literal_glob(path)] = stated_of(path, literal_glob(path))
    new = named | general
    kept = (classifier for classifier in settings.classifiers if classifier.files not in new)
    return replace(settings, classifiers=(*new.values(), *kept))


def _doubts(dataset: Dataset) -> dict[tuple[str, str | None], list[tuple[Member, Doubt]]]:
    found: dict[tuple[str, str | None], list[tuple[Member, Doubt]]] = {}
    doubted = [(member, table) for member in dataset.members if (table := member.table) and table.doubts]
    if not doubted:
        return found
    series = FellowTables(member.table for member in dataset.members)
    doubts = [(member, doubt) for member, table in doubted for doubt in series.settled(table).doubts]
    shared = shared_doubts(doubt for _, doubt in doubts)
    for member, own in doubts:
        doubt = shared.get(own, own)
        found.setdefault((doubt.topic, doubt.field), []).append((member, doubt))
    return found


def _top(member: Member) -> tuple[int, int] | None:
    dialect = member.table and member.table.dialect
    return (header_start(dialect), dialect.header_rows) if isinstance(dialect, GridDialect) else None
