"""What a pattern adds to Java's dialect."""

import difflib
import re
from enum import StrEnum

from catalog_gui.model.value import Value
from catalog_gui.patterns.java.cursor import Cursor

KEY = re.compile(r"[\w -]+")
_WORD_IN_BRACES = re.compile(rf"\{{([A-Za-z]+)(?:<({KEY.pattern})>)?(:?)")


class Role(StrEnum):
    BUCKET = "bucketName"
    ENTITY = "logicalEntity"
    PARTITION = "partitionKey"


class Qualifier(Value, frozen=True):
    role: Role
    group: str  # The name of its group in the translation.
    source: str
    start: int  # In the expression as it was typed.
    end: int
    key: str = ""  # Of a partition, as in {partitionKey<year>:…}.


def opening_of(role: Role, key: str = "") -> str:
    return f"{{{role}<{key}>:" if key else f"{{{role}:"


def read_opening(cursor: Cursor, *, allowed: bool) -> tuple[Role, str]:
    """Gives a qualifier's role and key. Any other brace that gets here is an error."""
    start = cursor.index
    problem = r"this { starts no count such as {3} or {0,3}; write (a|b) for a choice, or \{ for a brace"
    word = _WORD_IN_BRACES.match(cursor.text, start)
    roles = {role.lower(): role for role in Role}
    if word and (close := difflib.get_close_matches(word[1].lower(), roles, n=1)):
        cursor.index = word.end()
        role = roles[close[0]]
        if not allowed:
            problem = "qualifiers belong in patterns, and mean nothing here"
        elif word[1] == role and word[3] and (role is Role.PARTITION or not word[2]):
            return role, word[2] or ""
        elif role is Role.PARTITION and (word[2] or cursor.sees("<")):
            problem = "a key has letters, digits, spaces, _ or -, as in {partitionKey<year>:…}"
        else:
            problem = f"this qualifier is written {{{role}:…}}, with an expression after the colon"
    elif word and word[3] and allowed:
        cursor.index = word.end()
        problem = "the qualifiers are bucketName, logicalEntity and partitionKey"
    raise cursor.error(problem, start)
