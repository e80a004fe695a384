"""Fails when the model has an attribute that a catalog would drop. Add it to `store/records.py`."""

import msgspec
import pytest
from msgspec import inspect
from msgspec.structs import replace

from catalog_gui.model.history import Change, Outcome, Scan, Schedule
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.period import Period, parse_period
from catalog_gui.model.settings import Settings
from catalog_gui.store.catalog_file import CatalogFile, FinishedScan
from catalog_gui.store.history.changes import Outline
from catalog_gui.store.ledger import CatalogLedger
from catalog_gui.store.state import ReadingCache, Saved, SavedRoot, State

NOT_STORED = {
    "Table.rival",  # It holds a row's values, and a scan takes it off.
    "Dataset.owner",  # The steward's notes are laid over a dataset each time.
    "Dataset.status",
    "Dataset.studied",  # As is what a study learned.
    "Dataset.copy_of",
    "Dataset.suspects",
    "Dataset.readme",
    "Field.description_source",
    "Field.title",  # A note, too.
    "Field.found_name",
    "Unassigned.description",
    "Unassigned.owner",
    "Unassigned.root",  # That of its shelf.
    "Finding.root",
    "Question.root",
}
MOST_VARIANTS = 8


def example(kind, turn, unlike=None, above=()):
    """A value with no attribute at its default. `turn` picks among the variants of each union."""
    match kind:
        case inspect.StructType() if kind.cls is Period:
            return parse_period("2025-03-01T13")
        case inspect.StructType():
            above = (*above, kind.cls)
            return kind.cls(
                **{
                    field.name: example(field.type, turn, field.default, above)
                    for field in kind.fields
                    if above.count(kind.cls) == 1 or field.required
                }
            )
        case inspect.UnionType():
            variants = [each for each in kind.types if not isinstance(each, inspect.NoneType)]
            assert len(variants) <= MOST_VARIANTS
            return example(variants[turn % len(variants)], turn, unlike, above)
        case inspect.VarTupleType() | inspect.FrozenSetType():
            items = (example(kind.item_type, turn, None, above),)
            return items if isinstance(kind, inspect.VarTupleType) else frozenset(items)
        case inspect.TupleType():
            return tuple(example(each, turn, None, above) for each in kind.item_types)
        case inspect.DictType():
            return {example(kind.key_type, turn): example(kind.value_type, turn, None, above)}
        case inspect.EnumType() | inspect.LiteralType():
            choices = kind.cls if isinstance(kind, inspect.EnumType) else kind.values
            return next((choice for choice in choices if choice != unlike), unlike)
        case inspect.BoolType():
            return unlike is not True
    plain = {
        inspect.StrType: "2025",
        inspect.IntType: 77,
        inspect.FloatType: 0.25,
        inspect.BytesType: b"\xff",
    }
    return plain[type(kind)]


def lost(saved, read, name):
    if isinstance(saved, msgspec.Struct) and type(read) is type(saved):
        for field in saved.__struct_fields__:
            yield from lost(getattr(saved, field), getattr(read, field), f"{type(saved).__name__}.{field}")
    elif isinstance(saved, tuple) and isinstance(read, tuple) and len(saved) == len(read):
        for one, other in zip(saved, read, strict=True):
            yield from lost(one, other, name)
    elif saved != read or type(saved) is not type(read):
        yield name


@pytest.mark.parametrize("turn", range(MOST_VARIANTS))
def test_every_attribute_of_the_model_comes_back_from_a_catalog(turn, tmp_path):
    state, inventory, outline, change, scan, schedule = (
        example(inspect.type_info(kind), turn) for kind in (State, Inventory, Outline, Change, Scan, Schedule)
    )
    scan = replace(scan, outcome=Outcome.COMPLETE, started="2025-01-02T03:04:05+00:00")
    state = replace(state, is_removed=False)  # A catalog has at least one root.
    blank = State(place=state.place, key=state.key)
    file = CatalogFile(None, tmp_path)
    file.create(blank, CatalogLedger(schedule=schedule))
    full = Saved(1, {state.key: SavedRoot(state, ReadingCache(lambda: inventory, Settings()))})
    file.commit(Saved.new(blank), full, finished=FinishedScan(scan, [outline], [change], root=state.key))

    saved, ledger = file.read()

    written = (state, inventory, outline, change, scan, schedule)
    read = (
        *saved.states,
        saved.roots[state.key].inventory,
        *file.outlines(scan.number),
        *ledger.changes,
        *ledger.scans,
    )
    assert set(lost(written, (*read, ledger.schedule), "")) == NOT_STORED
