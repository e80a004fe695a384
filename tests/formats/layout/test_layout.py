"""Text and sheets with the same cells give the same tables."""

import gzip
from datetime import date
from itertools import zip_longest
from random import Random

import pytest

from catalog_gui.formats.treatment import Ledger, Treatment, recording
from catalog_gui.model.settings import Classifier, Placement
from tests.formats.excel.workbook_files import xlsx_bytes
from tests.formats.layout.grids import answered, as_workbook, names_of, topics_of
from tests.formats.text_files import fields_of, read, refusal_of, rows_of, table_of, tables_of

FIRMS = "company,revenue\nShell,380\nBP,240\nExxon,400\n"
STOCK = "item,count,price\nbolt,3,1.5\nnut,40,0.25\nwasher,7,2.5\n"
STAFF = "name,since,grade,team\nAda,2020-01-02,3,red\nBo,2021-03-04,1,blue\n"
MONTHS = "".join(f"2023-{month:02},{month}.5,{month * 3}\n" for month in range(1, 9))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (FIRMS + "Total,260\n", 4),
        (FIRMS + "Total,1020\n", 3),
        (FIRMS + "All companies,1020\n", 3),
        (FIRMS + "Chevron,1020\n", 4),
        (FIRMS + ",1020\n", 3),
        (FIRMS + "Total,1020\nAverage,340\n", 3),
        (STOCK + "Total,50,1.4\n", 3),
        (STOCK + ",50,1.4\n", 4),
        ("id,town,sum\n1,Bern,9\n2,Chur,10\n3,,\n", 3),
        ("town,n,day\nBern,1,2025-01-01\nChur,2,2025-02-01\n,3,2025-03-01\n", 3),
        ("id,company,staff\n1,Shell,90\n2,BP,70\n3,Total,80\n", 3),
        ("Ann,,\nBob,41,York\nCem,52,Hull\n", 3),
        ("no,mass,remark\n1,0.5,ok\n2,1.5,ok\nlost,,\n4,2.5,ok\n5,1.5,ok\nlost,,\n", 6),
        ("in,out,sold,port\n1,5,3,Ely\n4,7,2,Rye\n5,12,5,Total\n", 2),
        (FIRMS + "Eni,100\nRepsol,90\nOMV,80\n" * 3 + "Total in Europe,1831\n", 12),
        ("year,kind,beds\n2021,inn,5\n2022,inn,7\n2023,hut,9\nTOTAL OF ALL KINDS,,99\n", 3),
        ("year,beds,rooms\n2021,5,1\n2022,7,2\n2023,9,4\n\n10000,,\n", 3),
        (STOCK + "1 Counted by weight,,\n", 3),
        (STOCK + "Dora Frei,,\n", 4),
        (STOCK + "#rain,2\nsun,1,1\n", 5),
        (STOCK + "Code: HR-20\n\nFrom:,Head office,,made on Monday\n", 3),
        (STOCK + "\n,,left\n,,over\n", 3),
        ("day,text,sum\n" + "2024-05-13,CARD,14.7\n,SHOP AT THE END OF THE HIGH STREET IN ELY\n" * 3, 6),
    ],
)
def test_a_last_row_is_left_out_only_if_it_is_surely_no_data(tables, text, count):
    ((table, rows),) = tables(text)
    assert (len(rows), set(topics_of(table)) - {"type"}) == (count, set())


def test_an_unlabelled_figure_that_is_nearly_the_sum_stays_and_is_asked_about(tables):
    ((table, rows),) = tables(FIRMS + ",1019\n")
    assert (len(rows), topics_of(table)) == (4, ["end"])


@pytest.mark.parametrize(("yes", "count"), [(True, 3), (False, 4)])
def test_a_total_that_does_not_add_up_stays_until_the_steward_answers(tables, yes, count):
    text = FIRMS + "Total,1500\n\nSource: us\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (4, ["total"])
    ((table, rows),) = tables(text, answered(table, yes))
    assert (len(rows), table.doubts) == (count, ())


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("last", "count"), [(7 * 30_000, 30_000), (7 * 40_000, 30_001), (260, 30_001)])
def test_the_total_of_a_sampled_file_is_settled_when_its_rows_are_read(pack, last, count):
    text = "company,revenue\n" + "".join(f"firm {n},7\n" for n in range(30_000)) + f"Total,{last}\n"
    assert len(read(pack(text.encode()))[1]) == count


def test_lines_below_a_column_that_is_kept_for_notes_are_no_rows():
    rows = "".join(f",Ohio,{1999 + n},{n}5,7\n" for n in range(9))
    table = table_of(f"Notes,State,Year,Deaths,Rate\n{rows}---\nQuery\nAll ages\n---\n")
    assert (table.row_count, table.doubts) == (9, ())


def test_figures_between_tabs_are_a_table_under_any_name_though_some_are_only_bounds():
    text = "".join(f"Land {chr(65 + n)}\t{'< 10' if n % 3 == 1 else n + 20}\n" for n in range(20))
    assert table_of(text, "faiths.txt").row_count == 20


def test_a_survey_s_questions_are_names_though_one_is_also_an_answer(tables):
    header = ",".join(f"Why {chr(97 + n)}" for n in range(10)) + ",Nothing amiss\n"
    ((table, rows),) = tables(header + ("Often," * 10 + "Nothing amiss\n" + "Seldom," * 10 + "Noise\n") * 6)
    assert (table.schema.has_names, len(rows)) == (True, 12)


def test_names_in_a_comment_may_be_underlined():
    text = "# Air at sea level\n#\n# Year No_Smoothing Lowess(5)\n#-------------\n"
    table = table_of(text + "".join(f"{1880 + n}    -0.{n}    -0.1{n}\n" for n in range(9)), "air.txt")
    assert (names_of(table), table.row_count) == (["Year", "No_Smoothing", "Lowess(5)"], 9)


def test_a_first_record_with_no_key_and_the_number_one_stays_a_record(tables):
    ((table, rows),) = tables("land,id,code\n,1,NA1\n" + "".join(f"Ontario,{n},ON{n}\n" for n in range(1, 9)))
    assert (names_of(table), len(rows)) == (["land", "id", "code"], 9)


