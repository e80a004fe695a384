"""Rows that sum other rows, wherever they stand."""

from random import Random

import pytest

from catalog_gui.model.settings import Classifier
from tests.formats.layout.grids import answered, topics_of
from tests.formats.text_files import rows_of, table_of

HEADER = "place,people,homes,share\n"
TITLE = "Census of the islands\n\n"


def figures(count, seed):
    chance = Random(seed)
    return [(chance.randint(2000, 90_000), chance.randint(1000, 40_000)) for _ in range(count)]


def line(name, *parts):
    people, homes = map(sum, zip(*parts, strict=True))
    return f"{name},{people},{homes},{homes / people:.3f}\n"


def towns(name, parts):
    return "".join(line(f"{name}{chr(97 + at % 26)}ton", part) for at, part in enumerate(parts))


NORTH, SOUTH = figures(4, 1), figures(3, 2)
ALL = NORTH + SOUTH
N, S = towns("Nor", NORTH), towns("Sou", SOUTH)


def places(rows):
    return [row[0] for row in rows]


@pytest.mark.parametrize(
    "body",
    [
        line("Total", *ALL) + N + S,
        N + line("all northern", *NORTH) + S + line("all southern", *SOUTH),
        line("Total", *ALL) + N + line("North total", *NORTH) + S + line("South total", *SOUTH),
        line("Total North", *NORTH) + N + line("Total South", *SOUTH) + S,
        N + line("Mainland", *NORTH) + S + line("Isles", *SOUTH) + line("Ruritania", *ALL),
    ],
    ids=["above", "no grand total", "above and below", "above each", "nested, unnamed"],
)
def test_sums_that_their_name_or_their_place_settles_are_left_out(tables, body):
    ((table, rows),) = tables(HEADER + body)
    assert ([name[-3:] for name in places(rows)], table.doubts) == (["ton"] * 7, ())


@pytest.mark.parametrize("title", ["", TITLE])
def test_a_country_above_its_regions_is_a_record(tables, title):
    ((table, rows),) = tables(title + HEADER + line("Ruritania", *ALL) + N + S)
    assert (len(rows), table.doubts) == (8, ())


def test_a_total_that_is_sorted_in_among_its_rows_is_left_out(tables):
    ((_, rows),) = tables(TITLE + HEADER + N + line("Total", *ALL) + S)
    assert len(rows) == 7


def test_a_steward_may_keep_the_sums(tables):
    text = HEADER + line("Ruritania", *ALL) + N + S
    assert len(tables(text, Classifier("keep", only_records=False))[0][1]) == 8


def test_a_last_row_that_the_steward_calls_data_stays(tables):
    text = HEADER + N + S + line("Total", *ALL)
    assert len(tables(text, Classifier("keep", footer_rows=0))[0][1]) == 8


def test_totals_go_from_a_section_of_shares_too(tables):
    shares = "Noraton,41.5,38.5,1\nNorbton,44.5,36.5,1\nall northern,43.1,37.2,1\nSouaton,12.5,11.5,1\n"
    ((_, rows),) = tables(f"{TITLE}{HEADER}{N}{line('all northern', *NORTH)}{S}\n{shares}")
    assert (len(rows), "all northern" in places(rows)) == (10, False)


def test_the_total_of_a_group_of_one_row_is_left_out_with_the_others(tables):
    lone = figures(1, 3)
    body = N + line("North total", *NORTH) + towns("Wes", lone) + line("West total", *lone)
    ((_, rows),) = tables(HEADER + body + S + line("South total", *SOUTH))
    assert len(rows) == 8


def test_sums_with_decimal_commas_are_found():
    text = (
        "place;tonnes;cost\nTotal;1.203,75;98,40\nEly;1.000,25;11,15\nRye;102,37;37,12\nHull;101,13;50,13\n"
    )
    assert table_of(text).row_count == 3


@pytest.mark.parametrize(("yes", "count"), [(True, 7), (False, 8)])
def test_a_sum_that_only_its_figures_show_stays_until_the_steward_answers(tables, yes, count):
    text = TITLE + HEADER + N + line("Mainland", *NORTH) + S
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table), table.doubts[0].rows) == (8, ["odd-rows"], (7,))
    ((table, rows),) = tables(text, answered(table, yes))
    assert (len(rows), table.doubts) == (count, ())


