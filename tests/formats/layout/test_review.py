"""A table that looks wrong once it is laid out brings a question, whose answer mends it."""

from datetime import date
from itertools import zip_longest
from random import Random

import pytest

from catalog_gui.model.errors import Unreadable
from catalog_gui.model.settings import Classifier, Placement
from tests.formats.excel.workbook_files import xlsx_bytes
from tests.formats.layout.grids import answered, as_workbook, names_of, topics_of
from tests.formats.text_files import tables_of

HEADER = "town,people,schools,shops\n"
TOWNS = "".join(f"Town {chr(65 + at)},{900 + 37 * at},{3 + at % 4},{20 - at}\n" for at in range(12))
TRADES = "".join(f"Firm {chr(65 + at)},{('coal', 'wool', 'fish')[at % 3]},Dock {at}\n" for at in range(8))


def on_a_sheet(text, *classifiers):
    return tables_of(as_workbook(text), "t.xlsx", *classifiers)


@pytest.mark.parametrize(
    ("below", "topic"),
    [
        ("Checked,by the,town,clerk\nSigned,12,in the,spring\n", "end"),
        ("port,ships,cranes,berths\nHull,4,5,6\nLeith,7,8,9\nCork,1,2,3\n", "end"),
    ],
)
def test_rows_of_another_kind_are_asked_about_and_an_answer_ends_the_table(tables, below, topic):
    text = HEADER + TOWNS + below
    ((table, kept),) = tables(text)
    assert topics_of(table)[0] == topic
    assert table.doubts[0].rows[0] == 13
    ((mended, rows),) = tables(text, answered(table, yes=True))
    assert len(rows) == 12
    assert not mended.doubts
    ((confirmed, rows),) = tables(text, answered(table, yes=False))
    assert len(rows) == len(kept) > 12
    assert topic not in topics_of(confirmed)


@pytest.mark.parametrize(
    ("last", "why"),
    [
        (",5,6,7", "lacks the first value"),
        ("Median,950,4,12", "is named like a statistic"),
        ("Counted in the spring of each year by the clerk,,,", "end above row 14"),
    ],
)
def test_a_last_row_unlike_all_others_is_asked_about_with_the_difference(tables, last, why):
    text = HEADER + TOWNS.replace("Town A", "Town " + "long " * 9) + last
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (13, ["end"])
    assert why in table.doubts[0].asks
    assert len(tables(text, answered(table, yes=True))[0][1]) == 12


def test_subtotals_that_nothing_proves_stay_until_an_answer_leaves_them_out(tables):
    groups = (
        "".join(f"{land},Town {land}{at},{at + 3}\n" for at in range(5)) + f"Total {land},,99\n"
        for land in "NS"
    )
    text = "Towns\n\nland,town,shops\n" + "".join(groups) + "W,Town W,4\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table), table.doubts[0].rows) == (13, ["odd-rows"], (8, 14))
    ((mended, rows),) = tables(text, answered(table, yes=True))
    assert (len(rows), mended.doubts) == (11, ())
    ((confirmed, rows),) = tables(text, answered(table, yes=False))
    assert (len(rows), confirmed.doubts) == (13, ())


def test_a_record_between_two_totals_is_not_lost_in_silence(tables):
    lines = "".join(f"Part {at},goods,2,each,5,10\n" for at in "ABCDE")
    below = ",,,,Subtotal,50\nFee (10% of total),other,,,,5\n,,,,Total,55\n"
    text = "item,kind,count,unit,price,cost\n" + lines + below
    ((table, _),) = tables(text)
    assert topics_of(table)[0] == "stray-rows"
    assert "Fee (10% of total)" in str(tables(text, answered(table, yes=True))[0][1])


def test_a_legend_below_a_table_of_words_is_asked_about(tables):
    text = "firm,trade,place\n" + TRADES + "\nTrades:,,\ncoal,Mining,\nwool,Weaving,\nfish,Trawling,\n"
    ((table, _),) = tables(text)
    assert (topics_of(table), table.doubts[0].rows[0]) == (["end"], 10)
    assert len(tables(text, answered(table, yes=True))[0][1]) == 8


