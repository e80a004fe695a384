"""The settings, with what they would make of the catalog shown at once."""

from pathlib import Path

from msgspec.structs import asdict, replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QSizePolicy,
    QSpinBox,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import STRATEGIES
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import Label, button, row_of
from catalog_gui.gui.widgets.prompts import choose_path
from catalog_gui.model.errors import UserError
from catalog_gui.model.settings import OnChange, Rule, Settings
from catalog_gui.model.wording import counted
from catalog_gui.scanning.scan import needs_reading
from catalog_gui.workspace.settings import check_setting, read_settings, with_overrides, write_settings

TABS = ("Files", "Rules", "Names", "Advanced")
_ON_CHANGE: dict[OnChange, str] = {
    "update": "Update the recorded schema",
    "add-columns": "Only add new columns",
    "keep": "Keep the recorded schema",
}


class SettingsForm(QTabWidget):
    edited = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._base = settings  # Holds what the form has no box for.
        self.tabBar().setAccessibleName("Pages of the settings")
        for name, fill in zip(TABS, (self._files, self._rules, self._names, self._advanced), strict=True):
            page = QWidget()
            form = QFormLayout(page)
            form.setContentsMargins(20, 16, 20, 8)
            form.setHorizontalSpacing(16)
            fill(form)
            self.addTab(page, name)
        self.show_settings(settings)

    def settings(self) -> Settings:
        threshold = self._base.similarity_threshold
        return replace(
            self._base,
            strategy=list(STRATEGIES)[self.strategy.checkedId()],
            similarity_threshold=threshold
            if round(threshold * 100) == self.threshold.value()
            else self.threshold.value() / 100,
            matched_only=self.matched_only.isChecked(),
            follow_links=self.follow_links.isChecked(),
            link_targets=_lines(self.link_targets),
            include=_lines(self.include),
            exclude=_lines(self.exclude),
            archive_pattern=self.archive_pattern.text() or None,
            member_pattern=self.member_pattern.text() or None,
            files_per_folder=self.files_per_folder.value() or None,
            on_change=list(_ON_CHANGE)[self.on_change.currentIndex()],
            prefix=self.prefix.text(),
            database=self.database.text().strip() or None,
            path_separator=self.separator.text() or "/",
            rules=tuple(self.rules.rows.items),
        )

    def show_settings(self, settings: Settings) -> None:
        self._base = settings
        self.strategy.button(list(STRATEGIES).index(settings.strategy)).setChecked(True)
        self.threshold.setValue(round(settings.similarity_threshold * 100))
        self.matched_only.setChecked(settings.matched_only)
        self.follow_links.setChecked(settings.follow_links)
        self.link_targets.setPlainText("\n".join(settings.link_targets))
        self.include.setPlainText("\n".join(settings.include))
        self.exclude.setPlainText("\n".join(settings.exclude))
        self.archive_pattern.setText(settings.archive_pattern or "")
        self.member_pattern.setText(settings.member_pattern or "")
        self.files_per_folder.setValue(settings.files_per_folder or 0)
        self.on_change.setCurrentIndex(list(_ON_CHANGE).index(settings.on_change))
        self.prefix.setText(settings.prefix)
        self.database.setText(settings.database or "")
        self.separator.setText(settings.path_separator)
        self._show_rules(list(settings.rules))

    def _advanced(self, form: QFormLayout) -> None:
        self.strategy = QButtonGroup(self)
        choices = QVBoxLayout()
        choices.setSpacing(0)
        for place, (title, meaning) in enumerate(STRATEGIES.values()):
            choice = QRadioButton(title)
            choice.setAccessibleDescription(meaning)
            self.strategy.addButton(choice, place)
            explanation = Label(meaning, tone="muted")
            explanation.setContentsMargins(22, 0, 0, 8)
            choices.addWidget(choice)
            choices.addWidget(explanation)
        self.strategy.idToggled.connect(self._on_edit)
        title_label = Label("Strategy")
        title_label.setFixedHeight(self.fontMetrics().height())
        form.addRow(title_label, choices)
        self.threshold = QSpinBox()
        self.threshold.setMinimum(1)
        self.threshold.setMaximum(100)
        self.threshold.setSingleStep(5)
        self.threshold.setSuffix(" %")
        self.threshold.valueChanged.connect(self._on_edit)
        _add(
            form,
            "&Similarity",
            self.threshold,
            "Two files are similar when they share this much of their columns.",
        )
        self._reading(form)

    def _files(self, form: QFormLayout) -> None:
        self.include = self._globs("All files")
        self.exclude = self._globs("None")
        _add(form, "&Include", self.include)
        _add(
            form,
            "E&xclude",
            self.exclude,
            "One a line, such as *.csv or drafts/. Exclude beats include.",
        )
        self.matched_only = QCheckBox("Catalog only the files that a pattern matches")
        self.matched_only.toggled.connect(self._on_edit)
        form.addRow("Patterns", self.matched_only)
        self.follow_links = QCheckBox("Follow every link that leads out of the scanned folder")
        self.follow_links.toggled.connect(self._on_edit)
        form.addRow("Links", self.follow_links)
        self.link_targets = self._globs("Other folders, one a line. You are asked about the rest.")
        _add(form, "&Links may lead to", self.link_targets)
        self.on_change = QComboBox()
        self.on_change.addItems(list(_ON_CHANGE.values()))
        self.on_change.currentIndexChanged.connect(self._on_edit)
        _add(form, "When a &schema changes", self.on_change)

    def _reading(self, form: QFormLayout) -> None:
        self.archive_pattern = self._line("All archives")
        self.member_pattern = self._line("All members")
        _add(form, "Arc&hive pattern", self.archive_pattern)
        _add(
            form,
            "&Member pattern",
            self.member_pattern,
            r"Regular expressions on names, such as sales_.*\.zip",
        )
        self.files_per_folder = QSpinBox()
        self.files_per_folder.setMaximum(2**31 - 1)
        self.files_per_folder.setSpecialValueText("All")
        self.files_per_folder.valueChanged.connect(self._on_edit)
        _add(
            form,
            "Files per fol&der",
            self.files_per_folder,
            "Opening only a few is faster, but may miss a change of schema.",
        )

    def _names(self, form: QFormLayout) -> None:
        self.prefix = self._line("None")
        self.database = self._line("The folder's name")
        self.separator = self._line("/")
        self.separator.setMaximumWidth(48)
        _add(form, "&Prefix", self.prefix, "Goes in front of every dataset's name.")
        _add(form, "&Database", self.database, "The catalog's namespace in exports.")
        _add(form, "Path &separator", self.separator, "Joins the folders in a dataset's path.")

    def _rules(self, form: QFormLayout) -> None:
        columns: list[ListColumn[Rule]] = [
            ListColumn("Dataset", lambda rule: rule.name, 18, edit=self._rename_rule),
            ListColumn(
                "Files", lambda rule: "   ".join(rule.match), tooltip=lambda rule: "\n".join(rule.match[:30])
            ),
            ListColumn("Sheet", lambda rule: rule.sheet or "", 9),
            ListColumn("Snapshots", lambda rule: "yes" if rule.snapshots else "", 10),
        ]
        self.rules = ItemView(PagedModel(columns), "Rules")
        self.rules.empty_text = "No rules yet. Right-click a dataset to merge, split or rename it."
        self.remove_button = button("Remove selected", self._remove_rules)
        self.rules.selection_changed.connect(self._on_rule_selection)
        form.addRow(self.rules)
        hint = Label("The last rule that matches a file wins.", tone="muted")
        form.addRow(row_of(hint, None, self.remove_button))

    def _show_rules(self, rules: list[Rule]) -> None:
        self.rules.show_items(rules, lambda rule: rule.match)
        self._on_rule_selection()
        self._on_edit()

    def _on_rule_selection(self) -> None:
        self.remove_button.setEnabled(self.rules.selectionModel().hasSelection())

    def _rename_rule(self, renamed: Rule, name: str) -> None:
        rules = self.rules.rows.items
        self._show_rules([replace(rule, name=name.strip()) if rule is renamed else rule for rule in rules])

    def _remove_rules(self) -> None:
        unwanted = set(self.rules.selected_items())
        self._show_rules([rule for rule in self.rules.rows.items if rule not in unwanted])

    def _line(self, when_empty: str) -> QLineEdit:
        line = QLineEdit()
        line.setPlaceholderText(when_empty)
        line.textChanged.connect(self._on_edit)
        return line

    def _globs(self, when_empty: str) -> QPlainTextEdit:
        box = QPlainTextEdit()
        box.setPlaceholderText(when_empty)
        box.setTabChangesFocus(True)
        box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        box.setFixedHeight(3 * box.fontMetrics().lineSpacing() + 12)
        box.textChanged.connect(self._on_edit)
        return box

    def _on_edit(self) -> None:
        self.edited.emit()