def test_regions_above_their_towns_are_data_unless_the_steward_wants_only_records(tables):
    text = TITLE + HEADER + line("Mainland", *NORTH) + N + line("Isles", *SOUTH) + S
    ((table, rows),) = tables(text)
    assert (len(rows), table.doubts) == (9, ())
    assert len(tables(text, Classifier("records", only_records=True))[0][1]) == 7


@pytest.mark.parametrize(("label", "count"), [("Total", 12), ("Subtotal", 8)])
def test_a_category_named_total_stays_in_a_long_table(tables, label, count):
    body = ""
    for year in range(2020, 2024):
        men, women = figures(2, year)
        body += line(f"{year},Men", men) + line(f"{year},Women", women) + line(f"{year},{label}", men, women)
    ((table, rows),) = tables("year,sex,people,homes,share\n" + body)
    assert (len(rows), table.doubts) == (count, ())


@pytest.mark.parametrize("largest", [5, 100, 100_000])
def test_figures_that_add_up_by_chance_are_data(tables, largest):
    for seed in range(8):
        chance = Random(seed)
        cells = (",".join(str(chance.randint(0, largest)) for _ in range(3)) for _ in range(200))
        ((table, rows),) = tables(TITLE + HEADER + "".join(f"Farm {at}x,{n}\n" for at, n in enumerate(cells)))
        assert (len(rows), table.doubts) == (200, ()), seed


def test_a_total_above_the_rows_of_a_sampled_file_is_left_out():
    parts = figures(9000, 4)
    text = HEADER + line("Total", *parts) + towns("Nor", parts)
    assert len(rows_of(text, table_of(text))) == 9000


def test_a_rare_sentence_among_the_rows_is_a_note(tables):
    note = "From here on the office counted second homes too and not only first ones,,,\n"
    ((table, rows),) = tables(HEADER + towns("Nor", figures(15, 5)) + note + towns("Sou", figures(15, 6)))
    assert (len(rows), table.doubts) == (30, ())


@pytest.mark.parametrize("last", ["2024 (until May),410,77", "2024,-9.9M,-9.9M"])
def test_a_last_record_of_a_series_that_is_not_complete_brings_no_question_on_its_end(tables, last):
    years = "".join(f"{year},{year % 37}.5,{year % 11}.25\n" for year in range(2010, 2024))
    ((table, rows),) = tables(f"{TITLE}year,rain,snow\n{years}{last}\n")
    assert (len(rows), "end" in topics_of(table)) == (15, False)


def test_an_odd_last_row_that_the_total_takes_in_is_data(tables):
    zones = "".join(line(at, part) for at, part in enumerate(ALL[:-1], 1))
    ((table, rows),) = tables(HEADER + zones + line("Outside", ALL[-1]) + line("Total", *ALL))
    assert (len(rows), "end" in topics_of(table)) == (7, False)


def test_one_sum_below_very_few_rows_is_asked_about(tables):
    body = "Ely,4420,8534.17\nRye,11907,22590.91\nHull,27,52.33\nNation,17056,31177.41\n"
    ((table, rows),) = tables(f"{TITLE}place,area,tonnes\n{body}")
    assert (len(rows), topics_of(table)) == (4, ["odd-rows"])


def test_totals_of_which_few_add_up_stay_until_one_answer_leaves_all_out(tables):
    others = line("Total visitors", *figures(1, 7)) + line("Total workers", *figures(1, 8))
    text = TITLE + HEADER + N + line("Total North", *NORTH) + others + S
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (10, ["odd-rows"])
    assert len(tables(text, answered(table, yes=True))[0][1]) == 7


def test_a_total_that_alone_holds_its_group_s_name_stays(tables):
    body = ""
    for seed, land in enumerate(("Ash", "Elm", "Oak", "Yew")):
        men, women = figures(2, seed)
        body += line(f"{land},Total", men, women) + line(",Men", men) + line(",Women", women)
    ((_, rows),) = tables(f"{TITLE}land,sex,people,homes,share\n{body}")
    assert (len(rows), rows[0][0]) == (12, "Ash")


