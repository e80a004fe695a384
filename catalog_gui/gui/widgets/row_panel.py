"""What the Preview and Profile tabs have in common."""

from collections.abc import Sequence

from catalog_gui.content.figures import Unread, ambiguity_remark
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import Label, plain_tooltip
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted

_FILES_IN_A_TOOLTIP = 20


def rows_stamp(document: Document, dataset: Dataset) -> object:
    """Stays equal while a dataset's rows do, whatever happens to its notes. Cheap for any number of files."""
    files = (len(dataset.members), dataset.size, dataset.stamp, dataset.members[:1], dataset.members[-1:])
    return dataset.id, files, dataset.snapshots, len(dataset.fields), document.catalog.settings.classifiers


def show_problems(label: Label, unread: Sequence[Unread], ambiguous: Sequence[str] = ()) -> None:
    label.setVisible(bool(unread or ambiguous))
    if ambiguous:
        label.setText(ambiguity_remark(ambiguous))
    if unread:
        others = f" Nor can {counted(len(unread) - 1, 'other file')}." if len(unread) > 1 else ""
        label.setText(unread[0].sentence + others)
        label.setToolTip(plain_tooltip("\n".join(file.sentence for file in unread[:_FILES_IN_A_TOOLTIP])))
