"""Patterns to start from, pieces to insert, and the rules of a list of patterns."""

from collections.abc import Iterable, Sequence
from itertools import count

from msgspec.structs import replace

from catalog_gui.model.settings import Pattern
from catalog_gui.model.value import Value


class Snippet(Value, frozen=True):
    title: str
    text: str
    example: str  # Something that it matches.
    selected: str = ""  # The part that the steward will want to type over, or that a selection replaces.


STARTERS = (
    Pattern("One dataset for each folder", r"(?:.*/)?{logicalEntity:[^/]+}/[^/]+"),
    Pattern("One dataset for each top folder", r"{logicalEntity:[^/]+}/.+"),
    Pattern("A name, then a date", r"(?:.*/)?{logicalEntity:[^/]+?}[-_ ]\d{4}-?\d{2}-?\d{2}[^/]*"),
    Pattern("A date, then a name", r"(?:.*/)?\d{4}-?\d{2}-?\d{2}[-_ ]{logicalEntity:[^/.]+}[^/]*"),
    Pattern("A name, then a counter", r"(?:.*/)?{logicalEntity:[^/]+?}[-_ ]?\d+\.[^/]+"),
    Pattern("Hive partitions", r"(?:.*?/)??{logicalEntity:[^/=]+}(?:/{partitionKey:[^/=]+=[^/]*})+/[^/]+"),
    Pattern("Year, month and day folders", r"(?:.*/)?{logicalEntity:[^/]+}/\d{4}/\d{2}/\d{2}/.+"),
    Pattern(
        "Versions and copies", r"(?:.*/)?{logicalEntity:[^/]+?}(?i:[-_ ](?:v\d+|final|copy|\(\d+\)))*\.\w+"
    ),
)

QUICK_REFERENCE = {
    "Qualifiers": (
        Snippet("Dataset's name", "{logicalEntity:[^/]+}", "orders", "[^/]+"),
        Snippet("Partition", "{partitionKey:[^/]+}", "year=2024", "[^/]+"),
        Snippet("Bucket", "{bucketName:[^/]+}/", "lake/", "[^/]+"),
    ),
    "Folders and files": (
        Snippet("Any folder", "[^/]+/", "sales/"),
        Snippet("Any depth", "(?:.*/)?", "sales/2024/"),
        Snippet("Any file", "[^/]+", "part-0.parquet"),
        Snippet("Suffix", r"\.csv", ".csv", "csv"),
    ),
    "Parts of a name": (
        Snippet("Date", r"\d{4}-\d{2}-\d{2}", "2025-01-31"),
        Snippet("Compact date", r"\d{8}", "20250131"),
        Snippet("Counter", r"\d+", "0042"),
        Snippet("Word", "[A-Za-z]+", "Orders"),
        Snippet("Word, any script", r"\p{L}+", "Ärzte"),
        Snippet("UUID", "[0-9a-f-]{36}", "1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed"),
        Snippet("Anything", ".*", "any/thing"),
    ),
    "Choices": (
        Snippet("One of", "(?:csv|json)", "json", "csv|json"),
        Snippet("Optional", r"(?:\.gz)?", ".gz", r"\.gz"),
        Snippet("Any letter case", "(?i:sales)", "SALES", "sales"),
        Snippet("Text as it is", r"\Q(copy)\E", "(copy)", "(copy)"),
    ),
}


def unused_name(wanted: str, patterns: Iterable[Pattern]) -> str:
    names = {pattern.name for pattern in patterns}
    candidates = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in candidates if name not in names)


def ready_to_apply(drafts: Iterable[Pattern]) -> tuple[Pattern, ...]:
    """Without those that have no expression yet, and each with a name of its own."""
    patterns: list[Pattern] = []
    for draft in drafts:
        if draft.expression:
            patterns.append(replace(draft, name=unused_name(draft.name.strip() or "pattern", patterns)))
    return tuple(patterns)


def additions(library: Sequence[Pattern], incoming: Iterable[Pattern]) -> list[Pattern]:
    """Those that the library lacks, renamed where it has another of that name."""
    known = {(pattern.name, pattern.expression) for pattern in library}
    added: list[Pattern] = []
    for pattern in incoming:
        if (pattern.name, pattern.expression) not in known:
            added.append(replace(pattern, name=unused_name(pattern.name, [*library, *added])))
    return added
