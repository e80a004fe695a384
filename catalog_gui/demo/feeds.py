"""Daily feeds that scale the sample lake up, for benchmarks. Each has columns of its own."""

import gzip
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import lru_cache, partial
from itertools import count
from random import Random

from catalog_gui.demo import writers
from catalog_gui.demo.writers import Rows, SampleFile

_SYLLABLES = ("ka", "lo", "mi", "nu", "po", "ri", "su", "to", "vi", "zu")
_FEEDS_IN_A_FOLDER = 10
_DAYS_OF_A_FEED = (30, 60, 90, 365)
_VARIANTS_OF_A_FILE = 4  # A feed repeats a few contents, so that 100,000 files take seconds to write.
_MEASURES = ("count", "amount", "weight", "score", "level", "rate", "price", "length")


def _avro(rows: Rows) -> bytes:
    kinds = {int: "long", float: "double", str: "string", date: {"type": "int", "logicalType": "date"}}
    fields = [{"name": name, "type": kinds[type(value)]} for name, value in rows[0].items()]
    return writers.avro_bytes(rows, "Reading", fields)


_LAYOUTS: tuple[tuple[str, Callable[[Rows], bytes]], ...] = (
    ("{name}_{day}.csv", writers.csv_bytes),
    ("dt={day}/part-00000.parquet", writers.parquet_bytes),
    ("{day:%Y/%m}/{name}-{day:%Y%m%d}.jsonl", writers.json_lines_bytes),
    ("{name}_{day:%Y%m%d}.csv.gz", lambda rows: gzip.compress(writers.csv_bytes(rows), mtime=0)),
    ("{day:year=%Y/month=%m}/{name}_{day}.parquet", writers.parquet_bytes),
    ("{name}.{day}.avro", _avro),
    ("{name}_{day}.tsv", partial(writers.csv_bytes, delimiter="\t")),
    ("dt={day}/000000_0.orc", writers.orc_bytes),
    ("{name}_{day}.xml", partial(writers.xml_bytes, root_tag="readings", row_tag="reading")),
)


def feed_files(at_least: int) -> Iterator[SampleFile]:
    """Whole feeds, until there are that many files."""
    for feed in count():
        if at_least <= 0:
            return
        name, (layout, _) = _word(feed), _LAYOUTS[feed % len(_LAYOUTS)]
        folder = f"feeds/{_word(feed // _FEEDS_IN_A_FOLDER)}_team/{name}"
        days = writers.last_days(_DAYS_OF_A_FEED[feed % len(_DAYS_OF_A_FEED)])
        content, datasets = partial(_file, feed), writers.part_of(name)
        for day in days:
            yield SampleFile(f"{folder}/{layout.format(name=name, day=day)}", content, day, datasets)
        at_least -= len(days)


def _word(number: int) -> str:
    return "".join(_SYLLABLES[int(digit)] for digit in f"{number:03}")


def _file(feed: int, random: Random, day: date) -> bytes:
    return _variant(feed, random.randrange(_VARIANTS_OF_A_FILE))


@lru_cache(maxsize=_VARIANTS_OF_A_FILE)
def _variant(feed: int, variant: int) -> bytes:
    name, random = _word(feed), Random(feed * _VARIANTS_OF_A_FILE + variant)
    measures = _MEASURES[: 2 + feed % 7]
    rows = [
        {
            f"{name}_id": number,
            f"{name}_kind": _word(random.randrange(20)),
            "recorded_on": writers.LAST_DAY - timedelta(days=random.randrange(365)),
            **{f"{name}_{measure}": round(random.uniform(0, 999), 2) for measure in measures},
        }
        for number in range(random.randint(20, 60))
    ]
    return _LAYOUTS[feed % len(_LAYOUTS)][1](rows)
