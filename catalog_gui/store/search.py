"""Finds datasets and fields by the words of their names, paths and notes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from operator import itemgetter
from string import ascii_lowercase

from catalog_gui.detection.memory import collector_paused, free_gently
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.value import Value

_CAMEL_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_NO_WORD = re.compile(r"[\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")

# What a word scores by where it is found.
_WHOLE_WORD, _START_OF_WORD, _IN_NAME, _IN_NOTES, _IN_PLACE = 10, 8, 5, 3, 1
_WHOLE_NAME = 100
_AS_TYPED = 4
_DATASET_BEFORE_FIELD = 1
_LETTERS_FOUND_BY_CHANCE = 2


class Hit(Value, frozen=True):
    dataset: Dataset
    field: FieldPath = ()  # Empty when the dataset itself was found.
    description: str | None = None


class _Searchable(Value, frozen=True):
    """What can be searched of one dataset or field. Many fields share one."""

    name: str  # Lower case, as written.
    words: str  # The name's words, with a space before and after each.
    letters: str  # The same without spaces, so that "customerid" finds customer_id.
    notes: str
    everything: str


def _folded(text: str) -> str:
    return (text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _words(text: str) -> list[str]:
    return _NO_WORD.sub(" ", _folded(text if text.islower() else _CAMEL_HUMP.sub(" ", text))).split()


def _text(name: str, notes: str) -> _Searchable:
    words, name, notes = _words(name), _folded(name), " " + _folded(notes)
    spaced, letters = f" {' '.join(words)} ", "".join(words)
    return _Searchable(name, spaced, letters, notes, f"{name}\n{spaced}\n{letters}\n{notes}")


def _notes_of(subject: Dataset | Field) -> str:
    more = subject.aliases if isinstance(subject, Field) else (subject.owner or "",)
    if isinstance(subject, Field) and subject.title:
        more = (subject.name, *more)
    values = [value for _, value in subject.properties]
    return "\n ".join((subject.description or "", *subject.tags, *more, *values))


class _Query:
    def __init__(self, typed: str) -> None:
        # A piece with no letter or digit, such as % or *, is looked for as it is.
        words = dict.fromkeys(word for piece in typed.split() for word in _words(piece) or [piece])
        # One Latin letter is inside nearly every name, so it must start a word.
        self.terms = [f" {word}" if len(word) == 1 and word in ascii_lowercase else word for word in words]
        self._forms = [(f" {term.lstrip()} ", f" {term.lstrip()}", term) for term in self.terms]
        self._typed = _folded(typed)
        self._letters = "".join(_words(typed))

    def rank(self, text: _Searchable) -> tuple[float, list[str]]:
        """Lower is better. With it come the terms that the text does not hold."""
        score = 0
        elsewhere = []
        for whole, start, term in self._forms:
            if start in text.words:
                score += _WHOLE_WORD if whole in text.words else _START_OF_WORD
            elif term in text.letters or term in text.name:
                score += _IN_NAME
            elif term in text.notes:
                score += _IN_NOTES
            else:
                score += _IN_PLACE
                elsewhere.append(term)
        if self._letters and self._letters == text.letters:
            score += _WHOLE_NAME
        if self._typed in text.everything:
            score += _AS_TYPED
        return len(text.letters) / 10_000 - score, elsewhere  # Of two equals, the shorter name is closer.

    def is_held_by_chance(self, text: _Searchable, elsewhere: Sequence[str]) -> bool:
        """All that it holds of the query is a short piece of a word, as MiddleName does of `customer id`."""
        return all(
            len(term) <= _LETTERS_FOUND_BY_CHANCE
            and term.isascii()
            and term.isalpha()
            and start not in text.words
            and start not in text.notes
            for _, start, term in self._forms
            if term not in elsewhere
        )


class SearchIndex:
    @collector_paused()
    def __init__(self, catalog: Catalog) -> None:
        self._datasets = catalog.datasets
        self._own = [_text(dataset.name, _notes_of(dataset)) for dataset in catalog.datasets]
        self._places = [
            f"{text.words}\n{text.letters}\n{_folded(_place_of(catalog, dataset))}"
            for text, dataset in zip(self._own, catalog.datasets, strict=True)
        ]
        uses: dict[Field, list[tuple[int, FieldPath]]] = {}
        for index, dataset in enumerate(catalog.datasets):
            for path, field in walk_fields(dataset.fields):
                uses.setdefault(field, []).append((index, path))
        self._fields = [
            (_text(field.shown_name, _notes_of(field)), field.description, uses[field]) for field in uses
        ]
        self._everything = [text.everything for text, _, _ in self._fields]

    @collector_paused()
    def find(self, words: str | Sequence[str], limit: int | None = None) -> list[Hit]:
        """Those that hold every word, best first. A field also counts the words of its dataset."""
        query = _Query((words if isinstance(words, str) else " ".join(words)).strip())
        if not query.terms:
            return []
        ranked = sorted([*self._dataset_hits(query), *self._field_hits(query)], key=itemgetter(0))
        return [hit for _, hit in ranked[:limit]]

    def free(self) -> None:
        """It finds nothing afterwards."""
        free_gently((self._own, self._places, self._everything, self._fields))

    def _dataset_hits(self, query: _Query) -> Iterator[tuple[float, Hit]]:
        for dataset, text, place in zip(self._datasets, self._own, self._places, strict=True):
            if all(term in text.everything or term in place for term in query.terms):
                yield query.rank(text)[0] - _DATASET_BEFORE_FIELD, Hit(dataset, (), dataset.description)

    def _field_hits(self, query: _Query) -> Iterator[tuple[float, Hit]]:
        found = {
            number for term in query.terms for number, text in enumerate(self._everything) if term in text
        }
        for number in sorted(found):
            text, description, uses = self._fields[number]
            rank, elsewhere = query.rank(text)
            if elsewhere and query.is_held_by_chance(text, elsewhere):
                continue
            for index, path in uses:
                if not elsewhere or all(
                    term in self._places[index] or _is_above(term, path) for term in elsewhere
                ):
                    yield rank, Hit(self._datasets[index], path, description)


def _is_above(term: str, path: FieldPath) -> bool:
    return len(path) > 1 and term in _folded(" ".join(path[:-1]))


def _place_of(catalog: Catalog, dataset: Dataset) -> str:
    """Its folder, its sheet, and the paths of its first and last files."""
    ends = {member.entry.path for member in (*dataset.members[:1], *dataset.members[-1:])}
    return "\n".join((catalog.path_of(dataset), dataset.sheet or "", *sorted(ends)))
