"""Finds datasets and fields by the words of their names, paths and notes."""

import heapq
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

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


class Hit(Value, frozen=True):
    dataset: Dataset
    field: FieldPath = ()  # Empty when the dataset itself was found.
    description: str | None = None


class _Text(Value, frozen=True):
    """What can be searched of one dataset or field. Many fields share one."""

    name: str  # Lower case, as written.
    words: str  # The name's words, with a space before and after each.
    letters: str  # The same without spaces, so that "customerid" finds customer_id.
    notes: str
    everything: str


def _folded(text: str) -> str:
    return (text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _words(text: str) -> list[str]:
    return _NO_WORD.sub(" ", _folded(_CAMEL_HUMP.sub(" ", text))).split()


def _text(name: str, notes: str) -> _Text:
    words, name, notes = _words(name), _folded(name), _folded(notes)
    letters = "".join(words)
    return _Text(name, f" {' '.join(words)} ", letters, notes, f"{name}\n{letters}\n{notes}")


def _notes_of(subject: Dataset | Field) -> str:
    more = subject.aliases if isinstance(subject, Field) else (subject.owner or "",)
    return "\n".join(
        (subject.description or "", *subject.tags, *more, *(value for _, value in subject.properties))
    )


class SearchIndex:
    def __init__(self, catalog: Catalog) -> None:
        text = cache(_text)
        self._datasets = catalog.datasets
        self._own = [text(dataset.name, _notes_of(dataset)) for dataset in catalog.datasets]
        self._places = [_folded(_place_of(catalog, dataset)) for dataset in catalog.datasets]
        self._fields: dict[_Text, list[tuple[int, FieldPath, str | None]]] = {}
        for index, dataset in enumerate(catalog.datasets):
            for path, field in walk_fields(dataset.fields):
                uses = self._fields.setdefault(text(field.name, _notes_of(field)), [])
                uses.append((index, path, field.description))

    def find(self, words: str | Sequence[str], limit: int | None = None) -> list[Hit]:
        """Those that hold every word, best first. A field also counts the words of its dataset."""
        typed = (words if isinstance(words, str) else " ".join(words)).strip()
        # A piece with no letter or digit, such as % or *, is looked for as it is.
        terms = list(dict.fromkeys(term for piece in typed.split() for term in _words(piece) or [piece]))
        if not terms:
            return []
        query = _Query(terms, _folded(typed), "".join(_words(typed)))
        scored = [*self._dataset_hits(query), *self._field_hits(query)]
        best = sorted(scored) if limit is None else heapq.nsmallest(limit, scored)
        return [Hit(self._datasets[index], path, description) for _, index, path, description in best]

    def _dataset_hits(self, query: "_Query") -> Iterator[tuple[float, int, FieldPath, str | None]]:
        for index, (text, place) in enumerate(zip(self._own, self._places, strict=True)):
            if all(term in text.everything or term in place for term in query.terms):
                score, elsewhere = query.score(text)
                yield -(score + len(elsewhere) * _IN_PLACE + 1), index, (), self._datasets[index].description

    def _field_hits(self, query: "_Query") -> Iterator[tuple[float, int, FieldPath, str | None]]:
        texts = {text for term in query.terms for text in self._fields if term in text.everything}
        owners = {
            term: {
                index
                for index, own in enumerate(self._own)
                if term in own.letters or term in self._places[index]
            }
            for term in (query.terms if texts and len(query.terms) > 1 else ())
        }
        for text in texts:
            score, elsewhere = query.score(text)
            rank = -(score + len(elsewhere) * _IN_PLACE)
            for index, path, description in self._fields[text]:
                if not elsewhere or all(index in owners[term] or _is_above(term, path) for term in elsewhere):
                    yield rank, index, path, description


class _Query(Value, frozen=True):
    terms: list[str]
    typed: str
    letters: str

    def score(self, text: _Text) -> tuple[float, list[str]]:
        """With the terms that the text does not hold."""
        score = 0.0
        elsewhere = []
        for term in self.terms:
            if f" {term} " in text.words:
                score += _WHOLE_WORD
            elif f" {term}" in text.words:
                score += _START_OF_WORD
            elif term in text.letters or term in text.name:
                score += _IN_NAME
            elif term in text.notes:
                score += _IN_NOTES
            else:
                elsewhere.append(term)
        if self.letters and self.letters == text.letters:
            score += _WHOLE_NAME
        if self.typed in text.everything:
            score += _AS_TYPED
        return score - min(
            len(text.letters), 90
        ) / 100, elsewhere  # Of two equals, the shorter name is closer.


def _is_above(term: str, path: FieldPath) -> bool:
    return len(path) > 1 and term in _folded(" ".join(path[:-1]))


def _place_of(catalog: Catalog, dataset: Dataset) -> str:
    """Its folder, its sheet, and the paths of its first and last files."""
    ends = {member.entry.path for member in (*dataset.members[:1], *dataset.members[-1:])}
    return "\n".join((catalog.path_of(dataset), dataset.sheet or "", *sorted(ends)))
