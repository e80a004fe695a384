"""Which entity and partition a pattern gives a path."""

from collections.abc import Callable, Container, Hashable
from functools import lru_cache
from itertools import count
from operator import methodcaller
from urllib.parse import unquote

import regex

from catalog_gui.model.lakehouse import Partition
from catalog_gui.model.settings import Pattern
from catalog_gui.model.value import Value
from catalog_gui.paths.partitions import HIVE_NULL
from catalog_gui.patterns.java.engine import TimedPattern, compile_source
from catalog_gui.patterns.java.qualifiers import Role
from catalog_gui.patterns.java.translator import Translation, translate


class PatternMatch(Value, frozen=True):
    entity: str
    partition: Partition = ()


@lru_cache(maxsize=256)
def compile_pattern(expression: str) -> tuple[Translation, regex.Pattern[str]]:
    """Raises BadExpression."""
    translation = translate(expression, qualifiers=True)
    return translation, compile_source(translation.source)


class Matcher:
    """Applies one pattern to paths below a root. With no root's name, each path starts with its bucket.

    Raises BadExpression when made, and TooSlow when matching.
    """

    def __init__(self, pattern: Pattern, root_name: str = "", bucket_path: str | None = None) -> None:
        self.name = pattern.name or pattern.expression
        self.expression = pattern.expression
        self.translation, self.compiled = compile_pattern(pattern.expression)
        title = f"The pattern “{pattern.name}”" if pattern.name else "The expression"
        self.full_match = TimedPattern(self.compiled, title).full_match
        self._buckets, self._entities, self._partitions = (
            [self.compiled.groupindex[one.group] for one in self.translation.qualifiers if one.role is role]
            for role in (Role.BUCKET, Role.ENTITY, Role.PARTITION)
        )
        self._keys = {self.compiled.groupindex[one.group]: one.key for one in self.translation.qualifiers}
        self._naming_groups = self._buckets + self._entities
        # Quicker than `entity_of`: matches with equal keys have one entity.
        self.key_of: Callable[[regex.Match[str]], Hashable] = (
            methodcaller("group", *self._naming_groups) if self._entities else bool
        )
        root = bucket_path or root_name
        # What the expression sees in front of each path.
        self.prefix = f"{root}/" if root and self._is_bucket(root.partition("/")[0]) else ""

    def match(self, path: str) -> PatternMatch | None:
        found = self.full_match(self.prefix + path)
        if found is None:
            return None
        return PatternMatch(self.entity_of(found), self._partition_of(found) if self._partitions else ())

    def entity_of(self, found: regex.Match[str]) -> str:
        if not self._entities:
            return self.name
        texts = found.group(*self._naming_groups)
        if isinstance(texts, tuple) and None in texts:  # Some qualifier is in a branch that was not taken.
            named = any(text is not None for text in texts[len(self._buckets) :])
            texts = tuple(text for text in texts if named and text is not None)
        return ("_".join(texts) if isinstance(texts, tuple) else texts) or self.name

    def _is_bucket(self, name: str) -> bool:
        if not self._buckets:
            return False
        bucket = self.translation.qualifiers[0]
        return TimedPattern(compile_source(bucket.source)).full_match(name) is not None

    def _partition_of(self, found: regex.Match[str]) -> Partition:
        partition: list[tuple[str, str | None]] = []
        bare_values = 0
        for group in self._partitions:
            for text in found.captures(group):  # A repeated qualifier gives a key each time round.
                key, equals, value = text.partition("=")
                if not (key and equals):
                    key, value = "", text
                if named := self._keys[group]:
                    key = unused_key(named, [earlier for earlier, _ in partition])
                elif not key:
                    key = f"partition_{bare_values}"
                    bare_values += 1
                partition.append((key, None if value == HIVE_NULL else unquote(value)))
        return tuple(partition)


def unused_key(key: str, taken: Container[str]) -> str:
    if key not in taken:
        return key
    return next(each for number in count(2) if (each := f"{key}_{number}") not in taken)


def listed_paths(text: str) -> list[str]:
    """One a line. Spaces at either end stay, as a file's name may have them."""
    lines = text.split("\n" if "\n" in text else "\r")
    return [line.rstrip("\r") for line in lines if line.strip(" \t\r")]
