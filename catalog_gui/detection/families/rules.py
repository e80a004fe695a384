"""The steward's word on a family: how it is written down, and which families it covers later."""

import re
from collections.abc import Sequence
from functools import lru_cache

from catalog_gui.detection.families.family import ANY, DEEP_SLOT, SLOT, Family
from catalog_gui.detection.schemas.compare import column_keys, loose_name
from catalog_gui.model.settings import FamilyRule

_MOST_OUTLINES_LISTED = 3
_WIDER = {
    ANY: "[^/]*",
    SLOT: rf"[^/]*{re.escape(SLOT)}[^/]*",
    DEEP_SLOT: rf"(?:[^/]*/)*{re.escape(DEEP_SLOT)}",
}
_WILDCARD = re.compile(f"({'|'.join(map(re.escape, (DEEP_SLOT, SLOT, ANY)))})")


def rule_for(like: Sequence[Family]) -> FamilyRule:
    """One rule that merges these like families, and their later members."""
    outlines = sorted({family.outline for family in like})
    levels = [outline.split("/") for outline in outlines]
    if len(outlines) > _MOST_OUTLINES_LISTED and len(set(map(len, levels))) == 1:
        wide = "/".join(names[0] if len(set(names)) == 1 else ANY for names in zip(*levels, strict=True))
        if SLOT in wide or DEEP_SLOT in wide:
            outlines = [wide]
    columns = set(map(_telling_columns, like))
    return FamilyRule(
        tuple(outlines),
        columns=columns.pop() if len(columns) == 1 else (),
        same_columns=all(family.same_columns for family in like),
    )


def _telling_columns(family: Family) -> tuple[str, ...]:
    """A few that all members have, since one folder may hold several families."""
    first, *others = dict.fromkeys(unit.schemas[0] for unit in family.members)
    if not first.has_names:
        return ()
    shared = column_keys(first).intersection(*map(column_keys, others))
    names = [field.name for field in first.fields if loose_name(field.name) in shared]
    return tuple(dict.fromkeys((*names[:2], *names[-1:])))


def ruling(rules: Sequence[FamilyRule], family: Family) -> FamilyRule | None:
    """The newest rule that covers the family."""
    return next((rule for rule in reversed(rules) if _covers(rule, family)), None)


def _covers(rule: FamilyRule, family: Family) -> bool:
    if rule.same_columns and not family.has_one_set_of_columns:
        return False
    own = family.outline
    if rule.datasets == "several":  # It says nothing of their parts, but what holds them can't be one either.
        fits = rule.same_columns >= family.same_columns and any(
            _within(outline, own) or _within(own, outline, narrower=False) for outline in rule.match
        )
    else:
        fits = any(
            _within(own, each) or (rule.datasets == "each" and _within(each, own)) for each in rule.match
        )
    wanted = set(map(loose_name, rule.columns))
    return fits and 2 * sum(wanted <= unit.columns for unit in family.sample) > len(family.sample)


def _within(outline: str, other: str, narrower: bool = True) -> bool:
    return _expression(other, narrower).fullmatch(outline) is not None


@lru_cache(maxsize=1024)
def _expression(outline: str, narrower: bool) -> re.Pattern[str]:
    """With `narrower`, `sales_{}` takes `sales_uk_{}` too."""
    wildcards = _WIDER if narrower else {ANY: _WIDER[ANY]}
    parts = _WILDCARD.split(outline)
    return re.compile("".join(wildcards.get(part) or re.escape(part) for part in parts), re.IGNORECASE)
