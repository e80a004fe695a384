import gzip
import io
import json
from datetime import date
from decimal import Decimal

import pyarrow
import pyarrow.parquet
import pytest

from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Classifier
from tests.formats.text_files import fields_of, read, tables_of

TEAMS = {
    "users": [{"id": 1}, {"id": 2}, {"id": 3}],
    "teams": [{"team": "a", "size": 2}, {"team": "b", "size": 9}],
}
SHOP = "<shop><item><a>1</a></item><item><a>2</a></item><staff><clerk><name>Ada</name></clerk></staff></shop>"


@pytest.mark.parametrize(
    ("content", "stated", "fields", "rows"),
    [
        (
            "1^Lyon,Rhone\n",
            {"delimiter": "^", "header": False, "columns": ("id", "place")},
            "id:integer place:string",
            [(1, "Lyon,Rhone")],
        ),
        ('a||b\n1||"x||y"\n', {"delimiter": "||"}, "a:integer b:string", [(1, "x||y")]),
        ("a,b\n1,~x,y~\n", {"quote": "~"}, "a:integer b:string", [(1, "x,y")]),
        ('a,b\n1,"x"\n', {"quote": ""}, "a:integer b:string", [(1, '"x"')]),
        ("a,b\n1,x?,y\n", {"escape": "?"}, "a:integer b:string", [(1, "x,y")]),
        ("x,y\n1,2\na,b\n3,4\n", {"skip_rows": 2}, "a:integer b:integer", [(3, 4)]),
        ("1,2\n3,4\n", {"header": True, "files": "*.dat"}, "1:integer 2:integer", [(3, 4)]),
        ("a,b\n1,é\n".encode("cp500"), {"encoding": "cp500"}, "a:integer b:string", [(1, "é")]),
        (json.dumps(TEAMS), {"records": "$.teams"}, "team:string size:integer", [("a", 2), ("b", 9)]),
        (json.dumps(TEAMS), {"records": "$..teams[?(@.size > 5)]"}, "team:string size:integer", [("b", 9)]),
        (SHOP, {"row_tag": "clerk"}, "name:string", [("Ada",)]),
    ],
)
def test_a_classifier_says_how_to_read_a_file(content, stated, fields, rows):
    assert read(content, "feed.dat", **stated) == (fields, rows)


def test_declared_types_convert_what_would_not_be_guessed():
    types = {"ZIP": FieldType.STRING, "n": FieldType.INTEGER, "day": FieldType.DATE, "sum": FieldType.DECIMAL}
    assert read("zip,n,day,sum\n10115,007,20240131,1.50\n", types=types) == (
        "zip:string n:integer day:date sum:decimal",
        [("10115", 7, date(2024, 1, 31), Decimal("1.50"))],
    )


def test_declared_types_hold_for_every_format():
    parquet = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"zip": [10115], "n": ["7"]}), parquet)
    xml = "<rs><r><zip>10115</zip><n>7</n></r></rs>"
    for content in (parquet.getvalue(), '[{"zip": 10115, "n": "7"}]', xml):
        found = read(content, "file", types={"zip": FieldType.STRING, "n": FieldType.INTEGER})
        assert found == ("zip:string n:integer", [("10115", 7)])


@pytest.mark.parametrize(
    "misfit",
    [
        Classifier("other files", files="*.dat", header=False),
        Classifier("other format", format="xml"),
        Classifier("other delimiter", delimiter="^"),
        Classifier("other width", columns=("x", "y", "z")),
        Classifier("other records", records="$.teams[*]"),
        Classifier("other columns", types={"zip": FieldType.STRING}),
        Classifier("too few rows", skip_rows=9),
        Classifier("other encoding", encoding="utf-16"),
        Classifier("no such encoding", encoding="klingon"),
    ],
    ids=lambda classifier: classifier.name,
)
def test_a_file_that_a_classifier_does_not_fit_goes_to_the_next(misfit):
    fitting = Classifier("fits", files="*.CSV", columns=("x", "y"))
    content = gzip.compress(b"a,b\n1,2\n")
    assert fields_of(*tables_of(content, "in/a.csv.gz", misfit, fitting)) == "x:integer y:integer"
    assert fields_of(*tables_of(content, "in/a.csv.gz", misfit)) == "a:integer b:integer"


def test_a_classifier_for_all_files_does_not_make_prose_a_table():
    prose = "Dear all,\nthe figures are late, again.\nSorry\n"
    with pytest.raises(Unreadable, match="no table"):
        tables_of(prose, "letter.txt", Classifier("all", day_first=True))
