"""Passwords, tokens and secret keys, which are masked before anyone tags them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from catalog_gui.content.sensitive import words
from catalog_gui.model.schema import Field, FieldType

if TYPE_CHECKING:
    import pyarrow as pa

# How the key of a secret ends, in a map or a list of settings.
_SECRET_KEY = (
    "password|passwd|passphrase|secret|(api|secret|private|access)[_.-]?key"
    "|(access|refresh|auth|api)[_.-]?token"
)
# What nothing else looks like, wherever it stands in a text. In the syntax that Python and Arrow share.
SECRET_TEXT = "|".join(
    (
        r"-----BEGIN [A-Z ]*PRIVATE KEY",
        r"\b(AKIA|ASIA)[0-9A-Z]{16}\b",  # AWS
        r"\b(gh[pousr]_[0-9A-Za-z]{30}|github_pat_\w{20}|glpat-[\w-]{20})",
        r"\b([rs]k_(live|test)_[0-9A-Za-z]{16}|sk-(proj-|ant-)[\w-]{20}|sk-[0-9A-Za-z]{32})",
        r"\b(xox[abprs]-\d[\w-]{10}|AIza[\w-]{35})",  # Slack and Google
        r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.",  # A JSON Web Token
        r"\bBearer [\w.~+/-]{20}",
        r"\$(2[aby]\$\d\d\$[./0-9A-Za-z]{22}|argon2(id|i|d)\$v=)|\bpbkdf2_sha\d+\$",  # Hashed passwords
        r"://[^\s/:@]+:[^\s/@*]+@",  # A password in an address
        r"\b(Password|password|pwd|Pwd|PWD|AccountKey|api_?key|access_token|client_secret)=[^\s;&*]",
        rf'(?i:{_SECRET_KEY})"(: ?("[^"*]|\d)|, ?"(?i:value)": ?"[^"*])',  # In JSON
    )
)
_TELLING_BYTES = [bytes([byte]) for byte in b"-_=$:KSJBI"]  # Each of those forms has one.
_PIECE_BYTES = 2**18
_VALUES_JUDGED = 50
# Unlike the words that linguists call tokens, or a mountain pass.
_OPAQUE = re.compile(r"(?=\S*([\d!#$%&*@]|[a-z][A-Z]))\S{6,}|\S{20,}")
_PIN = re.compile(r"\d{4,8}")
_NEVER_SECRET = frozenset({FieldType.BOOLEAN, FieldType.DATE, FieldType.TIMESTAMP, FieldType.FLOAT})


def is_named_as_secret(field: Field) -> bool:
    name = field.name
    return field.type not in _NEVER_SECRET and (
        _says(words.SECRET, name) or _says_password_in_other_letters(name)
    )


def is_named_as_password(name: str) -> bool:
    return _says(words.PASSWORD, name) or _says_password_in_other_letters(name)


def places_of_secrets(names: Sequence[str], columns: Sequence["pa.Array"]) -> set[int]:
    """Which columns hold secrets, by their values."""
    return {*_with_secret_text(columns), *_named_and_alike(names, columns), *_with_settings(names, columns)}


def _with_secret_text(columns: Sequence["pa.Array"]) -> list[int]:
    """All values are searched, and one search serves thousands of columns."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    searched = [
        (place, texts)
        for place, column in enumerate(columns)
        for texts in _texts_in(column)
        if _may_tell(texts)
    ]
    if not searched:
        return []
    places, arrays = zip(*searched, strict=True)
    hits = pc.indices_nonzero(pc.match_substring_regex(pa.concat_arrays(arrays), SECRET_TEXT))
    owners = np.searchsorted(np.cumsum([len(array) for array in arrays]), np.asarray(hits, np.int64), "right")
    return [places[owner] for owner in set(owners.tolist())]


def _texts_in(column: "pa.Array") -> Iterator["pa.Array"]:
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = column.type
    if pa.types.is_string(kind):
        yield column
    elif pa.types.is_struct(kind):
        for member in column.flatten():
            yield from _texts_in(member)
    elif pa.types.is_map(kind):
        keys, items = column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))).flatten().flatten()
        yield from _texts_in(items)
        if pa.types.is_string(keys.type):
            yield pc.binary_join_element_wise(keys.unique(), '": "as in JSON', "")
    elif pa.types.is_list(kind):
        yield from _texts_in(column.flatten())


def _may_tell(texts: "pa.Array") -> bool:
    """By all its values' bytes in one piece, which is several times as fast as value by value."""
    import pyarrow as pa
    import pyarrow.compute as pc

    _, offsets, data = texts.buffers()
    if not data or not len(texts):
        return False
    bounds = memoryview(offsets).cast("i")
    start, end = bounds[texts.offset], bounds[texts.offset + len(texts)]
    pieces = (data[at : min(at + _PIECE_BYTES, end)].to_pybytes() for at in range(start, end, _PIECE_BYTES))
    if not any(byte in piece for piece in pieces for byte in _TELLING_BYTES):
        return False
    if end - start < _PIECE_BYTES:  # Not worth compiling an expression for.
        return True
    whole = pa.Array.from_buffers(
        pa.string(), 1, [None, pa.array([start, end], pa.int32()).buffers()[1], data]
    )
    return bool(pc.match_substring_regex(whole, SECRET_TEXT.replace(r"\b", "")).true_count)


def _named_and_alike(names: Sequence[str], columns: Sequence["pa.Array"]) -> Iterator[int]:
    for place, name in enumerate(names):
        if _says(words.MAYBE_SECRET, name):
            form = _OPAQUE
        elif _says(words.PIN, name) and not any(words.ADDRESS.search(words.words_of(each)) for each in names):
            form = _PIN  # Beside an address, it is an Indian postcode.
        else:
            continue
        values = [str(value) for value in _first_values(columns[place], digits_too=form is _PIN)]
        if 2 * sum(bool(form.fullmatch(value)) for value in values) > len(values):
            yield place


def _first_values(column: "pa.Array", *, digits_too: bool) -> list[str | int]:
    import pyarrow as pa

    is_judged = pa.types.is_string(column.type) or (digits_too and pa.types.is_integer(column.type))
    return list(column.drop_null()[:_VALUES_JUDGED].to_pylist()) if is_judged else []


def _with_settings(names: Sequence[str], columns: Sequence["pa.Array"]) -> list[int]:
    """A table of settings and their values, one of which is `smtp_password`."""
    import pyarrow as pa
    import pyarrow.compute as pc

    values = [place for place, name in enumerate(names) if words.VALUE.search(name)]
    for name, column in zip(names, columns, strict=True) if values else ():
        is_key = pa.types.is_string(column.type) and words.SETTING.search(words.words_of(name))
        if (
            is_key
            and pc.match_substring_regex(column, rf"(?i)^[\w.-]*({_SECRET_KEY}|[_.-]token)$").true_count
        ):
            return values
    return []


def _says_password_in_other_letters(name: str) -> bool:
    return not name.isascii() and bool(words.PASSWORD_IN_OTHER_LETTERS.search(name))


@lru_cache(maxsize=2**16)
def _says(what: words.AnyOf, name: str) -> bool:
    if not words.HINT_OF_A_SECRET.search(name):  # Spares splitting thousands of names into words.
        return False
    spaced = words.words_of(name)
    subject = words.TERM_OF_A_SECRET.split(spaced)[-1].strip()
    return bool(what.search(subject)) and not words.ABOUT_A_SECRET.search(spaced)
