import json
from datetime import date, datetime

import duckdb
import pytest

from tests.exports import lakes


def view(duck, name):
    return duck.sql('FROM "' + name.replace('"', '""') + '"')


def test_each_view_has_our_columns_and_our_row_count(either, export, duck):
    exported = export(either.file, "views.sql", "--format", "duckdb")
    duck.execute(exported.text())

    readable = [
        dataset
        for dataset in either.catalog.datasets
        if dataset.format in ("csv", "json", "parquet") and "!/" not in dataset.files[0]
    ]
    assert set(exported.left_out) == set(either.datasets) - {dataset.name for dataset in readable}
    for dataset in readable:
        rows = view(duck, dataset.name)
        names = [field.name for field in dataset.fields] + list(dataset.partition_keys)
        assert rows.columns == ["case_2" if name == "case" else name for name in names]
        assert len(rows.to_arrow_table()) == dataset.row_count, dataset.name


def test_hostile_names_and_notes_stay_text(hostile, export, duck):
    exported = export(hostile.file, "lake.duckdb.sql")
    kinds = {statement.type.name for statement in duckdb.extract_statements(exported.text())}
    duck.execute(exported.text())

    assert kinds == {"CREATE", "ALTER"}  # DuckDB counts a comment as a change.
    assert duck.sql("SELECT DISTINCT comment FROM duckdb_views() WHERE NOT internal").fetchall() == [
        (lakes.NOTE,)
    ]
    assert view(duck, "star[xy]").fetchall() == [("Mars", 2)]
    assert set(view(duck, "drop; --").select("region").fetchall()) == {("O'Hara",), ("a/b",), (None,)}


def test_views_give_typed_values_and_partitions(sample, export, duck):
    duck.execute(export(sample.file, "lake.duckdb.sql").text())

    assert duck.sql("SELECT min(month) FROM orders WHERE discount IS NOT NULL").fetchall()[0] == (6,)
    assert duck.sql("SELECT count(*) FROM clickstream WHERE day <> day(occurred_at)").fetchall()[0] == (0,)
    firm, zip_code, checked = duck.sql('SELECT Firma, PLZ, "Geprüft am" FROM Lieferanten').fetchall()[0]
    assert (firm, zip_code[0], checked) == ("Müller Zelte", "0", date(2025, 6, 16))


def test_untidy_files_give_the_rows_that_a_scan_sees(untidy, export, duck):
    exported = export(untidy.file, "lake.duckdb.sql")
    duck.execute(exported.text())

    assert set(exported.left_out) == {"euro", "packed", "padded", "reversed", "sheet", "spaced"}
    assert "cp1252" in exported.left_out["euro"]
    for name in untidy.datasets.keys() - exported.left_out:
        totals = view(duck, name).aggregate("count(*), sum(amount)").fetchall()[0]
        assert totals == (untidy.datasets[name].row_count, 1240), name
    assert view(duck, "german").fetchall()[1] == (2, 5.5, date(2024, 3, 1), False)
    assert view(duck, "american").fetchall()[0][2] == datetime(2024, 2, 13, 13, 5)
    assert view(duck, "absent").select("zip").fetchall() == [("01234",), ("NA",), ("02345",)]


def test_a_fraction_that_the_sample_missed_is_an_error_and_is_never_rounded(lake, write, export, duck):
    write("big.csv", "n,place\n" + "1,here\n" * 200_000 + "2.5,there\n" + "1,here\n" * 200_000)
    duck.execute(export(lake, "lake.duckdb.sql").text())

    with pytest.raises(duckdb.Error, match="fraction"):
        duck.sql("SELECT sum(n) FROM big").fetchall()


@pytest.mark.parametrize("database", ["Sales lake", "memory", "temp"])
def test_the_database_setting_names_the_schema_of_the_views(lake, write, export, duck, database):
    write("towns.csv", "town,people\nAyr,46000\n")
    duck.execute(export(lake, "lake.duckdb.sql", "--database", database).text())

    assert duck.sql(f'FROM memory."{database}".towns').fetchall() == [("Ayr", 46000)]


def test_nested_macros_work_out_their_argument_once(write, lake, export, duck):
    """Or else their copies multiply, and a wide view takes minutes to make."""
    write("weights.csv", "id,grams\n" + "".join(f"{n},{n}.25\n" for n in range(20_000)))
    duck.execute(export(lake, "lake.duckdb.sql").text())
    duck.execute("CREATE SEQUENCE uses")

    nested = "catalog_float(catalog_fitting(catalog_number(nextval('uses')::VARCHAR), '[0-9]+'))"

    assert duck.sql(f"SELECT {nested}").fetchall() == [("1",)]


def test_a_key_that_only_a_study_found_has_its_values(write, lake, run, export, duck, tmp_path):
    lines = [{"id": n, "kind": "visit"} for n in range(30_000)]
    lines[15_000] |= {"score": 7, "labels": ["a"]}
    write("events.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    catalog = tmp_path / "lake.catalog"
    run("scan", lake, "--catalog", catalog)
    run("study", catalog)
    duck.execute(export(catalog, "lake.duckdb.sql").text())

    assert duck.sql("SELECT sum(score), count(labels) FROM events").fetchall() == [(7, 1)]
