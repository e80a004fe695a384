"""What was done to some rows on their way from the files, and the words for it."""

from collections.abc import Iterator, Sequence

from catalog_gui.formats.treatment import Treatment
from catalog_gui.model.question import Question
from catalog_gui.model.schema import FieldType
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, quoted, some_of

_NAMES_LISTED = 20
_LEFT_OUT = {
    Treatment.TITLE: ("title line", "title lines"),
    Treatment.TOTAL: ("row of totals", "rows of totals"),
    Treatment.FOOTNOTE: ("line of notes", "lines of notes"),
    Treatment.REPEATED_HEADER: ("repeated header", "repeated headers"),
}


class Unread(Value, frozen=True):
    path: str
    reason: str

    @property
    def sentence(self) -> str:
        return f"{self.path} can't be read: {self.reason}."


class ChangedFile(Value, frozen=True):
    """It was read as it is now."""

    path: str
    change: str  # emptied, shortened or changed

    @property
    def may_lack_rows(self) -> bool:
        return self.change != "changed"


class Treated(Value, frozen=True):
    treatment: Treatment
    count: int
    column: str | None = None
    mark: str | None = None


class Remark(Value, frozen=True):
    brief: str  # A few words, for a line that has to hold them all.
    sentence: str
    warns: bool = False  # The rows may be wrong or incomplete.