def test_words_with_no_usual_names_on_a_sheet_named_like_notes_are_asked_about():
    rows = [["Kept by", "Harbour", "Since"], *([f"Clerk {n}", "Quay", "spring"] for n in range(12))]
    about, data = tables_of(xlsx_bytes({"About": rows, "Clerks": rows}), "t.xlsx")
    assert (topics_of(about), topics_of(data)) == (["table"], [])


def test_a_phrase_alone_below_pairs_is_asked_about(tables):
    pairs = "".join(f"answer_number_{n}_of_the_survey,What was said\n" for n in range(8))
    ((table, _),) = tables(f"Variable Information\nVariable,Label\n{pairs}Variables in the working file,\n")
    assert "is a phrase alone" in table.doubts[0].asks


@pytest.mark.parametrize(
    ("top", "topic"),
    [
        ("Area,Town,1981,2020\n", "header"),
        ("Towns in the county of Ely,,,\n", "start"),
        (",,,2\n", "header-rows"),
    ],
)
def test_a_table_with_no_header_is_asked_about_where_its_top_may_be_one(tables, top, topic):
    ((table, _),) = tables(
        top + "".join(f"Borough,Vale {n}x,{1200 + 301 * n},{990 * n}\n" for n in range(12))
    )
    assert (table.schema.has_names, topics_of(table)) == (False, [topic])


def test_records_in_the_names_may_be_made_data(tables):
    text = "setting,old,new\nproject,Delta,Echo\nproduct,Maps,Plans\nedition,spring,autumn\n"
    text += "".join(f"margin{at},{at * 3},{at * 5}\n" for at in range(12))
    ((table, rows),) = tables(text)
    assert topics_of(table)[0] == "header-rows"
    assert len(tables(text, answered(table, yes=False))[0][1]) > len(rows)


def test_an_empty_column_may_be_said_to_part_two_tables():
    right = ["trade,place", "coal,Dock", "wool,Mill", "coal,Quay", "coal,Pier"]
    lines = zip_longest((HEADER + TOWNS).splitlines(), right, fillvalue="")
    text = "\n".join(f"{left},,{more}" for left, more in lines)
    (table,) = on_a_sheet(text)
    assert topics_of(table) == ["sides"]
    assert [each.row_count for each in on_a_sheet(text, answered(table, yes=True))] == [12, 4]
    assert [each.doubts for each in on_a_sheet(text, answered(table, yes=False))] == [()]


def test_a_long_list_on_a_sheet_named_like_contents_is_kept():
    data = xlsx_bytes(
        {"index": [["Country"], *([f"Land {chr(65 + at % 26)}x{'y' * (at // 26)}"] for at in range(70))]}
    )
    (table,) = tables_of(data, "t.xlsx")
    assert (table.row_count, topics_of(table)) == (70, ["table"])


def test_a_last_figure_that_sums_the_others_stays_until_it_is_called_a_total(tables):
    text = "item,amount\nRent,700\nFood,310\nBus,45\nGas,80\nBooks,12\nCash,1147\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (6, ["total"])
    assert len(tables(text, answered(table, yes=True))[0][1]) == 5


def test_a_first_row_with_neither_key_nor_figures_may_join_the_header(tables):
    text = "firm,trade,place\n,main,\n" + TRADES
    ((table, _),) = tables(text)
    assert topics_of(table) == ["header-rows"]
    ((mended, rows),) = tables(text, answered(table, yes=True))
    assert len(rows) == 8
    assert not mended.doubts


def test_a_full_row_under_names_with_a_gap_may_be_made_data(tables):
    text = "Area,,Code\nRuritania,Level Zero,RT\n" + "".join(
        f"Vale {n}x,Level One,{n}\n" for n in range(11, 23)
    )
    ((table, _),) = tables(text)
    assert topics_of(table) == ["header-rows"]
    ((mended, rows),) = tables(text, answered(table, yes=False))
    assert (names_of(mended)[::2], len(rows)) == (["Area", "Code"], 13)


