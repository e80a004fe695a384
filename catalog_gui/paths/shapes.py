"""A path's shape: the words left in each of its names, once what varies is dropped."""

from collections.abc import Sequence

from catalog_gui.paths.partitions import Folder, folder_at, period_of
from catalog_gui.paths.tokens import Name, file_name, folder_name

Shape = tuple[str, str]  # That of the folder, and the words of the file's name.


def shape_of(path: str) -> Shape:
    """Equal for the files of one series, as far as one path can tell."""
    folder, _, name = path.rpartition("/")
    return shape_in(folder_at(folder), file_name(name))


def shape_in(folder: Folder, name: Name) -> Shape:
    if folder.archive_words == name.words:
        # `orders.zip!/orders.csv` is `orders.csv`, packed.
        return folder.shape[: -len(name.words) - 1], name.words
    return folder.shape, name.words


def fixed_folders(paths: Sequence[str]) -> list[str]:
    """The leading folders that later files will have too: `site_4` in all the paths, but not `2024`."""
    first, last = min(paths).split("/")[:-1], max(paths).split("/")[:-1]
    fixed = []
    for text, other in zip(first, last, strict=False):
        name = folder_name(text)
        if text != other or "=" in text or not name.words or name.has_id or period_of(text, name):
            break
        fixed.append(text)
    return fixed
