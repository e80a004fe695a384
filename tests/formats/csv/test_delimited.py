import bz2
import gzip
import io
import lzma
from datetime import date

import pyarrow
import pytest

from catalog_gui.formats.csv import delimiters
from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry
from catalog_gui.model.settings import Classifier
from tests.formats.text_files import fields_of, read, refusal_of, rows_of, table_of, tables_of

CLEAN = "item,count,price\nbolt,3,1.5\nnut,40,0.25\nwasher,7,2.0\n"
FIELDS = "item:string count:integer price:float"
ROWS = [("bolt", 3, 1.5), ("nut", 40, 0.25), ("washer", 7, 2.0)]
HEADER, BODY = CLEAN.split("\n", 1)

SAVED_AGAIN = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "ctrl-a": CLEAN.replace(",", "\x01"),
    "double pipes": CLEAN.replace(",", "||"),
    "carets": CLEAN.replace(",", "^"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces before quotes": CLEAN.replace(",", ", ").replace("count", '"count"'),
    "single quotes": "".join("'" + line.replace(",", "','") + "'\n" for line in CLEAN.splitlines()),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Stock, as counted\n\n" + CLEAN,
    "padded title": "Stock,,\n,,\n" + CLEAN,
    "details": "Site:,Leeds,\nDate:,2024-01-31,\n,,\n" + CLEAN,
    "details as wide as the table": "From:,2024-01-01,to date\nBy:,Ada,Leeds\n" + CLEAN,
    "details with no gap": "Site,Leeds\nClerk,Ada\n" + CLEAN,
    "comments": "# made by a tool, version 2, build 7\n# units: none\n" + CLEAN,
    "paragraphs of comments": "# Parts, counted, in 1990, by hand\n#\n# Sold, 12, then\n# Kept, 14, later\n"
    "# Lost, 3, in all\n#\n# See the ledger, page 4\n" + CLEAN,
    "titles set off to the right": "".join(f"{'':30}{line}\n" for line in ("LEEDS", "Stock, daily", "Pieces"))
    + CLEAN,
    "a comment within": CLEAN.replace("nut", "# checked\nnut"),
    "a header as a comment": "# " + CLEAN,
    "group names": "Part,Figures,\n" + CLEAN,
    "units": f"{HEADER}\n,pieces,EUR\n{BODY}",
    "one unit": f"{HEADER}\n,,$\n{BODY}",
    "a rule under the header": f"{HEADER}\n----,-----,-----\n{BODY}\n(3 rows affected)\n",
    "markdown": "|item|count|price|\n|---|---|---|\n"
    + "".join(f"|{r.replace(',', '|')}|\n" for r in BODY.split()),
    "total": CLEAN + "Total,50,3.75\n",
    "total and notes": CLEAN + ",,\nGrand total,50,\n\nSource: our count,,\nPrices without tax\n",
    "a total above many empty rows": CLEAN + "Total,50,3.75\n" + ",,\n" * 500,
    "footnote": CLEAN + "* estimated,,\n",
    "empty rows": CLEAN.replace("nut", "\n,,\n  \nnut") + ",,\n,,\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "offset": ",,,\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "joined files": CLEAN.replace("nut", f"{HEADER}\nnut"),
    "joined files with marks": CLEAN.replace("washer", f"\ufeff{HEADER}\nwasher"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "end of file mark": CLEAN + "\x1a",
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pyarrow.compress(CLEAN.encode(), "zstd", asbytes=True),
    "lz4": pyarrow.compress(CLEAN.encode(), "lz4", asbytes=True),
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
@pytest.mark.parametrize("name", ["stock.CSV", "stock.txt"])
def test_a_table_saved_another_way_reads_the_same(way, name):
    assert read(SAVED_AGAIN[way], name) == (FIELDS, ROWS)


@pytest.mark.parametrize(
    ("text", "fields", "count"),
    [
        ("1,2\n3,4\n", "column_1:integer column_2:integer", 2),
        ("ada,36\nbob,41\n", "column_1:string column_2:integer", 2),
        ("1,5;2,5\n3,5;4,25\n", "column_1:float column_2:float", 2),
        ("ada,a@b.org\nbob,b@b.org\n", "column_1:string column_2:string", 2),
        ("oak,tree\nash,tree\nfern,herb\n", "column_1:string column_2:string", 3),
        ("plant,habit\nash,tree\nfern,herb\n", "plant:string habit:string", 2),
        ("land,2019,2020\nPeru,15,17\nChad,9,8\n", "land:string 2019:integer 2020:integer", 2),
        ("2019,2020\n1.5,1.7\n9,8\n", "2019:float 2020:float", 2),
        ("ada,1990,2020\nbob,1985,2001\n", "column_1:string column_2:integer column_3:integer", 2),
        ("land,1/22/20,1/23/20\nPeru,0,1\n", "land:string 1/22/20:integer 1/23/20:integer", 1),
        (",0,1\n0,5,6\n1,7,8\n", "column_1:integer 0:integer 1:integer", 2),
        (",price\n0,1.5\n1,2.5\n", "column_1:integer price:float", 2),
        ('"a","b"\n"x",1,2\n"y",3,4\n', "column_1:string a:integer b:integer", 2),
        ("#,name\n1,ada\n2,bob\n", "#:integer name:string", 2),
        ("id,id, ,id_2\n1,2,3,4\n", "id:integer id_3:integer column_3:integer id_2:integer", 1),
        ("a,b,c\n1,2\n3,4,5,6\n7,8,9\n", "a:integer b:integer c:integer column_4:integer", 3),
        ("a,b,c\n1,,\n2,,\n3,,x\n4,,\n", "a:integer b:null c:string", 4),
        ("name,age\nada,36\nbob,\n", "name:string age:integer", 2),
        ("a,b\n", "a:null b:null", 0),
        ("name\nada\nbob\n", "name:string", 2),
        ("name\nAda King\nSmith, Bob\nCy Young\nDi Ross\n", "name:string", 4),
        ("price\n1,5\n2,25\n3\n", "price:float", 3),
        ("seen\n2024-01-31 10:00\n2024-02-01 11:30\n", "seen:timestamp", 2),
        ("7\n8\n9\n", "column_1:integer", 3),
        ("tags,n\na;b;c;d,1\ne;f;g;h,2\n", "tags:string n:integer", 2),
        ("kind,n\nTotal,5\nA,2\nTotal,7\n", "kind:string n:integer", 3),
        ("Station,Leeds\nSince,1990\n\ntime,level\n1,2.5\n2,2.6\n", "time:integer level:float", 2),
        ("id,a,b\n1,2,3\n4,5,6\nTRAILER,2\n", "id:integer a:integer b:integer", 2),
        (
            ",2023,,2024,\nland,in,out,in,out\nPeru,1,2,3,4\nChad,5,6,7,8\n",
            "land:string 2023 in:integer 2023 out:integer 2024 in:integer 2024 out:integer",
            2,
        ),
        (",b,,b\n1,x,1.5,y\n2,z,2.5,w\n", "column_1:integer b:string column_3:float b_2:string", 2),
        ("a,b\n(in g),(in m)\n1,2\n", "a:integer b:integer", 1),
        ("1,2\n1,2,3,4\n", "column_1:integer column_2:integer column_3:integer column_4:integer", 2),
        ("state,code\nOhio,OH\nIowa,IA\nState of New York,\n", "state:string code:string", 3),
        ("id,n\nA1,1\nA2,2\n\nA3,\n", "id:string n:integer", 3),
        ("Name,Value\nName,Bob\nCity,Ely\n", "Name:string Value:string", 2),
        ("shop,2024-01,2024-02\na,2,3\nb,4,5\n", "shop:string 2024-01:integer 2024-02:integer", 2),
        ("gene,0.5,1.0\na,5,6\nb,8,9\n", "gene:string 0.5:integer 1.0:integer", 2),
        ("id,,\n1,2,3\n4,5,6\n", "id:integer column_2:integer column_3:integer", 2),
        ("day,n\n2024-01-01,2\n2024-01-02,3\nAverage,2.5\n", "day:date n:integer", 2),
        ("Street address\n12 Main\n14 High\n16 Low\n17 Mid\n", "Street address:string", 4),
        ("text\nHello, world\nBye, now\n", "text:string", 2),
        ("No,Name\n1,ada\n2,bob\n", "No:integer Name:string", 2),
        ("Yes,No\n10,2\n7,5\n", "Yes:integer No:integer", 2),
        ("ada,uk,no\nbob,uk,yes\ncy,fr,no\n", "column_1:string column_2:string column_3:boolean", 3),
        ("site,10,20,50\n" + "a,1.5,2.5,0.5\n" * 3, "site:string 10:float 20:float 50:float", 3),
        ("meter,00:00,00:30\na,1,2\nb,3,4\n", "meter:string 00:00:integer 00:30:integer", 2),
        ("[id],[name]\n1,ada\n", "[id]:integer [name]:string", 1),
    ],
)
def test_the_header_and_the_data_are_those_that_a_person_sees(text, fields, count):
    found, rows = read(text)
    assert (found, len(rows)) == (fields, count)


def test_a_name_is_trimmed_and_its_physical_name_is_not():
    fields = table_of('id, name ,"unit\nprice"\n1,a,2\n').schema.fields
    assert [(field.name, field.physical_name) for field in fields] == [
        ("id", "id"),
        ("name", " name "),
        ("unit price", "unit\nprice"),
    ]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('n,t\n1,"a ""b"", c"\n2,"d\r\ne"\n', ['a "b", c', "d\r\ne"]),
        ('n,t\n1,"a \\"b\\", c"\n2,C:\\temp\n3,\\N\n', ['a "b", c', "C:\\temp", None]),
        ('n,t\n1,"C:\\temp\\"\n2,"b"\n', ["C:\\temp\\", "b"]),
        ("n,t\n1,a\\,b\n2,c\n", ["a,b", "c"]),
        ('n\tt\n1\t"open\n2\t5" pipe\n3\tc\n', ['"open', '5" pipe', "c"]),
        ("n,t\n1,'s-Hertogenbosch\n2,O'Neil\n", ["'s-Hertogenbosch", "O'Neil"]),
        ("n,t\n1,NA\n2,None\n3,FR\n", ["NA", "None", "FR"]),
    ],
)
def test_text_comes_back_as_it_was_meant(text, values):
    assert [row[1] for row in read(text)[1]] == values


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Année Genève Besançon Orléans février déjà"),
        ("cp1252", "Größe München Köln Düsseldorf Straße Gebühr"),
        ("cp1252", "año Málaga León dirección España teléfono"),
        ("cp1250", "Miejscowość Łódź Kraków Gdańsk Poznań Częstochowa"),
        ("cp1251", "Город Москва Самара Казань Пермь Новосибирск"),
        ("cp932", "商品名 東京 大阪 りんご みかん 在庫あり"),
        ("gbk", "城市 北京 上海 广州 深圳 中华人民共和国"),
        ("big5", "城市 臺北市 高雄市 臺中市 新竹縣 中華電信"),
        ("cp949", "도시 서울 부산 대구 인천 대한민국"),
    ],
)
def test_code_pages_are_read(encoding, words):
    name, *values = words.split()
    text = f"id;{name}\n" + "".join(f"{n};{value}\n" for n, value in enumerate(values * 3))
    assert read(text.encode(encoding)) == (f"id:integer {name}:string", list(enumerate(values * 3)))


