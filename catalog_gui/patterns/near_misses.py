"""Tells the unmatched files that a pattern may have been meant for from those that are nowhere near."""

from array import array
from collections import defaultdict
from collections.abc import Generator
from dataclasses import replace

from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import spread
from catalog_gui.paths.shapes import shape_of
from catalog_gui.paths.tokens import skeleton
from catalog_gui.patterns.match_reasons import Explainer, Stop
from catalog_gui.patterns.trial import Result, numbers

_TOO_FEW_TO_FOLD = 10
_ENTITIES_COMPARED = 200
_KINDS_TRIED = 3_000  # Past so many kinds of name, one file speaks for the rest of its folder.
_PATHS_IN_A_STEP = 256


def with_near_misses(result: Result, explainer: Explainer) -> Generator[Progress, None, Result]:
    """Those with which the expression gets furthest come first.

    Near is a file with the words of a matched file's name, or one that fails only within its own name.
    While nothing matches, it is also one with which the expression gets further than with others.
    """
    paths = result.offer.files.paths
    entities = spread(result.entities, _ENTITIES_COMPARED)
    shapes = [shape_of(paths[place]) for entity in entities for place in spread(entity.files)]
    folders, names = {folder for folder, _ in shapes}, {name for _, name in shapes if name}
    ranks: dict[str, tuple[bool, int]] = {}  # By skeleton.
    by_rank: defaultdict[tuple[bool, int], array[int]] = defaultdict(numbers)
    last_folder, rank = None, (False, 0)
    for count, place in enumerate(result.unmatched):
        if not count % _PATHS_IN_A_STEP:
            yield Progress("Matching")
        path = paths[place]
        kind, folder = skeleton(path), path.rpartition("/")[0]
        if kind in ranks:
            rank = ranks[kind]
        elif folder != last_folder or len(ranks) < _KINDS_TRIED:
            stop, shape = explainer.stop(result.prefix + path), shape_of(path)
            in_name = (
                stop and _fails_in_name(stop, result.prefix + path) and (stop.letters or shape[0] in folders)
            )
            rank = ranks[kind] = bool(in_name) or shape[1] in names, stop.letters if stop else 0
        last_folder = folder
        by_rank[rank].append(place)
    near, far = numbers(), numbers()
    best = max(by_rank, default=rank)
    for rank in sorted(by_rank, reverse=True):
        is_near = rank[0] or (not entities and rank == best and len(by_rank) > 1)
        (near if is_near or len(result.unmatched) <= _TOO_FEW_TO_FOLD else far).extend(by_rank[rank])
    return replace(result, near=near, far=far)


def _fails_in_name(stop: Stop, path: str) -> bool:
    """But not at once, for beginning with another word."""
    name_start = path.rfind("/") + 1
    return stop.position > name_start or (stop.position == name_start and not stop.wants_text)
