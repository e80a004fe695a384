"""Lets a copy count once, and asks whether the newest version of a file replaces the others."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from catalog_gui.detection.copies.rivals import rivals_among, undated_with_newest
from catalog_gui.detection.corrections.globs import globs_for
from catalog_gui.detection.drafts import Draft, File, paths_of
from catalog_gui.detection.questions.kind import QuestionKind
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.finding import Fact, FindingKind
from catalog_gui.model.question import Question
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import counted, names_of, quoted, some_of
from catalog_gui.paths import vocabulary
from catalog_gui.paths.tokens import folded, format_suffix, stem
from catalog_gui.sources.filters import glob_matcher

_EARLIER_WORDS = frozenset({"backup", "bak", "draft", "old", "orig", "original"})
_LATER_WORDS = (vocabulary.DOUBTFUL_MARKS | {"final", "revised", "latest"}) - _EARLIER_WORDS
_VERSION_NUMBER = re.compile(r"(?:(?<![a-z])(?:v|ver|version|rev|final)[-_. ]?|\()(\d{1,2})(?!\d)")
_DOWNLOAD_NUMBER = re.compile(r"\(\d+\)\.[^/]*$")
_MOST_DOWNLOADS_ASKED = 4  # A longer run is more often a series than versions of one file.
_ERROR_OF_AN_ESTIMATE = 0.05

Versions = tuple[str, ...]  # The paths of one delivery's differing files, the newest last.


class Copies(Fact, frozen=True):
    kind = FindingKind.UNCOUNTED_FILES

    def message(self, files: Sequence[str]) -> str:
        what = "is a copy of another, and adds" if len(files) == 1 else "are copies of others, and add"
        return f"{counted(len(files), 'file')} {what} no rows: {names_of(files)}."


class ReplacedVersions(Fact, frozen=True):
    kind = FindingKind.UNCOUNTED_FILES

    def message(self, files: Sequence[str]) -> str:
        return f"A newer version counts in place of {counted(len(files), 'file')}: {names_of(files)}."


class RepeatedDownloads(Fact, frozen=True):
    kind = FindingKind.REPEATED_PERIOD

    def message(self, files: Sequence[str]) -> str:
        return f"Some files were downloaded under one name, so rows may be there twice: {names_of(files)}."


def settle_copies(draft: Draft, digests: Mapping[str, str], settings: Settings) -> list[Versions]:
    """Marks the draft's files that don't count, and returns the versions that all still do."""
    if draft.log or (draft.snapshots and not draft.files[0].member.period):
        return []
    copies = {file: path for file in draft.files if (path := file.member.copy_of)}
    files = [file for file in draft.files if file not in copies] if copies else draft.files
    versions: list[list[File]] = []
    downloads: list[File] = []
    is_dated = bool([file for file in files if file.member.period])  # Then an undated one's is unknown.
    for rivals in rivals_among(files):
        distinct = _originals(
            grouped(rivals, lambda file: digests.get(file.path, file.path)).values(), copies
        )
        distinct = _originals(_saved_twice(distinct), copies)
        if len(distinct) > _MOST_DOWNLOADS_ASKED and all(map(_is_undated_download, distinct)):
            downloads += distinct
        elif len(distinct) > 1 and (distinct[0].member.period or not is_dated):
            versions.append(sorted(distinct, key=_age))
    for *dated, undated in undated_with_newest(files) if digests else ():
        digest = digests.get(undated.path)
        if equal := [file for file in dated if digest and digests.get(file.path) == digest]:
            copies[undated] = copies.get(equal[0], equal[0].path)
    originals = {file.path: path for file, path in copies.items()}  # An original may be a copy in its turn.
    copies = {file: originals.get(path, path) for file, path in copies.items()}
    versions = [left for each in versions if len(left := [file for file in each if file not in copies]) > 1]
    if copies:
        draft.findings += (Copies().finding(paths_of(copies)),)
    if downloads:
        draft.findings += (RepeatedDownloads().finding(paths_of(downloads)),)
    if versions and _newest_wins(draft, settings):
        replaced = {file: each[-1].path for each in versions for file in each[:-1]}
        winners = {file.path: path for file, path in replaced.items()}
        draft.findings += (ReplacedVersions().finding(paths_of(replaced), topic="versions"),)
        copies = {file: winners.get(path, path) for file, path in copies.items()} | replaced
        versions = []
    if copies:
        draft.files = [
            replace(file, member=replace(file.member, copy_of=copies[file])) if file in copies else file
            for file in draft.files
        ]
    return [tuple(file.path for file in each) for each in versions]


def _originals(sets: Iterable[list[File]], copies: dict[File, str]) -> list[File]:
    """One of each set. The others are added to the `copies`."""
    originals = []
    for equal in sets:
        original = min(equal, key=_plainest)
        copies.update((file, original.path) for file in equal if file is not original)
        originals.append(original)
    return originals


def _saved_twice(files: list[File]) -> Iterator[list[File]]:
    """`survey.csv` and `survey.tsv` with as many rows are one table, though their bytes differ."""
    for alike in grouped(files, lambda file: (file.folder.path, stem(file.member.entry.name))).values():
        tables = [file.table for file in alike]
        rows = [table.row_count or table.row_estimate or 0 for table in tables]
        slack = _ERROR_OF_AN_ESTIMATE if any(table.row_count is None for table in tables) else 0
        are_as_long = min(rows) >= (1 - slack) * max(rows) > 0
        is_one = are_as_long and len({format_suffix(file.path) for file in alike}) == len(alike)
        yield from [alike] if is_one else ([file] for file in alike)


def _newest_wins(draft: Draft, settings: Settings) -> bool:
    if not settings.newest_version:
        return False
    matches = glob_matcher(settings.newest_version)
    return any(matches(file.path) for file in draft.files)


def _is_undated_download(file: File) -> bool:
    """A browser numbers `E0 (7).csv` alike whether it is another season or the same one again."""
    return file.member.period is None and (not file.name.marked or bool(_DOWNLOAD_NUMBER.search(file.path)))


def _plainest(file: File) -> tuple[bool, int, str]:
    return file.name.marked or file.folder.marked, len(file.path), file.path


def _age(file: File) -> tuple[bool, bool, int, int, str]:
    """What the path says outranks the time of change, which copying a folder resets."""
    path = folded(file.path)
    words = set(re.findall(r"[^\W\d_]+", path))
    put_away = not words.isdisjoint(_EARLIER_WORDS | vocabulary.RESTING_FOLDERS)
    number = max(map(int, _VERSION_NUMBER.findall(path)), default=0)
    return not put_away, not words.isdisjoint(_LATER_WORDS), number, file.member.entry.stamp, path


class WhichVersion(QuestionKind, frozen=True):
    kind: ClassVar[str] = "version"

    dataset: str
    versions: tuple[Versions, ...]

    def message(self) -> str:
        paths = self.versions[0]
        names = [path.rpartition("/")[2] for path in paths]
        *older, newest = map(quoted, names if len(set(names)) == len(names) else paths)
        others = len(self.versions) - 1
        likewise = (
            f", and likewise in {counted(others, 'more case')} in {quoted(self.dataset)}" if others else ""
        )
        return f"Does {newest} replace {some_of(older)}{likewise}?"

    def does(self, yes: bool) -> str:
        if yes:
            return (
                f"Wherever {quoted(self.dataset)} has several versions of a file, only the newest gives rows."
            )
        return "Every version keeps giving its rows."

    def answered(self, yes: bool, question: Question, catalog: Catalog) -> Settings:
        settings = catalog.settings
        if not yes:
            return settings
        own = dict.fromkeys(path for dataset in catalog.datasets_of(question) for path in dataset.files)
        foreign = [path for dataset in catalog.datasets for path in dataset.files if path not in own]
        globs = globs_for([path for paths in self.versions for path in paths], foreign)
        return replace(settings, newest_version=(*settings.newest_version, *globs))


def version_question(dataset: Dataset, versions: Sequence[Versions]) -> Question:
    files = [path for paths in versions for path in paths]
    asked = WhichVersion(dataset.name, tuple(versions))
    return asked.ask([dataset.key], datasets=[dataset], files=files, consequence=len(files))
