"""JSON text to values: one document or many, whole or cut, at once or as a stream."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial
from operator import itemgetter

import jiter

from catalog_gui.formats import limits
from catalog_gui.formats.treatment import Treatment, report
from catalog_gui.formats.values.fitting import FLOAT_DIGITS, survives_as_float
from catalog_gui.formats.values.nested import Json
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.sequences import grouped

Steps = tuple[str | int, ...]

DAMAGED_KEY = "damaged_line"
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789.", b"0" * 10)
_LONG_NUMBER = b"0" * (FLOAT_DIGITS + 1)
_CHECKED_FOR_REPEATS = 512  # Bytes, in a scan. Looking for repeated keys doubles the time of parsing.
_OUTLINE_DEPTH = 7
_OUTLINED_MEMBERS = 100  # Those of an object that follow are no wrappers, but records.
_MOST_FIELDS_SOUGHT = 1000  # In a long list. More keys than these are data.
FEWEST_RECORDS = 3  # That a sample must hold, and the last of them may be cut.
# Between values: white space, commas, RFC 7464's separator, a joined file's mark, and lines of comment.
_GAP = re.compile(r"(?:[\s,\x1e\ufeff\0]+|(?://|#|```)[^\n]*\n|/\*(?s:.*?)\*/|```\Z)*+")
_HAND_EDITS = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*[\]}])')
_RECORD_START = re.compile(r"[\r\n]\{").search
_MOST_DAMAGED = 100
_GOOD_FOR_EACH_DAMAGED = 4
_STEP = re.compile(r"""\.([^\W\d]\w*)|\[("(?:[^"\\]|\\.)*"|[0-9]+)\]|\['([^'\\]*)'\]""")


class _NotJson(Unreadable):
    pass


class _CutShort(_NotJson):
    def __init__(self) -> None:
        super().__init__("its JSON is cut short")


class Damaged(dict[str, str]):
    """Stands for text between records that is no JSON, so that rows lose none of it."""


class ShortenedList(list[Json]):
    """The first items, the last, and those with a new field.

    `total` counts all that are not null; it is None if the text ended first.
    """

    total: int | None = None


class ShortenedObject(dict[str, Json]):
    total: int | None = None


def unshortened(value: Json) -> Json:
    """What is left of it, as plain lists and objects."""
    if isinstance(value, ShortenedObject):
        return {key: unshortened(member) for key, member in value.items()}
    return list(map(unshortened, value)) if isinstance(value, ShortenedList) else value


def _exact(number: str) -> float | Decimal:
    return float(number) if len(number) <= FLOAT_DIGITS or survives_as_float(number) else Decimal(number)


def _object(members: list[tuple[str, Json]]) -> dict[str, Json]:
    """A key that repeats has the list of its values, as an element of XML has, unless they are equal."""
    record = dict(members)
    if len(record) < len(members):
        for key, repeats in grouped(members, itemgetter(0)).items():
            if len(repeats) > 1 and len(set(map(repr, repeats))) > 1:
                record[key] = [value for _, value in repeats]
                report(Treatment.REPEATED_KEY)
    return record


@cache
def json_decoder(*, exact: bool, thorough: bool = True) -> json.JSONDecoder:
    """Keeping all of a number's digits, or all values of a key, is slower."""
    return json.JSONDecoder(
        strict=False, parse_float=_exact if exact else None, object_pairs_hook=_object if thorough else None
    )


def _parse_plain(data: bytes, *, thorough: bool, cut: bool = False) -> Json:
    """The fastest way. It raises ValueError at whatever needs more care, such as a key that repeats."""
    if not (thorough := thorough or len(data) <= _CHECKED_FOR_REPEATS):
        jiter.from_json(data[:_CHECKED_FOR_REPEATS], partial_mode=True, catch_duplicate_keys=True)
    return jiter.from_json(data, cache_mode="keys", partial_mode=cut, catch_duplicate_keys=thorough)


def has_long_number(data: bytes) -> bool:
    return _LONG_NUMBER in data.translate(_DIGITS_AS_ZEROS)


def _needs_exact(text: str) -> bool:
    return has_long_number(text.encode(errors="replace"))


