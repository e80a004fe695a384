"""Writes the filters that exclude a dataset's files, and later ones like them."""

from collections.abc import Sequence
from os.path import commonprefix

from catalog_gui.model.sequences import grouped
from catalog_gui.paths.shapes import fixed_folders
from catalog_gui.paths.tokens import Kind, pieces
from catalog_gui.sources.filters import glob_matcher, literal_glob


def globs_for(paths: Sequence[str], foreign: Sequence[str]) -> list[str]:
    """Globs that match all the paths and none of the foreign ones."""
    globs = []
    fixed = len(fixed_folders(paths)) if paths else 0
    for glob, alike in grouped(paths, lambda path: _outline(path, fixed)).items():
        start = commonprefix([glob[1:], alike[0]]).lower()
        matches = glob_matcher([glob])
        if all(map(matches, alike)) and not any(
            matches(path) for path in foreign if path.lower().startswith(start)
        ):
            globs.append(glob)
        else:
            globs += map(literal_glob, alike)
    return globs


def _outline(path: str, fixed: int) -> str:
    *folders, name = path.split("/")
    levels = [*map(_literal, folders[:fixed]), *(_name_outline(each, True) for each in folders[fixed:])]
    return "/" + "/".join([*levels, _name_outline(name, False)])


def _name_outline(text: str, is_folder: bool) -> str:
    if is_folder and text.find("=") > 0:
        return f"{_literal(text.partition('=')[0])}=*"
    outline, end = "", 0
    for piece in pieces(text, is_folder):
        if piece.kind in (Kind.NUMBER, Kind.ID, Kind.MONTH):
            outline += _literal(text[end : piece.start])
            if piece.kind is Kind.NUMBER:
                outline += "[0-9]"
            outline += "" if outline.endswith("*") else "*"
            end = piece.end
    return outline + _literal(text[end:])


def _literal(text: str) -> str:
    return literal_glob(f"x{text}x").removeprefix("/")[1:-1]
