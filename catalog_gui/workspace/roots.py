"""The roots of an open catalog: what is held of each, and how one is added, moved or removed."""

import os
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.model.catalog import Root
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.files import folders_from
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.location import Location
from catalog_gui.model.sequences import spread
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import some_of
from catalog_gui.sources.filters import glob_matcher
from catalog_gui.sources.source import Source, cause_of
from catalog_gui.store.state import Place, Saved, SavedRoot, State
from catalog_gui.workspace.connections import connected_source
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.scan import Plan, links_followed_unasked
from catalog_gui.workspace.session import Keeper
from catalog_gui.workspace.settings import RUN_ONLY, lasting, overridden

if TYPE_CHECKING:
    from catalog_gui.store.identity.folders import Moves

_FILES_TO_KNOW_A_ROOT_BY = 9
_NO_KEY_YET = "/"  # No name can be this.


class OpenRoot:
    """What is saved of a root, with what has been asked for and is not saved yet."""

    def __init__(self, keeper: Keeper, key: str, overrides: Mapping[str, object]) -> None:
        self._keeper = keeper
        self.key = key
        self.overrides = overrides  # Until a scan or a regrouping saves them.
        self.new_place: Place | None = None  # Likewise: where it was said to be, if the catalog has another.
        self.partial = Inventory()  # What a first scan has read so far.
        self.moves: list[Moves] = []  # What the scans since opening have found moved.
        self.saved = keeper.saved.roots[key]
        self.shown = self.saved.state
        self.settings = self.effective(self.shown)
        self._shown_for: tuple[object, ...] = ()
        self._source: Source | None = None

    @property
    def inventory(self) -> Inventory:
        """The first use after opening a catalog decodes it, so a window asks from a worker thread."""
        cache = self.saved.cache
        return cache.inventory if cache else self.partial

    @property
    def source(self) -> Source:
        if self._source is None or self._source.root != self.shown.place.root:
            self._source = connected_source(self.shown.place.root)
        return self._source

    def effective(self, state: State) -> Settings:
        return overridden(state.settings, self.overrides)

    def described(self, root: Root) -> Root:
        return replace(root, settings=self.settings, is_scanned=self.saved.cache is not None)

    def plan(self, wanted: Callable[[State], Settings]) -> Plan:
        followed = links_followed_unasked(self.saved, self.shown.place)

        def plan(state: State) -> tuple[str, Settings]:
            settings = wanted(state)
            targets = tuple(dict.fromkeys((*settings.link_targets, *followed)))
            return (self.new_place or state.place).root, replace(settings, link_targets=targets)

        return plan

    def take_in_scan(self, moves: "Moves | None") -> None:
        if moves and moves.folders:
            self.moves.append(moves)
        self.overrides = {name: self.overrides.get(name) for name in RUN_ONLY}
        self.new_place, self.partial = None, Inventory()

    def catch_up(self) -> None:
        """`shown` stays the same object for as long as nothing in it has changed."""
        saved, before = self._keeper.saved.roots[self.key], self.saved
        self.saved, self.settings = saved, self.effective(saved.state)
        settings, place = lasting(self.settings), self.new_place or saved.state.place
        wanted = settings, place, len(self.partial.readings)
        if saved is not before or wanted != self._shown_for:
            shown = saved.state
            if (settings != shown.settings or saved.cache is None) and self.inventory.readings:
                shown = next_state(shown, self.inventory, settings, self._keeper.ledger.log)
            self.shown = shown.at(place)
            self._shown_for = wanted


def place_at(address: str, *, must_exist: bool = True) -> Place:
    source = connected_source(address)
    try:
        if must_exist and source.bucket_path is None:
            os.stat(source.root)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UserError(f"{address} does not exist; check the path, or mount the drive.") from error
    except OSError as error:
        raise UserError(f"{address} can't be reached: {cause_of(error)}.") from error
    return Place(source.root, source.base, source.name)


def root_named(saved: Saved, name: str) -> State:
    for state in saved.present:
        if state.name.casefold() == name.strip().casefold():
            return state
    raise UserError(f'The catalog has no root "{name}"; it has {names_of(saved.present)}.')


def root_at(states: Sequence[State], place: Place) -> State | None:
    return next((state for state in states if _way_down(state.place, place) == ""), None)


def chosen_root(saved: Saved, name: str | None, place: Place | None) -> State | None:
    """The root that a call means, by its name or by where it is now. None for all of them."""
    if place is None:
        return None if name is None else root_named(saved, name)
    present = saved.present
    state = root_named(saved, name) if name else present[0] if len(present) == 1 else root_at(present, place)
    if state is None:
        raise WrongCall(
            f"{place.root} is none of this catalog's roots ({names_of(present)}); "
            "add it with add-root or, if one of them has moved there, name that with --root."
        )
    require_apart(replace(state, place=place), present)
    return state