def test_a_page_of_notes_may_be_left_out_or_confirmed():
    lines = "Remarks\n" + "".join(f"We counted all the boats that lay in dock {n}\n" for n in range(14))
    (table,) = on_a_sheet(lines)
    assert topics_of(table) == ["table"]
    assert not on_a_sheet(lines, answered(table, yes=True))[0].doubts
    with pytest.raises(Unreadable, match="it holds no table"):
        on_a_sheet(lines, answered(table, yes=False))


def test_figures_left_out_beside_a_table_may_be_added_to_it():
    lines = (HEADER + TOWNS).splitlines()
    text = "\n".join(line + ",,1.5,2.5,7" * (3 < at < 9) for at, line in enumerate(lines))
    (table,) = on_a_sheet(text)
    assert (len(names_of(table)), topics_of(table)) == (4, ["beside"])
    assert len(names_of(on_a_sheet(text, answered(table, yes=True))[0])) == 7
    assert not on_a_sheet(text, answered(table, yes=False))[0].doubts


@pytest.mark.parametrize("seed", range(10))
def test_a_titled_table_with_missing_figures_brings_no_question(tables, seed):
    random = Random(seed)
    rows = (
        ",".join(
            [
                f"Town {chr(65 + at)}",
                *(random.choice([str(random.randrange(9999))] * 5 + ["", "NA"]) for _ in "abc"),
            ]
        )
        for at in range(random.randrange(6, 26))
    )
    ((table, _),) = tables("Towns of the county\n\n" + HEADER + "\n".join(rows) + "\n\nSource: census\n")
    assert not table.doubts


def test_a_last_row_of_rounded_sums_under_any_name_is_asked_about(tables):
    text = "land,coal,gas\nA,10.1,5.2\nB,20.2,7.1\nC,30.3,9.4\nD,15.1,3.3\nE,9.9,8.8\nWelt,85.9,33.9\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (6, ["total"])
    assert len(tables(text, answered(table, yes=True))[0][1]) == 5


def test_a_header_below_a_row_of_figures_is_asked_about(tables):
    text = "plot,7.5,3.25,11\nSite,Height,Width,Depth\n" + TOWNS
    ((table, _),) = tables(text)
    assert topics_of(table)[0] == "header-rows"
    assert len(tables(text, answered(table, yes=True))[0][1]) == 12


def test_settings_above_a_table_may_be_left_out(tables):
    text = "Mode,Absorbance\nWavelength,600\nBandwidth,9\nFlashes,25\n\n" + HEADER + TOWNS
    (settings, _), (towns, _) = tables(text)
    assert (topics_of(settings), topics_of(towns)) == (["table"], [])
    ((left, rows),) = tables(text, answered(settings, yes=False))
    assert (left.sheet, len(rows)) == (towns.sheet, 12)
    assert [topics_of(table) for table, _ in tables(text, answered(settings, yes=True))] == [[], []]
    both = {table.sheet: Placement(ignore=True) for table in (settings, towns)}
    with pytest.raises(Unreadable, match="it holds no table"):
        tables(text, Classifier("none", tables=both))


def test_a_sheet_that_reads_as_a_form_but_has_many_figures_is_kept_and_asked_about():
    text = "".join(f"Count of kind {chr(65 + at)}:,{at * 7}\n" for at in range(12))
    (table,) = on_a_sheet(text)
    assert (table.row_count, topics_of(table)) == (12, ["table"])
    assert not on_a_sheet(text, answered(table, yes=True))[0].doubts
    with pytest.raises(Unreadable, match="it holds no table"):
        on_a_sheet(text, answered(table, yes=False))


def test_a_label_with_links_is_no_table():
    with pytest.raises(Unreadable, match="none of its sheets"):
        on_a_sheet("migration ref,https://example.org/a\n\nhttps://example.org/b\n")


def test_an_open_band_ends_the_bands_above_it(tables):
    bands = [f"{age}-{age + 9}" for age in range(20, 80, 10)] + ["80+"]
    rows = "".join(band + "," * at + ",0.5" * (7 - at) + "\n" for at, band in enumerate(bands))
    ((table, rows),) = tables(f"age,{','.join(bands)}\n{rows}")
    assert (len(rows), table.doubts) == (7, ())


