"""Writes a catalog for other people and tools, and never over what it describes."""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from catalog_gui.detection.questions.reading import HowToRead
from catalog_gui.exports.request import LeftOut, Request
from catalog_gui.exports.targets import Target
from catalog_gui.exports.text import one_line
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.finding import Finding, FindingKind
from catalog_gui.model.progress import Progress
from catalog_gui.model.question import Question
from catalog_gui.model.titles import under_titles
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.workspace.outputs import writing_output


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
    catalog = under_titles(catalog)
    chosen = _cut_down(catalog, selection) if selection else catalog
    if target.name != "json":  # That one is the steward's own, and the same as `scan --json`.
        chosen = chosen.with_full_names()
        datasets = tuple(replace(each, findings=_for_others(each.findings)) for each in chosen.datasets)
        chosen = replace(chosen, datasets=datasets, findings=_for_others(chosen.findings))
    with writing_output(catalog, catalog_file, path) as temporary:
        rendered = yield from target.render(Request(chosen, catalog, path))
        written = len(chosen.datasets) - len(rendered.left_out)
        if rendered.left_out and not written:
            first = rendered.left_out[0]
            example = one_line(f"{first.dataset.name}: {first.reason}")
            raise UserError(f"No dataset can be exported as {target.name} ({example}); try another format.")
        temporary.write_bytes(rendered.content)
    return Exported(path, written, rendered.left_out, rendered.advice)


def _for_others(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Orphaned notes tell of what the catalog no longer holds, perhaps on purpose. So do disputed ones."""
    private = (FindingKind.ORPHANED_NOTES, FindingKind.CONFLICTING_NOTES)
    return tuple(finding for finding in findings if finding.kind not in private)


def _cut_down(catalog: Catalog, selection: Sequence[Dataset]) -> Catalog:
    ids = {dataset.id for dataset in selection}
    return replace(
        catalog,
        datasets=tuple(dataset for dataset in catalog.datasets if dataset.id in ids),
        changes=tuple(change for change in catalog.changes if change.id in ids),
        breaks=tuple(each for each in catalog.breaks if each[1].id in ids),
        failures=tuple(each for each in catalog.failures if each.dataset in ids),
        unassigned=(),
        findings=(),
        questions=tuple(_questions_on(selection, catalog)),
    )


def _questions_on(selection: Sequence[Dataset], catalog: Catalog) -> Iterator[Question]:
    """None that names another dataset. How a file is read stays open though its copies stay behind."""
    chosen = {dataset.id: dataset for dataset in selection}
    for question in catalog.questions:
        ids = tuple(id for id in question.datasets if id in chosen)
        if ids and ids == question.datasets:
            yield question
        elif ids and ids[0] == question.datasets[0] and question.kind == HowToRead.kind:
            yield replace(
                question, datasets=ids, files=tuple(path for id in ids for path in chosen[id].files)
            )
