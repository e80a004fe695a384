"""A decision that the evidence leaves open, put so that yes or no answers it."""

from catalog_gui.model.value import Value


class Question(Value, frozen=True, kw_only=True):
    """The same for every kind, so a catalog stores and shows a kind that this release does not know."""

    id: str  # Stable across scans.
    kind: str
    message: str  # It quotes no cell.
    yes_does: str  # A sentence: what a yes would change.
    no_does: str
    datasets: tuple[str, ...] = ()  # Their keys, and in a `Catalog` their ids.
    files: tuple[str, ...] = ()  # The evidence.
    consequence: int = 0  # How many files a wrong guess gets wrong.
    if_yes: tuple[tuple[str, ...], ...] = ()  # The files of each dataset that would replace `datasets`.
    details: str = "{}"  # Its `QuestionKind`, as JSON text.
    root: str = ""  # Its key, in a `Catalog`. There the id is also `KEY/ID`, unless the key is empty.


def id_among_roots(root: str, id: str) -> str:
    return f"{root}/{id}" if root else id


def id_in_root(id: str) -> str:
    """As its root's settings record an answer."""
    return id.rpartition("/")[2]
