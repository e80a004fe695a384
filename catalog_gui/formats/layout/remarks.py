"""Remarks and workings that an empty column parts from a table."""

from collections.abc import Sequence

from catalog_gui.formats.layout.cells import FIGURES, count_filled, kind_of
from catalog_gui.formats.layout.look import is_a_sentence
from catalog_gui.formats.layout.sides import NumberedCells
from catalog_gui.formats.values.cells import cell_text


def main_places(columns: Sequence[int], top: Sequence[NumberedCells]) -> list[int]:
    """The places in a row, but for remarks and stray cells that an empty column parts from the table."""
    by_place = zip(*(cells for _, cells in top), strict=True)
    filled = {place: size for place, cells in enumerate(by_place) if (size := count_filled(cells))}
    blocks: list[list[int]] = []
    for place in filled:
        if not blocks or columns[place] > columns[blocks[-1][-1]] + 1:
            blocks.append([])
        blocks[-1].append(place)
    main = max(blocks, key=lambda block: sum(filled[place] for place in block))
    height = max(filled[place] for place in main)
    header = next((cells for _, cells in top if 2 * count_filled([cells[n] for n in main]) > len(main)), None)

    def names_groups_of_rows(block: list[int]) -> bool:
        """Left of the table, a label stands beside the first row of each."""
        if len(block) > 1 or block[0] >= main[0]:
            return False
        labelled = (cells for _, cells in top if isinstance(label := cells[block[0]], str) and label)
        beside = sum(2 * count_filled([cells[place] for place in main]) > len(main) for cells in labelled)
        return beside > 1

    def belongs(block: list[int]) -> bool:
        most = max(filled[place] for place in block)
        is_named = header is not None and all(_may_be_a_name(header[place]) for place in block)
        return 2 * most > height or names_groups_of_rows(block) or (is_named and (most > 1 or len(block) > 2))

    places = [place for block in blocks if block is main or belongs(block) for place in block]
    # A column with no name may be empty so far, and filled further down.
    following = places[-1] + 1
    if following < len(columns) and columns[following] == columns[following - 1] + 1:
        places.append(following)
    aside = filled.keys() - places
    return [place for place in range(places[0], places[-1] + 1) if place not in aside]


def _may_be_a_name(cell: object) -> bool:
    """A sentence over a few cells opens a remark."""
    return cell != "" and not is_a_sentence(cell_text(cell))


def has_cells_between(places: Sequence[int], rows: Sequence[NumberedCells]) -> bool:
    left_out = set(range(places[0], places[-1])).difference(places)
    return any(cells[place] != "" for place in left_out for _, cells in rows)


def count_values_beside(places: Sequence[int], top: Sequence[NumberedCells]) -> int:
    """Figures, and words that stand in rows. A word or two alone are a remark."""
    beside = set(range(len(top[0][1]))).difference(places)
    rows = ([cells[place] for place in beside if cells[place] != ""] for _, cells in top)
    return sum(len(row) > 2 or _is_a_figure(cell) for row in rows for cell in row)


def _is_a_figure(cell: object) -> bool:
    return kind_of(cell.strip()) in FIGURES if isinstance(cell, str) else isinstance(cell, int | float)
