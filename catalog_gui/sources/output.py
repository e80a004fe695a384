"""Writing a file so that a failure leaves the earlier one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from catalog_gui.model.errors import UserError
from catalog_gui.sources.source import cause_of


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary name beside `path`, and renames it to `path` if all went well."""
    target = Path(os.path.realpath(path))
    if not os.path.isdir(target.parent):
        raise UserError(f"{path} can't be written: the folder {path.parent} does not exist.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise UserError(f"{path} can't be written: it is a folder or a device; name a file.")
    temporary = target.with_name(f".{os.urandom(6).hex()}.tmp{target.suffix}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)  # A private file stays private.
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        os.replace(temporary, target)
    except OSError as error:
        raise UserError(f"{path} can't be written: {cause_of(error)}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
