"""JSON, tables and progress on a terminal."""

import re
import sys
import unicodedata
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
import msgspec

from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress

if TYPE_CHECKING:
    from catalog_gui.workspace.workspace import Workspace

Result = TypeVar("Result")

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FIGURE = re.compile(r"[~-]?[\d,.]*( (bytes?|[KMGTP]B))?%?")
_WIDEST_PADDED_CELL = 48
_BYTES_WRITTEN_AT_ONCE = 1_000_000


def print_json(value: object) -> None:
    """Bytes, so that it is UTF-8 whatever the console's code page."""
    held = bytearray()
    for piece in _json_pieces(value):
        held += piece
        if len(held) >= _BYTES_WRITTEN_AT_ONCE:
            write_output(held)
            held = bytearray()
    write_output(held + b"\n")


def _json_pieces(value: object) -> Iterator[bytes]:
    """An object's lists and iterators go item by item, so that a large catalog is never held as text too."""
    if not (isinstance(value, dict) and value):
        yield _indented(value, b"")
        return
    for place, (key, part) in enumerate(value.items()):
        yield (b",\n  " if place else b"{\n  ") + msgspec.json.encode(key) + b": "
        if isinstance(part, list | Iterator):
            count = 0
            for count, item in enumerate(part, 1):
                yield (b",\n    " if count > 1 else b"[\n    ") + _indented(item, b"    ")
            yield b"\n  ]" if count else b"[]"
        else:
            yield _indented(part, b"  ")
    yield b"\n}"


def _indented(value: object, margin: bytes) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).replace(b"\n", b"\n" + margin)


def write_output(content: bytes | bytearray) -> None:
    try:
        click.echo(content, nl=False)
    except BrokenPipeError:  # The reader has had enough; click ends quietly.
        raise
    except OSError as error:
        raise UserError(f"The output can't be written: {error.strerror}.") from error


def printable(text: str) -> str:
    """A name from a stranger must not move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def say(text: str = "", *, bold: bool = False) -> None:
    """One line."""
    click.echo(click.style(printable(text), bold=True) if bold else printable(text))


def warn(text: str) -> None:
    """One line, on standard error."""
    click.echo(printable(text), err=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns with nothing cut or wrapped, so that grep finds whole names."""
    headers = list(map(printable, headers))
    body = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    columns = list(zip(headers, *body, strict=True))
    widths = [min(max(map(_width, column)), _WIDEST_PADDED_CELL) for column in columns]
    figures = [all(map(_FIGURE.fullmatch, column[1:])) for column in columns]

    def line(cells: Sequence[str]) -> str:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True))
        padded = zip(cells, gaps, figures, strict=True)
        return "  ".join(gap + cell if right else cell + gap for cell, gap, right in padded).rstrip()

    click.echo("\n".join([click.style(line(headers), bold=True), *map(line, body)]))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(letter) else 2 if unicodedata.east_asian_width(letter) in "WF" else 1
        for letter in text
    )


def follow(work: Generator[Progress, None, Result]) -> Result:
    """Runs long work to its end, with a progress bar if someone is watching."""
    if not sys.stderr.isatty():
        return _run(work, lambda progress: None)
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        return _run(
            work, lambda now: bar.update(task, description=_caption(now), completed=now.done, total=now.total)
        )


def _caption(progress: Progress) -> str:
    if progress.total:
        return f"{progress.stage} {progress.done:,} of {progress.total:,} {progress.unit}"
    return f"{progress.stage} {progress.done:,} {progress.unit}" if progress.done else progress.stage


def _run(work: Generator[Progress, None, Result], show: Callable[[Progress], None]) -> Result:
    with closing(work):
        while True:
            try:
                show(next(work))
            except StopIteration as end:
                result: Result = end.value
                return result


def with_notices(workspace: "Workspace", but: Path | None = None) -> "Workspace":
    """Tells what opening the catalog brought to light, but not of a copy that is about to be merged."""
    for notice in workspace.take_notices():
        if notice.copy and but and notice.copy.name == but.name:
            continue
        advice = " To decline them, run `merge --undo` on it." if notice.restored else ""
        advice += " Take them in with `merge`." if notice.copy else ""
        warn(notice.text + advice)
    return workspace
