"""Looks for personal data in every study."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.content.lake import Lake
from catalog_gui.model.dataset import Dataset, Suspect
from catalog_gui.model.settings import PersonalDataRule
from catalog_gui.study.parts import Observer, Watcher

if TYPE_CHECKING:
    from catalog_gui.study.watch import Watch


def _watcher(watch: "Watch", rules: tuple[PersonalDataRule, ...]) -> Watcher[tuple[Suspect, ...]]:
    from catalog_gui.study.personal_data.watcher import PersonalDataWatcher

    return PersonalDataWatcher(watch, rules)


def _rules(lake: Lake, _: Dataset) -> tuple[PersonalDataRule, ...]:
    return lake.catalog.personal_data_rules


def _with_suspects(dataset: Dataset, suspects: tuple[Suspect, ...], is_current: bool) -> Dataset:
    """A new delivery makes no column harmless, so they stand until the next study."""
    return replace(dataset, suspects=suspects) if suspects else dataset


PERSONAL_DATA = Observer(
    name="personal-data",
    result=tuple[Suspect, ...],
    watcher=_watcher,
    in_catalog=True,
    options=_rules,
    under_notes=_with_suspects,
)