def test_a_hash_parts_cells_where_nothing_else_does():
    assert names_of(table_of("id#name#since\n1#Ada#2020\n2#Bo#2021\n")) == ["id", "name", "since"]


def test_dates_whose_digits_add_up_are_no_total(tables):
    days = ["1 May 0001", "2 May 0001", "3 May 0001", "4 May 0001", "5 May 0001", "15 May 0005"]
    ((table, rows),) = tables("town,day\n" + "".join(f"Vale {n}x,{day}\n" for n, day in enumerate(days)))
    assert (len(rows), table.doubts) == (6, ())


def test_a_numbered_title_with_a_link_beside_it_is_no_part_of_the_names(tables):
    top = "Table 1. Ships,,,,Back to the list\nport,2021,,2022,\n,in,out,in,out\n"
    ((table, _),) = tables(top + "".join(f"Vale {n}x,{n}4,5,6,7\n" for n in range(1, 9)))
    assert names_of(table) == ["port", "2021 in", "2021 out", "2022 in", "2022 out"]


def test_a_full_row_with_a_name_but_no_code_stays_below_an_empty_row(tables):
    towns = "".join(f"E{n},Town {n}x,{n},4,5,{9 - n}\n" for n in range(1, 7))
    ((_, rows),) = tables(f"code,area,a,b,c,d\n{towns}\n,England,900,800,700,600\n")
    assert rows[-1][1] == "England"


@pytest.mark.parametrize(
    ("top", "names"),
    [
        (",town,201516,201617\n", ["column_1", "town", "201516", "201617"]),
        (",,M,F\nYear,Borough,7,7\n", ["Year", "Borough", "M 7", "F 7"]),
        ("no,town,Coast,\n,,2021,2022*\n", ["no", "town", "Coast 2021", "Coast 2022*"]),
    ],
)
def test_figures_beside_usual_names_are_names(tables, top, names):
    ((table, rows),) = tables(top + "".join(f"{n},Vale {chr(65 + n)},{n}.5,{7 * n}\n" for n in range(1, 9)))
    assert (names_of(table), len(rows)) == (names, 8)


@pytest.mark.parametrize("below", [",1,2,3,1,2,3", "Places in all,(90),(70),(20),(37),(63),(45)"])
def test_numbers_or_bracketed_details_under_the_names_are_no_record(tables, below):
    days = "".join(f"2024-01-{n + 10},{n}5,6,7,8,9,{n}\n" for n in range(1, 9))
    ((table, rows),) = tables(f"day,Quay,Mill,Dock,Pier,Yard,Hall\n{below}\n{days}")
    assert (len(rows), table.doubts) == (8, ())


def test_the_total_of_a_long_sheet_is_checked_against_all_its_rows():
    rows = [["company", "revenue"], *([f"firm {n}", 7] for n in range(21_000))]
    books = (xlsx_bytes({"Data": [*rows, ["Total", last]]}) for last in (7 * 21_000, 7 * 800))
    assert [table_of(book, "t.xlsx").row_count for book in books] == [21_000, 21_001]


def test_the_reader_of_rows_says_what_it_left_out(tables):
    header = STOCK.partition("\n")[0]
    text = "Stock\n\n" + STOCK.replace("nut", f"{header}\nnut") + "Total,50,4.25\nSource: our count\n"
    ((table, _),) = tables(text)
    with recording(Ledger()) as ledger:
        rows_of(text if table.format == "csv" else as_workbook(text), table)
    left_out = (Treatment.TITLE, Treatment.REPEATED_HEADER, Treatment.TOTAL, Treatment.FOOTNOTE)
    assert ledger.counts == {(treatment, None, None): 1 for treatment in left_out}
    assert {"a title", "a total of the rows above", "a source or a footnote"} <= set(table.reasons)


@pytest.mark.parametrize(
    "text",
    [
        "Ann Meier,HIV positive,Bern\nBob Keller,diabetes,Basel\nCem Yilmaz,asthma,Chur\n",
        "ameier,Tr0ub4dor&3\nbkeller,hunter2\ncyilmaz,letmein9\n",
        "Ann Meier,gout,withheld\nBob Keller,diabetes,41\nCem Yilmaz,asthma,52\n",
        "Ann Meier,gout,forty\nBob Keller,diabetes,41\nCem Yilmaz,asthma,52\n",
        "Meier,Ann,Engineer\nKeller,Bob,Nurse\nFrei,Dora,Baker\n",
        "Ann Meier,12 Mill Street,Mexico City\nBob Keller,4 High Road,Basel\nCem Yilmaz,7 Elm Way,Chur\n",
        "Ann Meier,Sales Team,Head Office\nBob Keller,Audit,Basel\nCem Yilmaz,Legal,Chur\n",
        "month,meier@example.org,bob@example.org\n2025-01,3,4\n2025-02,5,6\n",
        "Ann Meier\nBob Keller\nCem Yilmaz\n",
    ],
)
def test_a_first_row_that_may_be_a_record_stays_one_until_the_steward_answers(tables, text):
    ((table, rows),) = tables(text)
    assert (len(rows), table.schema.has_names, topics_of(table)[:1]) == (3, False, ["header"])
    assert "eier" not in repr((table.schema, table.doubts, table.reasons))
    ((table, rows),) = tables(text, answered(table, yes=True))
    assert (len(rows), names_of(table)) == (2, text.partition("\n")[0].split(","))


@pytest.mark.parametrize(
    "text",
    [
        "First Name,Last Name,Home Town\nAnn,Meier,Bern\nBob,Keller,Chur\n",
        "Nachname,Ort\nMeier,Bern\nKeller,Chur\n",
        "Imię,Nazwisko,Miasto\nAnna,Nowak,Łódź\nJan,Kowal,Opole\n",
        "x,x,x\nOrg,0,1\nDim,1,1\n",
        "winner,loser\nFederer,Nadal\nGraf,Seles\n",
        "Grape,Soil\n" + "Merlot,Clay\nSyrah,Slate\n" * 5,
        "Do you swim?,Why not?\nnever,too cold\nseldom,too far\n",
        ",plant\n0,oak\n1,ash\n",
        "Land,1960,1961,1962,1963\nAruba,,,,\nChad,,,,\n",
    ],
)
def test_a_header_that_a_person_would_be_sure_of_is_not_asked_about(tables, text):
    ((table, rows),) = tables(text)
    assert (len(rows), table.schema.has_names, table.doubts) == (text.count("\n") - 1, True, ())


