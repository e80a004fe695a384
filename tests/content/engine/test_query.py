import csv
import json
import os
import time
from datetime import date
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog_gui.cli.output import follow
from catalog_gui.content.engine.connection import locked
from catalog_gui.model.errors import UserError
from catalog_gui.model.notes import NoteEdit
from catalog_gui.workspace.contents.queries import run_query
from catalog_gui.workspace.contents.rows import profile
from catalog_gui.workspace.user_data import cache_folder
from catalog_gui.workspace.workspace import Workspace
from tests.content.lakes import with_a_surprise, write_parquet


@pytest.fixture
def query(run, lake):
    def query(sql, *options, source=lake):
        status, output, errors = run("query", source, sql, "--json", *options)
        assert status == 0, errors
        return json.loads(output, parse_float=Decimal)

    return query


@pytest.fixture
def shop(write, lake):
    write("customers.csv", "id,town,password\n1,Bern,hunter2\n2,Chur,swordfish\n")
    write("logins.csv", "login,person,town\n7,1,Bern\n")
    workspace = Workspace.open(str(lake))
    follow(workspace.scan())
    return workspace


def refusal(workspace, sql, **options):
    with pytest.raises(UserError) as raised:
        follow(run_query(workspace, sql, **options))
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_a_workbook_joins_partitioned_parquet_and_json(write, query):
    book = openpyxl.Workbook()
    for row in (["Price list"], [], ["item", "price"], ["tea", 2], ["jam", 3], ["Total", 5]):
        book.active.append(row)
    book.save(write("price list.xlsx"))
    for year, items in ((2024, ["tea", "tea"]), (2025, ["jam"])):
        write_parquet(write, f"sales/year={year}/part-0.parquet", item=items, shop=[1] * len(items))
    write("shops.jsonl", '{"shop": 1, "place": {"town": "Bern"}}\n')

    result = query(
        """with sums as (select year, shop, sum(price) as paid
        from Sales join "price list" using (item) group by all)
        select year, place->>'town' as town, paid from sums join shops using (shop) order by 1;"""
    )

    assert result["columns"] == ["year", "town", "paid"]
    assert result["rows"] == [[2024, "Bern", 4], [2025, "Bern", 3]]
    assert result["remarks"] == ["price list: Left out 1 title line and 1 row of totals."]
    assert query("from sales limit 0")["columns"] == ["item", "shop", "year"]
    assert query("select max(source_file) from sales")["rows"] == [["sales/year=2025/part-0.parquet"]]


def test_a_name_that_two_roots_share_takes_its_root(write, query, run, scan, tmp_path):
    write("orders.csv", "id,total\n1,5\n2,7\n")
    (depot := tmp_path / "depot").mkdir()
    (depot / "orders.csv").write_text("id,shipped\n2,2025-01-02\n")
    scan("--catalog", catalog := tmp_path / "lake.catalog")
    run("add-root", catalog, depot)
    scan(source=catalog)

    result = query('select total, shipped from "lake/orders" join "depot/orders" using (id)', source=catalog)

    assert result["rows"] == [[7, "2025-01-02"]]
    assert "depot/orders" in run("query", catalog, "from orders")[2]


def test_a_part_of_a_nested_json_value_is_named_with_a_dot(write, query):
    write("shops.jsonl", '{"id": 1, "place": {"floor": 2}}\n{"id": 2, "place": null}\n')

    assert query("select place.floor::int, place from shops")["rows"] == [[2, '{"floor":2}'], [None, None]]


def test_with_hides_a_dataset_of_its_name_except_within_itself(shop, query):
    assert query("with customers as (select 1) from customers")["remarks"] == []
    assert query("with logins as (select login + 1 from logins) from logins")["rows"] == [[8]]


def test_columns_that_differ_only_in_case_both_come(write, query):
    write_parquet(write, "odd.parquet", a=[1], A=[2])

    assert query("from odd")["rows"] == [[1, 2]]


def test_values_come_out_as_they_are(write, query):
    write_parquet(
        write,
        "odd.parquet",
        money=[Decimal("12345678901234567890.01")],
        wide=pa.array([Decimal(10**45)], pa.decimal256(50, 0)),
        ratio=[float("nan")],
        day=[date(2025, 1, 2)],
        nothing=pa.nulls(1),
        place=[{"at": [1.5]}],
    )

    result = query("select *, day, interval 2 day from odd")

    assert result["rows"] == [
        [
            *(Decimal("12345678901234567890.01"), str(10**45), "nan", "2025-01-02", None),
            *({"at": [Decimal("1.5")]}, "2025-01-02", "2 days"),
        ]
    ]
    assert len(set(result["columns"])) == 8


