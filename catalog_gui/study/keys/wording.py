"""Keys and joins as people read them."""

from math import floor

from catalog_gui.model.keys import JoinMatch, PrimaryKey
from catalog_gui.model.wording import counted


def rate_text(match: JoinMatch | None) -> str:
    """Rounded down, so that only a join with no orphan reads 100%."""
    if match is None:
        return ""
    return f"{'' if match.exact else '~'}{floor(1000 * match.rate + 1e-9) / 10:g}%"


def orphans_text(match: JoinMatch | None) -> str:
    return "" if match is None else f"{'' if match.exact else '~'}{match.orphans:,}"


def match_text(match: JoinMatch | None) -> str:
    if match is None:
        return "not measured yet"
    orphans = counted(match.orphans, "orphan row")
    return f"{rate_text(match)} match, {'' if match.exact else 'about '}{orphans}"


def key_text(key: PrimaryKey) -> str:
    repeats = f"; {counted(key.repeats, 'row')} repeated in full" if key.repeats else ""
    return f"{', '.join(key.fields)} ({key.standing}{repeats})"
