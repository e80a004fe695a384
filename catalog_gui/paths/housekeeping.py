"""Files that tools leave beside the data."""

import re
from functools import lru_cache

from catalog_gui.model.files import Failure, FailureKind
from catalog_gui.paths import vocabulary

MANIFEST = "a manifest that lists data files"
LONE_OBJECT = Failure(FailureKind.HOUSEKEEPING, "a single object, such as settings, with no list of records")

_STREAM_STATE = re.compile(r"[Cc]heckpoint.*/(?:offsets|commits|(?:sources|state)/\d+)(?:/|$)")
_FOLDER_STARTS = tuple(vocabulary.WORK_FOLDER_STARTS)
_STARTS = tuple(vocabulary.HOUSEKEEPING_STARTS)
_ENDS = tuple(vocabulary.HOUSEKEEPING_ENDS)


def housekeeping_reason(path: str) -> str | None:
    """Why the path alone shows that a file holds no data of the steward's, if it does."""
    folder, _, name = path.rpartition("/")
    return folder_reason(folder) or name_reason(name)


@lru_cache(maxsize=4096)
def folder_reason(folder: str) -> str | None:
    if "heckpoint" in folder and _STREAM_STATE.search(folder):
        return vocabulary.WORK_FOLDERS["_checkpoint"]
    return next(filter(None, map(_folder_name_reason, folder.split("/"))), None)


@lru_cache(maxsize=4096)
def _folder_name_reason(name: str) -> str | None:
    name = name.lower()
    if name.startswith(".") and name not in (".", ".."):
        return "in a hidden folder"
    if name.startswith(_FOLDER_STARTS):
        return next(why for start, why in vocabulary.WORK_FOLDER_STARTS.items() if name.startswith(start))
    return vocabulary.WORK_FOLDERS.get(name)


def name_reason(name: str) -> str | None:
    name = name.lower()
    if name.startswith(_STARTS):
        return next(why for start, why in vocabulary.HOUSEKEEPING_STARTS.items() if name.startswith(start))
    if name.endswith(_ENDS):
        return next(why for end, why in vocabulary.HOUSEKEEPING_ENDS.items() if name.endswith(end))
    return vocabulary.HOUSEKEEPING_NAMES.get(name)
