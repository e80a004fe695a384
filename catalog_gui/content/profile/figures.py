"""What a profile finds. Plain values, which the window and the command line show."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from catalog_gui.content.account import Account
from catalog_gui.content.sensitive.tags import Suspicion, masked_names, public_names
from catalog_gui.detection.memory import collector_paused
from catalog_gui.formats.treatment import Treatment
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted

Figure = bool | int | float | str | None


class FilesRead(Value, frozen=True):
    files: int  # Those to read.
    all_files: int
    sampled: bool


class Bin(Value, frozen=True):
    start: str  # It ends where the next starts.
    rows: int


class ColumnFigures(Value, frozen=True, kw_only=True):
    nulls: int
    values: int  # The rows that are not null.
    distinct: int = 0
    blanks: int = 0  # Empty text, which is not null.
    not_numbers: int = 0  # NaN: one distinct value, outside the range and the mean.
    other: int = 0  # The few words in a text column whose range, mean and histogram are those of its numbers.
    min: Figure = None
    max: Figure = None
    mean: float | None = None
    commonest: tuple[tuple[Figure, int], ...] = ()
    histogram: tuple[Bin, ...] = ()  # Of finite numbers, dates and times.

    def without_values(self) -> "ColumnFigures":
        return replace(self, min=None, max=None, mean=None, commonest=(), histogram=())


class ColumnProfile(Value, frozen=True):
    name: str
    type: FieldType  # What the rows hold.
    scanned_type: FieldType | None  # What the catalog said; None for a column that the scan missed.
    outgrew_scan: bool
    figures: ColumnFigures
    suspicion: Suspicion | None
    masked: bool  # Also for what only its values, or its place beyond the header, show.
    values_dropped: bool = False  # From a profile that was kept.
    title: str | None = None

    @property
    def shown_name(self) -> str:
        return self.title or self.name

    @property
    def short_range(self) -> tuple[str, str]:
        low, high = (figure_text(end, 22) for end in (self.figures.min, self.figures.max))
        if self.type is FieldType.TIMESTAMP and low[:10] != high[:10]:
            return low.partition(" ")[0], high.partition(" ")[0]
        if isinstance(self.figures.min, float) and isinstance(self.figures.max, float):
            ends = _rounded(self.figures.min), _rounded(self.figures.max)
            return ends if ends[0] != ends[1] else (low, high)
        return low, high

    @property
    def type_text(self) -> str:
        if self.scanned_type is None:
            return f"{self.type} (not in the scan)"
        return f"{self.type} (the scan said {self.scanned_type})" if self.outgrew_scan else self.type


class Profile(Value, frozen=True, kw_only=True):
    rows: int
    files: int  # Those that were read.
    all_files: int
    sampled: bool
    account: Account
    masked_in_catalog: frozenset[str]  # When it was made.
    columns: tuple[ColumnProfile, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling the bins of 20,000 columns one by one would stall the window."""
        return _unpacked, (asdict(replace(self, columns=())), list(map(msgspec.msgpack.encode, self.columns)))

    @property
    def exact(self) -> bool:
        return not self.sampled and self.account.exact

    @property
    def dropped(self) -> list[ColumnProfile]:
        """The columns whose values were not kept."""
        return list(filter(attrgetter("values_dropped"), self.columns))

    def masked_names(self, fields: Sequence[Field]) -> frozenset[str]:
        """Given the dataset's fields with the tags that they have now."""
        found = {column.name for column in self.columns if column.masked} - self.masked_in_catalog
        return masked_names(fields) | found - public_names(fields)

    def titled(self, fields: Sequence[Field]) -> "Profile":
        """With the names that the steward has given these fields by now."""
        titles = {field.name: field.title for field in fields}
        if all(column.title == titles.get(column.name) for column in self.columns):
            return self
        return replace(
            self, columns=tuple(replace(each, title=titles.get(each.name)) for each in self.columns)
        )

    def may_leak(self, fields: Sequence[Field]) -> bool:
        """Whether a column was masked since, whose values broken rows may have put under other names."""
        any_broken = self.account.count(Treatment.RAGGED) or self.account.count(Treatment.DAMAGED)
        return bool(any_broken) and not masked_names(fields) <= self.masked_in_catalog

    @property
    def coverage(self) -> str:
        rows, files = counted(self.rows, "row"), counted(self.all_files, "file")
        if self.files < self.all_files:
            files = f"{self.files:,} of {files}"
        if self.sampled:
            return f"A sample: {rows} from the start of {files}"
        if self.account.questions:
            return f"Until a question is answered: {rows} from {files}"
        if not self.exact:
            return f"Incomplete: {rows} from {files}"
        return f"Exact figures for {'all ' if self.rows > 1 else ''}{rows} of {files}"


class PackedProfile(Profile, frozen=True, kw_only=True):
    """To read a stored one with. Decoding all its columns in one call would hold the interpreter's lock."""

    columns: tuple[msgspec.Raw, ...]  # type: ignore[assignment]

    def unpacked(self) -> Profile:
        return _unpacked(asdict(replace(self, columns=())), self.columns)


@collector_paused()
def _unpacked(rest: dict[str, Any], columns: Sequence[bytes | msgspec.Raw]) -> Profile:
    decode = msgspec.msgpack.Decoder(ColumnProfile).decode
    return replace(Profile(**rest), columns=tuple(decode(column) for column in columns))


def _rounded(number: float) -> str:
    """To six digits, but a large amount keeps its cents."""
    return figure_text(float(f"{number:.6g}") if abs(number) < 10_000 else round(number, 2))


def figure_text(figure: Figure, longest: int = 200) -> str:
    """On one line, and short enough to lay out."""
    if figure is None:
        return ""
    if not isinstance(figure, str):
        return str(figure).lower().removesuffix(".0")
    text = " ".join(figure[:longest].splitlines()) + ("…" if len(figure) > longest else "")
    return text if text.strip() else f'"{text}"'
