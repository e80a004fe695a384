"""Writes exports and extracts. Under a root they replace only a file that we wrote, and is as we left it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import MEMBER_SEPARATOR
from catalog_gui.sources.output import remove_abandoned, replacing
from catalog_gui.store.signature import CATALOG_SUFFIX
from catalog_gui.workspace.user_data import data_folder


@contextmanager
def writing_output(catalog: Catalog, catalog_file: Path | None, path: Path) -> Iterator[Path]:
    """Yields where to write an export or an extract, which becomes `path` if all went well."""
    clear_up_after_kills()
    with _sparing_the_root(catalog, catalog_file, path), replacing(path, nameless=True) as temporary:
        # A file with a name would outlast a kill, so the next run must know where to look.
        note = _unfinished() / os.urandom(8).hex()
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(os.fsencode(os.path.dirname(os.path.realpath(path))))
        try:
            yield temporary
        finally:
            with suppress(OSError):
                note.unlink()


def clear_up_after_kills() -> None:
    """Removes what killed exports and extracts left, in whichever folder."""
    for note in _unfinished().glob("*"):
        with suppress(OSError):
            folder = Path(os.fsdecode(note.read_bytes()))
            if folder.is_absolute() and not remove_abandoned(folder):
                note.unlink()


def _unfinished() -> Path:
    return data_folder() / "unfinished"


@contextmanager
def _sparing_the_root(catalog: Catalog, catalog_file: Path | None, path: Path) -> Iterator[None]:
    """Goes around the writing of `path`. Raises UserError where it would replace what it must not."""
    real = Path(os.path.realpath(path))
    folders = (real, Path(os.path.realpath(path.parent), path.name))  # Where a link leads, and where it lies.
    is_in_root = any(
        each.is_relative_to(os.path.realpath(root.address)) for each in folders for root in catalog.roots
    )
    if os.path.isfile(real):
        if path.suffix.lower() == CATALOG_SUFFIX or (catalog_file and _same_file(real, catalog_file)):
            raise UserError(f"{path.name} is a catalog; choose another name.")
        is_in_root = is_in_root or any(_is_scanned(real, catalog.within(root.key)) for root in catalog.roots)
        if is_in_root and not _is_as_we_left_it(real):
            raise UserError(
                f"{path.name} is one of the scanned folder's own files; choose another name or folder, "
                "or delete it first."
            )
    yield
    if is_in_root:
        with suppress(OSError):  # Without its receipt the file is only safer.
            _receipt_of(real).parent.mkdir(parents=True, exist_ok=True)
            _receipt_of(real).write_text(_state_of(real), encoding="ascii")


def _receipt_of(file: Path) -> Path:
    return data_folder() / "written" / hashlib.sha256(os.fsencode(file)).hexdigest()


def _state_of(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _is_as_we_left_it(file: Path) -> bool:
    try:
        return _receipt_of(file).read_text(encoding="ascii") == _state_of(file)
    except OSError:
        return False


def _is_scanned(file: Path, catalog: Catalog) -> bool:
    """Whether the one root has it under another path. Only a link can give it another name, too."""
    (root,), name = catalog.roots, file.name.casefold()
    may_be_linked = root.settings.follow_links or root.settings.link_targets or file.stat().st_nlink > 1
    return not root.location.is_remote and any(
        _same_file(file, os.path.join(root.base, path))
        for path in _scanned_paths(catalog)
        if may_be_linked or path.casefold().endswith(name)  # On a share, each look takes milliseconds.
    )


def _scanned_paths(catalog: Catalog) -> Iterator[str]:
    for dataset in catalog.datasets:
        for member in dataset.members:
            yield os.fsdecode(member.entry.steps[0]) if member.entry.steps else member.entry.path
    for file in catalog.unassigned:
        yield file.path.partition(MEMBER_SEPARATOR)[0]


def _same_file(one: Path, other: Path | str) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False