def test_figures_aligned_with_tabs_and_spaces_under_a_title_are_a_table():
    lines = [f"{1990 + n}{chr(9) * (n % 3)}  {n}.5 {n}\n" for n in range(20)]
    fields, rows = read("SUNSPOTS\nyear mean days\n" + "".join(lines), "sun.dat")
    assert (fields, rows[-1]) == ("year:integer mean:float days:integer", (2009, 19.5, 19))


@pytest.mark.parametrize("mark", ",\t|")
def test_short_rows_under_a_header_are_a_table_under_any_suffix(mark):
    text = "id,name,note\n1,a\n2,b,late\n3,c\n4,d,paid\n".replace(",", mark)
    assert fields_of(table_of(text, "list.txt")) == "id:integer name:string note:string"


def test_codes_and_figures_between_spaces_need_no_header():
    assert read("001 36.5\n002 36.7\n003 36.9\n", "a.dat")[1] == [("001", 36.5), ("002", 36.7), ("003", 36.9)]


def large(last="", middle="", row="{0},plain text,2024-01-31\n", count=12_000):
    rows = [row.format(n) for n in range(count)]
    return "".join(["id,note,day\n", *rows[: count // 2], middle, *rows[count // 2 :], last])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_value_at_the_end_of_a_large_file_widens_its_column(encoding):
    table = table_of(large("0.5,é,2024-01-31 10:00\n").encode(encoding))
    assert fields_of(table) == "id:float note:string day:timestamp"
    assert table.sampled
    assert table.row_estimate == pytest.approx(12_000, rel=0.05)


def test_the_end_is_found_when_it_starts_within_quotes():
    row = '{0},"' + "x,y,z\n" * 300 + '",2024-01-31\n'
    text = large("007,a,2024-01-31\n", row=row, count=1500)
    fields, rows = read(text)
    assert fields == "id:string note:string day:date"
    assert len(rows) == 1501
    assert {row[1] for row in rows} == {"x,y,z\n" * 300, "a"}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_large_file_streams_without_its_title_and_total(pack):
    _, rows = read(pack(("Report\n\n" + large("Total,,\n\nSource: us\n", count=150_000)).encode()))
    assert [row[0] for row in rows] == list(range(150_000))


@pytest.mark.parametrize(
    ("middle", "row"),
    [
        ("x1,odd,2024-01-31\n", ("x1", "odd", date(2024, 1, 31))),
        ("?,odd,NULL\n", ("?", "odd", None)),
        ("-1,odd,2024-02-30\n", (-1, "odd", "2024-02-30")),
        ('-1,"a \\"b\\", c",2024-01-31\n', (-1, 'a "b", c', date(2024, 1, 31))),
        ("-1,odd,2024-01-31,more\n", (-1, "odd", date(2024, 1, 31), "more")),
        ("-1,Genève déjà février,2024-01-31\n", (-1, "Genève déjà février", date(2024, 1, 31))),
    ],
)
def test_what_the_sample_missed_is_not_lost(middle, row):
    fields, rows = read(large(middle=middle).encode("cp1252"))
    assert fields == "id:integer note:string day:date"
    assert (len(rows), rows[6000]) == (12_001, row)


def test_a_character_cut_by_the_sample_does_not_change_the_encoding():
    for shift in range(3):
        text = "id,note\n0," + "x" * shift + "\n" + "".join(f"{n},日本語の文章\n" for n in range(9000))
        assert table_of(text).dialect.encoding == "utf-8"


def test_twenty_thousand_columns_are_read():
    names = [f"gene_{n}" for n in range(20_000)]
    text = ",".join(names) + "\n" + (",".join(["0.125"] * 20_000) + "\n") * 12
    table = table_of(text)
    assert [field.name for field in table.schema.fields] == names
    assert {field.type for field in table.schema.fields} == {"float"}


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a," * 60_000 + "\n" + "1," * 60_000, "column limit"),
        ('a,b\n1,"' + "x" * 11_000_000, "sample size limit"),
    ],
    ids=["columns", "sample"],
)
def test_a_file_past_a_limit_is_refused_by_its_name(text, limit):
    assert limit in refusal_of(text, "big.csv").reason


def long_report(cell):
    """Its subtotals have a scan go through all of it."""
    group = "".join(f"North,Shop number {at},{at}\n" for at in range(20)) + "Subtotal,,190\n"
    return f"region,shop,sold\n{group * 400}South,{cell},1\nSubtotal,,1\n{group * 400}"


def test_a_scan_that_goes_through_a_report_stops_at_a_value_past_the_limit(monkeypatch):
    monkeypatch.setattr(delimiters, "MAX_VALUE_BYTES", 2_000_000)
    assert "single value limit" in refusal_of(long_report("x" * 11_000_000), "big.csv").reason


def test_a_quoted_value_of_many_chunks_is_read_whole_and_not_split_again_with_each(monkeypatch):
    lengths, split = [], delimiters.split

    def measured(text, *arguments, **options):
        lengths.append(len(text))
        return split(text, *arguments, **options)

    monkeypatch.setattr(delimiters, "split", measured)
    monkeypatch.setattr("catalog_gui.formats.csv.rows.split", measured)
    value = "a remark, of some length, which goes on and on\n" * 250_000 + "and ends"
    text = long_report(f'"{value}"')
    rows = rows_of(text, table_of(text, "big.csv"))
    assert (len(rows), rows[8000] == ("South", value, 1)) == (16_001, True)
    assert sum(lengths) < 7 * len(text)  # By the scan, and for the rows.


def test_a_large_file_is_read_once_at_each_end():
    class Counting(io.BytesIO):
        sizes = ()

        def read(self, size=-1):
            self.sizes += (size,)
            return super().read(size)

    file = Counting(large(count=100_000).encode())
    read_tables(file, FileEntry("big.csv"))
    assert len(file.sizes) == 2
    assert sum(file.sizes) <= 128 * 1024


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_stream_that_cannot_seek_is_read(pack):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

        def seek(self, *_):
            raise io.UnsupportedOperation

    data = pack(large().encode())
    (table,) = read_tables(Pipe(data), FileEntry("big.csv", len(data)), [Classifier("other", "xml")] * 2)
    assert fields_of(table) == "id:integer note:string day:date"
    assert sum(batch.num_rows for batch in read_rows(Pipe(data), table)) == 12_000


def test_equal_files_share_their_schema_and_dialect():
    one, other = table_of(CLEAN), table_of(CLEAN + "pin,1,0.5\n")
    assert one.schema is other.schema
    assert one.dialect is other.dialect
    assert rows_of(CLEAN, other) == ROWS


@pytest.mark.parametrize("filler", "-a")
def test_a_long_run_of_one_character_under_the_header_is_a_value(filler):
    value = filler * 400_000 + "x"
    assert read("id,1/2/20,1/3/20\n" + f"a,{value},b\n" * 2)[1] == [("a", value, "b")] * 2


def test_spaces_before_quoted_values_are_dropped_though_the_header_has_none():
    _, rows = read('"land","code","north"\n"Chad", "TD", "15"\n"Peru", "PE", "-10.5"\n')
    assert rows == [("Chad", "TD", 15), ("Peru", "PE", -10.5)]


@pytest.mark.parametrize(
    "line",
    [lambda n: f"1998{n:02}ALDEPARTMENT{n * 37:06}X", lambda n: f"{n} " + " ".join(["0.5"] * (2 + n % 7))],
    ids=["columns that touch", "figures in rows of many widths"],
)
def test_lines_of_data_whose_columns_are_not_found_are_unsupported_and_not_passed_over(line):
    with pytest.raises(Unreadable, match="look like data") as refusal:
        tables_of("".join(line(n) + "\n" for n in range(40)), "a.dat")
    assert refusal.value.failure.kind == "unsupported"


def test_a_list_of_codes_is_a_table_under_any_suffix():
    (table,) = tables_of("sh600075\nsh600078\nsz000510\nsz000523\n", "a.txt")
    assert (table.row_count, table.doubts) == (4, ())


def test_prompts_set_off_above_aligned_figures_are_no_table():
    prompts = ("STATION NAME : UPPER WEIR", "LAT: 6.9N  LON: 8.1E  ELEV: 3M", "ELEMENT : Rain, by the month")
    text = "".join(f"{'':30}{line}\n" for line in (*prompts, "Gaps are coded as -9.9"))
    text += "\n  YEAR   JAN   FEB\n\n" + "".join(f"  {1990 + n}   1.5   2.5\n" for n in range(30))
    assert fields_of(table_of(text, "rain.dat")) == "YEAR:integer JAN:float FEB:float"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("village\tlocal name\t\nEly\tgull\t\nRye\tmew\tchecked\nHull\tcob\nYork\tmaw\t\t\t\n", 4),
        ("file name, contents\n" + "".join(f"{n}.csv, Counts of the {n} ward\n" for n in "abcd"), 4),
        ("Plot (old),Plot (new)\n" + "".join(f"a{n}x,b{n}y\n" for n in range(4)), 4),
        ("id,shoots\n" + "".join(f"oak_{n},\n" for n in range(4)), 4),
        ("".join(f"Flood in ward {n},https://example.org/news?id={n}\n" for n in range(12)), 12),
        ("".join(f"AB{n}.1\tOak (red)" + "\t" * (n % 3) + "\n" for n in range(12)), 12),
        ("".join(f"{word} {len(word)}\n" for word in ("a", "an", "the", "some") * 3), 12),
    ],
    ids=range(7),
)
def test_columns_of_words_are_a_table_under_any_suffix(text, count):
    assert len(read(text, "list.txt")[1]) == count


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{'x' * n}   Common oak{'s' * n}   Trees\n" for n in range(1, 8)),
        "".join(f"{letter}\b{letter}" for letter in "win") + " p\bpt\bts\bs\n" + "  1  83\n  0 105\n" * 9,
        "0.5 " * 30,
    ],
    ids=["words between wide gaps", "overstruck names", "one line of figures"],
)
def test_other_lines_like_a_table_are_unsupported_too(text):
    assert refusal_of(text, "a.txt").kind == "unsupported"


def test_lines_that_repeat_their_words_around_a_figure_are_no_table():
    assert refusal_of("".join(f"Door opened after {n}\n" for n in range(20)), "a.txt").kind == "not-data"


def test_names_and_units_that_both_start_as_comments_are_the_header():
    text = "#YY  DD WSPD\n#yr  dy m/s\n" + "".join(f"2020 {10 + n} 5.1\n" for n in range(9))
    fields, rows = read(text, "buoy.txt")
    assert (fields, len(rows)) == ("YY yr:integer DD dy:integer WSPD m/s:float", 9)
