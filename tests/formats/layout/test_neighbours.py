"""Which cells of a sheet are a table of their own, and which are none."""

from itertools import zip_longest

import pytest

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


def test_a_side_that_ends_far_above_the_keys_on_its_left_is_asked_about():
    rows = beside(calls([f"Quay {number}" for number in range(30)]), samples(["gust", "lull"], 10))
    (table,) = on_a_sheet(rows)
    assert topics_of(table) == ["sides"]
    assert [each.row_count for each in on_a_sheet(rows, answered(table, yes=True))] == [30, 10]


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


def shapes(rows):
    return [(table.row_count, len(table.schema.fields)) for table in on_a_sheet(rows)]


def samples(names, count):
    return [names, *([at * 7 % 11 + 0.5, at * 5 % 13] for at in range(count))]


def test_a_side_that_names_the_rows_again_is_a_table():
    ranked = [["rank", "harbour", "dues"], *([at, port, 90.5 - at] for at, port in enumerate(PORTS[::-1], 1))]
    assert shapes(beside(calls(PORTS), ranked)) == [(6, 3), (6, 3)]


def test_samples_under_titles_of_their_own_are_tables():
    left = [["Spring tides", None], *samples(["ebb", "flood"], 8)]
    right = [["Gales"], *samples(["gust", "lull"], 8)]
    assert shapes(beside(left, right)) == [(8, 2), (8, 2)]


@pytest.mark.parametrize("count", [12, 5])
def test_a_titled_group_of_columns_stays_with_the_years_on_its_left(count):
    left = [["Inward", None, None], ["year", "ships", "tonnes"]]
    left += [[2000 + at, at % 3, at * 2.5] for at in range(12)]
    assert shapes(beside(left, [["Outward"], *samples(["boats", "cargo"], count)])) == [(12, 5)]


def test_a_side_that_goes_on_far_below_the_other_is_a_table():
    assert shapes(beside(calls(PORTS), samples(["gust", "lull"], 30))) == [(6, 3), (30, 2)]


def test_a_list_of_codes_beside_a_longer_table_is_a_table():
    codes = [["code", "meaning"], ["A", "arrived"], ["D", "departed"], ["W", "waiting"], ["X", "lost"]]
    quays = calls([f"Quay {number}" for number in range(12)])
    assert shapes(beside(quays, codes)) == [(12, 3), (4, 2)]
    assert shapes(beside(codes, quays)) == [(4, 2), (12, 3)]


def test_two_tables_may_stand_side_by_side_below_a_wide_one():
    wide = [["berth", *"abcdefg"], *([f"Quay {at}", *range(at, at + 7)] for at in range(9))]
    assert shapes([*wide, [], *beside(calls(PORTS), calls(PORTS, 9))]) == [(9, 8), (6, 3), (6, 3)]


def test_many_small_groups_under_one_header_are_one_table():
    rows = [row for at in range(15) for row in ([f"Agent {at}"], *calls([f"Quay {at}", f"Pier {at}"]), [])]
    assert len(on_a_sheet(rows)) == 1


def test_a_link_to_the_contents_does_not_hide_a_table_of_words():
    rows = [
        ["Contents"],
        ["Table 4: Agents"],
        [],
        ["port", "agent"],
        *([port, f"{port} Ltd"] for port in PORTS),
    ]
    assert shapes(rows) == [(6, 2)]


def test_a_cover_that_ends_with_the_contents_is_no_table():
    source = [[None, "calls_a", "Calls at ports", "Open the page", "Open the browser"]]
    contents = [["Contents", "Frequency", "Measure", "Unit"]]
    contents += [[f"Sheet {at}", "Annual", measure, "Tonne"] for at, measure in ((1, "Mean"), (2, "Peak"))]
    book = xlsx_bytes({"Summary": [["Calls at ports"], [], *source, *contents], "Sheet 1": calls(PORTS)})
    assert [table.sheet for table in tables_of(book, "t.xlsx")] == ["Sheet 1"]


def test_labels_of_groups_that_stand_apart_at_the_left_are_a_column():
    labels = [None, ["North"], *[None] * 5, ["South"]]
    rows = [[*(label or [None]), None, *row] for label, row in zip_longest(labels, calls(PORTS * 2))]
    (table,) = on_a_sheet(rows)
    assert names_of(table) == ["column_1", "port", "ships", "tonnes"]


def test_an_empty_line_after_each_row_parts_no_tables():
    tags = ["OAR", "SAIL", "ROPE", "NET", "HOOK", "LINE", "BAIT", "FLOAT", "REEL", "MAST", "KEEL", "DECK"]
    rows = [
        ",".join([f"{10 + at}.5,Fund {at % 3},{at}.25", *tags[: 1 + at % 3 + at // 41 * 9]])
        for at in range(60)
    ]
    rows[40] = "50.5,Account,7.75,NAME,TYPE,CODE,GROUP,TITLE,ITEM,PROJECT,EVENT,AREA,CITY,DAY,SITE,TEAM,UNIT"
    lines = ["time,fund,amount", *rows, ""]
    (clean,), (spaced,) = (tables_of(end.join(lines).encode(), "t.csv") for end in ("\n", "\r\r\n"))
    assert (spaced.schema, spaced.row_count) == (clean.schema, 60)


def test_double_spaced_text_may_still_hold_two_tables():
    towns = [f"Town {chr(65 + at)},{900 + at},{at}" for at in range(6)]
    ports = [f"Port {chr(65 + at)},{at},{at}.5,{3 * at}" for at in range(6)]
    lines = ["town,people,shops", *towns, "", "port,ships,depth,cranes", *ports, ""]
    assert [table.row_count for table in tables_of("\r\r\n".join(lines).encode(), "t.csv")] == [6, 6]
