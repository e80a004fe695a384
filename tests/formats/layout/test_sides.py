"""A sheet that is saved as text has the same tables side by side."""

import csv
import io

import pytest

from catalog_gui.model.settings import Classifier, Placement
from catalog_gui.sources.registry import source_for
from catalog_gui.workspace.contents.file_top import file_top
from catalog_gui.workspace.workspace import Workspace
from tests.exports.lakes import drain
from tests.formats.excel.workbook_files import xlsx_bytes
from tests.formats.layout.grids import answered, names_of, topics_of
from tests.formats.layout.test_neighbours import PORTS, beside, calls
from tests.formats.text_files import rows_of, tables_of

QUAYS = [f"Quay {number}" for number in range(30)]
WIDE = [["berth", *"abcdefg"], *([f"Quay {at}", *range(at, at + 7)] for at in range(9))]
WINDS = [["gust", "lull"], *([20.5 + at * 7 % 5, 3.5 + at % 3] for at in range(10))]
VERDICTS = [None] * 4 + [["tide", "wind", "fog"], *[["yes", "no", "some"]] * 4]
GRIDS = {
    "equal": (beside(calls(PORTS), calls(PORTS, 9)), [6, 6]),
    "left longer": (beside(calls(QUAYS), calls(PORTS)), [30, 6]),
    "right longer": (beside(calls(PORTS), calls(QUAYS)), [6, 30]),
    "right lower": (beside(calls(QUAYS), [None] * 5 + calls(PORTS)), [30, 6]),
    "three": (beside(beside(calls(PORTS), calls(PORTS, 1)), calls(QUAYS)), [6, 6, 30]),
    "total": (beside(calls(QUAYS), [*calls(PORTS), ["Total", 25, 1057.5]]), [30, 6]),
    "stack beside": (beside(calls(QUAYS), [*calls(PORTS), None, *calls(PORTS, 9)]), [30, 6, 6]),
    "below a wide one": ([*WIDE, [], *beside(calls(PORTS), calls(PORTS, 9))], [9, 6, 6]),
}


def as_csv(grid, *, padded=True):
    width, text = max(map(len, grid)) * padded, io.StringIO()
    csv.writer(text).writerows([*row, *[None] * (width - len(row))] for row in grid)
    return text.getvalue()


def as_html(grid):
    rows = ("".join(f"<td>{'' if cell is None else cell}</td>" for cell in row) for row in grid)
    return "<html><table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table></html>"


def contents(content, name, *classifiers):
    tables = tables_of(content, name, *classifiers)
    return [(names_of(each), each.row_count, rows_of(content, each), topics_of(each)) for each in tables]


@pytest.mark.parametrize(("grid", "counts"), GRIDS.values(), ids=GRIDS)
def test_text_gives_the_tables_and_rows_of_the_sheet(grid, counts):
    on_the_sheet = contents(xlsx_bytes({"Data": grid}), "t.xlsx")
    assert [count for _, count, _, _ in on_the_sheet] == counts
    assert contents(as_csv(grid), "t.csv") == on_the_sheet
    assert contents(as_csv(grid, padded=False), "t.csv") == on_the_sheet
    assert contents(as_html(grid), "t.xls") == on_the_sheet


def test_sides_are_found_in_text_that_is_longer_than_a_sample():
    text = as_csv(beside(calls(PORTS), calls([f"Quay {number}" for number in range(40_000)])))
    left, right = tables_of(text, "t.csv")
    assert [(each.sheet, each.row_count) for each in (left, right)] == [("table 1", 6), ("table 2", 40_000)]
    assert [row[0] for row in rows_of(text, right)] == [f"Quay {number}" for number in range(40_000)]


def test_open_sides_are_asked_about_and_either_answer_settles_them():
    text = as_csv(beside(calls(QUAYS), WINDS))
    (table,) = tables_of(text, "t.csv")
    assert topics_of(table) == ["sides"]
    for yes, counts in ((True, [30, 10]), (False, [30])):
        found = tables_of(text, "t.csv", answered(table, yes))
        assert [(each.row_count, each.doubts) for each in found] == [(count, ()) for count in counts]


@pytest.mark.parametrize(
    "stated", [{"tables": {"table 1": Placement(side_by_side=False)}}, {"header": True}], ids=["no", "header"]
)
def test_a_steward_may_say_that_the_sides_are_one_table(stated):
    (table,) = tables_of(as_csv(GRIDS["left longer"][0]), "t.csv", Classifier("mine", **stated))
    assert (table.row_count, len(table.schema.fields), table.doubts) == (30, 7, ())


def test_a_spacer_between_columns_parts_nothing():
    (table,) = tables_of(as_csv(beside(calls(QUAYS[:10]), WINDS)), "t.csv")
    assert (table.row_count, table.doubts) == (10, ())


def test_many_remarks_beside_text_are_kept_until_the_steward_leaves_them_out():
    text = as_csv(beside(calls(QUAYS), VERDICTS))
    (table,) = tables_of(text, "t.csv")
    assert (len(table.schema.fields), topics_of(table)) == (7, ["beside"])
    (kept,) = tables_of(text, "t.csv", answered(table, yes=True))
    assert (len(kept.schema.fields), kept.doubts) == (7, ())
    assert contents(text, "t.csv", answered(table, yes=False)) == contents(as_csv(calls(QUAYS)), "t.csv")


def test_the_top_of_a_side_shows_nothing_of_its_neighbour(tmp_path):
    (tmp_path / "t.csv").write_text(as_csv(beside(calls(QUAYS), calls(PORTS))), newline="")
    catalog = drain(Workspace.open(str(tmp_path)).scan())
    shown = []
    for dataset in catalog.datasets:
        top = drain(file_top(source_for(str(tmp_path)), dataset, dataset.members[0], None))
        shown.append((top.places, {cell for row in top.rows for cell in row.cells} & {*QUAYS, *PORTS}))
    assert shown == [((0, 1, 2), {*QUAYS}), ((4, 5, 6), {*PORTS})]
