"""From format 1: room for several roots, the notes as a log, and merges as the trails of files."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

from catalog_gui.store.shelves import drop_loose_pages, packed, set_shelf, shelf, unpacked

_Json = dict[str, Any]
_FEWEST_IN_A_SAMPLE = 33  # A former dataset remembered every file up to 64, and past that at least this many.
# All that format 1 had merged is taken to have been merged on the step from epoch 0 to this one.
_EPOCH = 1


class _Note(NamedTuple):
    subject: str
    field: str
    key: str
    value: str  # JSON. An empty text hid a note that would otherwise have shown.
    author: str
    time: str
    copied: int


def to_format_2(connection: Connection) -> None:
    facts = dict(connection.execute("SELECT name, value FROM facts").fetchall())
    connection.execute(
        "CREATE TABLE roots (number INTEGER PRIMARY KEY, place TEXT, settings TEXT, epoch INTEGER)"
    )
    connection.execute("INSERT INTO roots VALUES (1, ?, ?, ?)", (facts["place"], facts["settings"], _EPOCH))
    connection.execute("DELETE FROM facts WHERE name IN ('place', 'settings')")
    connection.execute("""INSERT INTO facts VALUES ('log revision', '""'), ('last merge', '[]')""")
    connection.execute("DELETE FROM shelves WHERE name = 'earlier keys'")
    connection.execute("UPDATE shelves SET name = '1/' || name WHERE name NOT LIKE 'history:%'")
    for name in ("1/readings", "1/unfinished"):
        pages = shelf(connection, name)
        set_shelf(connection, name, [*pages[:2], *map(_with_failure_codes, pages[2:])])
    datasets, formers = _items(connection, "1/datasets"), _items(connection, "1/former")
    present = {item["dataset"]["id"] for item in datasets}
    merged: dict[str, list[_Json]] = {}
    for former in formers:
        if former.get("merged_into") in present:
            merged.setdefault(former["merged_into"], []).append(former)
    set_shelf(connection, "1/parts", [packed(list(_parts(connection, datasets, merged)))])
    set_shelf(connection, "1/former", [packed([_former(each, present) for each in formers])])
    _log_the_notes(connection, datasets, merged)
    drop_loose_pages(connection)


def _items(connection: Connection, name: str) -> list[_Json]:
    return [item for page in shelf(connection, name) for item in unpacked(page, list)]


def _with_failure_codes(page: bytes) -> bytes:
    """Format 1 knew an empty file by the words of its reason."""
    if b"the file is empty" not in zlib.decompress(page):
        return page
    content = unpacked(page, dict)
    for file in content["files"]:
        for reading in (file, *file.get("members", ())):
            if reading.get("failure", {}).get("reason") == "the file is empty":
                reading["failure"]["code"] = "empty"
    return packed(content)


def _former(former: _Json, present: set[str]) -> _Json:
    record = {name: former.get(name) for name in ("id", "key", "name", "merged_into")}
    if former.get("merged_into") in present:
        return record
    files = [{"entry": entry, "sheet": former.get("sheet")} for entry in former.get("files", ())]
    return record | {"files": files, "trails": [[{"subject": former["id"], "until": _EPOCH}]]}


def _parts(connection: Connection, datasets: list[_Json], merged: dict[str, list[_Json]]) -> Iterator[_Json]:
    pages = (unpacked(page, dict) for page in shelf(connection, "1/members")) if merged else ()
    tables = [
        (file["entry"], page["layouts"][file["table"]["layout"]].get("sheet") if "table" in file else None)
        for page in pages
        for file in page["files"]
    ]
    start = 0
    for item in datasets:
        id, own = item["dataset"]["id"], tables[start : start + item["members"]]
        start += item["members"]
        if id not in merged:
            continue
        homes: dict[int, list[str]] = {}
        untraced = []
        for former in merged[id]:
            places = _places_of(former, own)
            for place in places:
                homes.setdefault(place, []).append(former["id"])
            untraced += [] if places else [former["id"]]
        ways: dict[tuple[str, ...], list[tuple[str, str | None]]] = {}
        for place, (entry, sheet) in enumerate(own):
            ways.setdefault(tuple(homes.get(place, ())), []).append((entry["path"], sheet))
        for number, (came_from, keys) in enumerate(sorted(ways.items(), key=lambda way: -len(way[1]))):
            past = [{"subject": subject, "until": _EPOCH} for subject in (*untraced, *came_from)]
            stay = {"subject": id, "since": _EPOCH if came_from else 0}
            yield {"dataset": id, "trail": [*past, stay], "tables": keys if number else []}


def _places_of(former: _Json, tables: list[tuple[_Json, str | None]]) -> list[int]:
    """The tables that a merged dataset remembers and, if that is a sample, those with paths like theirs."""
    files = former.get("files", ())

    def mark(path: str) -> str:
        return re.sub(r"\d+", "0", path) if len(files) >= _FEWEST_IN_A_SAMPLE else path

    wanted = {mark(entry["path"]) for entry in files}
    places = [place for place, (entry, _) in enumerate(tables) if mark(entry["path"]) in wanted]
    return [place for place in places if tables[place][1] == former.get("sheet")] or places


def _log_the_notes(connection: Connection, datasets: list[_Json], merged: dict[str, list[_Json]]) -> None:
    """An edit's id comes from its note, so that two copies of one catalog still merge without repeats."""
    rows = connection.execute(
        "SELECT subject, field, key, value, author, time, copied FROM notes ORDER BY time"
    )
    notes = _without_idle_copies([_Note(*row) for row in rows], datasets)
    by_slot: dict[tuple[str, str, str], list[_Note]] = {}
    for note in notes:
        by_slot.setdefault((note.subject, _loose(note.field), note.key), []).append(note)
    lines = []
    for note in notes:
        slot = _loose(note.field), note.key
        hidden = [each for each in by_slot[note.subject, *slot] if each.time < note.time]
        joined = [part for part in merged.get(note.subject, ()) if part.get("since", "") < note.time]
        if note.key == "tags":
            hidden += (each for part in joined for each in by_slot.get((part["id"], *slot), ()))
        replaced: dict[str, list[str]] = {}
        for each in hidden:
            for key in _values(each):
                replaced.setdefault(key, []).append(_id(each, key))
        for key, value in (dict.fromkeys(replaced) | _values(note)).items():
            place = _id(note, key), note.subject, note.field, key
            seen = json.dumps(replaced.get(key, []))
            lines.append((*place, value, note.author, note.time, seen, _EPOCH if joined else 0))
    connection.execute("DROP TABLE notes")
    connection.execute(
        "CREATE TABLE edits (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, subject TEXT NOT NULL,"
        " field TEXT NOT NULL, key TEXT NOT NULL, value TEXT, author TEXT NOT NULL, time TEXT NOT NULL,"
        " replaces TEXT NOT NULL, undoes TEXT, epoch INTEGER NOT NULL)"
    )
    connection.executemany("INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)", lines)


