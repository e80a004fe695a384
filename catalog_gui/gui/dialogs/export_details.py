"""What portals and DataHub ask for, and no scan can know."""

from typing import get_args

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from catalog_gui.exports.terms import LICENCES, login_of
from catalog_gui.exports.text import one_line
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.parts import ElidedLabel, Label
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.settings import DataHubEnvironment, Login
from catalog_gui.workspace.settings import check_setting

_WIDTH_OF_A_LABEL = 150


class ExportDetailsDialog(Dialog):
    def __init__(self, document: Document, parent: QWidget | None) -> None:
        super().__init__("Details for portals and DataHub", parent)
        self._document = document
        self._begun_on = settings = document.settings
        self.publisher = _box(settings.publisher, "Your organisation")
        self.licence = QComboBox()
        self.licence.addItems(list(LICENCES))
        self.licence.setLineEdit(_box(None, "Choose one, or give its web address"))
        self.licence.setEditText(settings.licence or "")
        self.environment = QComboBox()
        self.environment.addItems(get_args(DataHubEnvironment))
        self.environment.setCurrentText(settings.environment)
        owners = sorted({each.owner for each in document.catalog.datasets if each.owner}, key=str.casefold)
        self.logins = {owner: _box(login_of(owner, settings), "A login, or group:NAME") for owner in owners}
        self.problem = Label(tone="error", wrap=True)
        self.body.addWidget(Label("For data portals and Data Packages", scale=1.15))
        self.body.addWidget(_form({"Publisher": self.publisher, "Licence": self.licence}))
        self.body.addSpacing(12)
        self.body.addWidget(Label("For DataHub", scale=1.15))
        self.body.addWidget(_form({"Environment": self.environment}))
        if owners:
            self.body.addWidget(Label("It knows each owner by a login or a group.", tone="muted"))
            scrolling = QScrollArea()
            scrolling.setWidgetResizable(True)
            scrolling.setFrameShape(QScrollArea.Shape.NoFrame)
            scrolling.setWidget(_form(dict(self.logins)))
            self.body.addWidget(scrolling, 1)
        self.body.addWidget(self.problem)
        self.end_with("Save", self._save)
        self.resize(560, self.sizeHint().height())

    def _save(self) -> None:
        before = self._begun_on
        shown = {owner.casefold() for owner in self.logins}
        others = (each for each in before.logins if each.name.casefold() not in shown)
        typed = ((owner, box.text().strip()) for owner, box in self.logins.items())
        settings = replace(
            before,
            publisher=self.publisher.text().strip() or None,
            licence=self.licence.currentText().strip() or None,
            environment=self.environment.currentText(),
            logins=(*others, *(Login(owner, login) for owner, login in typed if login)),
        )
        try:
            for name in ("licence", "logins"):
                check_setting(name, settings)
        except WrongCall as error:
            self.problem.setText(str(error))
            return
        settings = self._document.with_changes(before, settings)
        self._document.apply_settings(settings, "Change the details for exports")
        self.accept()


def _box(text: str | None, hint: str) -> QLineEdit:
    box = QLineEdit(text or "")
    box.setPlaceholderText(hint)
    return box


def _form(boxes: dict[str, QWidget]) -> QWidget:
    form = QFormLayout(widget := QWidget())
    form.setContentsMargins(0, 0, 0, 0)
    for title, box in boxes.items():
        label = ElidedLabel(one_line(title))
        label.setFixedWidth(_WIDTH_OF_A_LABEL)
        box.setAccessibleName(title)
        form.addRow(label, box)
    return widget
