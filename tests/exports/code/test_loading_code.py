import ast
from collections import Counter

import duckdb
import pandas as pd
import pytest

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.model.errors import UserError
from catalog_gui.model.settings import Classifier
from catalog_gui.workspace.contents.studying import Study
from catalog_gui.workspace.workspace import Workspace
from tests.exports.lakes import drain
from tests.formats.excel.workbook_files import excel_95_bytes


@pytest.fixture
def load(duck):
    duckdb.set_default_connection(duck)

    def load(catalog, dataset, tool):
        names = {}
        exec(loading_code(catalog, dataset, tool), names)
        return names["df"] if tool == "pandas" else names["rows"].df()

    yield load
    duckdb.set_default_connection(duckdb.connect())


def catalog_of(lake):
    return drain(Workspace.open(str(lake)).scan())


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_the_code_loads_every_dataset_with_our_columns_and_row_count(either, load, tool):
    for dataset in either.catalog.datasets:
        frame = load(either.catalog, dataset, tool)

        names = [field.name for field in dataset.fields] + list(dataset.partition_keys)
        assert [name.replace("case_2", "case") for name in frame.columns] == names
        assert len(frame) == dataset.row_count, dataset.name


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_the_code_reads_untidy_files_as_a_scan_does(untidy, load, tool):
    frames = {name: load(untidy.catalog, dataset, tool) for name, dataset in untidy.datasets.items()}

    for name, frame in frames.items():
        assert (len(frame), frame["amount"].sum()) == (untidy.datasets[name].row_count, 1240), name
    assert list(frames["german"].iloc[1]) == [2, 5.5, pd.Timestamp("2024-03-01"), False]
    assert list(frames["absent"]["zip"]) == ["01234", "NA", "02345"]
    assert frames["american"]["at"][0] == pd.Timestamp("2024-02-13 13:05")


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_partition_values_come_from_the_paths(sample, hostile, load, tool):
    orders = load(sample.catalog, sample.datasets["orders"], tool)
    regions = load(hostile.catalog, hostile.datasets["drop; --"], tool)["region"]

    assert list(orders["day"]) == list(orders["ordered_at"].dt.day)
    assert Counter(regions.fillna("none")) == {"O'Hara": 2, "a/b": 2, "none": 2}


def test_the_code_reads_an_old_workbook_in_the_encoding_that_the_scan_found(lake, load):
    goods = ["Молоко сгущённое", "Хлеб пшеничный", "Чай"]
    rows = [["Наименование", "Количество"], *([name, len(name)] for name in goods)]
    (lake / "stock.xls").write_bytes(excel_95_bytes(rows, None, "cp1251"))
    catalog = catalog_of(lake)

    assert list(load(catalog, catalog.datasets[0], "pandas")["Наименование"]) == goods


def test_a_glob_stands_for_the_files_only_where_it_matches_no_others(sample):
    for tool in ("pandas", "duckdb", "spark"):
        assert "sales/returns/returns_*.csv" in loading_code(sample.catalog, sample.datasets["returns"], tool)
        code = loading_code(sample.catalog, sample.datasets["sensor_readings"], tool)
        assert ("part-00010.parquet" in code, "part-*" in code, "part-00011" in code) == (True, False, False)


