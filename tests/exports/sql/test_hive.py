import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlglot
from sqlglot import exp

from tests.exports import lakes


def tables_of(exported, dialect="hive"):
    # sqlglot knows only one partition to a statement, where Hive, Athena and Spark take many.
    singly = re.sub(
        r"(ALTER TABLE .* ADD IF NOT EXISTS)((?:\n  PARTITION .*)+);",
        lambda found: "".join(f"{found[1]}{clause};" for clause in found[2].split("\n")[1:]),
        exported.text(),
    )
    statements = sqlglot.parse(singly, read=dialect)
    assert {type(statement) for statement in statements} <= {exp.Create, exp.Alter}
    return {
        each.this.this.name: each
        for each in statements
        if isinstance(each, exp.Create) and each.kind == "TABLE"
    }


def columns_of(schema):
    return {column.name: column.kind.sql("hive") for column in schema.expressions}


@pytest.mark.parametrize("dialect", ["hive", "spark", "athena"])
def test_every_dataset_is_a_table_or_is_left_out_with_a_reason(either, export, dialect):
    exported = export(either.file, "lake.spark.sql" if dialect == "spark" else "lake.hql")

    tables = tables_of(exported, dialect)
    assert len(tables) >= 3
    assert len(tables) + len(exported.left_out) == len(either.datasets)
    assert all(table.find(exp.ExternalProperty) for table in tables.values())


def test_tables_have_the_samples_types_partitions_and_places(sample, export):
    exported = export(sample.file, "lake.hql", "--database", "Alder & Finch")

    tables = tables_of(exported)
    assert set(tables) == {
        "orders",
        "returns",
        "targets",
        "payments",
        "stock_levels",
        "clickstream",
        "footfall",
        "reservations",
    }
    orders = tables["orders"]
    assert orders.this.this.db == "alder_finch"
    assert list(columns_of(orders.this)) == [field.name for field in sample.datasets["orders"].fields]
    assert columns_of(orders.this)["delivery"] == "STRUCT<`city`: STRING, `express`: BOOLEAN>"
    assert columns_of(tables["payments"].this)["amount"] == "DECIMAL(9, 2)"
    assert list(columns_of(orders.find(exp.PartitionedByProperty).this)) == ["year", "month", "day"]
    assert orders.find(exp.LocationProperty).name == f"{sample.root.as_uri()}/sales/orders/"
    place = f"{sample.root.as_uri()}/web/clickstream/2025/06/09/"
    assert f"(`year` = 2025, `month` = 6, `day` = 9) LOCATION '{place}'" in exported.text()
    assert "other files" in exported.left_out["sensor_readings"]
    assert "Excel" in exported.left_out["staff"]
    assert "'skip.header.line.count'='1'" in tables["returns"].sql("hive")
    assert "-- Left out staff" in exported.text()


def test_a_tables_partitions_are_added_in_one_statement_as_long_as_athena_takes_it(lake, write, export):
    for number in range(900):
        write(f"long/town={'x' * 100}{number}/part.csv", f"a,b\n{number},2\n")
    for number in range(3):
        write(f"short/shop={number}/part.csv", f"c,d\n{number},2\n")

    statements = export(lake, "lake.hql").text().split(";\n")

    added = [each.strip() for each in statements if "ALTER TABLE" in each]
    assert [each.split("`")[1] for each in added] == ["long", "long", "short"]
    assert sum(each.count("PARTITION (") for each in added) == 903
    assert max(len(each.encode()) for each in added) < 262_144


@pytest.mark.parametrize("engine", ["hive", "spark"])
def test_hostile_names_and_notes_stay_text(hostile, export, engine):
    exported = export(hostile.file, f"lake.{engine}.sql")

    table = tables_of(exported, engine)["drop"]
    assert list(columns_of(table.this)) == ["select", "back`tick"]
    assert lakes.SQL.removesuffix("${v}") in table.find(exp.SchemaCommentProperty).name
    assert "${" not in exported.text()
    assert "(`region` = 'O\\'Hara')" in exported.text()
    assert "no column named" in exported.left_out["it's"]


def test_a_selection_still_sees_the_neighbours_that_share_its_folder(lake, write, export):
    write("mixed/towns.csv", "town,people\nAyr,46000\n")
    write("mixed/peaks.csv", "peak,height\nK2,8611\n")
    pq.write_table(pa.table({"n": pa.array([1], pa.int32())}), write("own/counts.parquet"))
    write("own/_SUCCESS")

    exported = export(lake, "lake.hql", "--dataset", "towns", "--dataset", "counts")

    assert list(exported.left_out) == ["towns"]
    assert {name: columns_of(table.this) for name, table in tables_of(exported).items()} == {
        "counts": {"n": "INT"}
    }


def test_files_that_hive_would_misread_are_left_out(untidy, export):
    left_out = export(untidy.file, "lake.hql").left_out

    assert "order" in left_out["moved (log)"]
    assert "totals" in left_out["totalled"]
    assert "UTF-8" in left_out["wide"]
    assert "each line" in left_out["array"]
    assert "line break" in left_out["quoted"]
    assert "empty lines" in left_out["trailing"]
    assert not {"german", "american", "summed"} & left_out.keys()


def test_hive_skips_a_title_and_the_empty_line_below_it(lake, write, export):
    write("towns/towns.csv", "Quarterly figures\n\ntown,people\nAyr,46000\nBern,134000\n")

    assert "'skip.header.line.count' = '3'" in export(lake, "lake.hql").text()


def test_spark_is_told_of_a_header_in_the_one_way_that_it_heeds(untidy, export):
    exported = export(untidy.file, "lake.spark.sql")

    tables = tables_of(exported, "spark")
    options = {
        each.name: each.args["value"].name
        for each in tables["quoted"].find_all(exp.Property)
        if each.args.get("value")
    }
    assert options.items() >= {"header": "true", "sep": "\t", "escape": '"', "multiLine": "true"}.items()
    assert exported.text().count("USING csv") == len(tables) > 3
    assert "skip only one" in exported.left_out["titled"]
