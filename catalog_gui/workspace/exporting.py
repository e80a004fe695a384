"""Writes a catalog for other people and tools, and never over what it describes."""

import os
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from catalog_gui.exports.request import LeftOut, Request
from catalog_gui.exports.targets import Target
from catalog_gui.exports.text import one_line
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Finding, FindingKind
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import MEMBER_SEPARATOR, FailureKind
from catalog_gui.model.progress import Progress
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.sources.output import replacing


class Exported(Value, frozen=True):
    path: Path
    written: int  # Datasets.
    left_out: tuple[LeftOut, ...]
    advice: str | None

    @property
    def summary(self) -> str:
        sentence = f"Exported {counted(self.written, 'dataset')} to {self.path.name}"
        return f"{sentence}; {len(self.left_out):,} left out." if self.left_out else f"{sentence}."


def export_catalog(
    catalog: Catalog,
    catalog_file: Path | None,
    path: Path,
    target: Target,
    selection: Sequence[Dataset] = (),
) -> Generator[Progress, None, Exported]:
    """Exports the selected datasets or, with none, the whole catalog."""
    # A package's descriptor belongs in the root, where the next scan meets it, and is no data.
    is_descriptor = path.name == target.file_name == "datapackage.json" and not path.is_symlink()
    refuse_to_overwrite(Catalog() if is_descriptor else catalog, catalog_file, path)
    chosen = _cut_down(catalog, selection) if selection else catalog
    if target.name != "json":  # That one is the steward's own, and the same as `scan --json`.
        datasets = tuple(replace(each, findings=_for_others(each.findings)) for each in chosen.datasets)
        chosen = replace(chosen, datasets=datasets, findings=_for_others(chosen.findings))
    with replacing(path) as temporary:
        rendered = yield from target.render(Request(chosen, catalog, path))
        written = len(chosen.datasets) - len(rendered.left_out)
        if rendered.left_out and not written:
            first = rendered.left_out[0]
            example = one_line(f"{first.dataset.name}: {first.reason}")
            raise UserError(f"No dataset can be exported as {target.name} ({example}); try another format.")
        temporary.write_bytes(rendered.content)
    return Exported(path, written, rendered.left_out, rendered.advice)


def _for_others(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Orphaned notes tell of what the catalog no longer holds, perhaps on purpose."""
    return tuple(finding for finding in findings if finding.kind is not FindingKind.ORPHANED_NOTES)


def _cut_down(catalog: Catalog, selection: Sequence[Dataset]) -> Catalog:
    ids = {dataset.id for dataset in selection}
    return replace(
        catalog,
        datasets=tuple(dataset for dataset in catalog.datasets if dataset.id in ids),
        changes=tuple(change for change in catalog.changes if change.id in ids),
        unassigned=(),
        findings=(),
    )


def refuse_to_overwrite(catalog: Catalog, catalog_file: Path | None, path: Path) -> None:
    """Raises UserError if `path` is a catalog or a scanned file, however it is spelt or linked."""
    if not os.path.exists(path):
        return
    if path.suffix.lower() == ".catalog" or (catalog_file and _same_file(path, catalog_file)):
        raise UserError(f"{path.name} is a catalog; choose another name.")
    if any(_same_file(path, os.path.join(catalog.base, scanned)) for scanned in _scanned_paths(catalog)):
        raise UserError(f"{path.name} is one of the scanned files; choose another name or folder.")


def _scanned_paths(catalog: Catalog) -> Iterator[str]:
    for dataset in catalog.datasets:
        for member in dataset.members:
            yield os.fsdecode(member.entry.steps[0]) if member.entry.steps else member.entry.path
    for file in catalog.unassigned:
        # A page or a script that an earlier export left in the root is no data, and may be renewed.
        if file.kind is not FailureKind.NOT_DATA or MEMBER_SEPARATOR in file.path:
            yield file.path.partition(MEMBER_SEPARATOR)[0]


def _same_file(one: Path, other: Path | str) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False
