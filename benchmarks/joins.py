"""The CPU time of sketching rows and of the search for joins, and the search's memory.

.venv/bin/python -m benchmarks.joins 200 2000

All datasets lie in one folder, and all have ids from 1 and a column of the same codes: the worst case for
telling them apart. Each refers to an earlier one. No file is read, so this is what keys add to a study.
"""

import random
import resource
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from catalog_gui.content.cache import Cache
from catalog_gui.content.rows.columns import RowColumn
from catalog_gui.content.rows.stream import Chunk
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member, StudyExtent
from catalog_gui.model.files import FileEntry
from catalog_gui.model.keys import Standing
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.study.hashing import cell_hashes
from catalog_gui.study.keys.parts import KEYS, SKETCHES
from catalog_gui.study.keys.sketches import Sketch

ROWS = 20_000


def sketched(name, parent, arrays, hashes):
    names = ("id", f"{parent}_id", "country", "serial", "floor", "weight")
    fields = tuple(Field(each, each, FieldType.STRING, "") for each in names)
    columns = tuple(
        RowColumn(field, "field", array.type) for field, array in zip(fields, arrays, strict=True)
    )
    rows = SimpleNamespace(columns=SimpleNamespace(in_order=lambda: columns))
    watch = SimpleNamespace(
        hashes=hashes.__getitem__, row_count=ROWS, sampled=False, sensitive=set(), rows=rows
    )
    watcher = SKETCHES.watcher(watch, (name,))
    watcher.add(Chunk(columns, arrays, ROWS))
    dataset = Dataset(
        id=name,
        key=name,
        name=name,
        folder="",
        format="csv",
        why="",
        members=(Member(FileEntry(f"{name}.csv"), None),),
        fields=fields,
        studied=StudyExtent(ROWS),
    )
    return dataset, watcher.result()


def measure(count, cache):
    chance, numbers = random.Random(1), np.random.default_rng(1)
    names = sorted({"".join(chance.choices("bcdfghlmnprtvwz", k=9)) for _ in range(count)})
    codes = np.char.add("C-", numbers.integers(0, 200, ROWS).astype(str))
    columns = (np.arange(1, ROWS + 1), numbers.integers(1, ROWS, ROWS), codes, numbers.permutation(ROWS) * 7)
    arrays = [pa.array(each) for each in (*columns, numbers.integers(1, 9, ROWS), numbers.random(ROWS))]
    hashes, datasets, wanted = list(map(cell_hashes, arrays)), [], set()
    start = time.process_time()
    for place, name in enumerate(names):
        parent = chance.choice(names[:place] or names[1:])
        dataset, sketch = sketched(name, parent, arrays, hashes)
        cache.write(name, sketch)
        datasets.append(dataset)
        wanted.add((name, parent))
    sketching, start = time.process_time() - start, time.process_time()
    catalog = Catalog(datasets=tuple(datasets))
    work = KEYS.run(
        SimpleNamespace(catalog=catalog, result=lambda _, dataset: cache.read(dataset.id, Sketch))
    )
    try:
        while True:
            next(work)
    except StopIteration as end:
        joins = [join for keys in end.value.values() for join in keys.joins]
    likely = {(join.link.child, join.link.parent) for join in joins if join.standing is Standing.LIKELY}
    print(
        f"{count:,} datasets: sketches {sketching:.1f} s, search {time.process_time() - start:.1f} s, "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB, "
        f"{len(likely & wanted):,} joins right and {len(likely - wanted):,} wrong"
    )


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (200, 2000)):
        with tempfile.TemporaryDirectory() as folder:
            measure(count, Cache(Path(folder), ""))
