"""Gitignore-style globs on the path below the root, without regard to case."""

import re
from collections.abc import Callable, Sequence

from catalog_gui.model.errors import WrongCall
from catalog_gui.model.files import MEMBER_SEPARATOR, folders_from

_PLAIN_PATH = re.compile(r"/[^\\*?\[\]]*[^\\*?\[\]/\s]")


def glob_matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """To a glob, an archive is a folder: `a.zip/b.csv` and `a.zip!/b.csv` both name its member."""
    if not globs:
        return lambda path: False
    import pathspec

    # Excluding datasets can leave thousands of plain paths, and pathspec would try them one by one.
    patterns = [_plain(glob) for glob in globs]
    has_exceptions = any(pattern.startswith("!") for pattern in patterns)
    paths = set() if has_exceptions else {each[1:] for each in patterns if _PLAIN_PATH.fullmatch(each)}
    try:
        spec = pathspec.GitIgnoreSpec.from_lines(
            each for each in patterns if each[:1] != "/" or each[1:] not in paths
        )
    except (ValueError, re.error) as error:
        raise WrongCall(f"A filter is not a valid glob: {error}.") from None

    def matches(path: str) -> bool:
        path = _plain(path)
        is_named = bool(paths) and not paths.isdisjoint(folders_from(path))
        return is_named or spec.match_file(path, separators=["/"])

    return matches


def literal_glob(path: str) -> str:
    """The glob that matches this file or folder alone."""
    escaped = re.sub(r"[\\*?\[\]]| $", r"\\\g<0>", path)
    return f"/{escaped}"


def _plain(path: str) -> str:
    return path.lower().replace(MEMBER_SEPARATOR, "/")
