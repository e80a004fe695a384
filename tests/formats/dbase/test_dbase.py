import shutil
from datetime import date, datetime
from decimal import Decimal
from random import Random

import dbf
import pytest

from catalog_gui.model.errors import Unreadable
from tests.formats.samples import columns_of, dbase_table, read_file, types_of


def test_a_tables_values_come_in_their_types_without_its_deleted_rows(lake):
    rows = [
        ("007", 12, 1.5, True, date(2024, 2, 29)),
        ("gone", 0, 0, True, None),
        ("", None, None, None, None),
    ]
    path = dbase_table(lake / "t.dbf", "code C(5); n N(4,0); sum N(8,2); ok L; day D", rows, deleted=[1])

    ((table, batches),) = read_file(path)

    assert (table.row_count, list(types_of(table).values())) == (
        2,
        ["string", "integer", "decimal", "boolean", "date"],
    )
    assert [values[0] for values in columns_of(batches).values()] == [
        "007",
        12,
        Decimal("1.50"),
        True,
        date(2024, 2, 29),
    ]
    assert {values[1] for values in columns_of(batches).values()} == {None}


def test_visual_foxpro_has_packed_types_and_nulls(lake):
    row = (-7, 0.1, Decimal("12.3456"), datetime(2024, 3, 1, 13, 5, 9))
    fields = "n I null; x B; money Y; at T"

    ((_, batches),) = read_file(
        dbase_table(lake / "t.dbf", fields, [row, (dbf.Null, *row[1:])], dbf_type="vfp")
    )

    assert [tuple(each.values()) for each in batches[0].to_pylist()] == [row, (None, *row[1:])]


@pytest.mark.parametrize("kind", ["db3", "fp", "vfp"])
def test_long_texts_come_from_the_memo_file_or_the_rows_are_refused(lake, kind):
    rng = Random(2)
    texts = ["".join(rng.choices("abcé", k=rng.randint(1, 1500))) for _ in range(20)]
    path = dbase_table(
        lake / "t.dbf", "note M", [(text,) for text in texts], dbf_type=kind, codepage="cp1252"
    )

    assert columns_of(read_file(path)[0][1])["NOTE"] == texts
    next(file for file in lake.iterdir() if file != path).unlink()
    with pytest.raises(Unreadable, match="memo file"):
        read_file(path)


def attributes(path, name, encoding):
    """As GIS tools write them: the header's code page says nothing."""
    dbase_table(path, "name C(40)", [("?" * 40,)])
    path.write_bytes(path.read_bytes().replace(b"?" * 40, name.encode(encoding).ljust(40)))
    return path


@pytest.mark.parametrize(
    ("name", "encoding", "written"),
    [
        ("Łódź", "cp1250", "1250"),
        ("Москва", "cp866", "OEM 866"),
        ("Genève", "latin-1", "88591"),
        ("東京", "utf-8", "UTF-8\n"),
        ("Zürich", "utf-8", ""),
    ],
)
def test_a_shapefiles_cpg_names_the_encoding(lake, name, encoding, written):
    (lake / "towns.cpg").write_text(written)

    assert columns_of(read_file(attributes(lake / "towns.dbf", name, encoding))[0][1]) == {"NAME": [name]}


def test_the_cpg_counts_in_an_archive_and_for_a_rescan(scan, run, lake, tmp_path):
    catalog, out = tmp_path / "c.catalog", tmp_path / "out.csv"
    attributes(lake / "TOWNS.DBF", "Москва", "cp866")
    (towns,) = scan("--catalog", catalog)["datasets"]
    (lake / "TOWNS.CPG").write_text("866")
    scan(source=catalog)

    for source in (catalog, shutil.make_archive(tmp_path / "maps", "zip", lake)):
        assert run("extract", source, scan(source=source)["datasets"][0]["id"], out)[0] == 0
        assert "Москва" in out.read_text("utf-8")
    assert towns["format"] == "dbf"


def test_a_value_that_is_not_of_its_type_stays_as_written(lake):
    path = dbase_table(lake / "t.dbf", "n N(4,0); day D", [(1111, date(2023, 2, 28)), (2222, None)])
    path.write_bytes(path.read_bytes().replace(b"20230228", b"20230231").replace(b"2222", b"****"))

    assert columns_of(read_file(path)[0][1]) == {"N": [1111, None], "DAY": ["20230231", None]}


def test_a_table_that_is_cut_short_says_so(lake):
    path = dbase_table(lake / "t.dbf", "n N(4,0)", [(1,), (2,)])
    path.write_bytes(path.read_bytes()[:-4])

    with pytest.raises(Unreadable, match="cut short"):
        read_file(path)


def test_a_table_under_another_suffix_is_refused_as_data_with_the_cause(lake):
    path = dbase_table(lake / "t.dbf", "code C(5)", [("007",)]).rename(lake / "towns.DAT")
    with pytest.raises(Unreadable, match="dBase or MapInfo") as refusal:
        read_file(path)
    assert refusal.value.failure.kind == "unsupported"
