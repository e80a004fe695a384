"""Profiles that are kept in the cache, without the values of masked and sensitive columns."""

import tempfile
from collections.abc import Generator, Set
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.content.profile.figures import FilesRead, Profile
from catalog_gui.formats.treatment import Treatment
from catalog_gui.model.progress import Progress
from catalog_gui.study.parts import Observer

if TYPE_CHECKING:
    from catalog_gui.content.rows.stream import Chunk
    from catalog_gui.study.watch import Watch


class _ProfileWatcher:
    def __init__(self, watch: "Watch", _: None) -> None:
        from catalog_gui.content.engine.storage import TableWriter
        from catalog_gui.content.engine.table import scratch_folder

        self._watch, self._folder = watch, scratch_folder([watch.rows.request.source.root])
        self._file = watch.cleanup.enter_context(tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
        self._writer = TableWriter(self._file, self._folder)

    def add(self, chunk: "Chunk") -> None:
        self._writer.add(chunk)

    def result(self) -> Generator[Progress, None, Profile]:
        from catalog_gui.content.engine.storage import TableReader
        from catalog_gui.content.profile.dataset import profile_of

        watch = self._watch
        reader = TableReader(self._file, self._writer.table_of(watch.rows))
        files_read = FilesRead(watch.rows.request.file_count, watch.all_files, watch.sampled)
        profile = yield from profile_of(reader, self._folder, files_read, watch.suspected)
        found = {column.name for column in profile.columns if column.masked or column.suspicion}
        kept = without_values(profile, found | watch.sensitive)
        watch.sensitive |= {column.name for column in kept.columns if column.values_dropped}
        return kept


def without_values(profile: Profile, names: Set[str]) -> Profile:
    """Where rows are broken, these columns' values may have slipped into any other, so none keeps any."""
    account = profile.account
    if not any(column.name in names for column in profile.columns):
        return profile
    if any(map(account.count, (Treatment.RAGGED, Treatment.DAMAGED, Treatment.MENDED))):
        names = {column.name for column in profile.columns}
    columns = (
        replace(column, figures=column.figures.without_values(), values_dropped=True)
        if column.name in names
        else column
        for column in profile.columns
    )
    treated = (replace(each, mark=None) if each.column in names else each for each in account.treated)
    return replace(profile, columns=tuple(columns), account=replace(account, treated=tuple(treated)))


PROFILES = Observer(name="profile", result=Profile, watcher=_ProfileWatcher)
