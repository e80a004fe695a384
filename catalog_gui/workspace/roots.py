"""The roots of an open catalog: what is held of each, and how one is added, moved or removed."""

import os
from collections.abc import Callable, Container, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.files import folders_from
from catalog_gui.model.history import Change
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.location import Location
from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import spread
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import some_of
from catalog_gui.scanning.scan import needs_reading
from catalog_gui.sources.filters import glob_matcher
from catalog_gui.sources.source import Source, cause_of
from catalog_gui.store.notes.findings import RootAway
from catalog_gui.store.signature import is_catalog
from catalog_gui.store.state import Place, Saved, SavedRoot, State
from catalog_gui.workspace.connections import connected_source
from catalog_gui.workspace.keeper import Keeper
from catalog_gui.workspace.notices import Notice
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.scan import Plan, ScanEntry, ScanRun, links_followed_unasked, readings_are_lost
from catalog_gui.workspace.settings import RUN_ONLY, check_setting, lasting, overridden

if TYPE_CHECKING:
    from catalog_gui.store.identity.folders import Moves

_FILES_TO_KNOW_A_ROOT_BY = 9
_NO_KEY_YET = "/"  # No name can be this.

# The first root holds them.
_SETTINGS_OF_THE_CATALOG = ("database", "publisher", "licence", "environment", "logins")


