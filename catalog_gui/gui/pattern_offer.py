"""Works out which files reach a pattern, in the order in which grouping claims them."""

import gc
from array import array
from collections.abc import Generator, Sequence

from catalog_gui.detection.housekeeping import housekeeping_reason
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Pattern, Rule
from catalog_gui.patterns.java import BadExpression, TimedPattern, compile_java
from catalog_gui.patterns.matching import listed_paths
from catalog_gui.patterns.trial import Files, Offer, numbers, without_matches

_FILES_IN_A_STEP = 2_000


def pasted_offer(text: str) -> Offer:
    paths = listed_paths(text)
    return Offer(Files(paths, array("l", [-1]) * len(paths)), range(len(paths)))


def lake_offer(inventory: Inventory, rules: Sequence[Rule]) -> Generator[Progress, None, Offer]:
    """What tables, rules and housekeeping leave to the first pattern."""
    files = yield from _files_of(inventory)
    offer = Offer(files, range(len(files.paths)))
    if tables := tuple(f"{log.folder}/".lstrip("/") for log in inventory.logs if log.schema):
        offer = yield from without_matches(offer, "tables", lambda path: path.startswith(tables))
    for rule in reversed(rules):
        for expression in rule.match if rule.sheet is None else ():
            timed = TimedPattern(compile_java(expression), f"The rule “{rule.name}”")
            offer = yield from without_matches(offer, "your rules", timed.full_match)
    rest = yield from without_matches(Offer(files, offer.free), "", housekeeping_reason)
    return Offer(files, rest.free, offer.taken, rest.taken.get("", numbers()))


def after_patterns(offer: Offer, earlier: Sequence[Pattern]) -> Generator[Progress, None, Offer]:
    for pattern in earlier:
        try:
            matcher = offer.files.matcher(pattern)
        except BadExpression:  # It takes nothing until it is mended, and the library marks it.
            continue
        offer = yield from without_matches(offer, f"“{matcher.name}”", matcher.match)
    return offer


def _files_of(inventory: Inventory) -> Generator[Progress, None, Files]:
    paths: list[str] = []
    schema_of = array("l")
    schemas: dict[Schema, int] = {}
    for count, reading in enumerate(inventory.files()):
        if not count % _FILES_IN_A_STEP:
            yield Progress("Listing", count)
        if not reading.is_filtered:
            paths.append(reading.entry.path)
            tables = reading.tables
            schema_of.append(schemas.setdefault(tables[0].schema, len(schemas)) if tables else -1)
    files = Files(tuple(paths), schema_of, tuple(schemas), inventory.root_name, inventory.bucket_path)
    del paths
    gc.collect(0)  # The collector walks a tuple of strings once. Better now than after the first keystroke.
    return files
