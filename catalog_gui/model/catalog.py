from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from operator import attrgetter

from msgspec.structs import replace

from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.dataset import Dataset, Unassigned
from catalog_gui.model.finding import Finding
from catalog_gui.model.history import Change
from catalog_gui.model.keys import FoundKeys
from catalog_gui.model.location import Location
from catalog_gui.model.notes import Note, NoteConflict, Orphan
from catalog_gui.model.question import Question
from catalog_gui.model.settings import PersonalDataRule, Settings
from catalog_gui.model.value import Value
from catalog_gui.model.wording import encodable, some_of


class Root(Value, frozen=True, kw_only=True):
    """One of the places that a catalog describes."""

    key: str = ""  # Never changes. Empty for the root that the catalog began with.
    name: str = ""
    address: str = ""  # What was scanned: an absolute path or a bucket's address.
    base: str = ""  # What the paths are relative to: the address, or its folder when it is one file.
    settings: Settings = Settings()
    is_scanned: bool = True
    away: str | None = None  # Why its last scan failed, so that its datasets are as last seen. A sentence.

    @property
    def location(self) -> Location:
        """What the paths are relative to."""
        return Location.of(self.base)

    @property
    def condition(self) -> str:
        return "Away" if self.away else "Scanned" if self.is_scanned else "Not scanned yet"


class Catalog(Value, frozen=True, kw_only=True):
    """A snapshot for the window and the exports: the datasets, with the steward's notes laid over them.

    Ids are unique in it. Paths, keys and names are so only `within` one root.
    """

    roots: tuple[Root, ...] = (Root(),)
    name: str = ""
    shared_names: frozenset[str] = frozenset()  # Those, case-folded, that datasets of several roots have.
    datasets: tuple[Dataset, ...] = ()
    unassigned: tuple[Unassigned, ...] = ()
    findings: tuple[Finding, ...] = ()  # Those about no one dataset.
    questions: tuple[Question, ...] = ()  # The open ones, the most consequential first.
    failures: tuple[FailedCheck, ...] = ()  # The open ones, by dataset and then oldest first.
    accepted: frozenset[str] = frozenset()  # The deliveries whose failures the steward accepted.
    notes: tuple[Note, ...] = ()  # Who wrote what, and when. In the order of their subjects.
    orphans: tuple[Orphan, ...] = ()  # The notes whose dataset, field or folder is gone.
    conflicts: tuple[NoteConflict, ...] = ()
    changes: tuple[Change, ...] = ()  # Between the last two scans.
    breaks: tuple[tuple[str, Change], ...] = ()  # Of recent scans, newest first, each after its scan's start.
    found_keys: Mapping[str, FoundKeys] = {}  # By id. `KeyBook` unites them with those that are stated.
    compared: frozenset[str] = frozenset()  # The ids of those that a study has searched for copies.
    scanned: str | None = None  # ISO 8601, in UTC.

    @property
    def settings(self) -> Settings:
        """The first root's."""
        return self.roots[0].settings

    @property
    def personal_data_rules(self) -> tuple[PersonalDataRule, ...]:
        """Every root's hold for all: what is personal in one place is so in the others."""
        return tuple(dict.fromkeys(rule for root in self.roots for rule in root.settings.personal_data))

    @property
    def title(self) -> str:
        return self.name if len(self.roots) == 1 else some_of([root.name for root in self.roots])

    @property
    def addresses(self) -> str:
        return encodable(", ".join(root.address for root in self.roots))

    def root_at(self, key: str) -> Root:
        """The empty key stands for the first root, whichever that is by now."""
        return next((root for root in self.roots if root.key == key), self.roots[0])

    def root_of(self, item: Dataset | Unassigned | Question | Finding) -> Root:
        return self.root_at(item.root)

    def within(self, key: str) -> "Catalog":
        """As if it had only this root."""
        if len(self.roots) == 1:
            return self
        root = self.root_at(key)
        return replace(
            self,
            roots=(root,),
            shared_names=frozenset(),
            datasets=tuple(each for each in self.datasets if each.root == root.key),
            unassigned=tuple(each for each in self.unassigned if each.root == root.key),
            findings=tuple(each for each in self.findings if each.root == root.key),
            questions=tuple(each for each in self.questions if each.root == root.key),
        )

    def name_of(self, dataset: Dataset) -> str:
        """`ROOT/NAME` where a dataset of another root has the same name."""
        is_shared = self.shared_names and dataset.name.casefold() in self.shared_names
        return f"{self.root_of(dataset).name}/{dataset.name}" if is_shared else dataset.name

    def with_full_names(self) -> "Catalog":
        """For what only shows datasets, and so may take `name_of` for their names."""
        if not self.shared_names:
            return self
        datasets = tuple(replace(each, name=self.name_of(each)) for each in self.datasets)
        return replace(self, datasets=datasets, shared_names=frozenset())

    def path_in_root(self, dataset: Dataset) -> str:
        return dataset.folder.replace("/", self.root_of(dataset).settings.path_separator)

    def path_of(self, dataset: Dataset) -> str:
        """Its folder, as `shown_path` has it."""
        path = self.shown_path(dataset.root, dataset.folder)
        return path.replace("/", self.root_of(dataset).settings.path_separator)

    def shown_path(self, key: str, path: str) -> str:
        """For people: where there are several roots, it starts with its root's name."""
        return path if len(self.roots) == 1 else f"{self.root_at(key).name}/{path}".removesuffix("/")

    def name_and_place(self, dataset: Dataset) -> str:
        """A name that ends in brackets has its folder in them already."""
        name, place = self.name_of(dataset), self.shown_path(dataset.root, dataset.place)
        return name if place in ("", name) or name.endswith(")") else f"{name} ({place})"

    def notes_on(self, subject: str) -> tuple[Note, ...]:
        start, end = (
            find(self.notes, subject, key=attrgetter("subject")) for find in (bisect_left, bisect_right)
        )
        return self.notes[start:end]

    def datasets_of(self, question: Question) -> list[Dataset]:
        ids = set(question.datasets)
        return [dataset for dataset in self.datasets if dataset.id in ids]

    def questions_on(self, dataset: Dataset) -> list[Question]:
        return [question for question in self.questions if dataset.id in question.datasets]
