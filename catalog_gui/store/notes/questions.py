"""What is asked where notes may or may not belong to what has come in the place of their subject."""

from typing import ClassVar

from catalog_gui.detection.questions.kind import QuestionKind
from catalog_gui.model.wording import quoted


class SameDataset(QuestionKind, frozen=True):
    kind: ClassVar[str] = "identity"

    name: str
    place: str  # Its folder or its file.
    earlier: str

    def message(self) -> str:
        return (
            f"Is {quoted(self.name)}, at {self.place}, the same data as the earlier {quoted(self.earlier)}, "
            "which has notes?"
        )

    def does(self, yes: bool) -> str:
        if yes:
            return f"It gets the notes of {quoted(self.earlier)}."
        return "It gets none of those notes, and loses the masks that it has from them."


class SameColumn(QuestionKind, frozen=True):
    kind: ClassVar[str] = "renamed-column"

    dataset: str
    old: str
    new: str

    def message(self) -> str:
        return f"In {quoted(self.dataset)}, is {quoted(self.new)} the column that was {quoted(self.old)}?"

    def does(self, yes: bool) -> str:
        if yes:
            return f"{quoted(self.new)} gets the notes of {quoted(self.old)}."
        return f"{quoted(self.new)} gets none of the notes of {quoted(self.old)}, and loses its mask."
