import random

import duckdb
import pyarrow.parquet

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.workspace.workspace import Workspace
from tests.exports.lakes import drain
from tests.formats.text_files import rows_of, table_of
from tests.formats.values.spelt_tables import comparable, random_file


def test_every_value_is_right_or_as_written():
    converted = kept = 0
    for seed in range(500):
        suffix, data, columns = random_file(random.Random(seed))
        found = zip(*rows_of(data, table_of(data, f"table.{suffix}")), strict=True)
        for (name, cells), values in zip(columns.items(), found, strict=True):
            for (meaning, text), value in zip(cells, values, strict=True):
                assert value == text or comparable(value) == comparable(meaning), (seed, name, text)
                if name != "row" and meaning != text and suffix != "json":
                    converted, kept = converted + (value != text), kept + (value == text)
    assert converted > 4 * kept  # Keeping everything as text would pass the rest.


def test_an_extract_and_the_code_for_other_tools_give_the_same_values(lake, write, run, tmp_path):
    for seed in range(24):
        suffix, data, _ = random_file(random.Random(seed))
        write(f"{seed}/table.{suffix}", data)
    workspace = Workspace.open(
        str(lake), catalog_file=tmp_path / "lake.catalog", overrides={"strategy": "parts"}
    )
    catalog = drain(workspace.scan())
    assert len(catalog.datasets) == 24
    duckdb.set_default_connection(duckdb.connect(config={"autoinstall_known_extensions": False}))
    for dataset in catalog.datasets:
        assert (
            run("extract", tmp_path / "lake.catalog", dataset.id, tmp_path / "out.parquet", "--unmask")[0]
            == 0
        )
        extract = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pydict()
        for tool in ("pandas", "duckdb"):
            names = {}
            exec(loading_code(catalog, dataset, tool), names)
            loaded = names["df"] if tool == "pandas" else names["rows"].to_arrow_table().to_pydict()
            for field in dataset.fields:
                ours, theirs = (list(map(comparable, table[field.name])) for table in (extract, loaded))
                assert theirs == ours, (dataset.files, tool, field.name)