def test_series_of_many_lengths_are_no_jumble():
    (table,) = on_a_sheet("".join(",".join(["-71.5"] * (5 + 7 * n % 11)) + "\n" for n in range(20)))
    assert (table.row_count, table.doubts) == (20, ())


YEARS = "year,people,shops\n" + "".join(f"{2000 + at},{900 + 37 * at},{20 - at}\n" for at in range(14))


@pytest.mark.parametrize(
    ("above", "below", "why"),
    [
        (YEARS, "Change since 2010,4,1\nChange since 2000,48,2\n", "has words under figures"),
        (HEADER + TOWNS, "Total,13242,54,174\nPlanned,14000,60,180\n", "follows the total of those above"),
        (
            "firm,trade,dock,owner,staff\n"
            + "".join(f"{line},Guild,{len(line)}\n" for line in TRADES.split("\n")[:-1]),
            "Spare,,,,7\nLent,,,,2\n",
            "lacks the labels",
        ),
    ],
)
def test_several_last_rows_unlike_all_others_are_asked_about_from_the_first(tables, above, below, why):
    ((table, rows),) = tables(f"Survey\n\n{above}{below}")
    assert why in table.doubts[0].asks
    ((_, rows),) = tables(f"Survey\n\n{above}{below}", answered(table, yes=True))
    assert len(rows) == len(above.splitlines()) - 1


@pytest.mark.parametrize(
    "text",
    [
        HEADER + TOWNS + "Total World,950,4,12\n",
        HEADER + TOWNS + "(blank)\n",
        "code,"
        + HEADER
        + "".join(f"T{at},{line}\n" for at, line in enumerate(TOWNS.splitlines()))
        + ",North,1,2,3",
        HEADER + TOWNS.replace("\n", ",7,8\n"),
    ],
)
def test_a_last_record_or_further_columns_that_lose_nothing_bring_no_question(text):
    (table,) = on_a_sheet(text)
    assert (table.row_count, table.doubts) == (len(text.splitlines()) - 1, ())


def test_workings_whose_first_prompt_passes_for_a_header_are_asked_about():
    prompts = "".join(
        f"Cost of {word}:,{len(word)},{at}\n" for at, word in enumerate(["oak", "glue", "nails", "work"])
    )
    (table,) = on_a_sheet("Costs:,Shelf,Desk\n" + prompts)
    assert topics_of(table) == ["table"]


def test_the_only_row_without_figures_is_asked_about_at_the_end(tables):
    ((table, rows),) = tables(HEADER + TOWNS + "END,,,\n")
    assert (len(rows), topics_of(table)) == (13, ["end"])


def test_a_list_of_figures_below_the_table_is_not_lost_in_silence(tables):
    ((table, rows),) = tables(HEADER + TOWNS + "\n" + "".join(f",,{at},\n" for at in range(9)))
    assert (len(rows), topics_of(table)) == (12, ["stray-rows"])


def test_descriptions_under_the_names_of_columns_of_words_are_asked_about(tables):
    text = (
        "name,category,address\nWhat the firm is called,The goods that it sells,Where its ships are moored\n"
        + TRADES
    )
    ((table, _),) = tables(text)
    assert topics_of(table) == ["header-rows"]
    assert len(tables(text, answered(table, yes=True))[0][1]) == 8


def test_the_first_of_a_list_of_properties_is_no_sure_header(tables):
    text = "Project,Bridge\nOwner,Council\nBudget,1200\nStart,2020-01-01\nStatus,Open\n"
    ((table, _),) = tables(text)
    ((mended, rows),) = tables(text, answered(table, yes=False))
    assert (len(rows), mended.schema.has_names) == (5, False)


def test_workings_in_columns_with_no_name_may_be_left_out():
    text = (HEADER + TOWNS).replace("\nTown C", ",Mean,3.5\nTown C")
    (table,) = on_a_sheet(text)
    assert (len(names_of(table)), topics_of(table)) == (6, ["beside"])
    (mended,) = on_a_sheet(text, answered(table, yes=False))
    assert (names_of(mended), mended.doubts) == (HEADER.strip().split(","), ())
    assert not on_a_sheet(text, answered(table, yes=True))[0].doubts


