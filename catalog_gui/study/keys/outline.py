"""What the search holds of all datasets at once: names and counts, without the hashes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from catalog_gui.formats.known import SQLITE
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import folders_from
from catalog_gui.model.notes import rooted
from catalog_gui.study.keys.names import ABBREVIATED, ColumnName, Words, column_names, dataset_stem, ownership
from catalog_gui.study.keys.sketches import Sketch, ValueKind


@dataclass(eq=False, slots=True)
class KeyTable:
    dataset: Dataset
    number: int  # Its place in the catalog's order, which keeps neighbours together.
    place: str  # Datasets with one place belong together.
    stem: Words
    key: tuple[str, ...]
    columns: dict[str, "KeyColumn"] = field(default_factory=dict)

    @property
    def file(self) -> str:
        return self.dataset.members[0].entry.path


@dataclass(frozen=True, eq=False, slots=True)
class KeyColumn:
    table: KeyTable
    field: str
    name: ColumnName
    kind: ValueKind
    distinct: int
    chance: float
    ownership: float
    is_unique: bool
    is_primary: bool  # The whole key.
    is_hidden: bool  # Its sketch has no values.

    @property
    def is_owned(self) -> bool:
        """It is named as its own dataset's key."""
        return self.ownership >= ABBREVIATED


def outline(dataset: Dataset, number: int, place: str, key: tuple[str, ...], sketch: Sketch) -> KeyTable:
    table = KeyTable(dataset, number, place, dataset_stem(dataset.name), key)
    names = column_names([each.name for each in dataset.fields])
    # Columns that we numbered for want of a header are no namesakes of another file's.
    for numbered in (each.name for each in dataset.fields if not each.physical_name):
        names[numbered] = ColumnName((dataset.id, numbered), (), False, False, False)
    for column in sketch.columns:
        if (name := names.get(column.name)) and column.distinct:
            is_primary = key == (column.name,)
            table.columns[column.name] = KeyColumn(
                table,
                column.name,
                name,
                column.kind,
                column.distinct,
                column.chance,
                ownership(name, table.stem),
                is_unique=column.is_unique or is_primary,
                is_primary=is_primary,
                is_hidden=column.values is None,
            )
    return table


def places_of(datasets: Sequence[Dataset]) -> list[str]:
    """A table's place is its database, and a file's the nearest folder that holds another dataset too.

    The same table in another format, as `orders (excel)` beside `orders (csv)`, is no other.
    """

    def folders(dataset: Dataset) -> list[str]:
        return [rooted(dataset.root, folder) for folder in folders_from(dataset.folder)]

    tables = {(each.root, each.folder, each.name.replace(f" ({each.format})", "")): each for each in datasets}
    held = Counter(folder for dataset in tables.values() for folder in folders(dataset))
    return [
        rooted(dataset.root, dataset.members[0].entry.path)
        if dataset.format == SQLITE.name
        else next((folder for folder in folders(dataset) if held[folder] > 1), rooted(dataset.root, ""))
        for dataset in datasets
    ]