def _without_idle_copies(notes: list[_Note], datasets: list[_Json]) -> list[_Note]:
    """A split and a renamed folder copied notes. Format 1 showed no twin whose subject is gone."""
    present = {item["dataset"]["id"] for item in datasets}
    for folder in {item["dataset"]["folder"] for item in datasets}:
        names = folder.split("/")
        present |= {"folder:" + "/".join(names[:depth]) for depth in range(len(names) + 1)}
    shown = {(note.key, note.value, note.time) for note in notes if note.subject in present}
    followed = {
        (note.key, note.value, note.time) for note in notes if note.subject in present and note.copied
    }

    def is_idle(note: _Note) -> bool:
        twins = followed if note.subject.startswith("folder:") else shown if note.copied else set()
        return note.subject not in present and (note.key, note.value, note.time) in twins

    return [note for note in notes if not is_idle(note)]


def _values(note: _Note) -> dict[str, str | None]:
    value = json.loads(note.value)
    return {f"tag:{tag}": tag for tag in value} if note.key == "tags" else {note.key: value or None}


def _id(note: _Note, key: str) -> str:
    return hashlib.sha256(json.dumps([*note[:6], key]).encode()).hexdigest()[:16]


def _loose(field: str) -> str:
    return "/".join(re.sub(r"[\W_]+", "", name).casefold() or name for name in json.loads(field))