def test_one_row_among_scattered_cells_is_asked_about():
    rows = [
        [None, "Settings"],
        [],
        ["General"],
        [],
        [None, "First year", date(2022, 1, 1), None, "Choose one"],
    ]
    (table,) = tables_of(
        xlsx_bytes({"Data": [*rows, [], ["Budget"], [], [None, "Savings", "All"]]}), "t.xlsx"
    )
    assert table.doubts


def test_a_part_of_the_header_under_a_new_title_is_asked_about(tables):
    def section(number, title):
        return (
            f"{number}),{title},\n,,Visits\n"
            + "".join(f",Site {at},{at + number}\n" for at in range(6))
            + "\n"
        )

    ((table, _),) = tables(section(1, "All sources") + section(2, "Top sites") + section(3, "Browsers"))
    assert "looks like a header" in table.doubts[0].asks


def test_last_rows_that_are_named_like_totals_are_asked_about(tables):
    wards = "".join(f"Kent,Ward {at // 2},{'AB'[at % 2]},{40 + at * 7 % 11}\n" for at in range(12))
    text = f"county,ward,party,votes\n{wards}State,Total,A,700\nState,Total,B,650\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table), table.doubts[0].rows[0]) == (14, ["end"], 13)
    assert len(tables(text, answered(table, yes=True))[0][1]) == 12


def test_an_emptier_last_row_with_larger_figures_is_asked_about_but_not_the_latest_of_a_series(tables):
    body = "".join(f"Firm {at},coal,Dock {at},Ayr,{40 + at * 7 % 11}\n" for at in range(9))
    ((table, rows),) = tables(f"firm,trade,dock,town,tons\n{body}Jimla,,,,777\n")
    assert (len(rows), topics_of(table)) == (10, ["end"])
    years = "".join(f"{2001 + at},{at * 7 % 5},{at * 3 % 5},2,3\n" for at in range(9))
    ((series, rows),) = tables(f"year,spring,summer,autumn,winter\n{years}2010,9,,,\n")
    assert (len(rows), series.doubts) == (10, ())


def test_names_that_are_mostly_one_word_are_asked_about():
    text = "Trades,Trades,Trades,port\nfirm,goods,berth,town\n" + TRADES.replace("\n", ",Ayr\n")
    (table,) = on_a_sheet(text)
    assert topics_of(table) == ["header-rows"]
    assert on_a_sheet(text, answered(table, yes=True))[0].row_count == 8


def test_a_first_row_of_rising_numbers_unlike_all_below_is_asked_about():
    body = "".join(",".join(str((row * 31 + at * 57) % 97) for at in range(7)) + "\n" for row in range(8))
    text = "2,3,5,8,13,21,34\n" + body
    for read in (on_a_sheet, lambda text, *said: tables_of(text.encode(), "t.csv", *said)):
        (table,) = read(text)
        assert (table.row_count, topics_of(table)) == (9, ["header"])
        assert read(text, answered(table, yes=True))[0].row_count == 8


def test_a_row_as_wide_as_the_table_that_is_left_out_below_it_is_asked_about(tables):
    text = "firm,trade,dock\n" + TRADES + "Seen by: the clerk,on Monday,at noon\nSource: the port\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (8, ["stray-rows"])
    assert len(tables(text, answered(table, yes=True))[0][1]) == 9


def test_a_row_as_full_as_the_records_that_is_left_out_above_them_is_asked_about(tables):
    body = "".join(f"Firm {at},{at + 3},{at * 2},,\n" for at in range(8))
    ((table, _),) = tables(f"Harbour,Spring,Draft,,\n\nfirm,ships,cranes,note,status\n{body}")
    assert (names_of(table)[0], topics_of(table), table.doubts[0].rows) == ("firm", ["start"], (0,))


def test_a_last_row_of_the_header_that_is_much_like_a_record_is_asked_about(tables):
    body = "".join(f"{at},A0{at},Crops of kind {at}\n" for at in range(1, 9))
    text = "code,key,title\nA,F,Farming and fishing\n" + body
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (8, ["header-rows"])
    assert len(tables(text, answered(table, yes=False))[0][1]) == 9