def _parted(overrides: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """Those for the catalog as a whole, and those for a root."""
    details = {name: value for name, value in overrides.items() if name in _SETTINGS_OF_THE_CATALOG}
    return details, {name: value for name, value in overrides.items() if name not in details}


def _details_of(saved: Saved) -> dict[str, object]:
    return _parted(asdict(saved.present[0].settings))[0]


def _with_details(saved: Saved, details: Mapping[str, object]) -> Saved:
    first = saved.present[0]
    settings = overridden(first.settings, details)
    return saved if settings == first.settings else saved.with_states(replace(first, settings=settings))


class OpenRoot:
    """What is saved of a root, with what has been asked for and is not saved yet."""

    def __init__(self, keeper: Keeper, key: str, overrides: Mapping[str, object]) -> None:
        self._keeper = keeper
        self.key = key
        self.overrides = overrides  # Until a scan or a regrouping saves them.
        self.new_place: Place | None = None  # Likewise: where it was said to be, if the catalog has another.
        self.partial = Inventory()  # What a first scan has read so far.
        self._moves: list[Moves] = []  # What the scans since opening have found moved.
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

    def check(self, settings: Settings) -> None:
        for name, value in asdict(settings).items():
            if value != getattr(self.settings, name):
                check_setting(name, settings)
        if not set(self.settings.exclude) <= set(settings.exclude):
            require_apart(replace(self.shown, settings=settings), self._keeper.saved.present)

    def regroup(self, wanted: "Wanted", annotated: Container[str]) -> Generator[Progress, None, bool]:
        """Saves new settings. False if they call for a scan instead."""
        while True:
            whole = self._keeper.refresh()
            saved = whole.at(self.key)
            new = lasting(wanted(self, saved.state))
            if saved.cache and (needs_reading(saved.cache.settings, new) or readings_are_lost(saved)):
                return False
            yield Progress("Grouping")
            state = (
                next_state(saved.state, saved.inventory, new, annotated)
                if saved.cache
                else replace(saved.state, settings=new)
            )
            yield Progress("Saving")
            if self._keeper.commit(whole, whole.with_states(state)):
                return True

    def for_later(self, settings: Settings) -> Callable[[], Settings]:
        """For Undo: gives these settings back, with the paths of the folders that have moved meanwhile."""
        seen = len(self._moves)
        return lambda: reduce(lambda moved, moves: moves.settings(moved), self._moves[seen:], settings)

    def move_to(self, place: Place) -> None:
        def moved(saved: Saved) -> Saved:
            require_apart(state := saved.at(self.key).state.at(place), saved.present)
            return saved.with_states(state)

        self._keeper.change(moved)
        self.new_place = None

    def note_as_away(self, cause: str) -> None:
        """Unless it was only tried at a new place."""
        if self.new_place is None and self.saved.state.away != cause:
            self._keeper.change(
                lambda saved: saved.with_states(replace(saved.at(self.key).state, away=cause))
            )

    def preview(self, publish: Callable[[], Catalog], partial: Inventory) -> Catalog:
        self.partial = partial
        return publish()

    def plan(self, wanted: "Wanted") -> Plan:
        followed = links_followed_unasked(self.saved, self.shown.place)

        def plan(state: State) -> tuple[str, Settings]:
            settings = wanted(self, state)
            targets = tuple(dict.fromkeys((*settings.link_targets, *followed)))
            return (self.new_place or state.place).root, replace(settings, link_targets=targets)

        return plan

    def take_in_scan(self, moves: "Moves | None") -> None:
        if moves and moves.folders:
            self._moves.append(moves)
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


Wanted = Callable[[OpenRoot, State], Settings]  # Given a root and its saved state.


class OpenRoots:
    def __init__(
        self,
        keeper: Keeper,
        overrides: Mapping[str, object],
        name: str | None = None,
        place: Place | None = None,
    ) -> None:
        """If a root is meant, by its `name` or its `place`, the overrides and the next scan are for it."""
        self._keeper = keeper
        self._run_only = {name: overrides.get(name) for name in RUN_ONLY}
        chosen = _chosen_root(keeper.saved, name, place)
        self._chosen = chosen.key if chosen else None
        details, own = _parted(overrides)
        given = {key: own if self._chosen in (None, key) else self._run_only for key in keeper.saved.roots}
        first = keeper.saved.present[0].key
        given[first] = given[first] | details
        self._by_key = {key: OpenRoot(keeper, key, values) for key, values in given.items()}
        if chosen:
            root = self._by_key[chosen.key]
            root.new_place = place if place and place.root != chosen.place.root else None
            if root.new_place or "exclude" in overrides:
                require_apart(
                    replace(chosen, place=place or chosen.place, settings=root.settings), keeper.saved.present
                )

    @property
    def present(self) -> list[OpenRoot]:
        return [root for root in self._by_key.values() if not root.shown.is_removed]

    def at(self, key: str) -> OpenRoot:
        found = next((root for root in self.present if not key or root.key == key), None)
        if found is None:
            raise UserError("That root is no longer in the catalog.")
        return found

    def catch_up(self) -> list[State]:
        """What is to be shown of each, with those that were removed."""
        keeper, known = self._keeper, self._by_key
        self._by_key = {
            key: known.get(key) or OpenRoot(keeper, key, self._run_only) for key in keeper.saved.roots
        }
        for root in self._by_key.values():
            root.catch_up()
        return [root.shown for root in self._by_key.values()]

    def add(self, address: str, name: str | None, overrides: Mapping[str, object]) -> Place:
        if is_catalog(address):
            raise WrongCall(f"{address} is a catalog; add its root instead, and then merge it.")
        place = place_at(address)
        self._keeper.change(lambda saved: _with_root(saved, place, name, overrides))
        return place

    def to_scan(self, key: str | None) -> list[OpenRoot]:
        key, self._chosen = self._chosen if key is None else key, None
        roots = self.present if key is None else [self.at(key)]
        saved = ((root.saved.state.settings, _parted(root.overrides)[1]) for root in roots)
        if len(roots) > 1 and any(lasting(overridden(settings, own)) != settings for settings, own in saved):
            raise WrongCall(
                f"Each root has its own settings ({_names_of(self._keeper.saved.present)}); "
                "give these options to `scan --root NAME`."
            )
        return roots

    def scan(
        self,
        roots: Sequence[OpenRoot],
        wanted: Wanted,
        publish: Callable[[], Catalog],
        *,
        provisional: bool = False,
        full: bool = False,
    ) -> Generator[Progress, None, list[Notice]]:
        """A root that is away stops no other. It is an error only if all are, or if it went meanwhile."""
        count = len(self.present)
        if count > 1 and (details := _parted(self.present[0].overrides)[0]):
            # The first root may be away, or not among these.
            self._keeper.change(lambda saved: _with_details(saved, details))
        entry = ScanEntry(self._keeper, roots[0].shown.name if len(roots) < count else None)
        failures: list[tuple[OpenRoot, ScanRun, UserError]] = []
        for root in roots:
            preview = partial(root.preview, publish) if provisional else None
            run = ScanRun(self._keeper, root.key, entry, root.plan(wanted), preview, full=full)
            try:
                yield from run.run()
                root.take_in_scan(run.moves)
            except UserError as error:
                if count == 1 or not run.is_away:
                    raise
                root.note_as_away(str(error))
                failures.append((root, run, error))
            if root is not roots[-1]:
                yield Progress("Saving", provisional=publish())
        for _, run, failure in failures:
            if run.was_cut_off or len(failures) == len(roots):
                raise failure
        return [
            Notice(RootAway(root.shown.name, str(why)).message(()), is_a_finding=True)
            for root, _, why in failures
        ]

    def told_apart(self, changes: Iterable[Change], catalog: Catalog) -> list[Change]:
        """With `ROOT/NAME` for each dataset that has a namesake in another root, or is gone."""
        if len(self._by_key) == 1:
            return list(changes)
        plain = {each.id for each in catalog.datasets if catalog.name_of(each) == each.name}
        names = {key: root.shown.name for key, root in self._by_key.items()}
        return [
            each if each.id in plain else replace(each, dataset=f"{names[each.root]}/{each.dataset}")
            for each in changes
        ]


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
    raise UserError(f'The catalog has no root "{name}"; it has {_names_of(saved.present)}.')


def _root_at(states: Sequence[State], place: Place) -> State | None:
    return next((state for state in states if _way_down(state.place, place) == ""), None)


def has_left(saved: Saved, place: Place) -> bool:
    """It was a root of this catalog, and has been removed."""
    return _root_at(saved.present, place) is None and _root_at(saved.states, place) is not None


def _chosen_root(saved: Saved, name: str | None, place: Place | None) -> State | None:
    """The root that a call means, by its name or by where it is now. None for all of them."""
    if place is None:
        return None if name is None else root_named(saved, name)
    present = saved.present
    state = root_named(saved, name) if name else present[0] if len(present) == 1 else _root_at(present, place)
    if state is None:
        raise WrongCall(
            f"{place.root} is none of this catalog's roots ({_names_of(present)}); "
            "add it with add-root or, if one of them has moved there, name that with --root."
        )
    return state


def _names_of(states: Sequence[State]) -> str:
    return some_of([state.name for state in states], len(states))


def newcomer(saved: Saved, place: Place, overrides: Mapping[str, object]) -> State:
    """One that was removed comes back with its name, its settings and its key, and so with its notes."""
    removed = [state for state in reversed(saved.states) if state.is_removed]
    earlier = _root_at(removed, place) or next((each for each in removed if _has_moved_to(each, place)), None)
    state = earlier.at(place) if earlier else State(place=place, key=_NO_KEY_YET)
    state = replace(state, settings=lasting(overridden(state.settings, overrides)), is_removed=False)
    require_apart(state, saved.present)
    return state


def _with_root(saved: Saved, place: Place, name: str | None, overrides: Mapping[str, object]) -> Saved:
    details, own = _parted(overrides)
    state = newcomer(saved, place, own)
    name = (state.name if name is None else name).strip()
    if not name or "/" in name or not name.isprintable():
        raise WrongCall(f'"{name}" can\'t name a root; give a name without a slash.')
    if any(each.name.casefold() == name.casefold() for each in saved.present):
        raise WrongCall(f'The catalog has a root named "{name}" already; give this one another name.')
    keys = (name if number == 1 else f"{name}-{number}" for number in count(1))
    key = state.key if state.key in saved.roots else next(key for key in keys if key not in saved.roots)
    # One that comes back may be the first again.
    added = saved.followed_by(SavedRoot(replace(state, key=key, given_name=name)))
    return _with_details(added, _details_of(saved) | details)


def without_root(saved: Saved, key: str, annotated: Container[str]) -> Saved:
    """Its datasets go as they would if their files were deleted, so they come back in the same way."""
    root, others = saved.at(key), [state for state in saved.present if state.key != key]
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
    return _with_details(saved.with_states(heir).followed_by(SavedRoot(state)), _details_of(saved))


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
