"""Which cells of a sheet are a table of their own, and which are none."""

from itertools import zip_longest

from tests.formats.excel.workbook_files import xlsx_bytes
from tests.formats.layout.grids import answered, names_of, topics_of
from tests.formats.text_files import tables_of

PORTS = ["Hull", "Leith", "Cork", "Brest", "Vigo", "Gdynia"]


def on_a_sheet(rows, *classifiers, name="Data"):
    return tables_of(xlsx_bytes({name: rows}), "t.xlsx", *classifiers)


def beside(left, right):
    width = len(left[0])
    return [[*(one or [None] * width), None, *(other or ())] for one, other in zip_longest(left, right)]


def calls(ports, more=0):
    return [
        ["port", "ships", "tonnes"],
        *([port, 3 + at % 4, 70.5 * at + more] for at, port in enumerate(ports)),
    ]


def test_sides_that_repeat_all_the_names_are_tables_of_their_own():
    found = on_a_sheet(beside(calls(["Hull"] * 6), calls(["Cork"] * 6, 9)))
    assert [(names_of(table), table.row_count) for table in found] == [(["port", "ships", "tonnes"], 6)] * 2


def test_a_side_that_ends_far_above_the_other_is_asked_about():
    settings = [["setting", "value"], ["gauge", "float"], ["mast", "north"], ["cable", "long"]]
    readings = [["hours", "depth"], *([at / 5, 2 + at % 7 / 10] for at in range(30))]
    (table,) = on_a_sheet(beside(settings, readings))
    assert topics_of(table) == ["sides"]
    parted = on_a_sheet(beside(settings, readings), answered(table, yes=True))
    assert [each.row_count for each in parted] == [3, 30]


def test_rows_of_words_that_are_left_out_beside_a_table_are_asked_about():
    verdicts = [None] * 4 + [["tide", "wind", "fog"], *[["yes", "no", "some"]] * 4]
    rows = beside(calls([f"Quay {number}" for number in range(30)]), verdicts)
    (table,) = on_a_sheet(rows)
    assert (len(table.schema.fields), topics_of(table)) == (3, ["beside"])
    (whole,) = on_a_sheet(rows, answered(table, yes=True))
    assert len(whole.schema.fields) == 6


def test_the_same_header_over_the_same_rows_starts_a_table_and_over_others_a_page():
    assert [each.row_count for each in on_a_sheet([*calls(PORTS), [], *calls(PORTS, 9)])] == [6, 6]
    assert [each.row_count for each in on_a_sheet([*calls(PORTS), [], *calls(PORTS[::-1], 9)])] == [12]


def test_one_row_of_figures_is_a_table():
    (table,) = on_a_sheet([[0.25, 0.31, 0.12, 0.77, 0.4]])
    assert (table.row_count, len(table.schema.fields)) == (1, 5)


def test_contents_are_no_table_though_their_sheet_has_underscores_in_its_name():
    contents = [["Annex", "Topic"], *([f"Calls at {port}", f"Ships that came to {port}"] for port in PORTS)]
    book = xlsx_bytes({"Table_of_contents": contents, "Calls": calls(PORTS)})
    assert [table.sheet for table in tables_of(book, "t.xlsx")] == ["Calls"]


def test_a_property_with_no_value_does_not_cut_off_those_above_it():
    above = [["fact", "reading"], ["build", 1040], ["maker", "Ely Works"], ["board", "q7"], ["system"]]
    below = [
        ["gaugeName", "REL"],
        *([f"gauge {letter} range", 7.5 * at] for at, letter in enumerate("abcdefghij")),
    ]
    assert [table.row_count for table in on_a_sheet([*above, *below])] == [15]


def test_a_remark_beside_the_header_is_no_column():
    remark = [
        ["These counts were taken from the harbour master's books in spring"],
        None,
        ["Two quays:"],
        ["east"],
    ]
    (table,) = on_a_sheet(beside(calls(PORTS * 3), remark))
    assert names_of(table) == ["port", "ships", "tonnes"]


def test_a_checklist_of_annexes_with_many_columns_is_no_list_of_contents():
    names = ["annex", "content", "scope", "land", "given", "reason", "day", "contact", "comment"]
    (table,) = on_a_sheet(
        [names, *([f"Annex {at}", f"Calls at {port}", "EU"] for at, port in enumerate(PORTS, 1))]
    )
    assert (names_of(table), table.row_count) == (names, 6)


def test_cells_that_are_left_out_between_a_table_s_columns_are_asked_about():
    rows = [[port, None, None, None, ships, tonnes] for port, ships, tonnes in calls(PORTS * 2)]
    rows[4][2] = "(est.)"
    (table,) = on_a_sheet(rows)
    assert (len(table.schema.fields), topics_of(table)) == (3, ["beside"])
    (whole,) = on_a_sheet(rows, answered(table, yes=True))
    assert len(whole.schema.fields) == 4


def test_patchy_cells_with_no_header_are_asked_about():
    links = [[f"https://example.org/{port}"] for port in PORTS[:3]]
    (table,) = on_a_sheet(
        [*links, *([f"page of {port}", f"https://example.org/{port}"] for port in PORTS[3:])]
    )
    assert topics_of(table) == ["table"]
