"""The steward's word on keys and joins, as notes.

Each column at either end gets a note of its own, and all share a token. So both ends follow their datasets
and renamed columns as any note does. The first column's note holds the verdict.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from catalog_gui.model.keys import Link, Standing
from catalog_gui.model.notes import JOIN_PREFIX, KEY_PREFIX, Note, NoteEdit
from catalog_gui.model.sequences import grouped

_PART = "linked"  # The value of all notes but the first.
_PLACE = re.compile(rf"((?:{JOIN_PREFIX}|{KEY_PREFIX})\w+):(from|to):(\d+)/(\d+)")


class KeyVerdict(NamedTuple):
    dataset: str
    fields: tuple[str, ...]
    standing: Standing
    notes: tuple[Note, ...]


class JoinVerdict(NamedTuple):
    link: Link
    standing: Standing
    notes: tuple[Note, ...]


def key_notes(dataset: str, fields: Sequence[str], standing: Standing) -> list[NoteEdit]:
    return _end(KEY_PREFIX + _token(dataset, fields), "from", dataset, fields, standing)


def join_notes(link: Link, standing: Standing) -> list[NoteEdit]:
    token = JOIN_PREFIX + _token(link)
    return [
        *_end(token, "from", link.child, link.fields, standing),
        *_end(token, "to", link.parent, link.parent_fields, _PART),
    ]


def removals(notes: Iterable[Note]) -> list[NoteEdit]:
    return [NoteEdit(note.subject, note.field, note.key, None) for note in notes]


def verdicts(notes: Iterable[Note]) -> Iterator[KeyVerdict | JoinVerdict]:
    """Those with all their parts, the oldest first. A dataset that was split has them for each half."""
    placed = [
        (match, note) for note in notes if (match := _PLACE.fullmatch(note.key)) and len(note.field) == 1
    ]
    ends: dict[tuple[str, str], list[tuple[Note, ...]]] = {}
    for (token, side, _), parts in grouped(
        placed, lambda each: (*each[0].group(1, 2), each[1].subject)
    ).items():
        by_place, count = {int(match[3]): note for match, note in parts}, int(parts[0][0][4])
        if len(by_place) == count:
            ends.setdefault((token, side), []).append(tuple(by_place[place] for place in sorted(by_place)))
    starts = [(token, end) for (token, side), found in ends.items() if side == "from" for end in found]
    for token, start in sorted(starts, key=lambda each: each[1][0].time):
        if start[0].value not in (Standing.CONFIRMED, Standing.REJECTED):
            continue
        standing, subject = Standing(str(start[0].value)), start[0].subject
        if token.startswith(KEY_PREFIX):
            yield KeyVerdict(subject, _fields(start), standing, start)
        for end in ends.get((token, "to"), ()):
            if len(end) == len(start):
                link = Link(subject, _fields(start), end[0].subject, _fields(end))
                yield JoinVerdict(link, standing, (*start, *end))


def _fields(notes: Sequence[Note]) -> tuple[str, ...]:
    return tuple(note.field[0] for note in notes)


def _token(*what: object) -> str:
    """The same for colleagues who judge the same thing, so that a merge shows where they disagree."""
    return hashlib.blake2b(msgspec.json.encode(what), digest_size=6).hexdigest()


def _end(token: str, side: str, dataset: str, fields: Sequence[str], first: str) -> list[NoteEdit]:
    return [
        NoteEdit(
            dataset, (field,), f"{token}:{side}:{place}/{len(fields)}", str(first) if place == 1 else _PART
        )
        for place, field in enumerate(fields, 1)
    ]