@pytest.mark.parametrize(
    ("header", "names", "descriptions"),
    [
        (
            "Month,Staff,\n,Junior,\n,Hours,Heads\n",
            ["Month", "Staff Junior Hours", "Staff Junior Heads"],
            None,
        ),
        (
            "Growth\n\nFirst,Mean,Trees\nday,girth,felled\n,,that year\n\n",
            ["First day", "Mean girth", "Trees felled that year"],
            None,
        ),
        ("Month,Rain,Sun\n,mm,hours\n", ["Month", "Rain", "Sun"], [None, "mm", "hours"]),
        (
            "Began,Q1,Q2\nWhen begun,How tall?,How old?\n{a},{b},{c}\n",
            ["Began", "Q1", "Q2"],
            ["When begun", "How tall?", "How old?"],
        ),
        (
            "Title,Bread,Cakes\nKey,731,732\nRevised,2024-02-12,2024-02-12\nMonth,,\n",
            ["Title", "Bread", "Cakes"],
            None,
        ),
        ("Month,Rain,Sun\n(1),(2),(3)\n", ["Month", "Rain", "Sun"], None),
        (
            "Our yearly figures,Our yearly figures,Our yearly figures\nMonth,Rain,Sun\n",
            ["Month", "Rain", "Sun"],
            None,
        ),
        ("Saved as,Run 7 on Monday, March 4, by Ada\nMonth,Rain,Sun\n", ["Month", "Rain", "Sun"], None),
    ],
    ids=["groups", "wrapped", "units", "survey", "series", "numbered", "copied title", "wide details"],
)
def test_everything_between_the_title_and_the_data_is_the_header(tables, header, names, descriptions):
    ((table, rows),) = tables(header + MONTHS)
    assert (names_of(table), len(rows), table.doubts) == (names, 8, ())
    assert [field.description for field in table.schema.fields] == (descriptions or [None] * 3)


def test_a_second_row_that_may_be_a_record_stays_one_until_the_steward_answers(tables):
    text = "pupil,height,weight\nCem,tall,heavy\nAnn,150,40\nBob,160,50\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)[0]) == (3, "header-rows")
    ((table, rows),) = tables(text, answered(table, yes=True))
    assert (len(rows), table.doubts) == (2, ())


@pytest.mark.parametrize(
    "text",
    [
        "Cornelius Vane,lupus,Bath\n" + "Ann Meier,gout,York\nBo Frei,flu,Hull\n" * 20,
        "Vane,lupus,Bath\n" + "Meier,gout,York\nFrei,flu,Hull\n" * 20,
        "Cornelius Vane,gout,Bath\n" + "Ann Meier,gout,York\nBo Frei,flu,Hull\n" * 20,
        "Patient:,Winifred Vane\nBorn:,1961-03-04\nDiagnosis:,HIV\nWard:,7\n",
    ],
    ids=["a rare value", "a surname", "a usual value", "a form"],
)
def test_a_first_record_is_no_header_though_the_rows_below_are_unlike_it(text):
    assert "Vane" not in repr(table_of(text).schema)


@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ("N,Oslo,10\nN,Bodo,20\nSubtotal,,30\nS,Rome,5\nS,Bari,7\nSubtotal,,12\nGrand Total,,42\n", 4),
        ("N,Oslo,10\nN,Bodo,20\nN Total,,30\nS,Rome,5\nS,Bari,7\nS Total,,12\nGrand Total,,42\n", 4),
        ("N,Men,10\nN,Women,20\nN,Total,30\nS,Men,5\nS,Women,7\nS,Total,12\n", 6),
    ],
    ids=["subtotals", "a pivot table's", "a category"],
)
def test_subtotals_are_left_out_and_a_category_named_total_is_not(tables, rows, count):
    assert [len(found) for _, found in tables("region,part,units\n" + rows)] == [count]


@pytest.mark.parametrize(
    ("last", "is_cut"),
    [
        ("9", True),
        ('9,"a, b', True),
        ('9,"a, b",2025-0', True),
        ('9,"a, b",2025-01-09', False),
        ('9,"a, b",', False),
    ],
)
def test_a_file_that_ends_in_mid_row_is_told_from_one_with_no_last_line_break(last, is_cut):
    table = table_of("id,note,day\n" + '1,"a, b",2025-01-01\n' * 8 + last)
    assert (table.cut_short, table.ragged_rows, table.row_count) == (is_cut, 0, 9)


@pytest.mark.parametrize(("last", "is_cut"), [("2025-W-BERN-9,Ber", True), ("Source: the league", False)])
def test_the_stump_of_a_row_is_told_from_a_note(last, is_cut):
    rows = "".join(f"2025-W-BERN-{n},Bern,Clay,{n},32,2,6,4\n" for n in range(9))
    assert table_of("id,town,surface,round,draw,sets,won,lost\n" + rows + last).cut_short == is_cut