def test_a_late_code_keeps_its_zeros_and_many_rows_all_come(write, query):
    values, text = with_a_surprise("7", "007")
    write("readings.csv", text)

    rows = query("select value from readings, range(3) order by range, id")["rows"]

    assert rows == [[value] for value in values] * 3


def test_a_query_says_when_rows_are_missing(write, lake, query, scan, tmp_path):
    for part in range(3):
        write_parquet(write, f"feed/part-{part}.parquet", id=[part])
    scan("--catalog", tmp_path / "lake.catalog")
    os.remove(lake / "feed/part-1.parquet")

    result = query("select count(*) from feed", source=tmp_path / "lake.catalog")

    assert (result["rows"], result["exact"]) == ([[2]], False)
    assert result["remarks"] == ["feed: feed/part-1.parquet can't be read: it is no longer there."]


def test_only_one_select_runs_and_it_reaches_no_file(shop, lake):
    file = lake / "customers.csv"
    before = file.read_bytes()

    for sql, words in {
        f"copy (select 1) to '{file}'": "Only one SELECT",
        "select 1; select 2": "Only one SELECT",
        "set enable_external_access = true": "Only one SELECT",
        "drop view customers": "Only one SELECT",
        "-- nothing": "empty",
        f"select * from read_text('{file}')": "read_text can't be used",
        f"select (select 1 from query('from ''{file}'''))": "query can't be used",
        f"from '{file}'": "There is no dataset",
        f"select * from (with \"{file}\" as (select 1) select 1), '{file}'": "can't run",
    }.items():
        assert words in refusal(shop, sql), sql
    assert file.read_bytes() == before


def test_the_connection_itself_is_locked(write):
    import duckdb

    file = write("secret.csv", "a\n1\n")
    table = pa.table({"a": [1]})  # noqa: F841
    with locked() as connection:
        for sql in (
            f"from read_csv('{file}')",
            f"copy (select 1) to '{file}'",
            "set threads = 1",
            'from "table"',
        ):
            with pytest.raises(duckdb.Error):
                connection.sql(sql)


def test_masks_hold_until_they_are_lifted(shop, query):
    result = query("select * from customers order by id")
    assert (result["columns"], result["rows"]) == (["id", "town"], [[1, "Bern"], [2, "Chur"]])
    assert result["remarks"] == ["customers: Left out 1 masked column: password."]
    assert "hunter2" not in str(query("select c, columns(*)::text from customers c"))
    assert query("select * exclude (password) from customers")["columns"] == ["id", "town"]

    for sql in (
        "select count(password) from customers",
        "select id from customers where PASSWORD like 'h%'",
        "select 1 from (select 'x' as password) where password in (select password from customers)",
    ):
        assert "password of customers is masked" in refusal(shop, sql)
    assert query("select min(password) from customers", "--unmask")["rows"] == [["hunter2"]]


def test_a_name_that_two_datasets_share_is_answered_with_both(write, shop):
    write("north/visits.csv", "day,count\n1,2\n")
    write("south/visits.csv", "guest,room,nights\nA,2,3\n")
    follow(shop.scan())

    assert 'say "visits (north)" or "visits (south)"' in refusal(shop, "select * from visits")


def test_an_error_is_one_sentence_that_quotes_no_cell(shop):
    for sql, words in {
        "select cast(town as int) from logins": "at “cast(town as int)”",
        "select error(town) from logins": "can't take",
        "select strptime(town, '%Y') from logins": "can't take",
        "select (select town from customers)": "several rows",
        "select twon from logins": '"twon" not found in FROM clause; the nearest is "town"',
        "select town\nfrom logins\nwher id = 1": "in line 3",
        "select * from login": 'the nearest is "logins"',
        "select sum(town) from logins": "Write TRY_CAST(column AS DOUBLE)",
    }.items():
        sentence = refusal(shop, sql)
        assert words in sentence
        assert "Bern" not in sentence


@pytest.mark.parametrize(
    "sql", ["select len(list(range)) from range(1e9::bigint)", "select repeat(town, 5e8::int) from logins"]
)
def test_a_runaway_query_ends_at_the_memory_limit(shop, sql):
    assert "more memory than it may take" in refusal(shop, sql)
    assert follow(run_query(shop, "from logins")).held.table.rows == 1


def test_an_endless_result_does_not_fill_the_disk(shop, in_this_process, monkeypatch):
    monkeypatch.setattr("catalog_gui.content.engine.query.DISK_BYTES", 10**6)

    assert "add a LIMIT" in refusal(shop, "from range(1e12::bigint)")


