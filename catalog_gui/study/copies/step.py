"""Finds copies, names their originals, and masks each as its original is."""

from collections.abc import Generator, Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.detection.questions.families import Merge
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import CopyOf, Dataset
from catalog_gui.model.progress import Progress
from catalog_gui.model.question import Question
from catalog_gui.model.sequences import grouped
from catalog_gui.study.copies.masks import with_masks_by_place, with_masks_of
from catalog_gui.study.copies.originals import copies_among
from catalog_gui.study.copies.results import Likeness, RowHashes
from catalog_gui.study.parts import Learned, Observed, Observer, Step, Watcher

if TYPE_CHECKING:
    from catalog_gui.study.watch import Watch


def _row_hasher(watch: "Watch", _: None) -> Watcher[RowHashes]:
    from catalog_gui.study.copies.row_hashes import RowHasher

    return RowHasher(watch)


def _find(observed: Observed) -> Generator[Progress, None, dict[str, Likeness]]:
    from catalog_gui.study.copies.matching import likenesses

    datasets = observed.catalog.datasets
    read_whole = [each for each in datasets if each.studied and each.studied.is_whole]
    results = yield from likenesses(read_whole, lambda dataset: observed.result(ROW_HASHES, dataset))
    present = {each.id for each in datasets}
    for id, earlier in observed.earlier(COPIES).items():
        now = results.get(id, Likeness())
        ids = (*now.masked_as, *earlier.masked_as, earlier.equals)
        masked_as = dict.fromkeys(each for each in ids if each and each in present and each != now.equals)
        headings = {each.dataset: each for each in (*earlier.headings, *now.headings)}
        kept = tuple(each for each in headings.values() if each.dataset in present)
        results[id] = replace(now, masked_as=tuple(masked_as), headings=kept)
    return results


def _with_copies(catalog: Catalog, learned: Learned[Likeness]) -> Catalog:
    catalog = replace(catalog, compared=frozenset(learned.current))
    if not learned.results:
        return catalog
    datasets = {dataset.id: dataset for dataset in catalog.datasets}
    copies = _copies(datasets, learned, {note.subject for note in catalog.notes})
    kin = {id: (id, *filter(None, [each.equals]), *each.masked_as) for id, each in learned.results.items()}
    datasets = with_masks_of(kin, datasets)
    if headings := [(id, heading) for id, each in learned.results.items() for heading in each.headings]:
        for _ in range(2):  # From one table with no header to the named ones, and on to another with none.
            datasets = with_masks_of(kin, with_masks_by_place(headings, datasets))
    for id, copy_of in copies.items():
        datasets[id] = replace(datasets[id], copy_of=copy_of)
    questions = tuple(each for each in catalog.questions if not _merges_a_copy(each, datasets))
    return replace(catalog, datasets=tuple(datasets.values()), questions=questions)


def _merges_a_copy(question: Question, datasets: Mapping[str, Dataset]) -> bool:
    """A yes would count its rows twice, which the scan could not know from names and sizes."""
    if question.kind != Merge.kind:
        return False
    asked = {id: datasets[id] for id in question.datasets if id in datasets}
    pairs = [
        {each.members[0].entry.path, asked[each.copy_of.dataset].members[0].entry.path}
        for each in asked.values()
        if each.copy_of and each.copy_of.dataset in asked
    ]
    merged = map(set, question.if_yes if pairs else ())
    return any(pair <= files for files in merged for pair in pairs)


def _copies(
    datasets: Mapping[str, Dataset], learned: Learned[Likeness], noted: set[str]
) -> dict[str, CopyOf]:
    current = dict(learned.still_true())
    copies: dict[str, CopyOf] = {}
    for ids in grouped((id for id in current if current[id].equals), lambda id: current[id].equals).values():
        for copy, original in copies_among([datasets[id] for id in ids], noted):
            copies[copy.id] = CopyOf(original.id, "identical")
    identical = dict(copies)
    for id, likeness in current.items():
        if id not in identical and (whole := likeness.part_of) and whole in learned.current:
            copies[id] = CopyOf(identical[whole].dataset if whole in identical else whole, "subset")
    return copies


ROW_HASHES = Observer(name="rows", result=RowHashes, version=2, watcher=_row_hasher)
COPIES: Step[Likeness] = Step(
    name="copies", result=Likeness, run=_find, holds_names=False, over_notes=_with_copies
)