def names_of(states: Sequence[State]) -> str:
    return some_of([state.name for state in states], len(states))


def change_roots(keeper: Keeper, change: Callable[[Saved], Saved]) -> Saved:
    """Builds on whatever another writer has saved meanwhile."""
    while True:
        saved = keeper.refresh()
        if keeper.commit(saved, after := change(saved)):
            return after


def newcomer(saved: Saved, place: Place, overrides: Mapping[str, object]) -> State:
    """One that was removed comes back with its name, its settings and its key, and so with its notes."""
    removed = [state for state in reversed(saved.states) if state.is_removed]
    earlier = root_at(removed, place) or next((each for each in removed if _has_moved_to(each, place)), None)
    state = earlier.at(place) if earlier else State(place=place, key=_NO_KEY_YET)
    state = replace(state, settings=lasting(overridden(state.settings, overrides)), is_removed=False)
    require_apart(state, saved.present)
    return state


def with_root(saved: Saved, place: Place, name: str | None, overrides: Mapping[str, object]) -> Saved:
    state = newcomer(saved, place, overrides)
    name = (state.name if name is None else name).strip()
    if not name or "/" in name or not name.isprintable():
        raise WrongCall(f'"{name}" can\'t name a root; give a name without a slash.')
    if any(each.name.casefold() == name.casefold() for each in saved.present):
        raise WrongCall(f'The catalog has a root named "{name}" already; give this one another name.')
    keys = (name if number == 1 else f"{name}-{number}" for number in count(1))
    key = state.key if state.key in saved.roots else next(key for key in keys if key not in saved.roots)
    return saved.followed_by(SavedRoot(replace(state, key=key, given_name=name)))


def without_root(saved: Saved, key: str, annotated: Container[str]) -> Saved:
    """Its datasets go as they would if their files were deleted, so they come back in the same way."""
    root, others = saved.roots[key], [state for state in saved.present if state.key != key]
    if not others:
        raise UserError(
            f"{root.state.name} is the catalog's only root; add another first, or delete the catalog."
        )
    state = next_state(root.state, Inventory(), root.state.settings, annotated, root.inventory)
    state = replace(state, findings=(), questions=(), away=None, is_removed=True)
    # The steward's kinds of personal data hold for all roots, so the others must not lose them.
    heir = others[0]
    kinds = tuple(dict.fromkeys((*heir.settings.personal_data, *state.settings.personal_data)))
    if kinds != heir.settings.personal_data:
        heir = replace(heir, settings=replace(heir.settings, personal_data=kinds))
    return saved.with_states(heir).followed_by(SavedRoot(state))


def with_root_away(saved: Saved, key: str, cause: str) -> Saved:
    state = saved.roots[key].state
    return saved if state.away == cause else saved.with_states(replace(state, away=cause))


def require_apart(root: State, present: Sequence[State]) -> None:
    """No file may be in two roots: it would count twice, and pass for a copy of itself."""
    for other in (each for each in present if each.key != root.key):
        for outer, inner in ((other, root), (root, other)):
            below = _way_down(outer.place, inner.place)
            if below == "":
                raise UserError(f"{root.place.root} is in the catalog already, as the root {other.name}.")
            is_excluded = glob_matcher(outer.settings.exclude)
            if below and not (
                is_excluded(below) or any(is_excluded(f"{each}/") for each in folders_from(below) if each)
            ):
                raise UserError(
                    f"{inner.place.root} lies inside {outer.place.root}, so its files would count twice; "
                    f"exclude {below}/ from {outer.name} first."
                )


def _way_down(outer: Place, inner: Place) -> str | None:
    """The path of one below the other, or None if it is not there."""
    above, below = Location.of(outer.root), Location.of(inner.root)
    if above.scheme != below.scheme:
        return None
    if above.is_remote:
        start, path = (f"{each.path.rstrip('/')}/" for each in (above, below))
        return path.removeprefix(start).rstrip("/") if path.startswith(start) else None
    real = Path(os.path.realpath(below.path))
    for folder in (real, *real.parents):
        with suppress(OSError):  # By its inode too: a drive may be mounted twice, or ignore letter case.
            if folder == Path(os.path.realpath(above.path)) or folder.samefile(above.path):
                return "/".join(real.relative_to(folder).parts)
    return None


def _has_moved_to(removed: State, place: Place) -> bool:
    """Most of the files that it remembers are there, with their sizes."""
    entries = [file.entry for former in removed.former for file in former.files]
    sample = spread([each for each in entries if each.path and not each.in_archive], _FILES_TO_KNOW_A_ROOT_BY)
    source, found = connected_source(place.root), 0
    for entry in sample:
        with suppress(OSError, UserError):
            found += source.stat(entry).size == entry.size
    return 2 * found > len(sample)