def _add(form: QFormLayout, title: str, editor: QWidget, hint: str = "") -> None:
    editor.setAccessibleName(title.replace("&", ""))
    editor.setAccessibleDescription(hint)
    if isinstance(editor, QSpinBox):
        editor.setFixedWidth(110)
    form.addRow(title, editor)
    if hint:
        label = Label(hint, tone="muted")
        label.setContentsMargins(0, 0, 0, 6)
        form.addRow("", label)


def _lines(box: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(line for line in box.toPlainText().split("\n") if line.strip())


_KINDS = "Settings (*.toml)"
_Button = QDialogButtonBox.StandardButton


class SettingsDialog(Dialog):
    def __init__(self, document: Document, root: str, parent: QWidget, tab: str) -> None:
        super().__init__("Settings", parent)
        self._document, self._root = document, root
        self._begun_on = self._saved
        self.form = SettingsForm(self._saved)
        self.form.setCurrentIndex(TABS.index(tab or TABS[0]))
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
        self.body.setContentsMargins(0, 4, 0, 16)
        self.root_box = QComboBox(self)
        self.root_box.setAccessibleName("Root whose settings these are")
        for each in document.catalog.roots:
            self.root_box.addItem(each.name, each.key)
        self.root_box.setCurrentIndex(self.root_box.findData(root))
        self.root_box.currentIndexChanged.connect(self._turn_to_root)
        if self.root_box.count() > 1:
            head = row_of(
                Label("Root"), self.root_box, Label("Each has its own settings.", tone="muted"), None
            )
            head.setContentsMargins(20, 8, 20, 0)
            self.body.addLayout(head)
        else:
            self.root_box.hide()
        self.body.addWidget(self.form, 1)
        self.body.addLayout(foot)
        self.form.edited.connect(self._try)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.button(_Button.Apply).clicked.connect(self._apply)
        document.changed.connect(self._try)
        self._try()

    @property
    def _saved(self) -> Settings:
        return self._document.settings_of(self._root)

    @property
    def _count(self) -> int:
        return sum(dataset.root == self._root for dataset in self._document.catalog.datasets)

    def _turn_to_root(self) -> None:
        self._root = self.root_box.currentData()
        self._begun_on = self._saved
        self.form.show_settings(self._saved)

    def accept(self) -> None:
        if self._apply():
            super().accept()

    def _apply(self) -> bool:
        if settings := self._checked():
            self._document.apply_settings(settings, "Change settings", self._root)
            self._begun_on = self.form.settings()
            self._try()
        return settings is not None

    def _checked(self) -> Settings | None:
        settings, saved = (
            self._document.with_changes(self._begun_on, self.form.settings(), self._root),
            self._saved,
        )
        try:
            for name, value in asdict(settings).items():
                if value != getattr(saved, name):
                    check_setting(name, settings)
        except UserError as error:
            self.outcome.say(str(error), "error")
            return None
        return settings

    def _try(self) -> None:
        document = self._document
        document.jobs.cancel(self)
        settings = self._checked()
        self.buttons.button(_Button.Ok).setEnabled(settings is not None)
        self._export_button.setEnabled(settings is not None)
        self.buttons.button(_Button.Apply).setEnabled(settings not in (None, self._saved))
        self.form.database.setEnabled(self.root_box.currentIndex() == 0)  # The first root's is the catalog's.
        self.root_box.setEnabled(settings == self._saved)  # Turning to another would lose the edits.
        if settings is None:
            return
        if settings == self._saved:
            whole = "root" if self.root_box.count() > 1 else "catalog"
            self.outcome.say(f"The {whole} has {counted(self._count, 'dataset')}.", "muted")
        elif needs_reading(self._saved, settings):
            self.outcome.say("The files that this affects will be read again.", "accent")
        else:
            workspace, root = document.workspace, self._root
            document.run(
                lambda: len(workspace.try_settings(settings, root).datasets),
                self._say_count,
                key=self,
                queue="trying settings",
                owner=self,
                on_refusal=self._say_error,
            )

    def _say_count(self, count: int) -> None:
        before = self._count
        verb = "stay" if count == before else "become"
        self.outcome.say(
            f"{counted(before, 'dataset')} {verb}{'s' * (before == 1)} {count:,}. No file is read again.",
            "accent",
        )

    def _say_error(self, error: UserError) -> None:
        self.outcome.say(str(error), "error")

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
                lambda _: self.outcome.say(f"Wrote {path}.", "good"),
                owner=self,
                on_refusal=self._say_error,
            )

        choose_path(self, "Export settings", write, _KINDS, "settings.toml")
