"""How many planted faults `check` catches in real feeds, and how often it cries wolf.

    .venv/bin/python -m benchmarks.checks FOLDER[::DATASET]...

Each FOLDER holds a feed with dates in its paths: the dataset of that name, or else the one with most files.
For the alarms, a catalog is made of the first 14 deliveries, the rest arrive untouched, and nothing is ever
accepted. A lasting change is one alarm, which stands for all the deliveries that show it.

For the faults, a catalog is made of the deliveries before one, which then arrives spoilt in each
way that its format and columns allow. It counts as caught if a failure names its file and the untouched
delivery had none of that kind.
"""

import argparse
import csv
import io
import json
import os
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from catalog_gui.checks.deliveries import COMPARED_WITH, deliveries_of
from catalog_gui.cli.output import follow
from catalog_gui.model.dataset import Member
from catalog_gui.workspace.contents.checking import check_deliveries
from catalog_gui.workspace.workspace import Workspace

MOST_DELIVERIES = 200  # The newest, so that no feed outweighs the others.
Rows = list[dict]


def opened(path: Path, member: Member) -> tuple[Rows, Callable[[Rows], bytes]]:
    """A file's rows, and what writes others in their place. None of the product's readers is used."""
    table, content = member.table, path.read_bytes()
    if table.format == "parquet":
        original = pq.read_table(io.BytesIO(content))

        def parquet(rows: Rows) -> bytes:
            out = io.BytesIO()
            is_retyped = any(value == "unknown" for row in rows[:1] for value in row.values())
            kept = pa.schema([field for field in original.schema if not rows or field.name in rows[0]])
            pq.write_table(pa.Table.from_pylist(rows, None if is_retyped else kept), out)
            return out.getvalue()

        return original.to_pylist(), parquet
    text = content.decode("utf-8-sig", "surrogateescape")
    if table.format == "csv":
        reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=table.dialect.delimiter)

        def delimited(rows: Rows) -> bytes:
            out, names = io.StringIO(), [name for name in reader.fieldnames if not rows or name in rows[0]]
            writer = csv.DictWriter(out, names, delimiter=table.dialect.delimiter, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
            return out.getvalue().encode("utf-8", "surrogateescape")

        return list(reader), delimited
    if table.dialect.layout == "lines":
        lines = [json.loads(line) for line in text.splitlines() if line.strip()]
        return lines, lambda rows: "".join(json.dumps(row) + "\n" for row in rows).encode()
    document = [json.loads(text)]
    holder, key = max(lists_in(document), key=lambda at: len(at[0][at[1]]), default=(None, None))
    if holder is None or table.lone_object:
        return [document[0]], lambda rows: json.dumps(rows[0] if len(rows) == 1 else rows).encode()

    def nested(rows: Rows) -> bytes:
        holder[key] = rows
        return json.dumps(document[0]).encode()

    return holder[key], nested


def lists_in(holder: list | dict) -> Iterator[tuple]:
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            yield holder, key
        elif isinstance(value, dict):
            yield from lists_in(value)


def number(value: object) -> float | None:
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return None


def faults(path: Path, member: Member, older: Path, chance: random.Random) -> Iterator[tuple[str, bytes]]:
    rows, written = opened(path, member)
    content = path.read_bytes()
    yield "no rows", written([])
    yield "cut short", content[: int(len(content) * chance.uniform(0.5, 0.95))]
    yield "sent again", older.read_bytes()
    yield "rows twice", written(rows * 2)
    if len(rows) >= 10:
        yield "a tenth", written(rows[: len(rows) // 10])

    def most(name: str, fits: Callable[[object], object]) -> bool:
        return 2 * sum(bool(fits(row.get(name))) for row in rows) > len(rows)

    def changed(names: list[str], change: Callable[[object], object]) -> bytes:
        name = chance.choice(names)
        return written([{**row, name: change(row.get(name))} for row in rows])

    def times(factor: int) -> Callable[[object], object]:
        def scaled(value: object) -> object:
            if (figure := number(value)) is None:
                return value
            return int(figure) * factor if figure.is_integer() else figure * factor

        return scaled

    filled = [
        name for name in (rows[0] if rows else ()) if name and most(name, lambda v: v not in (None, ""))
    ]
    if filled:
        yield "column emptied", changed(filled, lambda _: None)
        gone = chance.choice(filled)
        yield "column dropped", written([{k: v for k, v in row.items() if k != gone} for row in rows])
    if numbers := [name for name in filled if most(name, number)]:
        yield "times 1000", changed(numbers, times(1000))
        yield "sign turned", changed(numbers, times(-1))
        yield "words for numbers", changed(numbers, lambda _: "unknown")


class Replay:
    """A lake that the feed's files arrive in."""

    def __init__(self, source: Path, folder: Path, first: list[str]) -> None:
        self._source, self.lake = source, folder / "lake"
        self._catalog = folder / "lake.catalog"
        self.bring(first)
        follow(Workspace.open(str(self.lake), overrides={"jobs": 1}, catalog_file=self._catalog).scan())
        self._first = self._catalog.read_bytes()

    def bring(self, files: list[str]) -> None:
        for file in files:
            (self.lake / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._source / file, self.lake / file)

    def failures(self) -> tuple:
        """Those of a first check."""
        self._catalog.write_bytes(self._first)
        workspace = Workspace.open(str(self._catalog), overrides={"jobs": 1})
        follow(workspace.scan())
        return follow(check_deliveries(workspace)).failures


def measure(feed: str, scratch: Path, spoilt: int, verbose: bool) -> Counter:
    folder, _, name = feed.partition("::")
    source, chance, tally = Path(folder), random.Random(name or Path(folder).name), Counter()
    workspace = Workspace.open(folder, overrides={"jobs": 1})
    datasets = follow(workspace.scan()).datasets
    dataset = workspace.dataset_named(name) if name else max(datasets, key=lambda each: len(each.members))
    series = deliveries_of(dataset)[-MOST_DELIVERIES - COMPARED_WITH :]

    def files(start: int, end: int | None) -> list[str]:
        return [file for delivery in series[max(0, start) : end] for file in delivery.files]

    replay = Replay(source, Path(tempfile.mkdtemp(dir=scratch)), files(0, COMPARED_WITH))
    replay.bring(files(COMPARED_WITH, None))
    alarms = replay.failures()
    tally.update(deliveries=len(series) - COMPARED_WITH, alarms=len({each.delivery for each in alarms}))
    tally.update(marked=len({one.delivery for each in alarms for one in each.deliveries}))
    notes = [f"  alarm: {each.message}" for each in alarms]
    lone = [at for at in range(COMPARED_WITH, len(series)) if len(series[at].members) == 1]
    for at in chance.sample(lone, min(len(lone), spoilt)):
        (member,), (file,) = series[at].members, series[at].files
        replay = Replay(source, Path(tempfile.mkdtemp(dir=scratch)), files(at - 2 * COMPARED_WITH, at))
        replay.bring([file])
        anyway = {each.kind for each in replay.failures()}
        older = source / series[at - chance.randint(1, COMPARED_WITH)].files[0]
        for fault, content in faults(source / file, member, older, chance) if member.table else ():
            (replay.lake / file).write_bytes(content)
            caught = any(each.file == file and each.kind not in anyway for each in replay.failures())
            tally.update({"faults": 1, "caught": caught, (fault, "faults"): 1, (fault, "caught"): caught})
            notes += [] if caught else [f"  missed: {fault} in {file}"]
    print(f"{feed}: {summary(tally)}", *notes if verbose else (), sep="\n", flush=True)
    return tally


def summary(tally: Counter) -> str:
    share = tally["caught"] / max(1, tally["faults"])
    return (
        f"caught {tally['caught']} of {tally['faults']} faults ({share:.1%}); "
        f"{tally['alarms']} alarms for {tally['deliveries']} untouched deliveries "
        f"({100 * tally['alarms'] / max(1, tally['deliveries']):.1f} for 100), "
        f"which stand for {tally['marked']} of them"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("feeds", nargs="+")
    parser.add_argument("--spoilt", type=int, default=3, help="how many deliveries of each feed to spoil")
    parser.add_argument("--verbose", action="store_true", help="list each alarm and each miss")
    arguments, total = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CATALOG_GUI_HOME"] = scratch
        for feed in arguments.feeds:
            total.update(measure(feed, Path(scratch), arguments.spoilt, arguments.verbose))
    for fault in dict.fromkeys(key[0] for key in total if isinstance(key, tuple)):
        print(f"{fault:20}{total[fault, 'caught']:4} of {total[fault, 'faults']}")
    print(f"In all: {summary(total)}")


if __name__ == "__main__":
    main()
