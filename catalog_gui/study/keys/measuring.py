"""Measures a join from the rows, where the sketches can't. The hashes last only as long as the job."""

from collections.abc import Generator
from contextlib import closing

import numpy as np

from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.stream import DatasetRows
from catalog_gui.model.progress import Progress
from catalog_gui.study.hashing import cell_hashes
from catalog_gui.study.keys.sketches import KeptValues
from catalog_gui.study.keys.tally import Tally, key_hashes
from catalog_gui.study.keys.watcher import VALUES_OF_A_KEY


def read_values(
    request: RowRequest, fields: tuple[str, ...], step: Progress
) -> Generator[Progress, None, tuple[KeptValues, bool]]:
    """With them, whether all rows were read."""
    rows, tally = DatasetRows(request), Tally(VALUES_OF_A_KEY, np.zeros(0, np.uint64))
    with closing(rows.chunks()) as chunks:
        for chunk in chunks:
            yield step
            if chunk:
                arrays = {
                    column.field.name: array
                    for column, array in zip(chunk.columns, chunk.arrays, strict=True)
                }
                if arrays.keys() >= set(fields):
                    tally.add(key_hashes([cell_hashes(arrays[field]) for field in fields]))
    return tally.kept(), not rows.account().unread
