"""Lists as people read them."""

from collections.abc import Sequence


def some_of(items: Sequence[str], shown: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 9 more`."""
    if len(items) > shown + 1:
        return f"{', '.join(items[:shown])} and {len(items) - shown:,} more"
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def quoted(name: str) -> str:
    return f"“{name}”"


def names_of(paths: Sequence[str]) -> str:
    """Some of the files, by name where that tells them apart."""
    names = [path.rpartition("/")[2] for path in paths[:5]]
    return some_of([*names, *paths[5:]] if len(set(names)) == len(names) else paths)