def test_a_header_that_names_few_columns_is_asked_about(tables):
    ((table, _),) = tables("Rain,,,,Sun\n" + "1.5,2,3,4,5\n" * 4)
    assert topics_of(table) == ["blank-names"]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("length,berths\nAuk,17.5,9\nBrant,9.5,5\n", "column_1:string length:float berths:integer"),
        ('"club" "age"\n"1" "FC Ely" 24\n"2" "Hull" 19\n', "column_1:integer club:string age:integer"),
        (
            "#Version: 1.0\n#Fields: date sc-bytes\n2025-03-01\t5\n2025-03-01\t6\n",
            "date:date sc-bytes:integer",
        ),
        (
            "#Fields: date cs-method\n#Date: now\n2025-03-01 GET\n2025-03-01 PUT\n",
            "date:date cs-method:string",
        ),
        ("# x y\n1.5 2\n2.5 3\n3.5 4\n", "x:float y:integer"),
        ("# mean of\n1.5 2\n2.5 3\n3.5 4\n", "column_1:float column_2:integer"),
    ],
)
def test_names_are_found_where_programs_write_them(text, fields):
    assert read(text, "out.csv")[0] == fields


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (f"{STOCK}\n{STAFF}", [3, 2]),
        (f"Stock\n{STOCK}Total,50,4.25\nSource: us\n\nPeople\n{STAFF}", [3, 2]),
        (f"North\n{STOCK}South\n{STOCK}West\n{STOCK}", [3, 3, 3]),
        (f"Stock\n{STOCK}\nStock\n{STOCK}", [6]),
        (f"{STOCK}\n{STOCK}", [6]),
        (f"name,town,role\nAda,Ely,cook\nBo,Rye,smith\n\n{STOCK}", [2, 3]),
        (f"Account,From,To\n17,2024-01-01,2024-01-31\n\n{STAFF}", [2]),
    ],
    ids=["gap", "notes", "captions", "pages", "joined", "all text", "summary"],
)
def test_tables_one_below_another_each_have_their_rows_and_a_name(tables, text, counts):
    found = tables(text)
    assert [len(rows) for _, rows in found] == counts
    assert len({table.sheet for table, _ in found} - {None}) >= len(counts) - (len(counts) == 1)


def test_a_table_above_a_long_one_does_not_vanish():
    text = STAFF + "\n" + STOCK + "pin,1,0.5\n" * 30_000
    assert [len(rows_of(text, table)) for table in tables_of(text, "t.csv")] == [2, 30_003]


def test_a_caption_among_the_figures_is_no_value(tables):
    ((table, rows),) = tables(STOCK + ",In per cent,\n" + STOCK.partition("\n")[2])
    assert (fields_of(table), len(rows)) == ("item:string count:integer price:float", 6)


def test_a_classifier_can_speak_of_one_table_alone(tables):
    text = f"{STOCK}\n{STAFF}"
    second = tables(text)[1][0].sheet
    stated = Classifier("mine", tables={second: Placement(header=False, footer_rows=1)})
    assert [(table.schema.has_names, len(rows)) for table, rows in tables(text, stated)] == [
        (True, 3),
        (False, 2),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["Harbour Office"], [], ["Yearbook"], [], ["2022/2023"], [], ["Order number: 55-12"]],
        [["Table 1", "Calls by port"], ["Table 2", "Calls by size"], ["Table 3", "Calls by flag"]],
        [["Contents"], [], [1, "Calls at each port"], [2, "Calls by the size of ship"], [3, "Calls by flag"]],
        [["Links"], [], ["Ely report", "see the Ely page"], ["Rye report", "see the Rye page"]],
        [["Contents"], [], ["No.", "Title", "Published"]]
        + [[f"{n // 9 + 1}.{n % 9 + 1}", f"Calls at the port of {n}", date(2024, 3, 1)] for n in range(60)],
    ],
    ids=["cover", "captions", "contents", "links", "dated contents"],
)
def test_a_page_about_the_tables_is_none(rows):
    book = xlsx_bytes({"Sheet1": rows, "Ships": [["Port", "Calls"], ["Ely", 5], ["Rye", 7]]})
    assert [table.sheet for table in tables_of(book, "t.xlsx")] == ["Ships"]


def test_dated_records_on_a_sheet_named_index_are_a_table():
    rows = [[n, f"Letter from the port of {n}", date(2024, 3, n)] for n in range(1, 20)]
    (table,) = tables_of(xlsx_bytes({"Index": [["id", "title", "sent"], *rows]}), "t.xlsx")
    assert table.row_count == 19


def test_a_link_beside_the_first_title_does_not_join_stacked_tables():
    def block(title, *link):
        return [
            [title, *link],
            [None, "Spring", "Summer", "Autumn"],
            *([n, 3 * n, 7, 9] for n in (4, 5, 6)),
            [],
        ]

    rows = block("Table 2a: All pupils", *[None] * 6, "Back to contents") + block("Table 2b: Girls")
    assert [table.row_count for table in tables_of(xlsx_bytes({"Ages": rows}), "t.xlsx")] == [3, 3]


def test_a_word_merged_over_all_the_columns_is_a_title(tables):
    ((table, rows),) = tables("Stores,Stores,Stores,Stores\n\n" + STOCK.replace("\n", ",\n"))
    assert (names_of(table), len(rows), table.doubts) == (["item", "count", "price"], 3, ())


@pytest.mark.parametrize("note", ["", " revised later"])
def test_the_name_of_the_keys_above_the_first_section_is_no_row(tables, note):
    ports = "Ely,5.5,6.5\nRye,7.5,8.5\nHull,1.5,2.5\nCork,3.5,4.5\n"
    text = f"Period,2004{note},2009{note}\nReference area,,\nImports,,\n{ports}Exports,,\n{ports}"
    ((_, rows),) = tables(text)
    assert (rows[0][0], len(rows)) == ("Imports", 10)


def test_a_guide_with_lists_of_variables_is_no_table():
    def guide(paragraphs):
        prose = "This file gives the number of calls at each of the ports\n" * paragraphs
        names = "Variable name | Variable description\n" + "".join(
            f"calls_{kind} | Calls by {kind}\n" for kind in ("tugs", "barges", "yachts", "liners", "ferries")
        )
        return "".join(f"File {letter}\n\n{prose}\n{names}\n" for letter in "ABCD")

    assert refusal_of(guide(3), "guide.txt").kind == "not-data"
    assert len(tables_of(guide(1), "guide.txt")) == 4


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("9,Rua Alta, 67,Rio,1200", (9, "Rua Alta, 67", "Rio", 1200)),
        ("9,Elm Way,Ely, Cambs, UK,1200", (9, "Elm Way", "Ely, Cambs, UK", 1200)),
        ("9,Elm Way,North,Ely,1200", (9, "Elm Way,North", "Ely", 1200)),
        ("9,Elm Way,Ely,1,200", (9, "Elm Way", "Ely", 1200)),
    ],
)
def test_an_unquoted_delimiter_is_mended_where_one_place_fits(line, row):
    text = "id,street,town,sum\n" + "".join(f"{n},{n} Mill Lane,Ely,{n}\n" for n in range(8)) + line + "\n"
    table = table_of(text)
    assert (rows_of(text, table)[-1], table.mended_rows, table.ragged_rows) == (row, 1, 0)