def test_a_table_is_read_once_until_its_file_or_its_masks_change(shop, write, in_this_process, monkeypatch):
    from catalog_gui.content import jobs

    loads, load = [], jobs.load
    monkeypatch.setattr(jobs, "load", lambda *given, **named: loads.append(1) or load(*given, **named))
    logins = shop.dataset_named("logins")

    def shape():
        table = follow(run_query(shop, "from logins")).held.table
        return table.rows, len(table.columns), len(loads)

    assert follow(profile(shop, logins)).rows == 1
    assert [shape(), shape()] == [(1, 3, 1)] * 2
    write("logins.csv", "login,person,town\n7,1,Bern\n8,2,Chur\n")
    assert shape() == (2, 3, 2)
    shop.edit_notes([NoteEdit(logins.id, ("town",), "tags", ("pii",))])
    assert shape() == (2, 2, 3)


def test_the_first_rows_of_a_large_dataset_come_without_reading_the_rest(
    write, lake, query, scan, tmp_path, monkeypatch
):
    monkeypatch.setattr("catalog_gui.workspace.contents.rows.SMALL_SIZE", 0)
    for part in range(2):
        ids = range(part * 2000, part * 2000 + 2000)
        write_parquet(write, f"feed/part-{part}.parquet", id=ids, password=["hunter2"] * 2000)
    scan("--catalog", catalog := tmp_path / "lake.catalog")
    os.remove(lake / "feed/part-1.parquet")

    def answer(sql):
        result = query(sql, source=catalog)
        return result["rows"], result["exact"]

    assert answer("select * from feed limit 2") == answer("select id from feed limit 2") == ([[0], [1]], True)
    for sql, value in {
        "select count(*) from feed limit 1": 2000,
        "from feed order by id desc limit 1": 1999,
        "from feed where id > 1500 limit 1": 1501,
        "from feed limit 1 offset 1500": 1500,
    }.items():
        assert answer(sql) == ([[value]], False), sql


def test_a_kept_table_holds_no_masked_value(shop):
    from catalog_gui.workspace.contents.rows import whole_table

    customers = shop.dataset_named("customers")
    assert follow(profile(shop, customers)).columns[2].figures.distinct == 2

    with follow(whole_table(shop, customers)).file.opened() as file:
        file.seek(0)
        content = file.read()

    assert (b"Bern" in content, b"hunter2" in content) == (True, False)


def test_a_large_query_spills_into_the_cache_unless_its_values_are_sensitive(
    write, lake, in_this_process, monkeypatch
):
    write_parquet(write, "events.parquet", id=range(1000), password=["x"] * 1000)
    monkeypatch.setattr("catalog_gui.content.engine.connection.ENGINE_BYTES", 80 * 10**6)
    monkeypatch.setattr("catalog_gui.workspace.contents.queries._SMALLEST_WORTH_SPILLING", 0)
    workspace = Workspace.open(str(lake))
    follow(workspace.scan())
    sql = "select count(*) from (select distinct id, range from events, range(4000))"

    assert follow(run_query(workspace, sql)).held.table.rows == 1
    assert list(cache_folder().iterdir()) == []
    assert "sensitive values may not wait on disk" in refusal(workspace, sql, unmask=True)


def test_cancel_ends_an_endless_query(shop):
    import psutil

    work = run_query(shop, "select count(*) from range(1e15::bigint) where hash(range) = 9")
    while next(work).stage != "Running the query":
        pass
    for _ in range(5):
        next(work)
    work.close()

    children = psutil.Process().children()
    before = sum(child.cpu_times().user for child in children)
    time.sleep(0.3)
    assert sum(child.cpu_times().user for child in children) - before < 0.05


def test_a_saved_result_keeps_text_as_text(write, run, lake, tmp_path):
    write_parquet(write, "notes.parquet", code=["007", "=1+1"], figure=[-1, 2])
    sql = 'select code, figure as "@x" from notes'

    status, output, _ = run("query", lake, sql, "--out", tmp_path / "out.csv")
    run("query", lake, sql, "--out", tmp_path / "out.parquet")
    run("query", lake, f"{sql} where false", "--out", tmp_path / "none.csv")

    assert (status, "Wrote 2 rows to out.csv." in output) == (0, True)
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert list(csv.reader(lines)) == [["code", "'@x"], ["007", "-1"], ["'=1+1", "2"]]
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == {"code": ["007", "=1+1"], "@x": [-1, 2]}
    assert (tmp_path / "none.csv").read_text().splitlines() == lines[:1]
    assert run("query", lake, sql, "--out", lake / "notes.parquet")[0] == 1
    assert run("query", lake, sql)[1].split() == ["code", "@x", "007", "-1", "=1+1", "2"]