def skip_gap(text: str, position: int = 0) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def documents_of(text: str, *, cut: bool, thorough: bool = False) -> tuple[list[Json], Json | None]:
    """The whole documents in the text, and what there is of one that is cut.

    Unless `thorough`, as it is for rows, a key that repeats may be missed beyond the first few records.
    """
    first_end = text.find("\n")
    if 0 < first_end < len(text) - 2 and text[first_end + 1] == "{" and text[0] == "{":
        lines = (text[: text.rfind("\n")] if cut else text.rstrip()).encode()
        with suppress(ValueError):  # One call is much faster than one for each line.
            if not has_long_number(lines):
                return _parse_plain(b"[%s]" % lines.replace(b"\n", b","), thorough=thorough), None
    elif not cut:
        with suppress(ValueError):
            if not has_long_number(data := text.encode()):
                return [_parse_plain(data, thorough=thorough)], None
    try:
        try:
            return _documents(text, cut)
        except ValueError:
            # Comments and trailing commas. Twice, as a comment may follow the comma.
            return _documents(_HAND_EDITS.sub(r"\1", _HAND_EDITS.sub(r"\1", text)), cut)
    except RecursionError as error:
        raise limits.too_deep() from error
    except ValueError as error:
        whole_lines = text[: text.rfind("\n{")] if cut else text
        if text.startswith("{") and (found := _around_damage(whole_lines)):
            return found, None
        raise _refusal(error) from error


def _around_damage(text: str) -> list[Json]:
    """The records of JSON Lines in which few lines are bad, as when a writer was stopped. Else nothing."""
    documents, damaged = [], 0
    for document in JsonStream(iter([text])).documents():
        documents.append(document)
        damaged += isinstance(document, Damaged)
        if damaged > _MOST_DAMAGED:
            return []
    return documents if len(documents) - damaged >= _GOOD_FOR_EACH_DAMAGED * damaged else []


def _documents(text: str, cut: bool) -> tuple[list[Json], Json | None]:
    documents: list[Json] = []
    exact, position = _needs_exact(text), skip_gap(text)
    # The start of a long list is parsed again, by `_opened`.
    decoder = json_decoder(exact=exact, thorough=not (cut and text.startswith("[", position)))
    while position < len(text):
        try:
            document, end = decoder.raw_decode(text, position)
        except json.JSONDecodeError:
            if not cut:
                raise
            if documents and "\n" not in text[position:]:
                break
            return documents, _opened(text[position:], is_plain=not exact)
        documents.append(document)
        position = skip_gap(text, end)
    return documents, None


def _opened(text: str, *, is_plain: bool) -> Json:
    if is_plain:
        with suppress(ValueError):
            return _parse_plain(text.encode(), thorough=False, cut=True)
    jiter.from_json(text.encode(), partial_mode=True)  # It says whether this is JSON as far as it goes.
    return JsonStream(iter([text])).outline()


def _refusal(error: ValueError, lines_before: int = 0) -> Unreadable:
    if "recursion" in str(error):
        return limits.too_deep()
    if not isinstance(error, json.JSONDecodeError):
        return _NotJson("it is not valid JSON")
    if _ends_early(error):
        return _CutShort()
    return _NotJson(f"it is not valid JSON at line {lines_before + error.lineno:,}")