@pytest.mark.parametrize("line", ["9,Elm,Way,Rye,12", "9,Elm Way,Rye,12,late", "9,Elm Way"])
def test_a_ragged_row_that_no_one_place_mends_is_counted_and_keeps_its_cells(line):
    text = (
        "id,street,town,sum\n" + "".join(f"{n},{n} Mill Lane,town {n},{n}\n" for n in range(8)) + line + "\n"
    )
    table = table_of(text)
    assert (table.mended_rows, table.ragged_rows, table.cut_short) == (0, 1, False)
    assert ",".join(str(cell) for cell in rows_of(text, table)[-1] if cell is not None) == line


@pytest.mark.parametrize("count", [30, 60_000])
def test_one_very_long_row_costs_one_further_column(count):
    text = "a,b\n" + "1,2\n" * count + ",".join(["3"] * 1000) + "\n" + "1,2\n" * count
    fields, rows = read(text)
    assert (fields, len(rows)) == ("a:integer b:integer", 2 * count + 1)
    assert rows[count] == (3, 3, ",".join(["3"] * 998))


@pytest.mark.parametrize("count", [12, 6000])
def test_fixed_width_text_is_split_where_its_columns_stand(count):
    places = ["ASHBY", "BROOK HILL", "COLE OLD MILL, EAST"]
    rows = [(f"ST{n:05}", n + 0.5, places[n % 3], 1900 + n % 99 if n % 7 else None) for n in range(count)]
    lines = "".join(f"{code}  {height:8}  {place:20} {year or ''}\n" for code, height, place, year in rows)
    text = f"Stations of the northern region\n\ncode       height  place                year\n{lines}"
    assert read(text, "stations.txt") == ("code:string height:float place:string year:integer", rows)


def test_the_scan_and_the_rows_agree_on_what_is_a_comment_among_ragged_rows():
    assert len(read("1,2,a\n# 3,4,b\n5,6,c\n7,8,d,e,f\n9,1,g\n")[1]) == 5


def test_indented_prose_is_not_fixed_width_text():
    text = "".join(f"  {n}.  The party of the first part shall pay.  It is due.\n" for n in range(1, 9))
    assert refusal_of(text, "terms.txt").kind == "not-data"


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("lands.dat", '"Bonaire, Saba","BQ",""\n"Aruba","AW","AA"\n"Chad","TD","CD"\n', 3),
        (
            "bank.xls",
            '"Account","","Sum","Payee account",\n' + '"X1","20","3.5",\n"X1","20","4.5","Y7",\n' * 2,
            4,
        ),
        ("votes.csv", '"id;seat;""sum; net"""\n"1;Ely;5"\n"2;Rye;7"\n', 2),
        ("names.txt", "JAMES   3.318  1\nJOHN    3.271  2\nROBERT  3.143  3\n", 3),
        ("games.xml", "<table><tr><th>Team</th><th>Runs</th></tr><tr><td>Ely</td><td>5</td></tr></table>", 1),
        ("part-m-00000", "1\tEurope\n", 1),
    ],
)
def test_a_plain_table_is_read_under_any_name(name, text, count):
    fields, rows = read(text, name)
    assert (len(rows), len(fields.split(":")) > 2) == (count, True)


def test_details_and_a_row_that_names_the_first_column_are_no_part_of_the_years(tables):
    top = "Time frequency,,Annual\nUnit of measure,,Index\n\nTIME,1996,,1997,,1998,\nGEO (Labels)\n"
    ((table, rows),) = tables(
        top + "Malta,1.5,,1.7,p,1.1,\nPoland,1.6,,1.8,,1.2,\n\nSpecial value\n:,not available\n"
    )
    assert ([name for name in names_of(table) if "column" not in name], len(rows)) == (
        ["TIME", "1996", "1997", "1998"],
        2,
    )


def test_random_tables_come_back_from_among_titles_totals_and_each_other(tables):
    for seed in range(40):
        chance = Random(seed)
        lines, expected = [], []
        for letter in "pqr"[: chance.randint(1, 3)]:
            names = ["place", *(f"{letter}_{word}" for word in ["in", "out", "net"][: chance.randint(2, 3)])]
            rows = [
                (f"{letter}town{'abcdefghij'[n]}", *(chance.randint(1, 900) for _ in names[1:]))
                for n in range(chance.randint(3, 10))
            ]
            sums = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
            lines += chance.choice([[], [[f"Report {letter}"]], [["Yearly report"], ["All ports"], []]])
            lines += [names, *chance.choice([[], [["", *["tonnes"] * len(sums)]], [[]]]), *rows]
            lines += chance.choice([[], [["Total", *sums]], [["", *sums]], [[], ["Grand total", *sums]]])
            lines += [*chance.choice([[], [["Source: our own count"]], [[], ["* estimated"]]]), []]
            expected.append((names, rows))
        text = "".join(",".join(map(str, line)) + "\n" for line in lines)
        assert [(names_of(table), rows) for table, rows in tables(text)] == expected, seed


REGIONS = "North,120,7\nSouth,340,11\nEast,55,2\nWest,210,9\nCoast,18,3\n"


@pytest.mark.parametrize("last", ["Ruritania,743,32", ",743,32", "Grand Total,148.6,6.4", "Skupaj,743,5"])
def test_a_total_is_left_out_under_any_name_that_its_figures_or_its_label_prove(tables, last):
    ((table, rows),) = tables(f"region,people,schools\n{REGIONS}{last}\n")
    assert len(rows) == 5
    assert not table.doubts


def test_subtotals_are_left_out_wherever_their_label_stands(tables):
    group = "".join(f"Ann,sales,York,day,{{year}},{pay}\n" for pay in (10, 25, 40))
    text = "name,team,site,shift,year,pay\n"
    text += "".join(f"{group.format(year=year)},,,,{year} Total,75\n" for year in (2021, 2022))
    ((table, rows),) = tables(text + ",,,,Grand Total,150\n")
    assert len(rows) == 6
    assert table.schema.fields[4].type == "integer"


