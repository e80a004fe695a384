"""Gitignore-style globs on the path below the root, without regard to case."""

import re
from collections.abc import Callable, Sequence

from catalog_gui.model.errors import WrongCall
from catalog_gui.model.files import MEMBER_SEPARATOR


def glob_matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """To a glob, an archive is a folder: `a.zip/b.csv` and `a.zip!/b.csv` both name its member."""
    if not globs:
        return lambda path: False
    import pathspec

    try:
        spec = pathspec.GitIgnoreSpec.from_lines(_plain(glob) for glob in globs)
    except (ValueError, re.error) as error:
        raise WrongCall(f"A filter is not a valid glob: {error}.") from None
    return lambda path: spec.match_file(_plain(path), separators=["/"])


def literal_glob(path: str) -> str:
    """The glob that matches this file or folder alone."""
    escaped = re.sub(r"[\\*?\[\]]| $", r"\\\g<0>", path)
    return f"/{escaped}"


def _plain(path: str) -> str:
    return path.lower().replace(MEMBER_SEPARATOR, "/")