def _ends_early(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos < len("-Infinity")


def path_of(steps: Steps) -> str:
    """The JSONPath of the items of the list that those steps lead to."""
    written = (f".{step}" if str(step).isidentifier() else f"[{json.dumps(step)}]" for step in steps)
    return f"${''.join(written)}[*]"


def steps_of(path: str) -> Steps | None:
    """None unless the path leads straight to one list."""
    route = path.removeprefix("$").removesuffix("[*]")
    if _STEP.sub("", route):
        return None
    return tuple(
        json.loads(literal) if literal else name or quoted for name, literal, quoted in _STEP.findall(route)
    )


class JsonStream:
    """Walks text of any length, a record at a time. Unlike the streaming libraries, it takes NaN."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""
        self._position = 0
        self._lines_before = 0
        self._characters_before = 0
        self._decoder = json_decoder(exact=False)

    def documents(self) -> Iterator[Json]:
        while opening := self._peek():
            try:
                yield self._value() if opening in "{[" else self._damaged()
            except _NotJson:
                yield self._damaged()

    def items(self, steps: Sequence[str | int], *, keyed: bool = False) -> Iterator[Json]:
        """Of the list that the steps lead to, in each document. If `keyed`, the members of that object."""
        while self._peek():
            yield from self._items(steps, keyed)

    def outline(self) -> Json:
        """The first document, as far as the text goes, with long lists and objects shortened."""
        holder: list[Json] = []
        with suppress(_CutShort):
            self._outline(holder.append, 0)
        return holder[0] if holder else None

    def goes_on(self) -> bool:
        return bool(self._peek())

    def _outline(self, place: Callable[[Json], None], depth: int) -> None:
        opening = self._peek()
        if opening == "[":
            items = ShortenedList()
            place(items)
            self._outline_list(items, depth)
        elif opening == "{" and depth < _OUTLINE_DEPTH:
            members = ShortenedObject()
            place(members)
            self._outline_object(members, depth)
        else:
            place(self._value())

    def _outline_list(self, items: ShortenedList, depth: int) -> None:
        end, total, last = self._offset() + limits.SAMPLE_BYTES, 0, None
        seen: set[tuple[str, type]] = set()
        for index in self._entries():
            if not depth and index == 1 and self._peek() == "[" and isinstance(items[0], dict):
                self._outline(items.append, 1)  # A page's details, then its records.
                total += 1
                continue
            is_kept = self._offset() < end or len(items) < FEWEST_RECORDS
            item = self._value()
            total += item is not None
            if (
                type(item) is dict and len(seen) < _MOST_FIELDS_SOUGHT
            ):  # One with a new field or type is kept.
                known = len(seen)
                seen.update(zip(item, map(type, item.values()), strict=True))
                is_kept |= len(seen) > known
            if is_kept:
                items.append(item)
            else:
                last = item
        items += [] if last is None else [last]
        items.total = total

    def _outline_object(self, members: ShortenedObject, depth: int) -> None:
        end, total = self._offset() + limits.SAMPLE_BYTES, 0
        for total, key in enumerate(self._entries(), 1):
            if total <= _OUTLINED_MEMBERS:
                self._outline(partial(members.__setitem__, key), depth + 1)
            elif self._offset() < end:
                members[key] = self._value()
            else:
                self._value()
        members.total = total

    def _entries(self) -> Iterator[Json]:
        """The keys or indexes of the object or list that starts here. The caller takes each value."""
        is_object = self._text[self._position] == "{"
        self._position += 1
        index = 0
        while (following := self._peek()) not in ("]", "}"):
            if not following:
                raise _CutShort
            yield self._key() if is_object else index
            index += 1
        self._position += 1

    def _items(self, steps: Sequence[str | int], keyed: bool) -> Iterator[Json]:
        opening = self._peek()
        if opening not in ("[", "{") or (opening == "{" and not steps and not keyed):
            value = self._value()
            if isinstance(value, dict):
                yield value
            return
        for key in self._entries():
            if not steps:
                yield (str(key), self._value()) if keyed else self._value()
            elif key == steps[0]:
                yield from self._items(steps[1:], keyed)
            else:
                self._outline(lambda _: None, 1)

    def _offset(self) -> int:
        return self._characters_before + self._position

    def _damaged(self) -> Damaged:
        """Passes on to the next line that starts a record."""
        while not (found := _RECORD_START(self._text, self._position)) and self._read_more():
            pass
        start, self._position = self._position, found.start() if found else len(self._text)
        return Damaged({DAMAGED_KEY: self._text[start : self._position].rstrip()})

    def _key(self) -> Json:
        key = self._value()
        if (following := self._peek()) != ":" or not isinstance(key, str):
            raise _NotJson("it is not valid JSON") if following else _CutShort()
        self._position += 1
        self._peek()
        return key

    def _peek(self) -> str:
        """The next character that counts, or nothing at the end."""
        while True:
            position = skip_gap(self._text, self._position)
            following = self._text[position : position + 1]
            # A comment may go on in the next chunk.
            if following not in ("", "/", "#", "`") or not self._read_more():
                self._position = position
                return following

    def _value(self) -> Json:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._position)
            except RecursionError as error:
                raise limits.too_deep() from error
            except ValueError as error:
                if not (isinstance(error, json.JSONDecodeError) and _ends_early(error) and self._read_more()):
                    raise _refusal(error, self._lines_before) from error
                continue
            if end + len("e+") < len(self._text) or not self._read_more():  # A number may go on.
                self._position = end
                return value

    def _read_more(self) -> bool:
        """At least doubles what is pending, so that a long value is not parsed again and again."""
        pending = len(self._text) - self._position
        if pending > limits.MAX_VALUE_BYTES:
            raise limits.value_too_large()
        more = ""
        while len(more) <= pending and (chunk := next(self._chunks, None)) is not None:
            more += chunk
        if more:
            self._lines_before += self._text.count("\n", 0, self._position)
            self._characters_before += self._position
            self._text, self._position = self._text[self._position :] + more, 0
            self._decoder = json_decoder(exact=_needs_exact(self._text))
        return bool(more)
