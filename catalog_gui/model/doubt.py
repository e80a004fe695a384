"""What a reader could not settle about a table. Grouping asks it once for the whole series."""

from typing import Any

import msgspec

from catalog_gui.model.settings import Classifier
from catalog_gui.model.value import Value

HEADER_TOPIC = "header"


class Choice(Value, frozen=True):
    """One way to read the table."""

    does: str  # A sentence for the steward: "The first row names the columns."
    stated: str  # The classifier's settings as JSON text, which keeps the table hashable.

    @classmethod
    def of(cls, does: str, **stated: Any) -> "Choice":
        return cls(does, msgspec.json.encode(Classifier("", **stated)).decode())

    def laid_over(self, classifier: Classifier) -> Classifier:
        own, stated = msgspec.to_builtins(classifier), msgspec.json.decode(self.stated)
        return msgspec.convert(_merged(own, stated) | {"name": classifier.name}, Classifier)


def _merged(own: dict[str, Any], stated: dict[str, Any]) -> dict[str, Any]:
    """What is stated of one column or table leaves the others' settings as they are."""
    nested = {
        key: _merged(own.get(key, {}), value) for key, value in stated.items() if isinstance(value, dict)
    }
    return own | stated | nested


class Doubt(Value, frozen=True):
    topic: str  # A stable word, such as `header` or `day-order`. With the field, it names the question.
    asks: str  # "Is the first row of {files} a header?" It may hold `{field}` too, and never a cell.
    yes: Choice
    no: Choice
    field: str | None = None
    rows: tuple[int, ...] = ()  # Those in doubt, counted from 0 at the top of the file or sheet.

    @property
    def is_about_sides(self) -> bool:
        """The answer turns on the table's empty columns."""
        return "side_by_side" in self.yes.stated

    @property
    def fields_with_words(self) -> tuple[str, ...]:
        """Those in which a yes would make all but the numbers missing."""
        return tuple(msgspec.json.decode(self.yes.stated).get("words_as_missing", ()))
