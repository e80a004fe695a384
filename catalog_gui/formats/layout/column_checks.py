"""Signs that some of a table's columns are another table, or remarks, or that cells beside it are its own."""

from catalog_gui.formats.layout.cells import cell_at
from catalog_gui.formats.layout.doubts import Asking, opens_with_names
from catalog_gui.formats.layout.look import FEWEST_CELLS, Look
from catalog_gui.formats.layout.sections import FIRST_TABLE
from catalog_gui.model.doubt import Doubt

_MANY_VALUES = 12


def two_tables_as_one(look: Look) -> Doubt | None:
    table, why = look.table, "An empty column runs through it."
    if not table.is_whole or not any(_may_part(look, place) for place in look.after_empty_columns):
        return None
    if table.has_neighbours:  # An answer about sides would part or join those too.
        return look.ask_if_it_is_a_table(why)
    ask = Asking(table.name or FIRST_TABLE)
    return ask(
        "sides",
        f"Does {{files}} hold tables side by side? {why}",
        ask.choice("Each empty column parts two tables.", side_by_side=True),
        ask.choice("It is one table.", side_by_side=False),
        [look.first],
    )


def _may_part(look: Look, right: int) -> bool:
    """The two sides end on different rows, or the right one lacks a name or repeats a key's or a label's."""
    left_end, right_end = (
        next(at for at, row in look.records(reversed(range(look.table.end))) if any(row[side]))
        for side in (slice(right), slice(right, None))
    )
    repeats_a_label = any(
        name and (place == look.body.used[0] or place not in look.body.typed) and name in row[right:]
        for row in (look.names, look.header_rows[-1])
        for place, name in enumerate(row[:right])
    )
    lacks_a_name = any(place >= right and not cell_at(look.names, place) for place in look.body.used)
    return abs(left_end - right_end) > 1 or lacks_a_name or repeats_a_label


def words_in_columns_apart(look: Look) -> Doubt | None:
    """Forms and pages of notes are set out so. A list of words has no need to be."""
    if look.body.typed or not look.after_empty_columns:
        return None
    return look.ask_if_it_is_a_table("It has only words, and empty columns among them.")


def columns_without_names(look: Look) -> Doubt | None:
    """A third of the columns are well filled but have no name."""
    names, used = look.header.names, look.body.used
    full = [place for place in look.unnamed() if 2 * len(look.body.values(place)) > len(look.body.rows)]
    if not names or len(full) < 2 or FEWEST_CELLS * len(full) < len(used) or opens_with_names(names, used):
        return None
    return look.ask_if_it_is_a_table("Several of its columns have no name.")


def cells_beside(look: Look) -> Doubt | None:
    """Remarks or workings, or else columns whose names are missing."""
    if look.table.values_beside >= _MANY_VALUES:
        now = "left out" if look.table.is_on_a_sheet else "read as its columns"
        why = f"They have many values, and are {now} now."
    elif look.table.has_cells_between:
        why = "Some stand between its columns, and are left out now."
    elif look.table.has_workings:
        why = "They are read as columns with no name."
    else:
        return None
    ask = Asking(look.table.name or FIRST_TABLE)
    return ask(
        "beside",
        f"Do the cells beside the table in {{files}} belong to it? {why}",
        ask.choice("They are columns of it.", all_columns=True),
        ask.choice("They are left out.", all_columns=False),
        [look.first],
    )
