"""Tries one pattern on all the files of a lake, a little at a time, as the editor does at each keystroke."""

import time
from array import array
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.match_reasons import Explainer
from catalog_gui.patterns.matching import Matcher

MOST_ENTITIES_LISTED = 5_000
_SECONDS_TO_FIRST_RESULT = 0.015
_SECONDS_BETWEEN_RESULTS = 0.3
_PATHS_BETWEEN_LOOKS_AT_THE_CLOCK = 256
_SCHEMAS_COMPARED = 30
_STOPS_PREPARED = 8


def numbers() -> "array[int]":
    """For places in `Files.paths`. A list of a million would be walked by the garbage collector."""
    return array("L")


@dataclass(frozen=True)
class Files:
    """All that a pattern could be tried on."""

    paths: Sequence[str] = ()
    schema_of: Sequence[int] = ()  # For each path, its place in `schemas`, or -1 if it has none.
    schemas: Sequence[Schema] = ()
    root_name: str = ""
    bucket_path: str | None = None

    def matcher(self, pattern: Pattern) -> Matcher:
        return Matcher(pattern, self.root_name, self.bucket_path)


@dataclass(frozen=True)
class Offer:
    """The files that reach a pattern, and who took the others first."""

    files: Files = Files()
    free: Sequence[int] = ()
    taken: dict[str, Sequence[int]] = field(default_factory=dict)  # By “sensors”, by tables…
    housekeeping: Sequence[int] = ()


@dataclass(frozen=True)
class Entity:
    name: str
    files: Sequence[int]
    schema_count: int
    mixes_unlike_schemas: bool


@dataclass(frozen=True)
class Result:
    offer: Offer
    explainer: Explainer | None = None  # None when there is no expression.
    prefix: str = ""  # What the expression sees in front of each path.
    entities: Sequence[Entity] = ()  # By name, and no more than MOST_ENTITIES_LISTED.
    entity_count: int = 0
    matched_count: int = 0
    unmatched: Sequence[int] = ()
    complete: bool = True
    # The unmatched, once they are sorted into near misses and the rest.
    near: Sequence[int] = ()
    far: Sequence[int] = ()


@dataclass(slots=True)
class _Tally:
    files: "array[int]" = field(default_factory=numbers)
    schemas: set[int] = field(default_factory=set)


def batches(places: Sequence[int]) -> Iterator[Sequence[int]]:
    size = _PATHS_BETWEEN_LOOKS_AT_THE_CLOCK
    return (places[start : start + size] for start in range(0, len(places), size))


def without_matches(
    offer: Offer, taker: str, takes: Callable[[str], object]
) -> Generator[Progress, None, Offer]:
    """What is left for later patterns."""
    free, taken, paths = numbers(), numbers(), offer.files.paths
    for batch in batches(offer.free):
        for place in batch:
            (taken if takes(paths[place]) else free).append(place)
        yield Progress("Matching")
    if not taken:
        return offer
    taken.extend(offer.taken.get(taker, ()))
    return Offer(offer.files, free, {**offer.taken, taker: taken}, offer.housekeeping)


class PatternTrial:
    """While `run()` goes on in one thread, another may read `so_far`."""

    def __init__(self, pattern: Pattern, offer: Offer, similar: Callable[[Schema, Schema], bool]) -> None:
        self.so_far: Result | None = None
        self._pattern, self._offer, self._similar = pattern, offer, similar
        self._by_name: dict[str, _Tally] = {}
        self._by_key: dict[Hashable, _Tally] = {}
        self._unlisted: set[str] = set()
        self._unmatched = numbers()

    def run(self, between_steps: Callable[[], None]) -> Generator[Progress, None, Result]:
        """Raises BadExpression and TooSlow."""
        matcher = self._offer.files.matcher(self._pattern)
        explainer = Explainer(matcher)
        done, due = 0, time.monotonic() + _SECONDS_TO_FIRST_RESULT
        for batch in batches(self._offer.free):
            self._sort(matcher, batch)
            done += len(batch)
            if time.monotonic() >= due:
                self.so_far = self._result(matcher, explainer, done, complete=False)
                due = time.monotonic() + _SECONDS_BETWEEN_RESULTS
            if self.so_far:  # A first step with nothing to show would hold back the one that has.
                yield Progress("Matching", done, len(self._offer.free))
                between_steps()
        return self._result(matcher, explainer, done, complete=True)

    def _sort(self, matcher: Matcher, batch: Sequence[int]) -> None:
        paths, schema_of, by_key = self._offer.files.paths, self._offer.files.schema_of, self._by_key
        prefix, full_match, key_of = matcher.prefix, matcher.full_match, matcher.key_of
        for place in batch:
            found = full_match(prefix + paths[place])
            if found is None:
                self._unmatched.append(place)
            elif tally := by_key.get(key_of(found)) or self._tally_for(
                matcher.entity_of(found), key_of(found)
            ):
                tally.files.append(place)
                tally.schemas.add(schema_of[place])

    def _tally_for(self, name: str, key: Hashable) -> _Tally | None:
        if name not in self._by_name and len(self._by_name) >= MOST_ENTITIES_LISTED:
            self._unlisted.add(name)
            return None
        return self._by_key.setdefault(key, self._by_name.setdefault(name, _Tally()))

    def _result(self, matcher: Matcher, explainer: Explainer, done: int, *, complete: bool) -> Result:
        for place in self._unmatched[:_STOPS_PREPARED]:  # Compiles here what painting would have to.
            explainer.stop(matcher.prefix + self._offer.files.paths[place])
        entities = []
        for name in sorted(self._by_name, key=str.casefold):
            tally = self._by_name[name]
            kinds = tally.schemas - {-1}
            entities.append(Entity(name, tally.files[:], len(kinds), complete and self._are_unlike(kinds)))
        count = len(entities) + len(self._unlisted)
        matched = done - len(self._unmatched)
        return Result(
            self._offer, explainer, matcher.prefix, entities, count, matched, self._unmatched[:], complete
        )

    def _are_unlike(self, kinds: set[int]) -> bool:
        """Whether some schema is similar to the rest neither directly nor through others."""
        apart = [self._offer.files.schemas[kind] for kind in islice(sorted(kinds), _SCHEMAS_COMPARED)]
        reached = [apart.pop()] if apart else []
        while reached and apart:
            schema = reached.pop()
            alike = [other for other in apart if self._similar(schema, other)]
            reached += alike
            apart = [other for other in apart if other not in alike]
        return bool(apart)
