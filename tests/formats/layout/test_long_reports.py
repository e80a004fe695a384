"""A report is read the same way however long it is."""

import gzip

import pytest

from catalog_gui.formats.excel import regions
from catalog_gui.formats.layout import captions
from catalog_gui.formats.text import head_and_tail
from tests.formats.layout.grids import answered, as_workbook, names_of, topics_of
from tests.formats.text_files import refusal_of, rows_of, table_of, tables_of

GROUPS, SIZE = 250, 24
SALES = "shop,sold,kept\n" + "".join(f"Shop number {at},{at % 97},{at % 13}\n" for at in range(5000))


def report(slip=0):
    lines = ["region,shop,sold\n"]
    for group in range(GROUPS):
        lines += (f'Region {group},"Shop number\n{at}",{at + group}\n' for at in range(SIZE))
        lines.append(f"Subtotal,,{sum(range(group, group + SIZE)) + slip}\n")
    return "".join(lines)


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(head_and_tail, "MAX_SAMPLE_BYTES", 140_000)
    monkeypatch.setattr(captions, "BATCH_CELLS", 3000)
    monkeypatch.setattr(regions, "_ROWS_SEARCHED", 1000)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: data.replace(b",", b", ")])
def test_a_file_past_the_sample_loses_its_subtotals(pack):
    data = pack(report().encode())
    table = table_of(data)
    assert (table.row_count, len(rows_of(data, table)), table.doubts) == (GROUPS * SIZE, GROUPS * SIZE, ())


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize(("name", "write"), [("a.csv", str.encode), ("a.xlsx", as_workbook)])
def test_a_table_too_long_to_hold_loses_proven_subtotals_and_asks_about_others(name, write):
    data = write(report())
    table = table_of(data, name)
    assert (len(rows_of(data, table)), table.doubts) == (GROUPS * SIZE, ())
    data = write(report(slip=500) + "Region X,Last shop,1\n")
    table = table_of(data, name)
    assert (len(rows_of(data, table)), topics_of(table)) == (GROUPS * (SIZE + 1) + 1, ["odd-rows"])
    (settled,) = tables_of(data, name, answered(table, yes=True))
    assert len(rows_of(data, settled)) == GROUPS * SIZE + 1


@pytest.mark.usefixtures("low_limits")
def test_a_report_too_long_to_go_through_is_refused(monkeypatch):
    monkeypatch.setattr(head_and_tail, "MAX_OUTLINE_BYTES", 100_000)
    assert "report size" in refusal_of(report() * 12, "a.csv").reason


@pytest.mark.parametrize(
    ("header", "line", "count"),
    [
        ("day,visits", "2024-01-01,{0}", 9000),
        ("number,clerk,branch", "{0},Clerk of the day,North", 4000),
        ("port,ships,cranes", "Port {0},4,5", 600),
    ],
)
def test_a_table_that_starts_beyond_the_sample_is_found(header, line, count):
    text = f"{SALES}\n{header}\n" + "".join(line.format(at) + "\n" for at in range(count))
    sales, later = tables_of(text, "a.csv")
    assert (len(rows_of(text, sales)), len(rows_of(text, later))) == (5000, count)
    assert names_of(later) == header.split(",")


def test_hundreds_of_captions_are_all_left_out():
    lines = "".join(f",Block {chr(65 + at % 26)} of shops,\n" + f"Shop,{at},1\n" * 30 for at in range(500))
    assert table_of("shop,sold,kept\nShop,1,1\n" + lines).row_count == 15_001
