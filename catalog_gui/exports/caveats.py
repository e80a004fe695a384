"""What the reader of an export must know, and what they must not be told."""

from collections import Counter

from catalog_gui.formats.identify import refusal_by_name
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Unassigned
from catalog_gui.model.dialect import SheetDialect
from catalog_gui.model.files import SET_ASIDE_KINDS, FailureKind
from catalog_gui.model.question import Question


def is_on_hidden_sheet(dataset: Dataset) -> bool:
    dialects = (member.table.dialect for member in dataset.members if member.table)
    return dataset.sheet is not None and any(
        isinstance(each, SheetDialect) and each.hidden for each in dialects
    )


def copy_sentences(catalog: Catalog) -> dict[str, str]:
    """By id. An original that is not in the export goes unnamed."""
    names = {dataset.id: catalog.name_and_place(dataset) for dataset in catalog.datasets}
    return {
        dataset.id: f"{copy.relation} {names.get(copy.dataset, 'another dataset')}"
        for dataset in catalog.datasets
        if (copy := dataset.copy_of)
    }


def caveats(dataset: Dataset) -> str:
    """Whole sentences, or nothing."""
    sentences = {
        "Its types come from a sample of its rows.": dataset.is_typed_by_sample,
        "It lies on a hidden sheet.": is_on_hidden_sheet(dataset),
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def files_without_dataset(catalog: Catalog) -> tuple[list[Unassigned], list[tuple[str, int]]]:
    """The data that we can't read, and how many other files there are for each reason.

    A document's name can tell what it is about, and whom: `dismissal_meier.pdf`.
    """
    named, counts = [], Counter[str]()
    for file in catalog.unassigned:
        if file.kind in SET_ASIDE_KINDS:
            continue
        by_name = refusal_by_name(file.path.rpartition("/")[2])
        if file.kind is FailureKind.NOT_DATA:
            counts[file.reason] += 1
        elif by_name and by_name.failure.kind is FailureKind.NOT_DATA:  # A document that can't be opened.
            counts[by_name.failure.reason] += 1
        else:
            named.append(file)
    return named, counts.most_common()


def open_questions_by_dataset(catalog: Catalog) -> dict[str, list[Question]]:
    """By id. A question about no dataset, such as where a link leads, is the steward's alone."""
    asked: dict[str, list[Question]] = {}
    for question in catalog.questions:
        for dataset_id in question.datasets:
            asked.setdefault(dataset_id, []).append(question)
    return asked