def test_headings_of_sections_are_asked_about_and_a_yes_leaves_them_out(tables):
    sections = (
        f"{heading},,\n"
        + "".join(f"{heading} {letter},{ord(letter) * 7 % 41},{at}.5\n" for at, letter in enumerate("pqrst"))
        for heading in ("Coal", "Wool", "Fish")
    )
    text = "cargo,calls,tonnes\n" + ",,\n".join(sections)
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table), table.doubts[0].rows) == (18, ["odd-rows"], (1, 8, 15))
    for yes, count in ((True, 15), (False, 18)):
        ((settled, rows),) = tables(text, answered(table, yes=yes))
        assert (len(rows), settled.doubts) == (count, ())


def test_a_record_that_has_only_its_name_is_no_heading(tables):
    calls = "".join(f"Quay {letter},{ord(letter) * 7 % 41},{at}.5\n" for at, letter in enumerate("pqrst"))
    ((table, rows),) = tables(f"quay,calls,tonnes\n{calls}Quay u,,\n{calls.replace('Quay', 'Dock')}")
    assert (len(rows), table.doubts) == (11, ())


def test_a_table_of_footnotes_keeps_its_rows(tables):
    notes = "".join(f"({number}) Counted at the quay in spring,Calls,annex\n" for number in range(1, 6))
    ((_, rows),) = tables("note,sheet,report\n" + notes)
    assert len(rows) == 5


@pytest.mark.parametrize("years", range(8, 14))
def test_the_totals_of_short_sections_are_found_however_many_there_are(tables, years):
    pairs = (figures(2, year) for year in range(years))
    body = "".join(
        f"{1990 + at},,,\n{towns('Nor', pair)}{line('Total', *pair)}" for at, pair in enumerate(pairs)
    )
    ((_, rows),) = tables(TITLE + HEADER + body)
    assert "Total" not in places(rows)


def stock(*closings):
    """Groups of goods, each followed by its line."""
    groups = (
        "".join(f"Item {group}{letter},{ord(letter) % 7 + group},{group + 3}.5,box\n" for letter in "pqrs")
        for group in range(len(closings))
    )
    return "item,sold,price,pack\n" + "".join(map("{}{}\n".format, groups, closings))


def test_like_totals_go_together_though_their_formulas_gave_no_sums(tables):
    text = stock("TOTAL SOAPS,0,,", "TOTAL OILS :,0,4.5,box", "TOTAL TEAS,0,,", "Grand total,900,,")
    ((table, rows),) = tables(text)
    assert (len(rows), table.doubts) == (16, ())


def test_a_firm_called_total_stays_among_like_totals(tables):
    text = stock("Total soaps,0,,", "Total Care,3,4.5,box", "Total teas,0,,", "Grand total,900,,")
    ((_, rows),) = tables(text)
    assert [name for name in places(rows) if "otal" in name] == ["Total Care"]


@pytest.mark.parametrize(("yes", "count"), [(True, 11), (False, 14)])
def test_like_totals_stay_together_if_one_is_unproven(tables, yes, count):
    west = figures(4, 9)
    body = N + line("Total North", *NORTH) + S + line("Total South", *SOUTH) + line("Total guests", (512, 77))
    text = TITLE + HEADER + body + towns("Wes", west)
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (14, ["odd-rows"])
    ((table, rows),) = tables(text, answered(table, yes))
    assert (len(rows), table.doubts) == (count, ())


def test_bare_sums_close_their_groups_among_records_with_gaps(tables):
    body = ""
    for seed, land in enumerate(("Ash", "Elm", "Oak", "Yew")):
        parts = figures(6, seed)
        body += "".join(f"{land},farm,{people},{homes},north,wet\n" for people, homes in parts[1:])
        body += f"{land},mill,{parts[0][0]},,,\n,,{sum(people for people, _ in parts)},,,\n"
    ((_, rows),) = tables(f"land,kind,people,homes,side,soil\n{body}")
    assert len(rows) == 24


def test_a_lone_aggregate_of_two_among_many_records_stays(tables):
    pair = figures(2, 5)
    body = (
        towns("Up", figures(60, 3))
        + towns("Aid", pair)
        + line("Aid total", *pair)
        + towns("Low", figures(9, 4))
    )
    ((_, rows),) = tables(TITLE + HEADER + body + "\nSource: the census\n")
    assert len(rows) == 72
