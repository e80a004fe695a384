"""Takes in what another copy of the catalog holds: a colleague's, or this user's own journal."""

import json
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from msgspec.structs import asdict, replace

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.notes import SETTINGS_SUBJECT, LoggedEdit, place_of
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Answer, Rule, Settings
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, quoted, some_of
from catalog_gui.store.catalog_file import CatalogFile
from catalog_gui.store.identity.catalogs import SubjectMapping
from catalog_gui.store.identity.folders import Moves, moves_between
from catalog_gui.store.notes.log import LogChange
from catalog_gui.store.signature import holds_catalog
from catalog_gui.store.state import FormerDataset, Intake, Saved, SavedRoot, State, united
from catalog_gui.store.stored_settings import known_settings
from catalog_gui.workspace.keeper import Keeper, settings_mark
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.settings import check_setting, merged_settings, rival_names
from catalog_gui.workspace.user_data import backup_folder

T = TypeVar("T")
# What a merge takes of the settings, with its noun. Filters and links stay each steward's own choice.
_SHARED = {
    "rules": "rule",
    "families": "rule on like files",
    "newest_version": "rule on versions",
    "patterns": "pattern",
    "classifiers": "classifier",
    "personal_data": "personal data rule",
    "checks": "check",
    "answers": "answer",
}
_LAST_WINS = ("rules", "families")


class Merged(Value, frozen=True):
    intake: Intake
    disagreements: tuple[str, ...] = ()  # A sentence for each answer, name or root that was not taken.

    @property
    def summary(self) -> str:
        source = Path(self.intake.source).name
        return (
            f"Took {taken} from {source}."
            if (taken := contents(self.intake))
            else f"{source} holds nothing new."
        )


def contents(intake: Intake) -> str:
    """`3 edits of notes and 1 rule`, or nothing."""
    edits = sum(edit.subject != SETTINGS_SUBJECT for edit in intake.edits)
    parts = [f"{counted(edits, 'edit')} of notes"] if edits else []
    for name, noun in _SHARED.items():
        pairs = (
            (getattr(intake.before[key], name), getattr(after, name)) for key, after in intake.after.items()
        )
        if new := sum(item not in before for before, after in pairs for item in after):
            parts.append(counted(new, noun, noun.replace(" ", "s ", 1) if " " in noun else None))
    if not parts and intake.before != intake.after:
        parts.append("a change of settings")
    return some_of(parts, len(parts))


def merge(keeper: Keeper, path: Path) -> Merged:
    if not holds_catalog(path):
        raise UserError(f"The catalog {path} {'is empty' if path.exists() else 'does not exist'}.")
    if keeper.path and keeper.path.exists() and path.samefile(keeper.path):
        raise WrongCall(f"{path} is the catalog itself; name a colleague's copy of it.")
    other = CatalogFile(path, backup_folder())
    theirs, ledger = other.read()
    saved = keeper.refresh()
    if not any(root.cache for root in saved.roots.values()):
        raise UserError("Scan the root first, so that the notes have datasets to go to.")
    started = {scan.started for scan in keeper.ledger.complete_scans}
    common = [scan for scan in ledger.complete_scans if scan.started in started]
    bases = other.settings_of(common[-1].number) if common else {}
    everything = united(theirs.states)
    edits = _by_root(ledger.log.edits, (*everything.datasets, *everything.former), theirs.present[0].key)
    counterparts = _counterparts(saved, theirs, bases)
    offers, remarks = [], []
    for key, root in theirs.roots.items():
        if key not in counterparts:
            if edits.get(key) and not root.state.is_removed:
                remarks.append(
                    f"The notes on their root {root.state.name} were left out; "
                    "to take them, add that root, scan it and merge again."
                )
            continue
        mine = saved.roots[counterparts[key]]
        moves = moves_between(root.inventory, mine.inventory)
        settings = moves.settings(root.state.settings)
        for name in _SHARED:
            check_setting(name, settings)
        answers = {answer.question: answer.yes for answer in mine.state.settings.answers}
        remarks += (
            f"{each.message} They answered {'yes' if each.yes else 'no'}, and your answer stays."
            for each in settings.answers
            if answers.get(each.question, each.yes) != each.yes
        )
        wanted = partial(_united, theirs=settings, base=moves.settings(bases.get(key, Settings())))
        remarks += _on_names(mine.state.settings.rules, wanted(mine.state.settings).rules)
        their_root = SavedRoot(replace(root.state, settings=settings), root.cache)
        offers.append(_Offer(mine.state.key, their_root, edits.get(key, []), wanted, moves, key in bases))
    return Merged(_take_in(keeper, str(path), offers), tuple(remarks))