def test_years_far_apart_name_columns_of_other_figures(tables):
    body = "".join(f"Town {letter},{30000 + at},{41000 - at}\n" for at, letter in enumerate("ABCDEFGH"))
    ((table, _),) = tables("Ward,1981,2019\n" + body)
    assert names_of(table) == ["Ward", "1981", "2019"]


def test_details_above_long_names_are_no_part_of_them(tables):
    days = "".join(f"2023-01-{day:02},{day}.5\n" for day in range(1, 9))
    ((table, _),) = tables("Go back,Sheet one: prices\nSerieskey,RWTC\nDate,Spot price in dollars\n" + days)
    assert names_of(table) == ["Date", "Spot price in dollars"]


def test_the_header_that_r_gives_a_vector_is_one():
    table = table_of(b'"x"\n"Brain"\n"Liver"\n"Lung and airways"\n', "t.csv")
    assert (names_of(table), table.row_count) == (["x"], 3)


def test_a_subtotal_below_a_group_that_has_none_is_left_out_with_the_others(tables):
    group = "A,Ash,10\nA,Elm,25\nA,Oak,40\n,Total,75\n"
    ((_, rows),) = tables("code,town,people\n" + group * 3 + "B,City,5\n" + group + ",Grand Total,305\n")
    assert len(rows) == 13


def test_figures_above_bands_of_age_are_records(tables):
    bands = "".join(f"{age}-{age + 4},{900 + age},{400 + age}\n" for age in range(10, 70, 5))
    ((_, rows),) = tables("Group,North,South\nMales,5120,2480\nFemales,5300,2610\nAge groups, , \n" + bands)
    assert [row[0] for row in rows[:2]] == ["Males", "Females"]


def test_a_matrix_whose_rows_and_columns_have_the_same_numbers_gets_a_question(tables):
    ids = (5312, 5440, 5078, 5558)
    lines = (",".join([str(one), *("1.5" if one == other else "0.25" for other in ids)]) for one in ids)
    ((table, rows),) = tables("\n".join([",5312,5440,5078,5558", *lines]))
    assert (topics_of(table), len(rows)) == (["header"], 5)


FIGURES = "".join(f"Dept {chr(65 + n)},{1100 + n * 211},{n * 7 + 31},{n * 3 + 50}\n" for n in range(8))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Prepared by,Ann Meier,Date,March 2024\nUnit,Plan,Spent,Left\n", "Unit|Plan|Spent|Left"),
        ("Prepared by Ann Meier,,Finance,\n,Q1,,Q2\nUnit,Plan,Spent,Plan\n", "Unit|Q1 Plan|Q1 Spent|Q2 Plan"),
        ("Prepared by,Plan,Spent,Left\n", "Prepared by|Plan|Spent|Left"),
        (
            "Costs,Unnamed: 1,Unnamed: 2,Unnamed: 3\nin euros,,,\nUnit,Plan,Spent,Left\n",
            "Unit|Plan|Spent|Left",
        ),
        ("area,2023,2023,2023\narea,All,Men,Women\n", "area|2023 All|2023 Men|2023 Women"),
        ("area,2025.02,2025.02,2025.03\narea,Men,Women,Men\n", "area|2025.02 Men|2025.02 Women|2025.03 Men"),
        (",,,(millions of\nUnit,Plan,Spent,dollars)\n", "Unit|Plan|Spent|(millions of dollars)"),
    ],
)
def test_only_what_names_the_columns_is_in_their_names(tables, header, names):
    ((table, rows),) = tables(header + FIGURES)
    assert ("|".join(names_of(table)), len(rows), table.doubts) == (names, 8, ())


def test_the_first_section_s_caption_is_no_part_of_the_names(tables):
    ((table, rows),) = tables(f"Unit,2010,2015,2020\n,Both sexes,,\n{FIGURES},Men,,\n{FIGURES}")
    assert (names_of(table), len(rows)) == (["Unit", "2010", "2015", "2020"], 16)


def test_quarters_that_are_numbered_under_their_years_are_names(tables):
    records = "".join(f"Dept {chr(65 + n)}" + f",{40 + n},{17 * n + 9}" * 4 + "\n" for n in range(6))
    ((table, rows),) = tables(",2023,,,,2024,,,\nUnit,1,2,3,4,1,2,3,4\n" + records)
    assert (names_of(table)[4:6], len(rows)) == (["2023 4", "2024 1"], 6)


def test_subtotals_under_their_group_s_name_are_left_out(tables):
    groups = "".join(
        f"{state},Ash,van,{n},each,Leeds\n,Elm,bus,{n + 2},each,York\n{state},,,{2 * n + 2},,\n"
        for n, state in enumerate(["AL", "AR", "CA", "CO"], 3)
    )
    ((_, rows),) = tables(f"state,county,item,count,unit,depot\n{groups}Summary,,,44,,\n")
    assert [row[1] for row in rows] == ["Ash", "Elm"] * 4


def test_records_above_the_first_caption_stay_records(tables):
    ((table, rows),) = tables(f"Unit,2010,2015,2020\nAll,9000,800,700\n,Women,,\n{FIGURES},Men,,\n{FIGURES}")
    assert (names_of(table), len(rows)) == (["Unit", "2010", "2015", "2020"], 17)


def test_figures_under_a_name_that_spans_their_columns_are_names(tables):
    ((table, rows),) = tables(
        "client,town,packs,Tax,\n,,,10%,20%\nAda,Ely,3,1.5,2.5\nBo,Rye,7,4.5,1.5\nCem,Hull,5,2.5,8\n"
    )
    assert (names_of(table)[3:], len(rows), table.doubts) == (["Tax 10%", "Tax 20%"], 3, ())


def test_totals_that_both_open_and_close_a_report_are_no_rows(tables):
    records = "Ada,Ely,3,1.5\nBo,Rye,7,4.5\nCem,Hull,5,2.5\nDora,Bath,9,1\n"
    ((table, rows),) = tables(
        f"client,town,packs,sum\nBuyers,,24,9.5\n  North,,24,9.5\n{records}Total,,24,9.5\nOutlets,4,,\n"
    )
    assert ([row[0] for row in rows], table.doubts) == (["Ada", "Bo", "Cem", "Dora"], ())


