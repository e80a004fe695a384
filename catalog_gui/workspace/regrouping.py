"""The next state of a catalog, from the last one and what was read."""

from collections.abc import Container

from catalog_gui.detection.group import group
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from catalog_gui.store.state import State


def next_state(
    old: State,
    inventory: Inventory,
    settings: Settings,
    annotated: Container[str],
    earlier: Inventory | None = None,
) -> State:
    """`annotated` holds the ids with notes. `earlier` is what `old` came from, if files have changed."""
    grouping = group(inventory, settings)
    if not old.datasets and not old.former:
        return State(
            place=old.place,
            settings=settings,
            datasets=grouping.datasets,
            unassigned=grouping.unassigned,
            findings=grouping.findings,
            questions=grouping.questions,
        )

    from catalog_gui.store.history.recorded_schema import with_recorded_schemas
    from catalog_gui.store.identity.datasets import Evidence, reconcile
    from catalog_gui.store.identity.folders import with_answers_handed_on

    digests = digests_of(inventory)
    same_files = earlier is None
    evidence = Evidence(annotated, same_files, digests if earlier is None else digests_of(earlier), digests)
    state = reconcile(old, grouping, settings, evidence)
    if not same_files and (followed := with_answers_handed_on(old, state)) != settings:
        state = reconcile(old, group(inventory, followed), followed, evidence)
    return with_recorded_schemas(old, state, regrouped=same_files)


def digests_of(inventory: Inventory) -> dict[str, str]:
    return {file.entry.path: file.digest for file in inventory.files() if file.digest}
