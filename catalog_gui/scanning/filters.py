"""Which files are not opened, and why."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from catalog_gui.model.files import EMPTY, Failure, FailureKind, FileEntry, Reading, folders_from
from catalog_gui.model.inventory import OutsideLink
from catalog_gui.model.settings import Settings
from catalog_gui.paths.housekeeping import housekeeping_reason
from catalog_gui.sources.filters import glob_matcher

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_ANY_NAME = "\uffff"  # No filter names it, so only one that takes every name matches.

EXCLUDED = Failure(FailureKind.FILTERED, "an exclude filter matches it")
EXCLUDED_FOLDER = Failure(FailureKind.FILTERED, "an exclude filter matches the folder")
NOT_FOLLOWED = Failure(FailureKind.FILTERED, "a link that leads out of the root, and is not followed")
NOT_INCLUDED = Failure(FailureKind.FILTERED, "no include filter matches it")
_OTHER_ARCHIVE = Failure(FailureKind.FILTERED, "the archive pattern does not match its name")
_OTHER_MEMBER = Failure(FailureKind.FILTERED, "the member pattern does not match its name")


def named_as_archive(path: str) -> bool:
    return path[-8:].lower().endswith(_ARCHIVE_SUFFIXES)


def _matcher(expression: str) -> Callable[[str], object]:
    from catalog_gui.patterns.java.engine import compile_java, full_match  # Most scans have no expression.

    return partial(full_match, compile_java(expression))


def _date_matcher(date: str) -> Callable[[str], bool]:
    from catalog_gui.paths.date_filter import holds_date

    return partial(holds_date, wanted=date)


class Screen:
    def __init__(self, settings: Settings) -> None:
        self.excludes = glob_matcher(settings.exclude)
        self._includes = glob_matcher(settings.include) if settings.include else None
        self._rules = [_matcher(expression) for rule in settings.rules for expression in rule.match]
        self._archives = _matcher(settings.archive_pattern) if settings.archive_pattern else None
        self._members = _matcher(settings.member_pattern) if settings.member_pattern else None
        self._follows_all, self._link_targets = (
            settings.follow_links,
            frozenset(map(PurePath, settings.link_targets)),
        )
        self._excluded_folders: dict[str, str | None] = {"": None}
        self._holds_date = None if settings.date is None else _date_matcher(settings.date)
        self.other_date = Failure(FailureKind.FILTERED, f"its path does not hold the date {settings.date}")

    def is_of_other_date(self, path: str) -> bool:
        return self._holds_date is not None and not self._holds_date(path)

    def may_follow(self, target: str) -> bool:
        place = PurePath(target)
        return self._follows_all or not self._link_targets.isdisjoint((place, *place.parents))

    def could_read_behind(self, link: OutsideLink) -> bool:
        """If not, there is no use in asking whether to follow it."""
        path = f"{link.path}/{_ANY_NAME}" if link.is_folder else link.path
        return not (self.excludes(path) or housekeeping_reason(path))

    def unopened(self, entry: FileEntry, refusal: Failure) -> Reading:
        """An excluded folder stands in for its files, whose names may be what the steward wants out."""
        if refusal is EXCLUDED and (folder := self._excluded_folder(entry.path.rpartition("/")[0])):
            return Reading(FileEntry(folder.removesuffix("!")), failure=EXCLUDED_FOLDER, retry=True)
        return Reading(entry, failure=refusal, retry=True)

    def _excluded_folder(self, folder: str) -> str | None:
        """The topmost one, at or above this, in which a file of any name would be excluded."""
        if folder not in self._excluded_folders:
            from_the_top = reversed([each for each in folders_from(folder) if each])
            excluded = (each for each in from_the_top if self.excludes(f"{each}/{_ANY_NAME}"))
            self._excluded_folders[folder] = next(excluded, None)
        return self._excluded_folders[folder]

    def refusal(self, entry: FileEntry) -> Failure | None:
        """Why the file or member is left unopened, if it is."""
        path = entry.path
        if self.excludes(path):
            return EXCLUDED
        # An archive is a folder to the include filters: they judge its members.
        if self._includes and not self._includes(path) and not named_as_archive(path):
            return NOT_INCLUDED
        if (reason := housekeeping_reason(path)) and not any(matches(path) for matches in self._rules):
            return Failure(FailureKind.HOUSEKEEPING, reason)
        if self._holds_date and not self._holds_date(path):
            return self.other_date
        is_member = entry.steps and entry.in_archive and not named_as_archive(path)
        if is_member and self._members and not self._members(entry.name):
            return _OTHER_MEMBER
        return None if entry.size else EMPTY

    def archive_refusal(self, entry: FileEntry) -> Failure | None:
        if self._archives and not entry.in_archive and not self._archives(entry.name):
            return _OTHER_ARCHIVE
        return None
