"""Passwords, tokens and secret keys, which are masked before anyone tags them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from catalog_gui.content.sensitive import words
from catalog_gui.model.schema import Field, FieldType

if TYPE_CHECKING:
    import pyarrow as pa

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
        r'"([Pp]assword|passwd|api_?[Kk]ey|(access|refresh|auth)_?[Tt]oken|client_?[Ss]ecret)": ?"[^"*]',
    )
)
_TEXTS_SEARCHED = 2000  # Of each column in a chunk.
_NESTED_VALUES_SEARCHED = 50  # Spelling them out is slow.
_TOKENS_JUDGED = 50
_OPAQUE = re.compile(r"(?=\S*\d)\S{6,}|\S{20,}")  # Unlike the words that linguists call tokens.
_NEVER_SECRET = frozenset({FieldType.BOOLEAN, FieldType.DATE, FieldType.TIMESTAMP, FieldType.FLOAT})


def is_named_as_secret(field: Field) -> bool:
    return field.type not in _NEVER_SECRET and _says(words.SECRET, field.name)


def is_named_as_password(name: str) -> bool:
    return _says(words.PASSWORD, name)


def places_of_secrets(names: Sequence[str], columns: Sequence["pa.Array"]) -> set[int]:
    """Which columns hold secrets by their first values. One search serves thousands of columns."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    from catalog_gui.content.arrays.as_text import as_text

    samples = {}
    for place, column in enumerate(columns):
        if pa.types.is_string(kind := column.type):
            samples[place] = column.slice(0, _TEXTS_SEARCHED)
        elif pa.types.is_nested(kind):
            samples[place] = as_text(column.slice(0, _NESTED_VALUES_SEARCHED))
    if not samples:
        return set()
    hits = pc.match_substring_regex(pa.concat_arrays(list(samples.values())), SECRET_TEXT)
    owners = np.repeat(list(samples), [len(sample) for sample in samples.values()])
    found = set(owners[np.asarray(pc.indices_nonzero(hits))].tolist())
    for place, sample in samples.items():
        if _says(words.MAYBE_SECRET, names[place]):
            values = sample.drop_null()[:_TOKENS_JUDGED].to_pylist()
            if 2 * sum(bool(_OPAQUE.fullmatch(value)) for value in values) > len(values):
                found.add(place)
    return found


@lru_cache(maxsize=2**16)
def _says(what: re.Pattern[str], name: str) -> bool:
    if not words.HINT_OF_A_SECRET.search(name):  # Spares splitting thousands of names into words.
        return False
    spaced = words.words_of(name)
    return bool(what.search(spaced)) and not words.ABOUT_A_SECRET.search(spaced)
