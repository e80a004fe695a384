"""Files that belong to no one dataset: those left out, or those of a finding about the whole catalog."""

from collections.abc import Sequence

from catalog_gui.gui.dataset.files import FilesPanel, ListedFile
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, PageFrame
from catalog_gui.model.files import FailureKind

ADVICE = {
    None: "Every file under the root is in a dataset, or is listed here with the reason.",
    FailureKind.UNREADABLE: "These look like data but could not be read, so their rows are in no dataset. "
    "If one has an unusual layout, right-click it and say how to read it.",
    FailureKind.UNSUPPORTED: "These hold data in a format that Catalog Explorer can't read. "
    "Right-click to give them a description and an owner.",
    FailureKind.NOT_DATA: "No table was found in these. If one has data, right-click and say how to read it.",
    FailureKind.FILTERED: "Your settings leave these out. Change them under Settings, Files.",
    FailureKind.HOUSEKEEPING: "Markers, logs and other files that tools leave behind. They are harmless.",
}


class FilesPage(PageFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.title = ElidedLabel(scale=1.5)
        self.advice = Label(tone="muted", wrap=True)
        self.files = FilesPanel(document, reasons=True)
        self.head.addWidget(self.title)
        self.head.addWidget(self.advice)
        self.body.addWidget(self.files, 1)
        self.setFocusProxy(self.files.table)

    def show_files(self, title: str, advice: str, files: Sequence[ListedFile]) -> None:
        self.title.setText(title)
        self.advice.setText(advice)
        self.files.show_files(files)