def _on_names(mine: Sequence[Rule], joined: Sequence[Rule]) -> Iterator[str]:
    """Theirs holds only if they had both names before them, and kept their own."""
    for theirs, name in rival_names(joined, mine):
        yield f"Their name for {quoted(name)} is {quoted(theirs)}, and yours stays."
    for name, theirs in rival_names(joined, set(joined) - set(mine)):
        yield f"Their name for {quoted(name)} is {quoted(theirs)}, and it replaces yours."


class _Offer(Value, frozen=True):
    """What another catalog has for one of this one's roots."""

    root: str  # Its key here.
    theirs: SavedRoot
    edits: Sequence[LoggedEdit]
    wanted: Callable[[Settings], Settings]
    moves: Moves
    is_copy: bool


def _by_root(
    edits: Sequence[LoggedEdit], subjects: Sequence[Dataset | FormerDataset], first: str
) -> Mapping[str, list[LoggedEdit]]:
    roots = {each.id: each.root for each in subjects}

    def root_of(edit: LoggedEdit) -> str:
        if edit.subject == SETTINGS_SUBJECT:
            return "".join(edit.field)
        return place[0] if (place := place_of(edit.subject)) else roots.get(edit.subject, first)

    return grouped(edits, root_of)


def _counterparts(mine: Saved, theirs: Saved, in_common: Container[str]) -> dict[str, str]:
    """The keys of my roots by those of theirs. A colleague may mount a drive elsewhere, and name it anew."""
    if len(mine.roots) == len(theirs.roots) == 1:
        return {"": ""}

    @cache
    def shared_files(own: str, their: str) -> int:
        here, there = (
            {(member.entry.name, member.entry.size) for each in state.datasets for member in each.members}
            | {(file.entry.name, file.entry.size) for each in state.former for file in each.files}
            for state in (mine.roots[own].state, theirs.roots[their].state)
        )
        return len(here & there)

    def kinship(own: State, their: State) -> tuple[int, ...]:
        is_copy, is_in_place = own.key == their.key in in_common, own.place.root == their.place.root
        shared = 0 if is_copy else shared_files(own.key, their.key)
        return is_copy, bool(shared) and is_in_place, bool(shared) and own.name == their.name, shared

    ranked = ((kinship(own, their), own.key, their.key) for own in mine.states for their in theirs.states)
    pairs: dict[str, str] = {}
    for likeness, own, their in sorted(ranked, reverse=True):
        if any(likeness) and their not in pairs and own not in pairs.values():
            pairs[their] = own
    return pairs


def restore(keeper: Keeper, edits: Sequence[LoggedEdit], subjects: Sequence[FormerDataset]) -> Intake | None:
    """Puts in edits from the journal. None if the file is now a catalog of other data."""

    def replayed(edits: Sequence[LoggedEdit], settings: Settings) -> Settings:
        for edit in edits:
            if edit.subject == SETTINGS_SUBJECT and edit.value:
                before, after = map(known_settings, json.loads(edit.value))
                settings = merged_settings(before, after, settings)
        return settings

    saved, offers = keeper.saved, []
    for key, own in _by_root(edits, subjects, saved.present[0].key).items():
        if key in saved.roots:
            former = tuple(each for each in subjects if each.root == key)
            theirs = SavedRoot(State(place=saved.roots[key].state.place, key=key, former=former))
            offers.append(_Offer(key, theirs, own, partial(replayed, own), Moves(), is_copy=not former))
    with suppress(_Unrelated):
        return _take_in(keeper, "", offers)
    return None


class _Unrelated(UserError):
    pass


