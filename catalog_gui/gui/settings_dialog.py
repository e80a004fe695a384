"""The settings, with what they would make of the catalog shown at once."""

from pathlib import Path

from msgspec.structs import asdict
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.file_commands import choose_path
from catalog_gui.gui.settings_form import TABS, SettingsForm
from catalog_gui.gui.widgets import Label, LabelTone, button, row_of
from catalog_gui.model.errors import UserError
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import counted
from catalog_gui.scanning.scan import needs_reading
from catalog_gui.workspace.settings_checks import check_setting
from catalog_gui.workspace.settings_file import read_settings, with_overrides, write_settings

_KINDS = "Settings (*.toml)"
_Button = QDialogButtonBox.StandardButton


class SettingsDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget, tab: str) -> None:
        super().__init__(parent)
        self._document = document
        self.setWindowTitle("Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = SettingsForm(document.settings)
        self.form.setCurrentIndex(TABS.index(tab))
        self.outcome = Label(wrap=True)
        self.outcome.setMinimumHeight(self.fontMetrics().height())
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Apply | _Button.Cancel)
        self._export_button = button("Export…", self._choose_export)
        foot = QVBoxLayout()
        foot.setContentsMargins(20, 0, 20, 0)
        foot.addWidget(self.outcome)
        foot.addLayout(
            row_of(button("Import…", self._choose_import), self._export_button, None, self.buttons)
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 16)
        layout.addWidget(self.form, 1)
        layout.addLayout(foot)
        self.form.edited.connect(self._try)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.button(_Button.Apply).clicked.connect(self._apply)
        document.changed.connect(self._try)
        self._try()

    def accept(self) -> None:
        if self._apply():
            super().accept()

    def _apply(self) -> bool:
        if settings := self._checked():
            self._document.apply_settings(settings, "Change settings")
            self._try()
        return settings is not None

    def _checked(self) -> Settings | None:
        settings, saved = self.form.settings(), self._document.settings
        try:
            for name, value in asdict(settings).items():
                if value != getattr(saved, name):
                    check_setting(name, settings)
        except UserError as error:
            self._say(str(error), "error")
            return None
        return settings

    def _try(self) -> None:
        document = self._document
        document.jobs.cancel(self)
        settings = self._checked()
        self.buttons.button(_Button.Ok).setEnabled(settings is not None)
        self._export_button.setEnabled(settings is not None)
        self.buttons.button(_Button.Apply).setEnabled(settings not in (None, document.settings))
        if settings is None:
            return
        if settings == document.settings:
            self._say(f"The catalog has {counted(len(document.catalog.datasets), 'dataset')}.", "muted")
        elif needs_reading(document.settings, settings):
            self._say("The files that this affects will be read again.", "accent")
        else:
            workspace = document.workspace
            document.run(
                lambda: len(workspace.try_settings(settings).datasets),
                self._say_count,
                key=self,
                queue="trying settings",
                owner=self,
                on_refusal=self._say_error,
            )

    def _say_count(self, count: int) -> None:
        before = len(self._document.catalog.datasets)
        verb = "stay" if count == before else "become"
        self._say(
            f"{counted(before, 'dataset')} {verb}{'s' * (before == 1)} {count:,}. No file is read again.",
            "accent",
        )

    def _say_error(self, error: UserError) -> None:
        self._say(str(error), "error")

    def _say(self, text: str, tone: LabelTone) -> None:
        self.outcome.setText(text)
        self.outcome.set_tone(tone)

    def _choose_import(self) -> None:
        def load(path: Path) -> None:
            settings = self.form.settings()
            self._document.run(
                lambda: with_overrides(settings, read_settings(path)),
                self.form.show_settings,
                owner=self,
                on_refusal=self._say_error,
            )

        choose_path(self, "Import settings", load, _KINDS)

    def _choose_export(self) -> None:
        def write(path: Path) -> None:
            settings = self.form.settings()
            self._document.run(
                lambda: write_settings(settings, path),
                lambda _: self._say(f"Wrote {path}.", "good"),
                owner=self,
                on_refusal=self._say_error,
            )

        choose_path(self, "Export settings", write, _KINDS, "settings.toml")
