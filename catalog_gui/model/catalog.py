from collections.abc import Mapping

from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.dataset import Dataset, Unassigned
from catalog_gui.model.finding import Finding
from catalog_gui.model.history import Change
from catalog_gui.model.keys import FoundKeys
from catalog_gui.model.location import Location
from catalog_gui.model.notes import Note, NoteConflict, Orphan
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value


class Catalog(Value, frozen=True, kw_only=True):
    """A snapshot for the window and the exports: the datasets, with the steward's notes laid over them."""

    root: str = ""  # What was scanned: an absolute path or a bucket's address.
    base: str = ""  # What the paths are relative to: the root, or its folder when it is one file.
    name: str = ""
    settings: Settings = Settings()
    datasets: tuple[Dataset, ...] = ()
    unassigned: tuple[Unassigned, ...] = ()
    findings: tuple[Finding, ...] = ()  # Those about no one dataset.
    questions: tuple[Question, ...] = ()  # The open ones, the most consequential first.
    failures: tuple[FailedCheck, ...] = ()  # The open ones, by dataset and then oldest first.
    notes: tuple[Note, ...] = ()  # Who wrote what, and when.
    orphans: tuple[Orphan, ...] = ()  # The notes whose dataset, field or folder is gone.
    conflicts: tuple[NoteConflict, ...] = ()
    changes: tuple[Change, ...] = ()  # Between the last two scans.
    found_keys: Mapping[str, FoundKeys] = {}  # By id. `KeyBook` unites them with those that are stated.
    scanned: str | None = None  # ISO 8601, in UTC.

    @property
    def location(self) -> Location:
        """What the paths are relative to."""
        return Location.of(self.base)

    def path_of(self, dataset: Dataset) -> str:
        return dataset.folder.replace("/", self.settings.path_separator)

    def datasets_of(self, question: Question) -> list[Dataset]:
        ids = set(question.datasets)
        return [dataset for dataset in self.datasets if dataset.id in ids]

    def questions_on(self, dataset: Dataset) -> list[Question]:
        return [question for question in self.questions if dataset.id in question.datasets]
