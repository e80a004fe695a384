"""The partition keys that exist only in the paths, as columns to add after a dataset's fields."""

from collections.abc import Iterable
from typing import NamedTuple

from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.files import MEMBER_SEPARATOR
from catalog_gui.model.wording import quoted, some_of

_COUNTING_KEYS = ("year", "month", "day", "hour")


class PartitionColumn(NamedTuple):
    key: str
    is_number: bool
    # Where every path spells the value: in the name that far from its end, after that prefix.
    # The depth is 0 when no one place does, and the values must be listed.
    depth: int = 0
    prefix: str = ""

    def value_in(self, member: Member) -> str | None:
        return next((value for key, value in member.partition if key == self.key), None)


def partition_columns(dataset: Dataset) -> list[PartitionColumn]:
    stored = {field.name.lower() for field in dataset.fields}
    members = dataset.current_members
    return [_column(key, members) for key in dataset.partition_keys if key.lower() not in stored]


def folder_columns(dataset: Dataset) -> list[PartitionColumn]:
    """Without the keys that come from the files' own names, which Hive and Spark can't take."""

    def is_of_folders(column: PartitionColumn) -> bool:
        pairs = {
            (each.entry.path.rpartition("/")[0], column.value_in(each)) for each in dataset.current_members
        }
        return len(pairs) == len(dict(pairs))

    return [column for column in partition_columns(dataset) if column.depth or is_of_folders(column)]


def keys_left_out(dataset: Dataset, kept: Iterable[PartitionColumn], way_out: str) -> str:
    """A sentence on the keys that are not among the `folder_columns`, or nothing."""
    present = {field.name.lower() for field in dataset.fields} | {column.key.lower() for column in kept}
    keys = [quoted(key) for key in dataset.partition_keys if key.lower() not in present]
    return f"No column holds {some_of(keys)}, which the files' names tell: see {way_out}." if keys else ""


def _column(key: str, members: tuple[Member, ...]) -> PartitionColumn:
    values = [PartitionColumn(key, False).value_in(member) for member in members]
    is_number = key.lower() in _COUNTING_KEYS and all(
        value.isascii() and value.isdigit() and len(value) < 9 for value in values if value is not None
    )
    paths = [member.entry.path.partition(MEMBER_SEPARATOR)[0].split("/") for member in members]
    for depth in range(2, min(map(len, paths)) + 1):
        for prefix in (f"{key}=", "", paths[0][-depth].removesuffix(values[0] or "")):
            pairs = zip(paths, values, strict=True)
            if all(value is not None and path[-depth] == prefix + value for path, value in pairs):
                return PartitionColumn(key, is_number, depth, prefix)
    return PartitionColumn(key, is_number)
