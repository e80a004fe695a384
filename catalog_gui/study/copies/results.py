from catalog_gui.model.value import Value

NO_CEILING = 2**64 - 1


class RowHashes(Value, frozen=True):
    """For the cache alone, since a guessed row could be confirmed from it."""

    rows: int
    total: int  # The sum of all the hashes, which their order does not change.
    hashes: bytes  # Sorted, eight bytes each.
    ceiling: int = NO_CEILING  # A long dataset keeps only the hashes up to this.
    total_by_place: int = 0  # As `total`, with columns known by their places and not their names.


class Heading(Value, frozen=True):
    """The dataset whose header a table without one would have."""

    dataset: str
    names: str  # One digest of them all, which shows whether its columns still lie as they did.


class Likeness(Value, frozen=True):
    """What the rows say. Which dataset is the original also depends on the notes, so that is left open."""

    equals: str | None = None  # The lowest id among the datasets with these very rows.
    part_of: str | None = None
    # Those whose rows it has ever shared. A copy stays masked when its original moves on.
    masked_as: tuple[str, ...] = ()
    headings: tuple[Heading, ...] = ()  # Likewise all that it has ever had.
