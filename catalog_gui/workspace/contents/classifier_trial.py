"""Tries a classifier on one file, before the steward saves it. Nothing is changed."""

from collections.abc import Generator
from functools import partial

from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.preview.trial import ClassifierTrial, try_on_file
from catalog_gui.detection.corrections.globs import globs_for
from catalog_gui.formats.classifiers import speaks_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Classifier, Settings
from catalog_gui.sources.filters import glob_matcher
from catalog_gui.sources.source import Source
from catalog_gui.workspace.settings import check_setting


def openable_files(inventory: Inventory) -> dict[str, FileEntry]:
    """By path. Not those that a scan left unopened, such as a cloud drive's online-only files."""
    return {
        reading.entry.path: reading.entry
        for reading in inventory.files()
        if reading.entry.size and not (reading.retry and reading.failure)
    }


def series_glob(catalog: Catalog, path: str) -> str:
    """For this file and the later ones of its series, but for no file of another dataset."""
    own: list[str] = []
    foreign: list[str] = []
    for dataset in catalog.datasets:
        files = dataset.files
        (own if path in files else foreign).extend(files)
    return next(glob for glob in globs_for(own or [path], foreign) if glob_matcher([glob])(path))


def try_classifier(
    source: Source, files: dict[str, FileEntry], classifiers: tuple[Classifier, ...], path: str
) -> Generator[Progress, None, ClassifierTrial]:
    """Tries the last classifier, after those before it. With no path, on the first file that it names."""
    classifier = classifiers[-1]
    check_setting("classifiers", Settings(classifiers=(classifier,)))
    named = [entry for entry in files.values() if speaks_of(classifier, entry)]
    entry = files.get(path) if path else next(iter(named), None)
    if entry is None:
        raise UserError("No scanned file has this path." if path else "No scanned file is among these files.")
    return (yield from WORKERS.run(partial(try_on_file, source, entry, classifiers, len(named))))