@pytest.mark.parametrize("label", ["Total {}", "{} Total"])
def test_a_pivot_tables_subtotals_are_no_rows_though_they_only_count(tables, label):
    groups = (
        f"{area},{area}by,1{n}\n,{area}ham,2{n}\n,{area}ton,3{n}\n{label.format(area)},,,3\n"
        for n, area in enumerate(("North", "South"))
    )
    ((_, rows),) = tables(f"area,town,code,count\n{''.join(groups)}Grand Total,,,6\n")
    assert len(rows) == 6


@pytest.mark.parametrize(("record", "count"), [("0.5,1.25,2.5,0.75,3.5\n", 6), ("2,1,5,3,4\n", 7)])
def test_a_last_row_that_numbers_the_columns_is_no_row_unless_it_may_be_a_ranking(tables, record, count):
    ((_, rows),) = tables("load,drive,wait,fly,land\n" + record * 6 + "1,2,3,4,5\n")
    assert len(rows) == count


def test_one_name_under_all_the_others_is_a_question(tables):
    ((table, rows),) = tables(
        "First site,Second site\nAddress,Address\nMill Lane,High Street\nThe Quay,Park Road\nElm Row,Wharf\n"
    )
    assert (len(rows), topics_of(table)) == (4, ["header-rows"])


def test_a_shorter_table_that_repeats_a_label_of_its_neighbour_is_its_own():
    right = ["0,1.5", "2,2.5", "0,3.5", *[","] * 4]
    text = "state,age,deaths,,age,risk\n" + "".join(
        f"Ohio,under {n + 1},{n * 7},,{cells}\n" for n, cells in enumerate(right)
    )
    assert [table.row_count for table in tables_of(as_workbook(text), "t.xlsx")] == [7, 3]


SHOPS = "".join(f"Town {chr(65 + at)},{900 + 37 * at},{3 + at % 4},{20 - at}\n" for at in range(12))


@pytest.mark.parametrize(
    "top",
    [
        "town,people,schools,shops\n0,1,2,3\n",
        "Sum of staff,Column Labels,,\nRow Labels,201516,201617,201718\n",
    ],
)
def test_neither_the_numbers_of_columns_nor_a_pivot_caption_name_them(tables, top):
    ((table, rows),) = tables(top + SHOPS)
    assert (len(rows), table.doubts) == (12, ())
    assert names_of(table) in (
        ["town", "people", "schools", "shops"],
        ["Row Labels", "201516", "201617", "201718"],
    )


@pytest.mark.parametrize(
    "notes",
    [
        "https://example.org/towns\n",
        "__________\n© The county\n",
        "\nFootnotes\n1,North\n2,South\nRounding,To the nearest five\n",
        "County Office for Trade Statistics\nAmt der Grafschaft für den Handel\n",
    ],
)
def test_notes_without_a_mark_of_their_own_are_no_rows(tables, notes):
    towns = SHOPS.replace("Town A", "Saint Mary in the Marsh with Hope All Saints")
    ((table, rows),) = tables("town,people,schools,shops\n" + towns + notes)
    assert (len(rows), table.doubts) == (12, ())


def test_a_phrase_alone_under_names_of_one_word_is_a_note(tables):
    lines = "".join(f"answer_{at},What was said of item {at}\n" for at in range(20))
    ((table, rows),) = tables(f"Variable,Label\n{lines}Variables in the working file,\n")
    assert (len(rows), table.doubts) == (20, ())


def test_rounded_sums_under_a_period_in_place_of_a_number_are_a_total(tables):
    weeks = "".join(f"{week},{1000 + 7 * week},{300 + week * week}\n" for week in range(1, 11))
    ((table, rows),) = tables(f"week,deaths,births\n{weeks}1 January to 10 March,10390,3386\n")
    assert (len(rows), table.doubts) == (10, ())


def test_rows_of_yes_and_no_start_no_table(tables):
    text = (
        f"town,people,schools,shops\n{SHOPS}Further details\nCounted,Yes,Yes,Yes\nChecked,No,No,Yes\n{SHOPS}"
    )
    ((table, _),) = tables(text)
    assert names_of(table) == ["town", "people", "schools", "shops"]


def test_a_long_number_with_a_letter_alone_in_its_row_is_no_caption():
    lines = "".join(f"Fund {at},Roads,{300_368_000 + at}\n" for at in range(12))
    assert len(read(f"fund,use,item\n{lines},,300389460z\n{lines}")[1]) == 25


def test_a_row_is_mended_though_its_postcode_has_a_letter_as_some_others_do():
    lines = "".join(f"{at},Mill Lane {at},Leeds,{'S-' * (at == 3)}{5000 + at}\n" for at in range(12))
    assert read(f"id,street,town,zip\n{lines}12,Rue Haute, 25,Mons,B-7000\n")[1][-1][1] == "Rue Haute, 25"


def test_tables_side_by_side_are_parted_though_each_ends_with_a_total():
    def side(count):
        return [
            ["No", "Town", "Rate"],
            *([at + 1, f"Town {at}", 0.5] for at in range(count)),
            [None, "Grand Total", 0.5],
        ]

    rows = [[*left, None, *right] for left, right in zip_longest(side(5), side(9), fillvalue=[None] * 3)]
    assert [table.row_count for table in tables_of(xlsx_bytes({"Data": rows}), "t.xlsx")] == [5, 9]


@pytest.mark.parametrize(
    ("top", "key", "names"),
    [
        (",sold,sold\n,sum,mean\nname,,\n", "Shop ", ["name", "sold sum", "sold mean"]),
        ("Price,Close,High\nTicker,ACME,ACME\nDate,,\n", "2024-01-", ["Date", "Close", "High"]),
    ],
)
def test_the_name_that_pandas_writes_below_the_others_names_the_first_column(tables, top, key, names):
    ((table, rows),) = tables(top + "".join(f"{key}{at},{at * at},{at}.5\n" for at in range(10, 20)))
    assert (names_of(table), len(rows)) == (names, 10)


def test_the_greatest_and_least_figures_are_no_records(tables):
    ((table, rows),) = tables(f"town,people,schools,shops\n{SHOPS}Max,1307,6,20\nMin,900,3,9\n")
    assert (len(rows), table.doubts) == (12, ())


