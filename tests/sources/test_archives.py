import gzip
import io
import random
import struct
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog_gui.model.files import FileEntry
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.worker import read_chunk
from catalog_gui.sources.local import LocalSource

ORDERS = b"id,city\n1,Oslo\n2,Lima\n"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def tarred(members, compression=""):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as archive:
        for name, member in members.items() if isinstance(members, dict) else members:
            info = tarfile.TarInfo(name)
            info.size = len(member)
            archive.addfile(info, io.BytesIO(member))
    return content.getvalue()


def parquet():
    content = io.BytesIO()
    pq.write_table(pa.table({"sku": ["a", "b", "c"]}), content)
    return content.getvalue()


def rows(catalog):
    return {path: dataset["row_count"] for dataset in catalog["datasets"] for path in dataset["files"]}


def reasons(catalog):
    return {file["path"]: file["reason"] for file in catalog["unassigned"]}


def test_every_kind_of_archive_is_read_in_place(scan, write, lake):
    members = {"./orders.csv": ORDERS, "stock/items.parquet": parquet(), "log.csv.gz": gzip.compress(ORDERS)}
    archives = {"a.zip": zipped(members), "b.tar": tarred(members), "c.tgz": tarred(members, "gz")}
    archives |= {"d.TAR.BZ2": tarred(members, "bz2"), "e.tar.xz": tarred(members, "xz"), "f": zipped(members)}
    for name, content in archives.items():
        write(name, content)

    catalog = scan()

    inside = ("orders.csv", "stock/items.parquet", "log.csv.gz")
    assert set(rows(catalog)) == {f"{archive}!/{member}" for archive in archives for member in inside}
    assert sorted(file.name for file in lake.iterdir()) == sorted(archives)


def test_nested_members_and_climbing_names_can_be_extracted(scan, run, write, tmp_path):
    write("outer.tar.gz", tarred({"inner.zip": zipped({"../../orders.csv": ORDERS})}, "gz"))

    assert rows(scan()) == {"outer.tar.gz!/inner.zip!/../../orders.csv": 2}
    assert run("extract", tmp_path / "lake", "orders", tmp_path / "rows.csv")[0] == 0
    assert "Lima" in (tmp_path / "rows.csv").read_text()
    assert not list(tmp_path.glob("orders.csv"))


def test_of_two_members_with_one_name_the_later_counts(scan, run, write, lake, tmp_path):
    write("a.tar", tarred([("orders.csv", ORDERS), ("orders.csv", ORDERS + b"3,Quito\n")]))

    assert rows(scan()) == {"a.tar!/orders.csv": 3}
    assert run("extract", lake, "orders", tmp_path / "rows.csv")[0] == 0
    assert "Quito" in (tmp_path / "rows.csv").read_text()


def test_bad_archives_are_unassigned_with_their_cause(scan, write):
    noise = random.Random(1).randbytes(300_000)
    write("good.csv", ORDERS)
    write("cut.zip", zipped({"orders.csv": ORDERS, "noise": noise})[:-200])
    write("cut.tar.gz", tarred({"orders.csv": ORDERS, "noise": noise}, "gz")[:200_000])
    write("empty.zip", zipped({}))
    encrypted = bytearray(zipped({"orders.csv": ORDERS}))
    encrypted[encrypted.index(b"PK\x01\x02") + 8] |= 1
    write("encrypted.zip", bytes(encrypted))
    nested = ORDERS
    for level in range(6):
        nested = zipped({"inner.zip" if level else "orders.csv": nested})
    write("nested.zip", nested)
    bomb = bytearray(zipped({"orders.csv": ORDERS}))
    struct.pack_into("<I", bomb, bomb.index(b"PK\x01\x02") + 24, 4 * 10**9)
    write("bomb.zip", bytes(bomb))

    catalog = scan()

    expected = {
        "bomb.zip": "inflates past the limit",
        "cut.tar.gz": "cut short",
        "cut.zip": "cut short",
        "empty.zip": "no files",
        "encrypted.zip": "encrypted",
        "nested.zip": "limit of 4 levels",
    }
    assert list(rows(catalog)) == ["good.csv"]
    assert list(reasons(catalog)) == list(expected)
    assert {
        path: reasons(catalog)[path] for path in expected if expected[path] not in reasons(catalog)[path]
    } == {}


def test_a_large_member_is_sampled_as_a_stream(scan, write):
    large = ORDERS + b"".join(b"%d,Quito\n" % n for n in range(20_000)) * 160
    write("a.zip", zipped({"orders.csv": large}))

    (dataset,) = scan()["datasets"]

    assert [field["type"] for field in dataset["fields"]] == ["integer", "string"]
    assert dataset["row_estimate"] == pytest.approx(3_200_000, rel=0.2)


def test_a_compressed_tar_is_read_in_one_pass(write, lake):
    noise = random.Random(1)
    members = {f"{n}.csv": ORDERS + b"3,%s\n" % noise.randbytes(20_000).hex().encode() for n in range(100)}
    size = write("a.tar.gz", tarred(members, "gz")).stat().st_size

    class Counted(io.FileIO):
        bytes_read = 0

        def readinto(self, buffer):
            Counted.bytes_read += (count := super().readinto(buffer))
            return count

    class CountingSource(LocalSource):
        def open(self, entry):
            return io.BufferedReader(Counted(lake / entry.path), 8192)

    (reading,), *_ = read_chunk(CountingSource(str(lake)), Settings(), [FileEntry("a.tar.gz", size)], 1)

    assert sum(bool(member.tables) for member in reading.members) == 100
    assert Counted.bytes_read < 1.1 * size


def test_filters_see_an_archive_as_a_folder_also_on_a_rescan(scan, write, tmp_path):
    write("a.zip", zipped({"orders.csv": ORDERS, "items.parquet": parquet()}))
    catalog = tmp_path / "x.catalog"

    assert list(rows(scan("--catalog", catalog, "--include", "*.csv"))) == ["a.zip!/orders.csv"]
    assert len(rows(scan("--include", "*", source=catalog))) == 2
    assert list(rows(scan("--exclude", "/a.zip/orders.csv", source=catalog))) == ["a.zip!/items.parquet"]


def test_patterns_and_a_date_pick_archives_and_members(scan, write):
    for name in ("Feed20250101.zip", "Feed20250102.zip", "Other20250102.zip"):
        write(name, zipped({"File1.csv": ORDERS, "notes.csv": ORDERS}))

    catalog = scan("--archive-pattern", "Feed.*", "--member-pattern", r"File\d\.csv", "--date", "2025-01-02")

    assert list(rows(catalog)) == ["Feed20250102.zip!/File1.csv"]
    assert [file["kind"] for file in catalog["unassigned"]] == ["filtered"] * 3


def test_randomly_damaged_archives_never_raise(write, lake):
    chance = random.Random(7)
    members = {"orders.csv": ORDERS * 50, "items.parquet": parquet()}
    originals = {"zip": zipped(members), "tar": tarred(members), "tar.gz": tarred(members, "gz")}
    entries = []
    for number in range(240):
        suffix, content = chance.choice(list(originals.items()))
        damaged = bytearray(content[: chance.choice([None, chance.randrange(1, len(content))])])
        for _ in range(chance.randrange(4)):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        entries.append(FileEntry(write(f"{number}.{suffix}", bytes(damaged)).name, len(damaged)))

    readings, *_ = read_chunk(LocalSource(str(lake)), Settings(), entries, 1)

    failures = [
        each.failure for reading in readings for each in reading.members or [reading] if not each.tables
    ]
    assert len(failures) > 100
    assert [each.reason for each in failures if each.may_pass] == []
