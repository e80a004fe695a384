"""The readers' doubts as questions: one for a whole series, whose answer covers its later files."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from msgspec.structs import replace

from catalog_gui.detection.corrections.globs import globs_for
from catalog_gui.detection.questions.kind import QuestionKind
from catalog_gui.formats.classifiers import speaks_of
from catalog_gui.formats.values.conventions import FellowTables
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import GridDialect, header_start
from catalog_gui.model.doubt import Choice, Doubt
from catalog_gui.model.question import Question
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Classifier, Settings
from catalog_gui.model.wording import counted, quoted


class HowToRead(QuestionKind, frozen=True):
    kind: ClassVar[str] = "reading"

    doubt: Doubt  # That of the first file in doubt.
    dataset: str
    files: int

    def message(self) -> str:
        name = quoted(self.dataset)
        files = name if self.files == 1 else f"the {counted(self.files, 'file')} of {name}"
        return self.doubt.asks.format(files=files, field=quoted(self.doubt.field or ""))

    def does(self, yes: bool) -> str:
        return (self.doubt.yes if yes else self.doubt.no).does

    def answered(self, yes: bool, question: Question, catalog: Catalog) -> Settings:
        (dataset,) = catalog.datasets_of(question)
        chosen = {
            member: doubt.yes if yes else doubt.no
            for member, doubt in _doubts(dataset)[self.doubt.topic, self.doubt.field]
        }
        # The series' other files follow, so that one glob covers it, unless they are laid out otherwise.
        first, usual = next(iter(chosen.items()))
        for member in laid_out_like(first, dataset):
            chosen.setdefault(member, usual)
        settings = catalog.settings
        for choice, members in grouped(chosen, chosen.__getitem__).items():
            settings = read_as(settings, choice, members, dataset.name, catalog)
        return settings


def reading_questions(datasets: Iterable[Dataset]) -> Iterator[Question]:
    for dataset in datasets:
        members = dataset.members
        if len(members) == 1 and not ((table := members[0].table) and table.doubts):
            continue  # An office drive has as many datasets as files.
        for (topic, field), doubted in _doubts(dataset).items():
            files = dict.fromkeys(member.entry.path for member, _ in doubted)
            yield HowToRead(doubted[0][1], dataset.name, len(files)).ask(
                (dataset.key, topic, field or ""), datasets=[dataset], files=files, consequence=len(files)
            )


def laid_out_like(member: Member, dataset: Dataset) -> list[Member]:
    top = _top(member)
    return [other for other in dataset.members if other.table is None or _top(other) == top]


def read_as(
    settings: Settings, choice: Choice, members: Sequence[Member], name: str, catalog: Catalog
) -> Settings:
    """With classifiers for these files and later ones like them. What earlier ones state of them stays."""

    def classifier_of(member: Member) -> int | None:
        speaking = (at for at, each in enumerate(settings.classifiers) if speaks_of(each, member.entry))
        return next(speaking, None)

    new: list[Classifier] = []
    for at, alike in grouped(members, classifier_of).items():
        earlier = Classifier(name) if at is None else settings.classifiers[at]
        paths = dict.fromkeys(member.entry.path for member in alike)
        foreign = [path for dataset in catalog.datasets for path in dataset.files if path not in paths]
        for glob in globs_for(list(paths), foreign):
            new.append(choice.laid_over(replace(earlier, name=name, files=glob)))
    replaced = {classifier.files for classifier in new}
    kept = (classifier for classifier in settings.classifiers if classifier.files not in replaced)
    return replace(settings, classifiers=(*new, *kept))


def _doubts(dataset: Dataset) -> dict[tuple[str, str | None], list[tuple[Member, Doubt]]]:
    found: dict[tuple[str, str | None], list[tuple[Member, Doubt]]] = {}
    doubted = [(member, table) for member in dataset.members if (table := member.table) and table.doubts]
    if not doubted:
        return found
    series = FellowTables(member.table for member in dataset.members)
    for member, table in doubted:
        for doubt in series.settled(table).doubts:
            found.setdefault((doubt.topic, doubt.field), []).append((member, doubt))
    return found


def _top(member: Member) -> tuple[int, int] | None:
    dialect = member.table and member.table.dialect
    return (header_start(dialect), dialect.header_rows) if isinstance(dialect, GridDialect) else None
