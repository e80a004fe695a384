"""What holds for every format in the table, so that a new one can't be half added."""

import ast
import json
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.resources import files
from random import Random

import duckdb
import jsonschema
import pytest
import qtawesome
from pyarrow import parquet

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.exports.targets import TARGETS
from catalog_gui.formats.known import FORMATS
from catalog_gui.formats.origin import FileOrigin
from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.registry import open_entry, source_for
from catalog_gui.workspace.workspace import Workspace
from tests.formats.binary_files import damaged
from tests.formats.samples import ROWS, write_sample
from tests.s3_server import bucket
from tests.scanning.faulty_source import finish

__all__ = ["bucket"]
IN_ONE_FILE = [name for name, each in FORMATS.items() if each.suffixes or each.shared_suffixes]
VALUES = [tuple(row.values()) for row in ROWS]


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """A lake with a folder for each format, its catalog file, and its catalog."""
    folder = tmp_path_factory.mktemp("formats")
    for name in FORMATS:
        write_sample(folder / "lake" / f"in_{name}", name)
    catalog = finish(Workspace.open(str(folder / "lake"), catalog_file=folder / "c.catalog").scan())
    return folder / "lake", folder / "c.catalog", catalog


def dataset_in(catalog, format_name):
    (dataset,) = (each for each in catalog.datasets if each.format == format_name)
    return dataset


def text_of(path):
    if not zipfile.is_zipfile(path):
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as workbook:
        return "".join(workbook.read(name).decode(errors="ignore") for name in workbook.namelist())


def values_of(records):
    return [
        (int(n), city, None if price is None or price != price else float(price))
        for n, city, price in records
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_a_scan_finds_its_fields_and_rows(shops, name):
    dataset = dataset_in(shops[2], name)

    assert ([field.name.lower() for field in dataset.fields], dataset.row_count) == (list(ROWS[0]), 2)
    assert dataset.name.removesuffix(f" (in_{name})") == "shops"


def test_each_has_an_icon(qapp):
    assert all(not qtawesome.icon(f"mdi6.{each.icon}").isNull() for each in FORMATS.values())


@pytest.mark.parametrize("name", FORMATS)
def test_an_extract_has_its_values(shops, run, tmp_path, name):
    status, _, errors = run("extract", shops[1], dataset_in(shops[2], name).id, tmp_path / "out.parquet")

    assert status == 0, errors
    assert (
        values_of(list(row.values())[:3] for row in parquet.read_table(tmp_path / "out.parquet").to_pylist())
        == VALUES
    )


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
def test_an_export_has_each_format_or_names_it_as_the_cause(shops, run, tmp_path, target):
    _, file, catalog = shops
    out = tmp_path / target.file_name.format("out")

    status, _, errors = run("export", file, out, "--format", target.name)

    assert status == 0, errors
    left_out = [line for line in errors.splitlines() if line.startswith("Left out ")]
    for dataset in catalog.datasets:
        if not any(re.search(rf": .*\b{FORMATS[dataset.format].title}\b", line) for line in left_out):
            assert dataset.folder in text_of(out)
    if target.name == "json":
        schema = json.loads(files("catalog_gui.resources").joinpath("catalog.schema.json").read_text())
        jsonschema.validate(json.loads(out.read_bytes()), schema)


@pytest.mark.parametrize("name", FORMATS)
def test_its_loading_code_gives_its_values(shops, name):
    catalog, dataset = shops[2], dataset_in(shops[2], name)
    by_pandas, by_duckdb = {}, {}
    duckdb.sql("SET autoinstall_known_extensions = false")

    exec(loading_code(catalog, dataset, "pandas"), by_pandas)
    exec(loading_code(catalog, dataset, "duckdb"), by_duckdb)

    frame = by_pandas["df"].astype(object)
    assert list(frame.columns) == [field.name for field in dataset.fields]
    assert values_of(frame.where(frame.notna(), None).itertuples(index=False)) == VALUES
    assert values_of(by_duckdb["rows"].fetchall()) == VALUES
    assert "df" in {
        node.id
        for node in ast.walk(ast.parse(loading_code(catalog, dataset, "spark")))
        if isinstance(node, ast.Name)
    }


def rows_by_format(root):
    workspace = Workspace.open(str(root), overrides={"jobs": 1})
    found = {}
    for dataset in finish(workspace.scan()).datasets:
        (member,) = dataset.members
        with open_entry(workspace.at("").source, member.entry) as file:
            batches = read_rows(file, member.table, FileOrigin(member.entry, workspace.at("").source))
            found[dataset.format] = values_of(row.values() for batch in batches for row in batch.to_pylist())
    return found


@pytest.mark.parametrize("packing", ["zip", "gztar", "s3"])
def test_each_is_read_in_archives_and_in_a_bucket(shops, lake, tmp_path, bucket, packing):
    for name in IN_ONE_FILE:
        shutil.copytree(shops[0] / f"in_{name}", tmp_path / "files" / f"in_{name}")
    if packing == "s3":
        bucket.upload(tmp_path / "files")
    else:
        shutil.make_archive(lake / "all", packing, tmp_path / "files")

    assert rows_by_format(bucket.root if packing == "s3" else lake) == dict.fromkeys(IN_ONE_FILE, VALUES)


@pytest.mark.parametrize("name", ["csv", "json", "xml", "excel", "feather", "sqlite", "dbf"])
def test_damage_is_never_taken_for_our_fault(shops, lake, name):
    (sound,) = (shops[0] / f"in_{name}").iterdir()
    source, rng, refused = source_for(str(lake)), Random(1), 0
    for _ in range(150):
        (lake / sound.name).write_bytes(damaged(rng, sound.read_bytes()))
        entry = source.stat(FileEntry(sound.name))
        try:
            for table in read_tables(source.open(entry), entry, (), source):
                list(read_rows(source.open(entry), table, FileOrigin(entry, source)))
        except Unreadable:
            refused += 1
    assert refused > 0


def test_only_the_formats_that_need_pandas_import_it(shops):
    script = """
import sys
import zipfile
from catalog_gui.model.files import FileEntry
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.worker import read_chunk
from catalog_gui.sources.registry import source_for
source = source_for(sys.argv[1])
entries = [each for each in source.list() if isinstance(each, FileEntry)]
readings, *_ = read_chunk(source, Settings(), entries, 1)
print(len({table.format for reading in readings for table in reading.tables}), "pandas" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script, shops[0]], capture_output=True, text=True)

    assert done.stdout.split() == [str(len(IN_ONE_FILE)), "False"], done.stderr
