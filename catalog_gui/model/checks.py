"""What the checks of a feed found wrong. Names and figures, never a cell's value."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.notes import ACCEPTED_PREFIX, Note, NoteEdit
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value

UNCHECKED = (Status.DEPRECATED, Status.IGNORED)
OF_A_CHECK = "/"  # So that accepting a delivery does not excuse it from a check that is added later.
_LONGEST_RUN_TOLD_APART = 3  # A fault that lasts longer is one change, and one alarm.


class DeliveryFigure(Value, frozen=True):
    delivery: str  # Its period, its file's name or the time of its arrival.
    value: float


class Comparison(Value, frozen=True):
    """One measure of a delivery, beside that of the deliveries before it."""

    measure: str  # A heading, such as "Rows".
    figures: tuple[DeliveryFigure, ...]  # Oldest first. The last is the one that failed.
    unit: str = ""  # Follows a figure: "%", "×" or " days".


class FailedCheck(Value, frozen=True, kw_only=True):
    """The same for every kind, so a catalog stores and shows a kind that this release does not know."""

    id: str  # Stable for as long as the delivery stays as it is.
    dataset: str  # Its id. The dataset may be gone.
    name: str  # The dataset's.
    kind: str
    message: str
    delivery: str  # Stands for what was judged, and is what the steward accepts.
    file: str | None = None  # None where no one file is at fault.
    field: str | None = None
    other_fields: tuple[str, ...] = ()  # That fail in the same way.
    period: str | None = None  # The delivery's, as `Period` spells it.
    comparison: Comparison | None = None
    is_its_end: bool = False  # The dataset is gone, and this says so.
    run: str | None = None  # The id of the failure with which an unbroken run of like ones began.
    later: tuple["FailedCheck", ...] = ()  # The rest of a long run, which this one stands for.

    @property
    def deliveries(self) -> tuple["FailedCheck", ...]:
        return self, *self.later


def acceptance(failures: Iterable[FailedCheck], accepted: bool = True) -> list[NoteEdit]:
    """The notes that accept these deliveries, or that take that back."""
    return [
        NoteEdit(each.dataset, (), ACCEPTED_PREFIX + each.delivery, "accepted" if accepted else None)
        for failure in failures
        for each in failure.deliveries
    ]


def of_one_delivery(failure: FailedCheck, among: Iterable[FailedCheck]) -> list[FailedCheck]:
    """It, and the other failures of the same files. That of a steward's check has its own ending."""
    files = failure.delivery.partition(OF_A_CHECK)[0]
    return [each for each in among if each.delivery.partition(OF_A_CHECK)[0] == files]


def accepted_deliveries(notes: Iterable[Note]) -> frozenset[str]:
    keys = (note.key for note in notes if note.key.startswith(ACCEPTED_PREFIX))
    return frozenset(key.removeprefix(ACCEPTED_PREFIX) for key in keys)


def open_failures(
    found: Sequence[FailedCheck], datasets: Sequence[Dataset], notes: Sequence[Note]
) -> tuple[FailedCheck, ...]:
    """Without those that were accepted, and those of unchecked or regrouped datasets."""
    if not found:
        return ()
    accepted, names = accepted_deliveries(notes), {dataset.id: dataset.name for dataset in datasets}
    unchecked = {note.subject for note in notes if note.key == "status" and note.value in UNCHECKED}
    standing = (
        replace(each, name=names.get(each.dataset, each.name))
        for each in found
        if each.delivery not in accepted and each.dataset not in unchecked
        if each.dataset in names or each.is_its_end or not each.dataset
    )
    runs = grouped(standing, lambda each: each.run or each.id).values()
    return tuple(failure for run in runs for failure in _told(run))


def _told(run: list[FailedCheck]) -> list[FailedCheck]:
    if len(run) <= _LONGEST_RUN_TOLD_APART:
        return run
    first, *later = run
    message = f"{first.message} The {len(later):,} deliveries after it fail in the same way."
    return [replace(first, message=message, later=tuple(later))]
