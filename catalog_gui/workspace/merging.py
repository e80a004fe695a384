"""Takes in what another copy of the catalog holds: a colleague's, or this user's own journal."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import asdict, replace

from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import SETTINGS_SUBJECT, LoggedEdit
from catalog_gui.model.settings import Answer, Settings
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, some_of
from catalog_gui.store.catalog_file import CatalogFile
from catalog_gui.store.identity.catalogs import SubjectMapping
from catalog_gui.store.identity.folders import Moves, moves_between
from catalog_gui.store.notes.log import LogChange
from catalog_gui.store.signature import holds_catalog
from catalog_gui.store.state import FormerDataset, Intake, Saved, State
from catalog_gui.store.stored_settings import known_settings
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.session import Keeper, settings_mark
from catalog_gui.workspace.settings import check_setting, merged_settings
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
    disagreements: tuple[str, ...] = ()  # A sentence for each question that the two answer differently.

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
        if new := sum(item not in getattr(intake.before, name) for item in getattr(intake.after, name)):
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
    if saved.cache is None:
        raise UserError("Scan the root first, so that the notes have datasets to go to.")
    their_files = theirs.cache.inventory if theirs.cache else Inventory()
    moves = moves_between(their_files, saved.cache.inventory)
    started = {scan.started for scan in keeper.ledger.complete_scans}
    common = [scan for scan in ledger.complete_scans if scan.started in started]
    base = moves.settings(other.settings_of(common[-1].number)) if common else Settings()
    their_settings = moves.settings(theirs.state.settings)
    for name in _SHARED:
        check_setting(name, their_settings)
    mine = {answer.question: answer.yes for answer in saved.state.settings.answers}
    disagreements = tuple(
        f"{each.message} They answered {'yes' if each.yes else 'no'}, and your answer stays."
        for each in their_settings.answers
        if mine.get(each.question, each.yes) != each.yes
    )
    edits = ledger.log.edits
    intake = _take_in(
        keeper,
        str(path),
        replace(theirs.state, settings=their_settings),
        edits,
        lambda settings: _united(settings, their_settings, base),
        their_files,
        moves,
        is_copy=bool(common),
    )
    return Merged(intake, disagreements)


def restore(keeper: Keeper, edits: Sequence[LoggedEdit], subjects: Sequence[FormerDataset]) -> Intake | None:
    """Puts in edits from the journal. None if the file is now a catalog of other data."""

    def replayed(settings: Settings) -> Settings:
        for edit in edits:
            if edit.subject == SETTINGS_SUBJECT and edit.value:
                before, after = map(known_settings, json.loads(edit.value))
                settings = merged_settings(before, after, settings)
        return settings

    theirs = State(place=keeper.saved.state.place, former=tuple(subjects))
    with suppress(_Unrelated):
        return _take_in(keeper, "", theirs, edits, replayed, Inventory(), Moves(), is_copy=not subjects)
    return None


class _Unrelated(UserError):
    pass


def _take_in(
    keeper: Keeper,
    source: str,
    theirs: State,
    their_edits: Sequence[LoggedEdit],
    wanted: Callable[[Settings], Settings],
    their_files: Inventory,
    moves: Moves,
    *,
    is_copy: bool,
) -> Intake:
    while True:
        saved, log = keeper.refresh(), keeper.ledger.log
        state = _regrouped(keeper, saved, wanted(saved.state.settings))
        files = saved.cache.inventory if saved.cache else Inventory()
        translation = SubjectMapping(state, theirs, files.digests(), their_files.digests())
        if not is_copy and not translation.is_related:
            raise _Unrelated(f"{source} has none of this catalog's files, so its notes are about other data.")
        new = [
            replace(edit, subject=moves.subject(edit.subject))
            for edit in their_edits
            if edit.id not in log.by_id
        ]
        edits = translation.edits(new, log.by_id)
        if source and state.settings != saved.state.settings:
            edits.append(settings_mark(saved.state.settings, state.settings))
        intake = Intake(source, tuple(edits), saved.state.settings, state.settings)
        if not edits and intake.before == intake.after:
            return intake
        if _save(keeper, saved, translation.state, LogChange(added=intake.edits), intake):
            return intake


def take_back(keeper: Keeper, intake: Intake) -> None:
    """What was edited since then stays."""
    change = LogChange(erased=tuple(edit.id for edit in intake.edits))
    _change(keeper, intake.after, intake.before, change, None)


def take_again(keeper: Keeper, intake: Intake) -> None:
    _change(keeper, intake.before, intake.after, LogChange(added=intake.edits), intake)


def _change(keeper: Keeper, old: Settings, new: Settings, change: LogChange, intake: Intake | None) -> None:
    while True:
        saved = keeper.refresh()
        state = _regrouped(keeper, saved, merged_settings(old, new, saved.state.settings))
        if _save(keeper, saved, state, change, intake):
            return


def _save(keeper: Keeper, saved: Saved, state: State, change: LogChange, intake: Intake | None) -> bool:
    after = saved if state is saved.state else saved.followed_by(state, saved.cache)
    return keeper.commit(saved, after, amend=lambda _: change, intake=(intake,) if intake else ())


def _regrouped(keeper: Keeper, saved: Saved, settings: Settings) -> State:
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
