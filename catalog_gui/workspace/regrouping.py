"""The next state of a catalog, from the last one and what was read."""

from typing import TYPE_CHECKING

from catalog_gui.detection.group import group
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from catalog_gui.store.state import State, now

if TYPE_CHECKING:
    from catalog_gui.store.identity import Split


def next_state(
    old: State, inventory: Inventory, settings: Settings, *, same_files: bool
) -> tuple[State, list["Split"]]:
    grouping = group(inventory, settings)
    if not old.datasets and not old.former:
        first = State(
            place=old.place,
            settings=settings,
            datasets=grouping.datasets,
            unassigned=grouping.unassigned,
            findings=grouping.findings,
            questions=grouping.questions,
        )
        return first, []

    from catalog_gui.store.history.recorded_schema import with_recorded_schemas
    from catalog_gui.store.identity import reconcile

    state, splits = reconcile(old, grouping, settings, now())
    return with_recorded_schemas(old, state, regrouped=same_files), splits
