"""What identifies a dataset's rows, and which datasets it refers to. Names and counts, never a value."""

from enum import StrEnum

from catalog_gui.model.value import Value


class Standing(StrEnum):
    """On whose word a key or a join stands, the firmest first."""

    CONFIRMED = "confirmed"  # The steward's.
    DECLARED = "declared"  # A database's.
    LIKELY = "likely"
    POSSIBLE = "possible"
    REJECTED = "rejected"

    @property
    def is_settled(self) -> bool:
        """Only these are handed on to other tools as facts."""
        return self in (Standing.CONFIRMED, Standing.DECLARED)

    @property
    def is_believed(self) -> bool:
        return self.is_settled or self is Standing.LIKELY


class PrimaryKey(Value, frozen=True):
    fields: tuple[str, ...]
    standing: Standing = Standing.LIKELY
    repeats: int = 0  # Rows that repeat another in every column, and so in the key.


class JoinMatch(Value, frozen=True):
    rows: int  # Those of the child that refer to something.
    orphans: int  # Those among them that no row of the parent matches.
    exact: bool = True  # Or estimated from a sample.

    @property
    def rate(self) -> float:
        return 1 - self.orphans / self.rows if self.rows else 1.0


class Link(Value, frozen=True, order=True):
    """Which columns refer to which. The datasets are named by their ids."""

    child: str
    fields: tuple[str, ...]
    parent: str
    parent_fields: tuple[str, ...]

    @property
    def identity(self) -> tuple[str, str, frozenset[tuple[str, str]]]:
        """The same in whatever order the columns are listed."""
        return self.child, self.parent, frozenset(zip(self.fields, self.parent_fields, strict=True))


class Join(Value, frozen=True):
    link: Link
    standing: Standing
    match: JoinMatch | None = None  # None until a study has measured it.
    why: str = ""


class Measured(Value, frozen=True):
    """The figures of a join that was stated, or for which the rows were read again."""

    link: Link
    match: JoinMatch
    matched: int = 0  # Of the child's distinct values, those that the parent holds,
    contained: float = 0  # and their share.
    basis: str = ""  # A digest of both datasets' files.


class FoundKeys(Value, frozen=True):
    """What a study found in one dataset's rows."""

    primary: PrimaryKey | None = None
    joins: tuple[Join, ...] = ()  # Those in which it is the child.
    measured: tuple[Measured, ...] = ()
