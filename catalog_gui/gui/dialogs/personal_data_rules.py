"""The steward's own kinds of personal data."""

from itertools import chain

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import Label, button
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.settings import PersonalDataRule
from catalog_gui.study.personal_data.register import RISKS

_ABOUT = (
    "Teach the study what is personal in your organisation. A rule names columns, describes their values, "
    "or both. Saving a change has all datasets read again."
)


class PersonalDataRulesDialog(Dialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__("Your rules on personal data", parent)
        self._document = document
        self.resize(680, 480)
        columns: list[ListColumn[PersonalDataRule]] = [
            ListColumn("Name", lambda rule: rule.name),
            ListColumn("Columns", lambda rule: ", ".join(rule.columns)),
            ListColumn("Values", lambda rule: rule.values or ""),
            ListColumn("Risk", lambda rule: rule.risk.capitalize(), 10),
        ]
        self.rules = ItemView(PagedModel(columns), "Rules")
        self.rules.empty_text = "You have no rules yet."
        self._begun_on = list(dict.fromkeys(chain.from_iterable(self._held().values())))
        self.rules.rows.set_items(self._begun_on)
        self.rules.selection_changed.connect(self._show_selected)
        self.name, self.columns, self.values, self.risk = QLineEdit(), QLineEdit(), QLineEdit(), QComboBox()
        self.risk.addItems([risk.capitalize() for risk in RISKS])
        form = QFormLayout()
        for title, box, hint in (
            ("&Name", self.name, "Such as: Staff number"),
            ("&Columns", self.columns, "Such as: staff_no, badge*"),
            ("&Values", self.values, r"An expression for a whole value, such as: S\d{6}"),
        ):
            box.setPlaceholderText(hint)
            form.addRow(title, box)
        form.addRow("&Risk", self.risk)
        self.problem = Label(tone="error", wrap=True)
        self.remove = button("Remove", self._remove)
        self.add = button("Add another", self._take_form)
        self.body.addWidget(Label(_ABOUT, tone="muted", wrap=True))
        self.body.addWidget(self.rules, 1)
        self.body.addLayout(form)
        self.body.addWidget(self.problem)
        self.end_with("Save", self._save, self.add, self.remove)
        self._show_selected()

    def _held(self) -> dict[str, tuple[PersonalDataRule, ...]]:
        """By the roots' keys. Whichever holds a rule, it is for all."""
        document = self._document
        return {root.key: document.settings_of(root.key).personal_data for root in document.catalog.roots}

    def _show_selected(self) -> None:
        self._edited = next(iter(self.rules.selected_items()), None)
        rule = self._edited or PersonalDataRule("")
        self.name.setText(rule.name)
        self.columns.setText(", ".join(rule.columns))
        self.values.setText(rule.values or "")
        self.risk.setCurrentIndex(RISKS.index(rule.risk))
        self.remove.setEnabled(self._edited is not None)
        self.problem.clear()

    def _list(self, rules: list[PersonalDataRule]) -> None:
        self.rules.rows.set_items(rules)
        self._show_selected()
        self.name.setFocus()

    def _remove(self) -> None:
        self._list([rule for rule in self.rules.rows.items if rule not in self.rules.selected_items()])

    def _take_form(self) -> bool:
        """Adds the rule that is typed in, or replaces the selected one. False if it is wrong."""
        from catalog_gui.workspace.settings import check_setting

        columns = tuple(filter(None, map(str.strip, self.columns.text().split(","))))
        risk = RISKS[self.risk.currentIndex()]
        typed = PersonalDataRule(self.name.text().strip(), columns, self.values.text() or None, risk)
        if typed.name or typed.columns or typed.values:
            try:
                check_setting("personal_data", replace(self._document.settings, personal_data=(typed,)))
            except WrongCall as error:
                self.problem.setText(str(error))
                return False
            rules = [typed if rule == self._edited else rule for rule in self.rules.rows.items]
            self._list(rules if self._edited else [*rules, typed])
        return True

    def _save(self) -> None:
        if not self._take_form():
            return
        document, held = self._document, self._held()
        come_since = (rule for rules in held.values() for rule in rules if rule not in self._begun_on)
        listed = list(dict.fromkeys((*self.rules.rows.items, *come_since)))
        wanted = {root: tuple(rule for rule in rules if rule in listed) for root, rules in held.items()}
        first, *others = held
        wanted[first] = tuple(
            rule for rule in listed if rule in held[first] or not any(rule in held[each] for each in others)
        )
        if wanted != held:
            document.undo_stack.beginMacro(label := "Change the rules on personal data")
            for root, rules in wanted.items():
                document.apply_settings(replace(document.settings_of(root), personal_data=rules), label, root)
            document.undo_stack.endMacro()
        self.accept()
