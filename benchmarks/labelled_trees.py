r"""Real folder trees with the groupings that a careful steward would accept, and how a grouping compares.

A label is NAME.json. It has the `repo` that the tree is from, and `answers`, of which any one is right:

    {"datasets": [{"name": "rates {each}", "match": "(?P<each>\\w+)/\\d+\\.csv"}], "rest": "each"}

The first `match` that fits a whole path takes the file, or only its `sheet` if one is given. Each value of
the group `each` is a dataset of its own. With `"rest": "each"` so is every other data file. Files that match
the answer's `unjudged` count on neither side.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.scan import read_root
from catalog_gui.sources.registry import source_for

NOT_DATA = ""
_DATA_SUFFIX = re.compile(
    r"\.([ctp]sv|jsonl?|ndjson|xml|parquet|orc|avro|xls[xmb]?|ods)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE
)


class Found(NamedTuple):
    """A dataset of a grouping."""

    files: Sequence[str]
    sheet: str | None
    format: str


class Mark(NamedTuple):
    """A better grouping has the greater mark."""

    right: bool
    share_found: float
    minus_merges: int
    minus_pieces: int


class AcceptedGrouping:
    def __init__(self, answer: dict) -> None:
        self._answer = answer
        self._sheets = {rule["sheet"] for rule in answer["datasets"] if "sheet" in rule}
        self._owners: dict[tuple[str, str], str | None] = {}

    def owner(self, path: str, sheet: str | None) -> str | None:
        """The name of the table's dataset, or None if it is not judged."""
        table = self._table(path, sheet)
        if table not in self._owners:
            self._owners[table] = self._look_up(*table)
        return self._owners[table]

    def _table(self, path: str, sheet: str | None) -> tuple[str, str]:
        return path, (self._sheets and sheet) or ""

    def _look_up(self, path: str, sheet: str) -> str | None:
        answer = self._answer
        if re.fullmatch(answer.get("unjudged") or "(?!)", path) or (
            self._sheets and sheet not in self._sheets
        ):
            return None
        for rule in answer["datasets"]:
            if rule.get("sheet", sheet) == sheet and (found := re.fullmatch(rule["match"], path)):
                return rule["name"].replace("{each}", "") + (found.groupdict().get("each") or "")
        if answer.get("rest") == "each":
            return path if _DATA_SUFFIX.search(path) else NOT_DATA
        return None

    def mark(self, datasets: Iterable[Found], paths: Iterable[str]) -> Mark:
        wanted: dict[str, set[tuple[str, str]]] = {}
        for table in ((path, sheet) for path in paths for sheet in self._sheets or [""]):
            if owner := self.owner(*table):
                wanted.setdefault(owner, set()).add(table)
        exact, merges, pieces, strays = set(), 0, 0, 0
        for files, sheet, _ in datasets:
            judged = {self._table(path, sheet) for path in files if self.owner(path, sheet) is not None}
            owners = {self.owner(*table) for table in judged}
            merges += len(owners) > 1
            strays += owners == {NOT_DATA}
            pieces += len(owners - {NOT_DATA})
            exact.update(owner for owner in owners if wanted.get(owner) == judged)
        right = len(exact) == len(wanted) == pieces and not strays
        return Mark(right, len(exact) / len(wanted) if wanted else 1, -merges, -pieces)


@dataclass
class Tree:
    name: str
    repository: str
    accepted: list[AcceptedGrouping]
    inventory: Inventory

    def mark(self, datasets: Iterable[Found]) -> Mark:
        # A label knows one table in each file that is no workbook: that of the largest dataset.
        judged: list[Found] = []
        for dataset in sorted(datasets, key=lambda each: -len(each.files)):
            is_further = dataset.sheet and dataset.format != "excel"
            if not is_further or not any(set(other.files).issuperset(dataset.files) for other in judged):
                judged.append(dataset)
        paths = [reading.entry.path for reading in self.inventory.files()]
        return max(each.mark(judged, paths) for each in self.accepted)


def load_trees(labels: Path, folders: Path, cache: Path | None) -> Iterator[Tree]:
    """The files of the label NAME.json are in `folders`/NAME."""
    for file in sorted(labels.glob("*.json")):
        label = json.loads(file.read_text(encoding="utf-8"))
        inventory = _inventory(folders / file.stem, cache and cache / f"{file.stem}.msgpack")
        yield Tree(file.stem, label["repo"], list(map(AcceptedGrouping, label["answers"])), inventory)


def _inventory(root: Path, saved: Path | None) -> Inventory:
    if saved and saved.exists():
        return msgspec.msgpack.decode(saved.read_bytes(), type=Inventory)
    scan = read_root(source_for(str(root)), Settings(jobs=1))
    try:
        while True:
            next(scan)
    except StopIteration as finished:
        if saved:
            saved.write_bytes(msgspec.msgpack.encode(finished.value))
        return finished.value
