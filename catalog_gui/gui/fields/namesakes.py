"""The catalog's fields, grouped by name, and the notes that are written on a whole group."""

from collections import Counter
from collections.abc import Iterable, Sequence

from catalog_gui.detection.memory import collector_paused
from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.gui.phrases import holds_words
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.schema import Field, FieldPath, FieldType, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value


class FieldUse(Value, frozen=True):
    dataset: Dataset
    path: FieldPath
    field: Field


class Namesakes(Value, frozen=True):
    """Fields whose names differ at most in case and punctuation. A single use is a group of one."""

    key: str
    name: str  # The commonest spelling.
    uses: tuple[FieldUse, ...]
    types: str
    description: str  # That of at least half of them.
    described: int
    tags: tuple[str, ...]  # Those that any of them has.


@collector_paused()
def namesakes_in(datasets: Sequence[Dataset]) -> list[Namesakes]:
    """The names that most datasets share come first, since one description then does most."""
    uses = (
        FieldUse(dataset, path, field)
        for dataset in datasets
        if dataset.status is not Status.IGNORED
        for path, field in walk_fields(dataset.fields)
    )
    groups = (_group(key, same) for key, same in grouped(uses, _key).items())
    by_count = grouped(groups, lambda group: len(group.uses))
    return [group for count in sorted(by_count, reverse=True) for group in by_count[count]]


def part_of(use: FieldUse) -> Namesakes:
    return _group(f"{use.dataset.id}:{use.path}", [use])


def matching(groups: Sequence[Namesakes], words: Sequence[str], only_undescribed: bool) -> list[Namesakes]:
    return [
        group
        for group in groups
        if not (only_undescribed and group.described == len(group.uses))
        and holds_words(" ".join((group.name, group.key, group.types, group.description, *group.tags)), words)
    ]


def describing(groups: Iterable[Namesakes], text: str) -> tuple[list[NoteEdit], int]:
    """The edits, and how many fields keep a description that their row does not show."""
    edits, kept = {}, set()
    for group in groups:
        for use in group.uses:
            place = use.dataset.id, use.path
            if use.field.description in (None, "", group.description):
                edits[place] = NoteEdit(
                    *place, "description", text.strip() or None, use.field.description or ""
                )
            else:
                kept.add(place)
    return list(edits.values()), len(kept - edits.keys())


def tagging(groups: Iterable[Namesakes], added: Sequence[str], removed: Sequence[str] = ()) -> list[NoteEdit]:
    """Each field keeps its other tags."""
    edits = {}
    for use in (use for group in groups for use in group.uses):
        tags = tuple(dict.fromkeys(tag for tag in (*use.field.tags, *added) if tag not in removed))
        if tags != use.field.tags:
            edits[use.dataset.id, use.path] = NoteEdit(
                use.dataset.id, use.path, "tags", tags or None, use.field.tags
            )
    return list(edits.values())


def _key(use: FieldUse) -> str:
    """A nested field goes by its whole path, since `device.id` is not `id`."""
    return ".".join(map(loose_name, (*use.path[:-1], use.field.shown_name)))


def _name(use: FieldUse) -> str:
    return ".".join((*use.path[:-1], use.field.shown_name))


def _group(key: str, uses: Sequence[FieldUse]) -> Namesakes:
    if len(uses) == 1:
        field = uses[0].field
        text = field.description or ""
        return Namesakes(key, _name(uses[0]), (uses[0],), field.type, text, int(bool(text)), field.tags)
    texts = Counter(use.field.description for use in uses if use.field.description)
    types = Counter(use.field.type for use in uses if use.field.type is not FieldType.NULL)
    return Namesakes(
        key,
        Counter(map(_name, uses)).most_common(1)[0][0],
        tuple(uses),
        ", ".join(kind for kind, _ in types.most_common()) or FieldType.NULL,
        next((text for text, count in texts.most_common(1) if 2 * count >= len(uses)), ""),
        texts.total(),
        tuple(dict.fromkeys(tag for use in uses for tag in use.field.tags)),
    )
