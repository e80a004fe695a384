"""Judges one dataset's columns as its rows go by."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.rows.stream import Chunk
from catalog_gui.content.sensitive.columns import ValueSamples, suspicions
from catalog_gui.content.sensitive.tags import Sensitivity, Suspicion, secret_suspicion
from catalog_gui.content.sensitive.values import HALF, holds_email, passing
from catalog_gui.content.sensitive.words import words_of
from catalog_gui.model.dataset import Suspect
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.settings import PersonalDataRule
from catalog_gui.model.wording import quoted
from catalog_gui.patterns.java.engine import TimedPattern, compile_java
from catalog_gui.study.personal_data.register import tag_of_rule
from catalog_gui.study.watch import Watch

_LIKE_AN_EMAIL = r"\w@[\w-]+\.\w"
_TRIED_FOR_AN_EMAIL = 20  # In each chunk, of the values that are like one.
_RARE_EMAIL = Suspicion(Sensitivity.EMAIL, "A few values hold an e-mail address")


class PersonalDataWatcher:
    """The first rows and the last are judged apart, since a feed may change what it puts in a column."""

    def __init__(self, watch: Watch, rules: Sequence[PersonalDataRule]) -> None:
        self._watch, self._rules = watch, rules
        self._of_all = any(rule.values for rule in rules)
        self._first = ValueSamples(of_all=self._of_all)
        self._last: Chunk | None = None
        self._with_emails: dict[FieldPath, Suspicion] = {}

    def add(self, chunk: Chunk) -> None:
        if self._first.by_field:
            self._last = chunk
        for column, array in zip(chunk.columns, chunk.arrays, strict=True):
            self._first.add(column.field, array)
            path = (column.field.name,)
            is_open = path not in self._with_emails and not column.field.children
            if is_open and _has_email(array) and "message id" not in words_of(path[0]):
                self._with_emails[path] = _RARE_EMAIL

    def result(self) -> tuple[Suspect, ...]:
        samples = [self._first]
        if self._last:
            samples.insert(0, ValueSamples(of_all=self._of_all))
            for column, array in zip(self._last.columns, self._last.arrays, strict=True):
                samples[0].add(column.field, array)
        found, columns = dict(self._with_emails), self._watch.rows.columns.in_order()
        for each in samples:
            found |= suspicions(each.by_field)
        for column in columns:
            if secret := secret_suspicion(column.field, by_values=column.holds_secrets):
                found[column.field.name,] = secret
            else:
                within = _secrets_within(column.field, (column.field.name,))
                found |= {path: each for path, each in within if not _is_a_switch(path, samples)}
        paths = [path for path, _ in walk_fields(tuple(column.field for column in columns))]
        suspects = {path: Suspect(path, each.kind.tag, each.evidence) for path, each in found.items()}
        for rule in reversed(self._rules):  # The first wins, and any over ours.
            for each in samples:
                suspects |= {suspect.field: suspect for suspect in _fitting(rule, paths, each.by_field)}
        self._watch.suspected.update(found)
        self._watch.sensitive.update(path[0] for path in suspects)
        return tuple(suspects[path] for path in paths if path in suspects)


def _secrets_within(field: Field, path: FieldPath) -> Iterator[tuple[FieldPath, Suspicion]]:
    """The outermost parts of a nested value that are named as secrets."""
    for child in field.children:
        if secret := secret_suspicion(child, by_values=False):
            yield (*path, child.name), secret
        else:
            yield from _secrets_within(child, (*path, child.name))


def _is_a_switch(path: FieldPath, samples: Sequence[ValueSamples]) -> bool:
    """Settings such as `access.token.claim` often spell true and false as text."""
    values = {value.lower() for each in samples for value in each.by_field.get(path, ())}
    return bool(values) and values <= {"true", "false"}


def _has_email(array: pa.Array) -> bool:
    """All values are searched: a sample would miss the one remark in a thousand that has an address."""
    if (
        not pa.types.is_string(array.type)
        or not (data := array.buffers()[2])
        or b"@" not in data.to_pybytes()
    ):
        return False
    likely = array.filter(pc.match_substring_regex(array, _LIKE_AN_EMAIL))
    return any(map(holds_email, likely[:_TRIED_FOR_AN_EMAIL].to_pylist()))


def _fitting(
    rule: PersonalDataRule, paths: Sequence[FieldPath], samples: Mapping[FieldPath, Mapping[str, None]]
) -> Iterator[Suspect]:
    title = f"Your rule {quoted(rule.name)}"
    pattern = TimedPattern(compile_java(rule.values), title) if rule.values else None
    for path in paths:
        if rule.columns and not any(fnmatchcase(_loose(path[-1]), _loose(each)) for each in rule.columns):
            continue
        values = list(samples.get(path, ()))
        if pattern is None:
            yield Suspect(path, tag_of_rule(rule), f"{title} names this column")
        elif count := passing(pattern.full_match, values, HALF):
            yield Suspect(
                path, tag_of_rule(rule), f"{title} fits {count} of {len(values)} distinct sampled values"
            )


def _loose(name: str) -> str:
    return "".join(letter for letter in name.casefold() if letter.isalnum() or letter in "*?")
