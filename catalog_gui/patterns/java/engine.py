"""Java's regular expressions: compiling, quoting, and matching within a time limit."""

import time
from functools import lru_cache

import regex

from catalog_gui.model.errors import WrongCall
from catalog_gui.patterns.java.cursor import BadExpression
from catalog_gui.patterns.java.translator import ASCII_REFERENCE, translate

__all__ = [
    "BadExpression",
    "TimedPattern",
    "TooSlow",
    "compile_java",
    "compile_source",
    "full_match",
    "quote",
]

SECONDS_ALLOWED = 1.0
_SECONDS_FOR_A_QUICK_MATCH = 0.002
_SECONDS_EARNED_BY_A_PATH = 0.0002
_QUOTED = {ord(sign): f"\\{sign}" for sign in r"\.[]{}()*+?^$|"} | {ord("\n"): r"\n", ord("\r"): r"\r"}


class TooSlow(WrongCall):
    """An expression backtracks without end."""


def quote(text: str) -> str:
    """An expression that matches this text and no other."""
    return text.translate(_QUOTED)


@lru_cache(maxsize=1024)
def compile_java(expression: str) -> regex.Pattern[str]:
    """Compiles an expression that has no qualifiers."""
    return compile_source(translate(expression, qualifiers=False).source)


def compile_source(source: str) -> regex.Pattern[str]:
    """Compiles what the translator wrote."""
    if ASCII_REFERENCE in source:  # The engine folds a reference by the outermost flags.
        source = f"(?a)(?u:{source})"
    return regex.compile(source, regex.V1)


def full_match(compiled: regex.Pattern[str], text: str) -> regex.Match[str] | None:
    return TimedPattern(compiled).full_match(text)


class TimedPattern:
    """Matches many paths on one allowance, since half a second for each of a million is endless too."""

    def __init__(self, compiled: regex.Pattern[str], title: str = "The expression") -> None:
        self._match = compiled.fullmatch
        self._title = title
        self._seconds_left = SECONDS_ALLOWED
        self._quick_matches = 0

    def full_match(self, text: str) -> regex.Match[str] | None:
        self._quick_matches += 1
        try:  # By position, which is quicker: from start to end, holding the interpreter, not partial.
            return self._match(text, None, None, False, False, _SECONDS_FOR_A_QUICK_MATCH)
        except TimeoutError:
            return self._slow_match(text)

    def _slow_match(self, text: str) -> regex.Match[str] | None:
        earned, self._quick_matches = self._quick_matches * _SECONDS_EARNED_BY_A_PATH, 0
        self._seconds_left = min(self._seconds_left + earned, SECONDS_ALLOWED) - _SECONDS_FOR_A_QUICK_MATCH
        started = time.thread_time()
        try:
            return self._match(text, concurrent=True, timeout=max(self._seconds_left, 0))
        except (TimeoutError, MemoryError):
            raise TooSlow(
                f"{self._title} was stopped because it takes too long on “{text}”; "
                "look for a repeat inside a repeat, as in (a+)+, or for many .* in a row."
            ) from None
        finally:
            self._seconds_left -= time.thread_time() - started
