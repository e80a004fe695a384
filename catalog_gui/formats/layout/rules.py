"""A guess is an ordered table of rules. The first that holds decides, and its reason can be shown."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

Case = TypeVar("Case")
Verdict = TypeVar("Verdict")


class LayoutRule(NamedTuple, Generic[Case, Verdict]):
    reason: str  # A phrase for the steward. It quotes no cell.
    holds: Callable[[Case], object]
    verdict: Verdict


def first_rule(rules: Iterable[LayoutRule[Case, Verdict]], case: Case) -> LayoutRule[Case, Verdict] | None:
    return next((rule for rule in rules if rule.holds(case)), None)
