"""A scan reads no further than it was asked to, and keeps no names from where it was told not to look."""

import json
import os
import tarfile
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import write_deltalake

ORDERS = "id,total\n1,20\n2,30\n"
PAY = "name,salary\nAnn,91000\nBob,88000\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links")


def files(catalog):
    return sorted(path for dataset in catalog["datasets"] for path in dataset["files"])


@pytest.fixture
def private(tmp_path, write):
    write("orders.csv", ORDERS)
    (tmp_path / "private").mkdir()
    (tmp_path / "private/pay.csv").write_text(PAY)
    return tmp_path / "private"


@posix_only
@pytest.mark.parametrize(
    ("link", "target", "read"), [("misc", "", "misc/pay.csv"), ("p.csv", "pay.csv", "p.csv")]
)
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_link_out_of_the_root_is_a_question(scan, run, lake, private, tmp_path, link, target, read, answer):
    (lake / link).symlink_to(private / target)
    catalog = tmp_path / "c.catalog"

    first = scan("--catalog", catalog)

    (question,) = first["questions"]
    assert (question["kind"], files(first)) == ("symlink", ["orders.csv"])
    assert [file["path"] for file in first["unassigned"]] == [link]
    assert run("answer", catalog, question["id"], answer)[0] == 0
    later = scan(source=catalog)
    assert (read in files(later), later["questions"]) == (answer == "yes", [])


@posix_only
def test_a_yes_holds_for_that_target_and_not_for_wherever_the_link_leads_later(
    scan, run, lake, private, tmp_path
):
    (tmp_path / "public").mkdir()
    (lake / "misc").symlink_to(tmp_path / "public")
    catalog = tmp_path / "c.catalog"
    run("answer", catalog, scan("--catalog", catalog)["questions"][0]["id"], "yes")
    (lake / "misc").unlink()
    (lake / "misc").symlink_to(private)

    later = scan(source=catalog)

    assert (files(later), len(later["questions"])) == (["orders.csv"], 1)


@posix_only
def test_a_link_to_a_file_in_the_root_or_in_an_excluded_folder_is_no_question(scan, write, lake, private):
    (lake / "stock.csv").symlink_to(write(".blobs/1f3a", "item,count\nnail,3\n"))
    (lake / "old").mkdir()
    (lake / "old/misc").symlink_to(private)

    catalog = scan("--exclude", "old/")

    assert (files(catalog), catalog["questions"]) == (["orders.csv", "stock.csv"], [])


@posix_only
def test_a_catalog_of_the_first_release_keeps_following_its_links_and_no_new_one(
    scan, lake, private, tmp_path
):
    fixtures = Path(__file__).parents[1] / "store/fixtures"
    catalog = tmp_path / "old.catalog"
    catalog.write_bytes((fixtures / "format-1.catalog").read_bytes())
    root = tmp_path / "old"
    with tarfile.open(fixtures / "lake.tar.gz") as archive:
        archive.extractall(root, filter="data")
    (root / "sales").symlink_to((root / "sales").rename(tmp_path / "other drive"))
    (root / "misc").symlink_to(private)

    scans = [scan("--catalog", catalog, source=root), scan(source=catalog)]

    for each in scans:
        assert any(path.startswith("sales/") for path in files(each))
        assert "misc/pay.csv" not in files(each)
        assert [question["kind"] for question in each["questions"]].count("symlink") == 1


@pytest.mark.parametrize("glob", ["hr", "hr/", "/hr/**", "HR/*"])
def test_an_excluded_folder_is_listed_once_without_its_files(scan, write, glob):
    write("orders.csv", ORDERS)
    write("hr/dismissal_meier.csv", PAY)
    write("hr/cases/keller/notes.pdf", "%PDF")

    catalog = scan("--exclude", glob)

    assert [(file["path"], file["kind"]) for file in catalog["unassigned"]] == [("hr", "filtered")]


def test_a_file_that_is_excluded_by_its_name_is_listed_and_an_exception_is_read(scan, write):
    for path in ("hr/public.csv", "hr/meier.csv", "sales/draft.csv"):
        write(path, ORDERS)

    catalog = scan("--exclude", "hr/*", "--exclude", "!hr/public.csv", "--exclude", "draft.csv")

    assert files(catalog) == ["hr/public.csv"]
    assert [file["path"] for file in catalog["unassigned"]] == ["hr", "sales/draft.csv"]


def test_an_excluded_folder_in_an_archive_is_listed_once(scan, write):
    with zipfile.ZipFile(write("drop.zip"), "w") as archive:
        for name in ("orders.csv", "hr/meier.csv", "hr/keller.csv"):
            archive.writestr(name, ORDERS)

    assert [file["path"] for file in scan("--exclude", "hr/")["unassigned"]] == ["drop.zip!/hr"]


@pytest.mark.parametrize("options", [(), ("--date", "2025-01-02")])
def test_excluding_a_folder_later_is_no_loss_of_data(scan, run, write, tmp_path, options):
    write("orders_2025-01-02.csv", ORDERS)
    write("hr/pay_2025-01-01.csv", PAY)
    catalog = tmp_path / "c.catalog"
    scan("--catalog", catalog)

    assert files(scan("--exclude", "hr/", *options, source=catalog)) == ["orders_2025-01-02.csv"]

    status, output, _ = run("diff", catalog, "--json", "--check")
    assert (status, [change["kind"] for change in json.loads(output)["changes"]]) == (0, ["dataset-excluded"])


def test_the_files_of_a_tables_excluded_partition_are_not_called_missing(scan, lake):
    write_deltalake(lake / "visits", pa.table({"id": [1, 2], "site": ["a", "b"]}), partition_by=["site"])

    (visits,) = scan("--exclude", "site=b/")["datasets"]

    assert (len(visits["files"]), visits["findings"]) == (1, [])