def test_totals_marked_in_a_column_of_their_own_need_not_add_up(tables):
    groups = (
        "".join(f",{land},Cause {at},{at + 10}\n" for at in range(5)) + f"Total,{land},,99\n"
        for land in "NSW"
    )
    ((table, rows),) = tables("Notes,State,Cause,Deaths\n" + "".join(groups))
    assert (len(rows), table.doubts) == (15, ())


def test_titles_with_a_remark_beside_them_stay_out_of_the_names(tables):
    top = "Weekly figures,,Shaded in spring,,Others are plain\nMay to August,,Shaded in summer,,\n\n"
    ((table, _),) = tables(f"{top}town,people,schools,shops,\n{SHOPS}")
    assert names_of(table) == ["town", "people", "schools", "shops"]


def test_a_grand_total_ends_its_table_though_the_next_has_the_same_header(tables):
    pivot = "Row Labels,Count,Mean\nHouse,74,2.5\nFlat,159,7.5\nBarn,2,1.5\nGrand Total,235,5.9\n\n"
    assert [len(rows) for _, rows in tables(pivot * 2)] == [3, 3]


def test_words_beside_an_empty_corner_name_a_grid_of_marks(tables):
    ((table, rows),) = tables(",RFT,BMM,MMS\nPlanning,x,,\nMethods,,x,\nWriting,,,x\nReview,x,,\n")
    assert (names_of(table)[1:], len(rows)) == (["RFT", "BMM", "MMS"], 4)


@pytest.mark.parametrize(("first", "is_header"), [("Watched,Spared", True), ("Acre,Alba", False)])
def test_words_that_break_the_alphabetical_order_of_their_columns_name_them(tables, first, is_header):
    lines = "".join(f"{letter}land,{letter}ia\n" for letter in "BCDEFGHIJ")
    ((table, _),) = tables(f"{first}\n{lines}")
    assert table.schema.has_names is is_header


@pytest.mark.parametrize("made_up", ["Column1,Column2,Column3,Column4", "0,1,2,3"])
def test_made_up_names_above_the_true_ones_are_left_out(tables, made_up):
    ((table, rows),) = tables(f"{made_up}\ntown,count,score,rank\n{SHOPS}")
    assert (names_of(table), len(rows), table.doubts) == (["town", "count", "score", "rank"], 12, ())


def test_pivot_tables_side_by_side_are_parted_though_they_are_equally_long():
    rows = [
        ["Region", "Sum", None, "Month", "Count"],
        ["East", 5, None, "May", 1],
        ["West", 7, None, "June", 2],
    ]
    rows.append(["Grand Total", 12, None, "Grand Total", 3])
    assert [table.row_count for table in tables_of(xlsx_bytes({"Data": rows}), "t.xlsx")] == [2, 2]


MILLS = [(f"Mill {chr(65 + at)}", 40 + at * 7 % 11, 300 - at * 13 % 17, 9 + at * 5 % 7) for at in range(9)]


def as_lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_a_row_that_letters_and_numbers_the_columns_leaves_the_names_above_it(tables):
    body = as_lines((*mill, mill[1] + 3, mill[2] - 8) for mill in MILLS)
    ((table, rows),) = tables(f"Mills\n,Staff,,Output,,\n,men,women,flour,bran,oats\na,1,2,3,4,5\n{body}")
    assert (names_of(table)[1:4], len(rows), table.doubts) == (
        ["Staff men", "Staff women", "Output flour"],
        9,
        (),
    )


def test_a_first_row_that_counts_on_is_a_header_though_the_count_slips(tables):
    count = [*range(1, 9), *range(7, 15)]
    body = as_lines([(row * 31 + place * 17) % 97 for place in range(16)] for row in range(6))
    ((table, rows),) = tables(as_lines([count]) + body)
    assert (names_of(table)[:2], len(rows)) == (["1", "2"], 6)


def test_a_title_repeated_over_some_columns_names_none(tables):
    body = "".join(f"v{at},Label {at},Survey,,,,,\n" for at in range(6))
    ((table, rows),) = tables(
        "Book of codes," * 3 + ",,,,\nname,label,source,note,type,unit,group,rule\n" + body
    )
    assert (names_of(table)[:2], len(rows)) == (["name", "label"], 6)


def test_a_section_letter_above_numbered_classes_is_a_record_and_no_unit(tables):
    body = "".join(f"0{at},A0{at},Crops of kind {at}\n" for at in range(1, 9))
    ((table, rows),) = tables("code,key,title\nA,A,Farming and fishing\n" + body)
    assert (names_of(table), len(rows)) == (["code", "key", "title"], 9)


def test_partial_totals_that_divide_the_total_are_left_out_with_it(tables):
    body = "desk,1,100\nlamp,2,30\nchair,4,70\nclerk,1,900\nporter,2,500\n"
    ((table, rows),) = tables(f"item,count,cost\n{body}Total wages,,1400\nTotal goods,,200\nTotal,,1600\n")
    assert (len(rows), table.doubts) == (5, ())


def test_a_grand_total_with_no_label_is_left_out_below_subtotals(tables):
    body = "Cars,Petrol,50,61\n,Diesel,20,12\n,Total,70,73\nVans,Petrol,7,9\n,Diesel,31,40\n,Total,38,49\n"
    ((_, rows),) = tables(f"kind,fuel,new,used\n{body},,108,122\n")
    assert len(rows) == 6


def test_a_sum_beside_an_unknown_word_in_a_nearly_empty_row_is_a_total(tables):
    body = "".join(
        f"{at},2024-03-0{at},{cost},Firm {at},Ayr\n" for at, cost in enumerate((4400, 2210, 2290), 1)
    )
    ((_, rows),) = tables(f"id,day,amount,firm,town\n{body},Jimla,8901,,\n")
    assert len(rows) == 3


def test_empty_lines_padded_with_another_delimiter_are_no_rows():
    lines = "".join("\t".join(map(str, mill)) + "\n,,\n" for mill in MILLS)
    (table,) = tables_of(f"mill\tstaff\tsacks\tcarts\n,,\n{lines}".encode(), "t.csv")
    assert (table.row_count, table.ragged_rows) == (9, 0)
