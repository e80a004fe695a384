import json
import random

import deltalake
import pyarrow as pa
import pytest

from tests.relay import is_read
from tests.sources.remote.scans import ORDERS, contents, files

FOR_GOOD = 10**6


def fill(store, count):
    keys = [f"{'abc'[n % 3]}/orders_{2000 + n}.csv" for n in range(count)]
    for key in keys:
        store.put(key, ORDERS + f"3,{key},1.5\n".encode())
    return sorted(keys)


@pytest.mark.parametrize("during", ["listing", "reading"])
def test_a_short_drop_loses_nothing(store, scan, monkeypatch, during):
    monkeypatch.setenv("CATALOG_GUI_NETWORK_WAIT", "30")
    keys = fill(store, 12)
    store.drop(0.5, lambda sent: ("prefix=b/" if during == "listing" else "orders_2004") in sent.address)

    catalog = scan(source=store.root)

    assert (files(catalog), catalog["unassigned"]) == (keys, [])


def test_a_drop_in_the_middle_of_a_large_object_loses_no_byte(store, monkeypatch):
    monkeypatch.setenv("CATALOG_GUI_NETWORK_WAIT", "30")
    store.put("large", content := random.Random(1).randbytes(500_000))
    store.drop(0.2, lambda _: len(store.reads_of("large")) == 2)

    assert contents(store.root) == {"large": content}


def test_a_long_drop_ends_the_scan_and_the_next_goes_on_from_there(store, run, scan, tmp_path):
    keys, saved = fill(store, 45), tmp_path / "a.catalog"
    store.drop(FOR_GOOD, lambda _: len(store.reads_of("orders")) >= 30)

    status, output, errors = run("scan", store.root, "--catalog", saved, "--jobs", "1")
    store.mend()
    store.sent.clear()
    catalog = scan(source=saved)

    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert "does not answer" in errors
    assert (files(catalog), catalog["unassigned"]) == (keys, [])
    assert 0 < len(store.reads_of("orders")) <= 16


@pytest.mark.parametrize("during", ["prefix=b/", "orders_2004", "_delta_log/0", "footer"])
def test_a_long_drop_reports_nothing_as_removed_or_damaged(bucket, run, scan, lake, tmp_path, during):
    fill(bucket, 6)
    deltalake.write_deltalake(
        lake / "trips", pa.table({"trip": random.Random(1).sample(range(10**12), 50_000)})
    )
    bucket.upload(lake)
    before = scan("--catalog", saved := tmp_path / "a.catalog", source=bucket.root)
    if during == "footer":
        bucket.drop(FOR_GOOD, lambda sent: is_read(sent) and not sent.headers["Range"].startswith("bytes=0"))
    else:
        bucket.drop(FOR_GOOD, lambda sent: during in sent.address and (is_read(sent) or "=" in during))

    status, _, errors = run("scan", saved, "--full")

    assert (status, errors.count("\n")) == (1, 1)
    assert run("export", saved, tmp_path / "kept.json")[0] == 0
    assert json.loads((tmp_path / "kept.json").read_bytes())["datasets"] == before["datasets"]
    bucket.mend()
    scan(source=saved)
    assert json.loads(run("diff", saved, "--json")[1])["changes"] == []


def test_a_long_drop_ends_an_extract_and_leaves_no_part_of_it(bucket, run, scan, tmp_path):
    fill(bucket, 9)
    first = scan("--catalog", saved := tmp_path / "a.catalog", source=bucket.root)["datasets"][0]
    bucket.drop(FOR_GOOD, lambda sent: first["files"][-1] in sent.address)

    status, _, errors = run("extract", saved, first["id"], tmp_path / "rows.csv")

    assert (status, "does not answer" in errors, (tmp_path / "rows.csv").exists()) == (1, True, False)


def test_a_long_drop_in_one_root_keeps_what_was_read_there(bucket, run, scan, write, lake, tmp_path):
    keys, saved = fill(bucket, 45), tmp_path / "a.catalog"
    write("towns.csv", "town,people\nAyr,46000\n")
    scan("--catalog", saved, "--jobs", "1")
    bucket.drop(FOR_GOOD, lambda _: len(bucket.reads_of("orders")) >= 30)

    statuses = [run("add-root", saved, bucket.root)[0], run("scan", saved)[0]]
    bucket.mend()
    bucket.sent.clear()

    assert statuses == [0, 1]
    assert files(scan(source=saved)) == [*keys, "towns.csv"]
    assert len(bucket.reads_of("orders")) <= 16


def test_a_study_that_a_long_drop_ended_goes_on_later(bucket, run, scan, tmp_path):
    bucket.put(
        "people.csv", b"id,email\n" + b"".join(b"%d,person%d@example.com\n" % (n, n) for n in range(30))
    )
    scan("--catalog", saved := tmp_path / "a.catalog", source=bucket.root)
    bucket.refuse("", None)

    status, _, errors = run("study", saved)
    bucket.mend()
    (people,) = json.loads(run("study", saved, "--json")[1])["datasets"]

    assert (status, errors.count("does not answer")) == (1, 1)
    assert people["fields"][1]["sensitive"] == "pii:email"


def test_a_study_reads_the_other_roots_before_a_long_drop_fails_it(bucket, run, scan, write, tmp_path):
    bucket.put("orders.csv", ORDERS)
    write("people.csv", "id,email\n" + "".join(f"{n},person{n}@example.com\n" for n in range(30)))
    scan("--catalog", saved := tmp_path / "a.catalog")
    run("add-root", saved, bucket.root)
    scan(source=saved)
    bucket.refuse("", None)

    assert run("study", saved)[0] == 1
    assert scan(source=saved)["datasets"][0]["fields"][1]["sensitive"] == "pii:email"
