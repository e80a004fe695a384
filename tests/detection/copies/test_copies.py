import gzip
import io
import random
import zipfile

import duckdb
import pytest

MARCH = "id,total\n3,100\n"


@pytest.fixture
def sales(write):
    for month in (1, 2, 3):
        write(f"sales/sales_2025-0{month}.csv", f"id,total\n{month},100\n")


def zipped(name, text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, text)
    return file.getvalue()


def large(seed):
    """Past the size up to which every file is hashed. All are of one size."""
    numbers = random.Random(seed)
    return "id,total\n" + "".join(f"{numbers.randrange(10**6, 10**7)},100\n" for _ in range(8000))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("sales_latest.csv", MARCH),
        ("sales.csv", MARCH),
        ("sales_2025-03 (1).csv", MARCH),
        ("sales_2025-03 - Copy.csv", MARCH),
        ("sales_202503.csv", MARCH),
        ("sales_2025-03.csv.gz", gzip.compress(MARCH.encode())),
        ("sales_2025-03.zip", zipped("sales_2025-03.csv", MARCH)),
        ("sales_2025-03 — копия.csv", MARCH),
        ("sales_2025-03-DESKTOP-4F2K9.csv", MARCH),
        ("sales_2025-03 (Ann's conflicted copy 2025-04-02).csv", MARCH),
        ("sales_aktuell.csv", MARCH),
        ("backup/sales_2025-03.csv", MARCH),
        ("archive/sales_2025-03.csv", MARCH),
    ],
    ids=lambda value: value if isinstance(value, str) and "," not in value else "",
)
def test_a_copy_stays_among_the_files_and_counts_once(sales, write, scan, path, content):
    write(f"sales/{path}", content)

    found = scan()

    (dataset,) = found["datasets"]
    assert (len(dataset["files"]), dataset["row_count"], found["questions"]) == (4, 3, [])
    assert (dataset["name"], dataset["partition_keys"]) == ("sales", [])
    assert [finding["kind"] for finding in dataset["findings"]] == ["uncounted-files"]


@pytest.mark.parametrize(
    ("rows", "total", "kinds"), [("3\t100\n", 1, []), ("3\t100\n4\t90\n", 3, ["version"])]
)
def test_a_table_saved_with_another_separator_too_counts_once(write, scan, rows, total, kinds):
    write("survey.csv", MARCH)
    write("survey.tsv", f"id\ttotal\n{rows}")

    found = scan()

    assert [dataset["row_count"] for dataset in found["datasets"]] == [total]
    assert [question["kind"] for question in found["questions"]] == kinds


def test_a_copy_gives_no_rows_to_an_extract_or_a_view(sales, write, run, lake, tmp_path):
    write("sales/sales_2025-03 (1).csv", MARCH)

    run("extract", lake, "sales", tmp_path / "rows.csv")
    run("export", lake, tmp_path / "views.sql", "--format", "duckdb")

    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 1 + 3
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute((tmp_path / "views.sql").read_text())
        assert database.sql("SELECT id FROM sales ORDER BY id").fetchall() == [(1,), (2,), (3,)]


@pytest.mark.parametrize(("seed", "kinds"), [(2, []), (3, ["version"])])
def test_large_files_of_one_size_are_copies_only_if_their_bytes_agree(write, scan, seed, kinds):
    write("sales_2025-01.csv", large(1))
    write("sales_2025-02.csv", large(2))
    write("sales_2025-02 (1).csv", large(seed))

    found = scan()

    assert [question["kind"] for question in found["questions"]] == kinds
    assert bool(found["datasets"][0]["findings"]) == (not kinds)


@pytest.mark.parametrize(
    "names",
    [
        ["day=2025-01-01/part-0000.csv", "day=2025-01-01/part-0001.csv"],
        ["sales_2025-01-01_1.csv", "sales_2025-01-01_2.csv"],
        ["000000_0.csv", "000000_0_copy_1.csv"],
        ["sales_2025-01.csv", "sales_2025-02.csv"],
        ["store=1/sales_2025-01.csv", "store=2/sales_2025-01.csv"],
    ],
)
def test_numbered_parts_and_equal_files_of_different_periods_all_count(write, scan, names):
    for name in names:
        write(f"sales/{name}", MARCH)

    found = scan()

    assert ([each["row_count"] for each in found["datasets"]], found["questions"]) == ([2], [])


@pytest.mark.parametrize(
    "name", ["calls.csv", "calls-2025.csv", "calls-2025-01.csv", "calls-20250101-20250110.csv"]
)
def test_a_file_of_all_periods_is_a_dataset_of_its_own(write, scan, name):
    lines = {day: f"{day},{day * 7}\n" for day in range(1, 11)}
    for day, line in lines.items():
        write(f"calls/calls-202501{day:02}.csv", "day,calls\n" + line)
    write(f"calls/{name}", "day,calls\n" + "".join(lines.values()))

    datasets = scan()["datasets"]

    assert sorted((len(each["files"]), each["row_count"]) for each in datasets) == [(1, 10), (10, 10)]
    assert len({each["name"] for each in datasets}) == 2


def test_a_large_copy_whose_name_gained_a_word_counts_once(write, scan):
    for month in (1, 2):
        write(f"sales_2025-0{month}.csv", large(month))
    write("sales_2025-02 kopia.csv", large(2))

    (dataset,) = scan()["datasets"]

    assert [finding["files"] for finding in dataset["findings"]] == [["sales_2025-02 kopia.csv"]]


def test_a_long_run_of_downloads_is_a_finding_and_no_question(write, scan):
    for number in range(1, 7):
        write(f"E0 ({number}).csv", f"season,goals\n{number},3\n")

    found = scan()

    assert found["questions"] == []
    assert [finding["kind"] for finding in found["datasets"][0]["findings"]] == ["repeated-period"]


def test_an_earlier_year_in_one_file_stays_in_its_series(sales, write, scan):
    write("sales/sales_2024.csv", "id,total\n" + "0,1\n" * 12)
    assert [each["row_count"] for each in scan()["datasets"]] == [15]


def test_differing_versions_all_count_until_the_answer_which_covers_later_ones(
    sales, write, scan, run, tmp_path
):
    write("sales/sales_2025-01 FINAL.csv", "id,total\n1,150\n9,5\n")
    catalog = tmp_path / "lake.catalog"
    found = scan("--catalog", catalog)
    (question,) = found["questions"]
    assert question["message"] == "Does “sales_2025-01 FINAL.csv” replace “sales_2025-01.csv”?"
    assert found["datasets"][0]["row_count"] == 5

    run("answer", catalog, question["id"], "yes")
    write("sales/sales_2025-02_v2.csv", "id,total\n2,1\n2,2\n2,3\n")

    found = scan(source=catalog)
    assert (found["datasets"][0]["row_count"], found["questions"]) == (2 + 3 + 1, [])