def _take_in(keeper: Keeper, source: str, offers: Sequence[_Offer]) -> Intake:
    while True:
        saved, log = keeper.refresh(), keeper.ledger.log
        states, edits = [], []
        for offer in offers:
            mine, theirs = saved.roots[offer.root], offer.theirs
            state = _regrouped(keeper, mine, offer.wanted(mine.state.settings))
            digests = (each.inventory.digests() for each in (mine, theirs))
            translation = SubjectMapping(state, theirs.state, *digests)
            if not offer.is_copy and not translation.is_related:
                continue
            new = [
                replace(edit, subject=offer.moves.subject(edit.subject, theirs.state.key, offer.root))
                for edit in offer.edits
                if edit.id not in log.by_id
            ]
            edits += translation.edits(new, log.by_id)
            if source and state.settings != mine.state.settings:
                edits.append(settings_mark(offer.root, mine.state.settings, state.settings))
            states.append(translation.state)
        if not states:
            raise _Unrelated(f"{source} has none of this catalog's files, so its notes are about other data.")
        before = {state.key: saved.roots[state.key].state.settings for state in states}
        intake = Intake(source, tuple(edits), before, {state.key: state.settings for state in states})
        if not edits and intake.before == intake.after:
            return intake
        if _save(keeper, saved, states, LogChange(added=intake.edits), intake):
            return intake


def take_back(keeper: Keeper, intake: Intake) -> None:
    """What was edited since then stays."""
    change = LogChange(erased=tuple(edit.id for edit in intake.edits))
    _change(keeper, intake.after, intake.before, change, None)


def take_again(keeper: Keeper, intake: Intake) -> None:
    _change(keeper, intake.before, intake.after, LogChange(added=intake.edits), intake)


def _change(
    keeper: Keeper,
    old: Mapping[str, Settings],
    new: Mapping[str, Settings],
    change: LogChange,
    intake: Intake | None,
) -> None:
    while True:
        saved = keeper.refresh()
        states = [
            _regrouped(keeper, root, merged_settings(old[key], new[key], root.state.settings))
            for key, root in saved.roots.items()
            if key in new
        ]
        if _save(keeper, saved, states, change, intake):
            return


def _save(
    keeper: Keeper, saved: Saved, states: Sequence[State], change: LogChange, intake: Intake | None
) -> bool:
    after = saved.with_states(*states)
    return keeper.commit(saved, after, amend=lambda _: change, intake=(intake,) if intake else ())


def _regrouped(keeper: Keeper, saved: SavedRoot, settings: Settings) -> State:
    """From the files as they were read. A new classifier takes effect with the next scan."""
    if settings == saved.state.settings:
        return saved.state
    if saved.cache is None:
        return replace(saved.state, settings=settings)
    return next_state(saved.state, saved.cache.inventory, settings, keeper.ledger.log)


def _united(mine: Settings, theirs: Settings, base: Settings) -> Settings:
    """`base` is what both had when they were last one catalog. Where the two differ, mine win."""
    settled = {answer.question for answer in mine.answers}
    declined = [
        answer
        for answer in theirs.answers
        if answer not in mine.answers and (answer.question in settled or not _is_shared(answer))
    ]
    changes = {}
    for name in _SHARED:
        their_own = list(getattr(theirs, name))
        for answer in declined:
            added = [answer] if name == "answers" else getattr(answer.added or Settings(), name)
            their_own = [item for item in their_own if item not in added]
            their_own += getattr(answer.removed or Settings(), name)
        changes[name] = _joined(
            getattr(mine, name), their_own, getattr(base, name), last_wins=name in _LAST_WINS
        )
    return replace(mine, **changes)


def _is_shared(answer: Answer) -> bool:
    unset = asdict(Settings())
    return all(
        name in _SHARED or value == unset[name] for name, value in asdict(answer.added or Settings()).items()
    )


def _joined(mine: Sequence[T], theirs: Sequence[T], base: Sequence[T], *, last_wins: bool) -> tuple[T, ...]:
    """Each of their new items comes just after the one that it follows in their list, but yields to mine."""
    joined = [item for item in mine if item in theirs or item not in base]
    place = 0
    for item in theirs:
        if item in joined:
            place = joined.index(item) + 1
        elif item not in base:
            while not last_wins and place < len(joined) and joined[place] not in theirs:
                place += 1
            joined.insert(place, item)
            place += 1
    return tuple(joined)
