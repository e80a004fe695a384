"""What the Schema tab says of each column's values, from the profile that a study kept."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from catalog_gui.gui.phrases import share_text
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import FieldType
from catalog_gui.model.value import Value

if TYPE_CHECKING:
    from catalog_gui.content.profile.figures import ColumnProfile
    from catalog_gui.workspace.workspace import Workspace

_EXAMPLES, _LONGEST_EXAMPLE = 3, 40
_FEW_VALUES = 5  # Up to so many, the values say more than their range.


class Glimpse(Value, frozen=True):
    examples: str = ""
    empty: float | None = None  # The share of the rows.
    is_hidden: bool = False

    @property
    def empty_text(self) -> str:
        return "" if self.empty is None else share_text(self.empty)


def glimpses_of(workspace: "Workspace", dataset: Dataset) -> dict[str, Glimpse]:
    """By the column's name. Not for the UI thread."""
    if dataset.studied is None:
        return {}
    from catalog_gui.workspace.contents.rows import studied_profile

    profile = studied_profile(workspace, dataset)
    if profile is None:
        return {}
    masked, hides_all = profile.masked_names(dataset.fields), profile.may_leak(dataset.fields)
    labels = {field.name: dict(field.properties).get("value_labels", "{}") for field in dataset.fields}
    glimpses = {}
    for column in profile.columns:
        empty = (column.figures.nulls + column.figures.blanks) / profile.rows if profile.rows else None
        is_hidden = hides_all or column.values_dropped or column.name in masked
        examples = "hidden" if is_hidden else _examples(column, _meanings(labels.get(column.name, "{}")))
        glimpses[column.name] = Glimpse(examples, empty, is_hidden)
    return glimpses


def _meanings(labels: str) -> Mapping[str, object]:
    """Of a statistics file's codes. A steward may have written anything in their place."""
    try:
        meanings = json.loads(labels)
    except ValueError:
        return {}
    return meanings if isinstance(meanings, dict) else {}


def _examples(column: "ColumnProfile", meanings: Mapping[str, object]) -> str:
    from catalog_gui.content.profile.figures import figure_text

    figures = column.figures
    has_range = figures.min is not None and figures.distinct > _FEW_VALUES
    if has_range and column.type is not FieldType.STRING:
        return " to ".join(column.short_range)
    values = [value for value, _ in figures.commonest[:_EXAMPLES]] or [figures.min, figures.max]
    texts = dict.fromkeys(filter(None, (figure_text(each, _LONGEST_EXAMPLE) for each in values)))
    return ", ".join(f"{text} = {meanings[text]}" if text in meanings else text for text in texts)