def test_numbers_for_names_below_words_that_were_left_out_are_asked_about(tables):
    body = "".join(
        f"Mill {at}," + ",".join(f"{at}.{place}" for place in range(1, 7)) + "\n" for at in range(8)
    )
    ((table, _),) = tables(f",Flour,,,Bran,,\n\nmill,1,2,3,4,5,6\n{body}")
    assert (topics_of(table), table.doubts[0].rows) == (["header-rows"], (0,))


def test_a_tiny_table_of_sums_under_a_larger_one_is_asked_about(tables):
    found = tables(HEADER + TOWNS + "\nShare,Worth\nTotal owned,7\nTotal rented,9\nTotal let,4\n")
    assert [topics_of(table) for table, _ in found] == [[], ["table"]]


def test_rows_that_stand_well_apart_are_asked_about_but_not_those_after_one_empty_row():
    more = TOWNS.replace("Town", "Port")
    (table,) = on_a_sheet(HEADER + TOWNS + "\n" + more)
    assert not table.doubts
    text = HEADER + TOWNS + "\n\n\n" + more
    (table,) = on_a_sheet(text)
    assert (table.row_count, topics_of(table), table.doubts[0].rows[0]) == (24, ["end"], 16)
    for yes, count in ((True, 12), (False, 24)):
        (settled,) = on_a_sheet(text, answered(table, yes))
        assert (settled.row_count, settled.doubts) == (count, ())


def test_cells_right_above_the_names_are_asked_about_and_a_yes_joins_them(tables):
    text = ",Counted,in May,\n" + HEADER + TOWNS
    ((table, _),) = tables(text)
    assert (names_of(table), topics_of(table)) == (HEADER.strip().split(","), ["header-rows"])
    ((joined, rows),) = tables(text, answered(table, yes=True))
    assert (names_of(joined)[1], len(rows), joined.doubts) == ("Counted people", 12, ())


@pytest.mark.parametrize(
    ("names", "beside"), [(",,,\n", ",,3,4\n"), (",,low,high\n", ",,3,4\n" * 9)], ids=["unnamed", "shorter"]
)
def test_what_follows_an_empty_column_is_asked_about_if_it_has_no_names_or_ends_elsewhere(
    tables, names, beside
):
    ends = beside.splitlines() * (12 if len(beside.splitlines()) == 1 else 1)
    lines = (line + end for line, end in zip_longest(TOWNS.splitlines(), ends, fillvalue=",,,"))
    text = HEADER.strip() + names + "\n".join(lines)
    ((table, _),) = tables(text)
    assert topics_of(table) == ["sides"]
    (left, _), (right, _) = tables(text, answered(table, yes=True))
    assert (names_of(left), len(names_of(right))) == (HEADER.strip().split(","), 2)
    ((whole, _),) = tables(text, answered(table, yes=False))
    assert not whole.doubts


def test_many_columns_with_no_name_at_the_end_are_asked_about_and_a_no_leaves_them_out():
    text = HEADER + TOWNS.replace("\n", ",7,8,9\n")
    (table,) = on_a_sheet(text)
    assert (len(names_of(table)), topics_of(table)) == (7, ["beside"])
    (narrow,) = on_a_sheet(text, answered(table, yes=False))
    assert (names_of(narrow), narrow.doubts) == (HEADER.strip().split(","), ())


def test_words_with_an_empty_column_among_them_are_asked_about():
    (table,) = on_a_sheet("name,trade,,place\n" + TRADES.replace(",Dock", ",,Dock"))
    assert (table.row_count, topics_of(table)) == (8, ["table"])


def test_a_codebook_on_a_sheet_named_as_notes_is_kept_and_asked_about():
    rows = [[f"field_{word}", f"How much {word} the mill took in"] for word in "abcdefghi"]
    (table,) = tables_of(xlsx_bytes({"Read me": [["Поле", "Расшифровка"], *rows]}), "t.xlsx")
    assert table.row_count >= len(rows)
    assert table.doubts


