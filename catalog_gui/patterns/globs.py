"""The expression for a wildcard such as `rankings_*.csv`."""

import re

from catalog_gui.patterns.java.engine import quote
from catalog_gui.patterns.java.translator import outline

_WILDCARD = re.compile(r"(?<![.\])}])\*|(?<![\])}(*+])\?")  # One that no expression would have there.
_ONLY_IN_EXPRESSIONS = re.compile(r"\\|\(\?|\{\w+[:<]|\{\d+\}|[\])][*+]|\|")
_TOKEN = re.compile(r"\*\*/?|\[!?[^\[\]]+\]|\{[^{}]*,[^{}]*\}|.", re.DOTALL)
_ANY_FOLDERS = "(?:.*/)?"
_MEANINGS = {"**/": _ANY_FOLDERS, "**": ".*", "*": "[^/]*", "?": "[^/]"}


def expression_for_glob(text: str) -> str | None:
    """None unless the text looks like a glob. One without a slash fits any folder."""
    if not _WILDCARD.search(text) or _ONLY_IN_EXPRESSIONS.search(text):
        return None
    expression = ("" if "/" in text else _ANY_FOLDERS) + _translated(text.removeprefix("/"))
    return None if outline(expression)[1] else expression


def _translated(glob: str) -> str:
    def meaning(found: re.Match[str]) -> str:
        token = found[0]
        if token in _MEANINGS or len(token) == 1:
            return _MEANINGS.get(token) or quote(token)
        if token[0] == "[":
            return token.replace("[!", "[^/", 1)
        return f"(?:{'|'.join(map(_translated, token[1:-1].split(',')))})"

    return _TOKEN.sub(meaning, glob)
