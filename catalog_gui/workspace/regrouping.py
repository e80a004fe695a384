"""The next state of a catalog, from the last one and what was read."""

from collections.abc import Container, Sequence

from msgspec.structs import replace

from catalog_gui.model.dataset import Dataset, Grouping
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from catalog_gui.store.state import State, id_in


def next_state(
    old: State,
    inventory: Inventory,
    settings: Settings,
    annotated: Container[str],
    earlier: Inventory | None = None,
    copies: Sequence[Dataset] = (),
) -> State:
    """`annotated` holds the ids with notes. `earlier` is what `old` came from, if files have changed.

    `copies` are those of the old datasets that take the place of their deleted originals.
    """
    # Here, so that a rescan that finds nothing changed does not load them.
    from catalog_gui.detection.group import group
    from catalog_gui.workspace.settled import accepted_regroupings, settlement_of

    settled = settlement_of(old, annotated, settings)

    def grouping_under(settings: Settings) -> Grouping:
        found = group(inventory, settings, settled=settled)
        return replace(found, questions=(*found.questions, *accepted_regroupings(old, settings)))

    grouping = grouping_under(settings)
    if not old.datasets and not old.former:
        datasets = grouping.datasets
        if old.key:
            datasets = tuple(replace(each, id=id_in(old.key, each.key), root=old.key) for each in datasets)
        return replace(
            old,
            settings=settings,
            datasets=datasets,
            unassigned=grouping.unassigned,
            findings=grouping.findings,
            questions=grouping.questions,
        )

    from catalog_gui.store.history.recorded_schema import with_recorded_schemas
    from catalog_gui.store.identity.datasets import (
        IdentityClues,
        reconcile,
        with_copies_merged,
        without_copies,
    )
    from catalog_gui.store.identity.folders import with_answers_handed_on

    if copies:
        old = without_copies(old, copies)
    digests = inventory.digests()
    same_files = earlier is None
    evidence = IdentityClues(
        annotated, same_files, digests if earlier is None else earlier.digests(), digests
    )
    state = reconcile(old, grouping, settings, evidence)
    if not same_files and (followed := with_answers_handed_on(old, state)) != settings:
        state = reconcile(old, grouping_under(followed), followed, evidence)
    if copies:
        state = with_copies_merged(state, copies)
    return with_recorded_schemas(old, state, regrouped=same_files)