def test_a_heading_among_the_rows_of_an_otherwise_plain_table_is_asked_about(tables):
    ((table, _),) = tables(HEADER + "Inland,,,\n" + TOWNS + "\nCoast,,,\n" + TOWNS.replace("Town", "Port"))
    assert topics_of(table) == ["odd-rows"]


def test_a_header_with_an_empty_row_in_it_is_asked_about(tables):
    text = ",Staff,,Output\n\ntown,all,men,all\n" + TOWNS
    ((table, _),) = tables(text)
    assert (names_of(table)[1], topics_of(table)) == ("Staff all", ["start"])
    ((settled, rows),) = tables(text, answered(table, yes=False))
    assert (names_of(settled)[1], len(rows), settled.doubts) == ("all", 12, ())


def test_short_rows_that_pass_for_notes_right_below_the_table_are_asked_about(tables):
    links = "".join(
        f"{word},https://words.example/{word}\n" for word in ("reed", "silt", "tide", "brine") * 4
    )
    text = (
        "keyword,source\n"
        + links
        + "Joint office for the care of the river and of its two banks,\nEels,\nCrabs,\nTerns,\n"
    )
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (16, ["stray-rows"])
    assert len(tables(text, answered(table, yes=True))[0][1]) == 20


def test_a_measure_in_the_last_row_of_a_header_is_asked_about(tables):
    lines = "".join(f"{15.5 + at},{3 + at},{9 + 2 * at},{at}\n" for at in range(9))
    ((table, _),) = tables("Depth,Vessels,Vessels,Vessels\n12.2,narrow,wide,closed\n" + lines)
    assert "header-rows" in topics_of(table)


def test_a_total_for_each_group_of_many_rows_is_asked_about_and_a_yes_leaves_it_out(tables):
    def group(party, least):
        votes = [least + at * at for at in range(8)]
        wards = "".join(f"North,Ward {chr(65 + at)},{party},{count}\n" for at, count in enumerate(votes))
        return wards + f"North,Total,{party},{sum(votes)}\n"

    text = "county,ward,party,votes\n" + group("Red", 310) + group("Blue", 421) + group("Green", 117)
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (27, ["odd-rows"])
    assert len(tables(text, answered(table, yes=True))[0][1]) == 24


def test_a_first_word_that_comes_again_in_a_single_column_stays_a_row(tables):
    words = ["East South Central", "Pacific", "Mountain", "Pacific", "New England", "Mountain"] * 5
    ((table, rows),) = tables("\n".join(words))
    assert (names_of(table), len(rows)) == (["column_1"], 30)


def test_a_few_rows_among_many_short_ones_that_are_left_out_are_asked_about():
    lists = "".join(f"{word} seeds\n" for word in ("oak", "ash", "elm", "fir") * 4)
    (table,) = on_a_sheet(lists + "\ncrop,method,level\nrye,organic,low\noats,usual,high\n")
    assert (table.row_count, topics_of(table)) == (2, ["table"])


def test_a_title_over_an_empty_first_column_is_no_field():
    lines = "".join(f",{1 + at},{4 + 2 * at},{9 - at},{at}\n" for at in range(6))
    (table,) = on_a_sheet("Panel B,Liver,,Lung,\n,treated,control,treated,control\n" + lines)
    assert names_of(table) == ["Liver treated", "Liver control", "Lung treated", "Lung control"]


def test_many_small_irregularities_together_bring_a_question_that_lists_them():
    header = ",Rain,,Sun,,\nsite,low,high,low,high,remark\n"
    rows = [f"Site {chr(65 + at)},{at + 2},{at + 9},{at},{3 * at}" for at in range(14)]
    (table,) = on_a_sheet(header + "\n".join(rows))
    assert not table.doubts
    rows[6] += "\n"
    rows[3] = "Site D,,,,9"
    text = header + "\n".join(row.rpartition(",")[0] if at > 9 else row for at, row in enumerate(rows))
    (table,) = on_a_sheet(text)
    assert topics_of(table) == ["table"]
    assert "a header of several rows, columns with no values, columns that end early" in table.doubts[0].asks
    (confirmed,) = on_a_sheet(text, answered(table, yes=True))
    assert (confirmed.row_count, confirmed.doubts) == (14, ())