def test_spark_code_is_python_in_which_names_stay_text(hostile):
    for dataset in hostile.catalog.datasets:
        ast.parse(loading_code(hostile.catalog, dataset, "spark"))

    code = loading_code(hostile.catalog, hostile.datasets["star[xy]"], "spark")
    texts = [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
    assert f"{hostile.root.as_posix()}/globs/star\\[xy\\].csv" in texts


def test_the_code_loads_an_iceberg_tables_current_rows(lake, tmp_path, load):
    import pyarrow as pa
    from pyiceberg.catalog.sql import SqlCatalog

    tables = SqlCatalog("test", uri=f"sqlite:///{tmp_path}/iceberg.db", warehouse=lake.as_posix())
    tables.create_namespace("shop")
    table = tables.create_table("shop.stock", pa.schema({"n": pa.int64()}))
    table.append(pa.table({"n": [1, 2]}))
    table.overwrite(pa.table({"n": [3]}))
    catalog = catalog_of(lake)

    assert list(load(catalog, catalog.datasets[0], "pandas")["n"]) == [3]


STOCK = "item,count,price\nbolt,3,1.5\nnut,40,0.25\nwasher,7,2.5\n"
STAFF = "name,since,count,team\nAda,2020-01-02,3,a\nBo,2021-03-04,1,b\n"
SIDES = (
    "item,count,price,,item,count,price\nbolt,3,1.5,,pin,1,0.5\n"
    "nut,40,0.25,,peg,2,0.75\nwasher,7,2.5,,tack,9,1.5\n"
)
LAYOUTS = {
    "left longer": SIDES + "nail,4,0.5,,,,\nscrew,5,1.25,,,,\n",
    "right longer": SIDES + ",,,,nail,4,0.5\n,,,,screw,5,1.25\n",
    "short lines": SIDES + "nail,4,0.5\nscrew,5,1.25\n",
    "gap in a side": SIDES + "nail,4,0.5,,,,\nscrew,5,1.25,,hook,6,2.5\n",
    "stacked": f"Stock\n{STOCK}Total,50,4.25\n\nPeople\n{STAFF}",
    "captions": STOCK + "\n,In per cent,\n" + STOCK.partition("\n")[2],
    "pages": f"Stock\n{STOCK}\nStock\n{STOCK}",
    "hashtag": STOCK + "#rain,2\nsun,1,1\n",
    "fixed": "item       count  price\n" + "long bolt      3    1.5\nnut           40   0.25\n" * 2,
}


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_code_follows_the_layout_that_a_scan_found(tmp_path, load, tool, layout):
    (tmp_path / "t.csv").write_text(LAYOUTS[layout])
    catalog = catalog_of(tmp_path)
    frames = [load(catalog, dataset, tool) for dataset in catalog.datasets]
    counts = [(dataset.row_count,) * 2 for dataset in catalog.datasets]
    assert [(len(frame), frame["count"].count()) for frame in frames] == counts != []


@pytest.mark.parametrize("tool", ["pandas", "duckdb", "spark"])
def test_no_code_is_given_that_would_shift_mended_rows(tmp_path, tool):
    (tmp_path / "t.csv").write_text(STOCK + "nail, long,2,0.5\n")
    catalog = catalog_of(tmp_path)
    with pytest.raises(UserError, match="unquoted separator"):
        loading_code(catalog, catalog.datasets[0], tool)


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_the_code_reads_marks_formulas_and_keyed_records(lake, write, load, tool):
    rows = '="007",£5.50,3. März 2024\n' * 4000
    write("sales.csv", f'code,price,day\n{rows}="008",(D),N/A\n{rows}')
    write("pay.json", '{"ann@example.com": [{"sum": 1}, {"sum": 2}], "bob@example.com": [{"sum": 3}]}')
    catalog = catalog_of(lake)
    pay, sales = (load(catalog, dataset, tool) for dataset in catalog.datasets)

    assert list(pay["sum"]) == [1, 2, 3]
    assert list(sales.iloc[0]) == ["007", 5.5, pd.Timestamp("2024-03-03")]
    assert list(sales.iloc[4000].isna()) == [False, True, True]


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_the_code_reads_years_of_both_lengths_iso_and_words_that_mean_no_date(lake, write, load, tool):
    write("jobs.csv", "job,done\n1,1/31/24\n2,1/30/1950\n3,ongoing\n4,2/1/2024\n5,2024-03-04\n")
    words = Classifier("jobs", words_as_missing={"done": True})
    catalog = drain(Workspace.open(str(lake), overrides={"classifiers": (words,)}).scan())

    days = load(catalog, catalog.datasets[0], tool)["done"]

    assert list(days.dropna()) == list(
        map(pd.Timestamp, ["2024-01-31", "1950-01-30", "2024-02-01", "2024-03-04"])
    )


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_the_code_reads_slips_as_missing_once_the_steward_says_so(lake, write, load, tool):
    rows = "".join(f"{day}/04/2024;${day}.5;true;2024-04-{day}\n" for day in range(13, 29))
    write("jobs.csv", f"done;cost;paid;due\n{rows}31/04/2024;$1,5;ture;2024-04-31\n{rows}")
    slips = Classifier("jobs", words_as_missing=dict.fromkeys(["done", "cost", "paid", "due"], True))
    catalog = drain(Workspace.open(str(lake), overrides={"classifiers": (slips,)}).scan())

    frame = load(catalog, catalog.datasets[0], tool)

    assert list(frame.iloc[0]) == [pd.Timestamp("2024-04-13"), 13.5, True, pd.Timestamp("2024-04-13")]
    assert frame.iloc[16].isna().all()
    assert frame.isna().sum().sum() == 4


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_the_code_reads_the_times_of_forms_and_tweets_and_a_statistician_s_letter(lake, write, load, tool):
    times = "2024/01/31 6:35:00 pm GMT+5:30;2024/01/31 8:05:00 a.m. GMT-5;Wed Jan 31 14:05:00 +0100 2024"
    write(
        "forms.csv", "sent;seen;posted;share\n" + "".join(f"{times};{n}\n" for n in [*"123456", "0.5", "Z"])
    )
    catalog = catalog_of(lake)

    *moments, share = load(catalog, catalog.datasets[0], tool).iloc[-1]

    assert moments == [pd.Timestamp("2024-01-31 13:05Z")] * 3
    assert pd.isna(share)


@pytest.mark.parametrize(
    ("usual", "odd"),
    [("7", "007"), ("7", "1.250"), ("0.5", "12345678901234567.89"), ("31/01/24", "31/01/55"), ("$5", "6")],
)
def test_the_code_changes_no_value_beyond_the_sample_in_silence(lake, write, load, usual, odd):
    rows = f"some text to fill the row,{usual}\n" * 4000
    write("big.csv", f"note,value\n{rows}odd,{odd}\n{rows}")
    catalog = catalog_of(lake)

    assert str(load(catalog, catalog.datasets[0], "pandas")["value"][4000]) == odd
    with pytest.raises(duckdb.Error, match=r"beyond the sample|lacks the unit"):
        load(catalog, catalog.datasets[0], "duckdb")


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_the_code_reads_a_fraction_that_only_the_study_found(lake, write, load, tool):
    rows = "some text to fill the row,7\n" * 4000
    write("big.csv", f"note,value\n{rows}odd,0.5\n{rows}")
    drain((workspace := Workspace.open(str(lake))).scan())
    catalog = drain(Study(workspace).run())

    assert load(catalog, catalog.datasets[0], tool)["value"][4000] == 0.5
