"""A path's shape: the words left in each of its names, once what varies is dropped."""

from catalog_gui.detection.names import Name, file_name
from catalog_gui.detection.partitions import Folder, folder_at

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
