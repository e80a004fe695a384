"""The profiles that studies left in the cache: opened at once, and cleared of what is masked since."""

from collections.abc import Iterable

from msgspec import DecodeError
from msgspec.structs import replace

from catalog_gui.checks.sketch import KeptSketches
from catalog_gui.content.cache import Cache, CacheRefused
from catalog_gui.content.profile.figures import PackedProfile, Profile
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.types import wider_type
from catalog_gui.study.marks import cache_entry, outdated_entries
from catalog_gui.study.overlay import StudyOverlay
from catalog_gui.study.profiles import PROFILES, without_values


def kept_profile(cache: Cache, overlay: StudyOverlay, dataset: Dataset) -> Profile | None:
    """None also where the steward has set a type in which the rows would read otherwise."""
    if dataset.id not in overlay.marks:
        return None
    profile = _read(cache, _entry(overlay.marks[dataset.id]))
    if profile is None:
        return None
    types = {field.name: field.type for field in dataset.fields}
    if any(
        wider_type(each.type, types.get(each.name, each.type)) is not each.type for each in profile.columns
    ):
        return None
    masked = masked_names(dataset.fields)
    return replace(without_values(profile, masked), masked_in_catalog=profile.masked_in_catalog | masked)


class MaskKeeper:
    """Sees each new snapshot of a catalog, so that a mask takes effect however it came about."""

    def __init__(self) -> None:
        self._cleared: dict[str, tuple[str, frozenset[str]]] = {}  # By id: its mark, and the columns.

    def distrust(self, ids: Iterable[str]) -> None:
        """Their profiles are new, and a column may have been tagged while they were made."""
        for id in ids:
            self._cleared.pop(id, None)

    def clear_values(self, cache: Cache, overlay: StudyOverlay, catalog: Catalog) -> None:
        KeptSketches(cache).clear_values(catalog.datasets)
        tagged = [each for each in catalog.datasets if any(f.tags or f.children for f in each.fields)]
        if not tagged or not cache.folder.exists():
            return
        is_new = False
        for dataset in tagged:
            mark, names = overlay.marks[dataset.id], masked_names(dataset.fields)
            if names and self._cleared.get(dataset.id) != (mark, names):
                _clear(cache, _entry(mark), names)
                self._cleared[dataset.id], is_new = (mark, names), True
        if is_new:  # What was kept of its files' earlier states has the values too.
            masks = {overlay.marks[each.id]: masked_names(each.fields) for each in catalog.datasets}
            cache.drop(outdated_entries(cache.names(), masks))


def _entry(mark: str) -> str:
    return cache_entry(PROFILES, mark, None, frozenset())


def _read(cache: Cache, entry: str) -> Profile | None:
    packed = cache.read(entry, PackedProfile)
    try:
        return packed.unpacked() if packed else None
    except DecodeError:
        cache.drop([entry])
        return None


def _clear(cache: Cache, entry: str, names: frozenset[str]) -> None:
    profile = _read(cache, entry)
    if profile and (cleared := without_values(profile, names)) != profile:
        try:
            cache.write(entry, cleared)
        except CacheRefused:
            cache.drop([entry])
