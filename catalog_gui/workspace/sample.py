"""Writes the sample lake: the shared drive of a made-up outdoor retailer."""

import os
import shutil
from collections.abc import Generator, Iterator
from datetime import UTC, datetime, time
from pathlib import Path
from random import Random

from catalog_gui.demo.company import README, bad_deliveries, company_files
from catalog_gui.demo.feeds import feed_files
from catalog_gui.demo.writers import SampleFile
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress

_FILES_BETWEEN_REPORTS = 20


def write_sample(folder: Path, scale: int = 1) -> Generator[Progress, None, None]:
    """Each step of `scale` past the first adds as many files again. Stopped early, it leaves none."""
    files = list(_sample_files(scale))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise UserError(f"{folder} is not empty; name a new or an empty folder for the sample.")
        try:
            for done, file in enumerate(files):
                if done % _FILES_BETWEEN_REPORTS == 0:
                    yield Progress("Writing", done, len(files))
                _write(file, folder / file.path)
        except BaseException:
            _remove(folder, {file.path.partition("/")[0] for file in files})
            raise
    except OSError as error:
        raise UserError(f"The sample can't be written to {folder}: {error.strerror}.") from error


def deliver_a_bad_day(folder: Path) -> None:
    """Adds files that fail their checks, and only to a sample lake."""
    try:
        if not (folder / "README.md").is_file() or (folder / "README.md").read_bytes() != README:
            raise UserError(f"{folder} is not the sample lake; write that first, and scan it.")
        for file in bad_deliveries():
            _write(file, folder / file.path)
    except OSError as error:
        raise UserError(f"The sample can't be written to {folder}: {error.strerror}.") from error


def expected_datasets(scale: int = 1) -> dict[str, list[str]]:
    """What a scan should find: the name of each dataset, and its files in the order of their paths."""
    datasets: dict[str, list[str]] = {}
    for file in _sample_files(scale):
        for name, member in file.belongs_to:
            datasets.setdefault(name, []).append(file.path + member)
    return {name: sorted(paths) for name, paths in datasets.items()}


def _sample_files(scale: int) -> Iterator[SampleFile]:
    company = list(company_files())
    yield from company
    yield from feed_files(len(company) * (scale - 1))


def _write(file: SampleFile, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(file.content(Random(file.path), file.day))
    written = datetime.combine(file.day, time(22), UTC).timestamp()
    os.utime(path, (written, written))


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        if (folder / name).is_dir():
            shutil.rmtree(folder / name, ignore_errors=True)
        else:
            (folder / name).unlink(missing_ok=True)