class Account(Value, frozen=True, kw_only=True):
    unread: tuple[Unread, ...] = ()
    unscanned: tuple[str, ...] = ()  # Files of the series that the scan could not read.
    changed: tuple[ChangedFile, ...] = ()
    questions: tuple[Question, ...] = ()  # The open ones whose answers would change the rows.
    copies: tuple[str, ...] = ()
    treated: tuple[Treated, ...] = ()
    ambiguous: tuple[str, ...] = ()  # Columns that stay text, as their reading is open.
    widened: tuple[tuple[str, FieldType], ...] = ()  # Columns that need more than the catalog's type.
    masked: tuple[str, ...] = ()  # Columns that were left out.
    hidden_cells: int = 0  # Of broken rows, where a masked value may have slipped.
    defused: int = 0

    @property
    def exact(self) -> bool:
        is_cut = any(file.may_lack_rows for file in self.changed)
        return not (self.unread or self.unscanned or self.questions or is_cut)

    @property
    def left_out(self) -> dict[Treatment, int]:
        return {treatment: self.count(treatment) for treatment in _LEFT_OUT}

    def count(self, treatment: Treatment) -> int:
        return sum(each.count for each in self.treated if each.treatment is treatment)

    def remarks(self) -> list[Remark]:
        """The gravest first."""
        return [*self._on_files(), *self._on_doubts(), *self._on_rows(), *self._on_values()]

    def _on_files(self) -> Iterator[Remark]:
        for file in self.unread[:_NAMES_LISTED]:
            yield Remark(file.sentence, file.sentence, warns=True)
        if others := [file.path for file in self.unread[_NAMES_LISTED:]]:
            sentence = f"Nor can {counted(len(others), 'other file')} be read: {_listed(others)}."
            yield Remark(sentence, sentence, warns=True)
        if self.unscanned:
            yield Remark(
                f"{counted(len(self.unscanned), 'unreadable file')} missing",
                "These files of the series can't be read, so their rows are missing: "
                f"{_listed(self.unscanned)}.",
                warns=True,
            )
        unread = {file.path for file in self.unread}
        changed = [file for file in self.changed if file.path not in unread]
        for change in dict.fromkeys(file.change for file in changed):
            paths = [file.path for file in changed if file.change == change]
            were, they_are = ("was", "it is") if len(paths) == 1 else ("were", "they are")
            yield Remark(
                f"{counted(len(paths), 'file')} {change} since the scan",
                f"{_listed(paths)} {were} {change} since the scan, and {were} read as {they_are} now.",
                warns=True,
            )

    def _on_doubts(self) -> Iterator[Remark]:
        for question in self.questions:
            sentence = f"Open question {question.id} bears on these rows: {question.message}"
            yield Remark(counted(len(self.questions), "open question"), sentence, warns=True)
        if self.ambiguous:
            yield Remark(
                f"{counted(len(self.ambiguous), 'column')} as written",
                f"The values of {_listed(self.ambiguous)} stay text, as they can be read in several ways.",
                warns=True,
            )
        if count := self.count(Treatment.RAGGED):
            rows = counted(count, "row")
            sentence = f"Kept {rows} with more or fewer cells than there are columns."
            yield Remark(counted(count, "ragged row"), sentence, warns=True)
        if count := self.count(Treatment.DAMAGED):
            lines = counted(count, "damaged line")
            yield Remark(lines, f"Kept {lines} as text.", warns=True)
        if guessed := [
            each.mark or "" for each in self.treated if each.treatment is Treatment.GUESSED_ENCODING
        ]:
            sentence = f"A few letters were read as {_listed(guessed)}; a classifier can set the encoding."
            yield Remark("encoding in doubt", sentence, warns=True)
        if count := self.count(Treatment.UNDECODABLE):
            characters = counted(count, "unreadable character")
            sentence = f"Met {characters}; if the encoding is wrong, set it in a classifier."
            yield Remark(characters, sentence, warns=True)

    def _on_rows(self) -> Iterator[Remark]:
        if parts := [counted(count, *_LEFT_OUT[kind]) for kind, count in self.left_out.items() if count]:
            yield Remark(f"{_listed(parts)} left out", f"Left out {_listed(parts)}.")
        if self.copies:
            copies = counted(len(self.copies), "copy", "copies")
            yield Remark(f"{copies} left out", f"Left out {copies} of other files: {_listed(self.copies)}.")
        if count := self.count(Treatment.MENDED):
            rows = counted(count, "row")
            columns = dict.fromkeys(
                each.column for each in self.treated if each.treatment is Treatment.MENDED
            )
            place = _listed([column for column in columns if column]) or "a value"
            yield Remark(f"{rows} mended", f"Mended {rows} with an unquoted delimiter in {place}.")

    def _on_values(self) -> Iterator[Remark]:
        if missing := [each for each in self.treated if each.treatment is Treatment.MISSING]:
            values = counted(self.count(Treatment.MISSING), "value")
            marks = _listed(list(map(_marks_text, missing)))
            yield Remark(f"{values} read as missing", f"Read as missing: {marks}.")
        if self.count(Treatment.REPEATED_KEY):
            yield Remark("repeated keys", "Where an object repeats a key, its values were kept as a list.")
        if self.widened:
            columns = _listed([f"{name} ({kind})" for name, kind in self.widened])
            sentence = f"To keep every value, these columns are wider than the scan found: {columns}."
            yield Remark(f"{counted(len(self.widened), 'column')} widened", sentence)
        if self.masked:
            columns = counted(len(self.masked), "masked column")
            yield Remark(
                f"{columns} left out", f"Left out {columns}: {some_of(self.masked, len(self.masked))}."
            )
        if self.hidden_cells:
            cells = counted(self.hidden_cells, "cell")
            sentence = f"Emptied {cells} of broken rows, where a masked column's value may have slipped."
            yield Remark(f"{cells} of broken rows hidden", sentence)
        if self.defused:
            texts = counted(self.defused, "text")
            sentence = f"Put an apostrophe before {texts} that a spreadsheet would run as a formula."
            yield Remark(f"{texts} defused", sentence)


def _listed(names: Sequence[str]) -> str:
    return some_of(names, _NAMES_LISTED)


def _marks_text(marks: Treated) -> str:
    what = f"{marks.count:,} × {quoted(marks.mark)}" if marks.mark else counted(marks.count, "value")
    return f"{what} in {marks.column}" if marks.column else what
