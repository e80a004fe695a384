"""The pattern editor's background work. Only the answer to the newest question is ever given."""

import gc
import threading
from array import array
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from catalog_gui.detection.schemas.compare import similar
from catalog_gui.gui.document import Document
from catalog_gui.model.errors import UserError
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Pattern, Rule
from catalog_gui.paths.housekeeping import housekeeping_reason
from catalog_gui.patterns.java.engine import BadExpression, TimedPattern, compile_java
from catalog_gui.patterns.match_reasons import Explainer
from catalog_gui.patterns.matching import listed_paths
from catalog_gui.patterns.near_misses import with_near_misses
from catalog_gui.patterns.trial import Files, Offer, PatternTrial, Result, numbers, without_matches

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


T = TypeVar("T")

_LONGEST_WAIT_FOR_A_PAINT = 0.05


class PatternSession(QObject):
    """Finding the files on offer is a job of its own, so that a keystroke neither repeats nor restarts it."""

    answered = Signal(object)  # A Result, perhaps not yet complete.
    refused = Signal(object)  # A UserError.

    def __init__(self, document: Document, painted: threading.Event, parent: QObject) -> None:
        super().__init__(parent)
        self._painted = painted
        self._document = document
        self._pattern, self._root = Pattern("", ""), ""
        self._source: tuple[str, str | None, Sequence[Pattern]] | None = None
        self._offer: Offer | None = None
        self._lake: tuple[Inventory, Sequence[Rule], Offer] | None = None
        self._shown: Result | None = None

    def ask(self, root: str, pattern: Pattern, earlier: Sequence[Pattern], pasted: str | None) -> None:
        """Tries a pattern on pasted paths or, if there are none, on the files of the root with that key."""
        self._pattern, self._root = pattern, root
        self.cancel()
        if self._source != (root, pasted, earlier):
            self._source, self._offer = (root, pasted, earlier), None
            self._run(self._finding_offer(root, pasted, earlier), self._take_offer, "offer")
        elif self._offer is not None:
            self._try(self._offer)

    def forget_files(self) -> None:
        """The next question looks at the lake again."""
        self._source = self._offer = None
        self._document.jobs.cancel((self, "offer"))
        self.cancel()

    def cancel(self) -> None:
        self._document.jobs.cancel((self, "trial"))

    def _finding_offer(
        self, root: str, pasted: str | None, earlier: Sequence[Pattern]
    ) -> Generator[Progress, None, Offer]:
        if pasted is not None:
            return (yield from after_patterns(pasted_offer(pasted), earlier))
        inventory, lake = self._document.workspace.at(root).inventory, self._lake
        rules = self._document.settings_of(root).rules
        if lake is None or lake[0] is not inventory or lake[1] != rules:
            lake = self._lake = inventory, rules, (yield from lake_offer(inventory, rules))
        return (yield from after_patterns(lake[2], earlier))

    def _take_offer(self, offer: Offer) -> None:
        self._offer = offer
        self._try(offer)

    def _try(self, offer: Offer) -> None:
        if not self._pattern.expression:
            self._answer(Result(offer, unmatched=offer.free))
            return
        threshold = self._document.settings_of(self._root).similarity_threshold
        trial = PatternTrial(self._pattern, offer, lambda one, other: similar(one, other, threshold))
        self._run(trial.run(self._give_way), self._conclude, "trial", lambda _: self._answer(trial.so_far))

    def _conclude(self, result: Result) -> None:
        self._answer(result)
        if result.unmatched:
            explainer = Explainer(result.offer.files.matcher(self._pattern))
            self._run(with_near_misses(result, explainer), self._answer, "trial")

    def _give_way(self) -> None:
        """Matching and painting share one interpreter, and painting is the more urgent."""
        if not self._painted.wait(_LONGEST_WAIT_FOR_A_PAINT):
            self._painted.set()  # A covered window does not paint.

    def _answer(self, result: Result | None) -> None:
        if result is not None and result is not self._shown:
            self._shown = result
            self.answered.emit(result)

    def _run(
        self,
        work: Generator[Progress, None, T],
        on_done: Callable[[T], None],
        kind: str,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self._document.run(
            work, on_done, key=(self, kind), owner=self, on_progress=on_progress, on_error=self._fail
        )

    def _fail(self, error: Exception) -> None:
        if self._offer is None:
            self._source = None
        (self.refused if isinstance(error, UserError) else self._document.jobs.failed).emit(error)
