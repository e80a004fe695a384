"""Figures and lists as people read them."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SIZE_UNITS = ("KB", "MB", "GB", "TB", "PB")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def size_text(size: float) -> str:
    if size < 1000:
        return counted(int(size), "byte")
    for unit in _SIZE_UNITS:
        size /= 1000
        if size < 999.5 or unit == _SIZE_UNITS[-1]:
            break
    return f"{size:.1f} {unit}" if size < 9.95 else f"{size:,.0f} {unit}"


def iso_time(stamp: int) -> str:
    """A file's stamp in ISO 8601, in UTC."""
    return (_EPOCH + timedelta(seconds=stamp // 10**9)).isoformat().replace("+00:00", "Z")


def some_of(items: Sequence[str], shown: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 9 more`."""
    if len(items) > shown + 1:
        return f"{', '.join(items[:shown])} and {len(items) - shown:,} more"
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def encodable(text: str) -> str:
    """A path or a command line can hold bytes that are not UTF-8, which are then written as escapes."""
    return text.encode(errors="backslashreplace").decode()


def quoted(name: str) -> str:
    return f"“{name}”"


def names_of(paths: Sequence[str]) -> str:
    """Some of the files, by name where that tells them apart."""
    names = [path.rpartition("/")[2] for path in paths[:5]]
    return some_of([*names, *paths[5:]] if len(set(names)) == len(names) else paths)
