"""The foot of the pattern editor: what the drafts would change, and the button that applies them."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMessageBox, QVBoxLayout

from catalog_gui.detection.memory import collector_paused, free_gently
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import ElidedLabel, LabelTone, button, row_of, show_message
from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.apply_effect import Effect, effect_of
from catalog_gui.patterns.java.translator import outline

_PAUSE_BEFORE_REGROUPING_MS = 400
_FATES_SHOWN = 12


class ApplyBar(QFrame):
    def __init__(
        self, document: Document, on_close: Callable[[], None], on_revert: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("kind", "strip")
        self._document = document
        self._patterns: tuple[Pattern, ...] = ()
        self._root = ""
        self._fates: Sequence[str] = ()
        self.outlook = ElidedLabel(tone="muted")
        self.fate = ElidedLabel(tone="muted")
        self.more_link = button("And the others…", self._show_fates, kind="link")
        self.revert_button = button("&Revert", on_revert)
        self.revert_button.setToolTip("Go back to the patterns that are applied")
        self.apply_button = button("&Apply", self._apply, kind="primary")
        for spent in (
            self.revert_button,
            self.apply_button,
        ):  # A click disables them; the editor keeps the focus.
            spent.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.apply_button.setShortcut("Ctrl+Return")
        self._pause = QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.timeout.connect(self._foresee)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 4, 12, 4)
        layout.addStrut(self.outlook.sizeHint().height() + self.more_link.sizeHint().height())
        lines = QVBoxLayout()
        lines.setSpacing(0)
        lines.addWidget(self.outlook)
        lines.addLayout(row_of(self.fate, self.more_link, None, spacing=0))
        layout.addWidget(button("&Back", on_close, icon="arrow-left"))
        layout.addSpacing(8)
        layout.addLayout(lines, 1)
        layout.addWidget(self.revert_button)
        layout.addWidget(self.apply_button)

    def set_patterns(self, root: str, patterns: Sequence[Pattern]) -> None:
        self.stop()
        self._root, self._patterns = root, tuple(patterns)
        differs = self._patterns != self._document.settings_of(root).patterns
        broken = [one.name for one in patterns if one.enabled and outline(one.expression)[1]]
        self.revert_button.setEnabled(differs)
        self.apply_button.setEnabled(differs and not broken and self._document.is_open)
        if not self._document.is_open:
            self._say("Open a folder to apply these patterns to it, or export them.")
        elif broken:
            self._say(f"Mend “{broken[0]}”, or switch it off, before you apply.")
        elif differs:
            self._say("Working out what will change…")
        else:
            self._say("These patterns are applied." if patterns else "")

    def look_ahead(self) -> None:
        """Regrouping is dearer than matching, so it waits until the matches are in and typing has paused."""
        if self.apply_button.isEnabled():
            self._pause.start(_PAUSE_BEFORE_REGROUPING_MS)

    def refuse(self, reason: str) -> None:
        self.stop()
        self.apply_button.setEnabled(False)
        self._say(reason, "error")

    def stop(self) -> None:
        self._pause.stop()
        self._document.jobs.cancel(self)

    def _say(self, text: str, tone: LabelTone = "muted", fates: Sequence[str] = ()) -> None:
        self.outlook.say(text, tone)
        self._fates = fates
        self.fate.setText("".join(fates[:1]))
        self.fate.setVisible(bool(fates))
        self.more_link.setVisible(len(fates) > 1)

    def _show_fates(self) -> None:
        fates = self._fates
        details = "\n".join(fates) if fates[_FATES_SHOWN:] else ""
        show_message(self, "\n".join(fates[:_FATES_SHOWN]), details=details, icon=QMessageBox.Icon.NoIcon)

    def _foresee(self) -> None:
        workspace, catalog, root = self._document.workspace, self._document.catalog, self._root
        settings = replace(self._document.settings_of(root), patterns=self._patterns)
        place = f" to {catalog.root_at(root).name}" if len(catalog.roots) > 1 else ""

        @collector_paused()
        def foresee() -> Effect:
            after = workspace.try_settings(settings, root).datasets
            effect = effect_of(catalog.within(root).datasets, after, {note.subject for note in catalog.notes})
            members = [member for dataset in after for member in dataset.members]
            del after
            free_gently([members])
            return effect

        self._document.run(
            foresee,
            lambda effect: self._say(f"If you apply{place}: {effect.counts}.", "text", effect.fates),
            key=self,
            queue="patterns",
            owner=self,
            on_refusal=lambda error: self.refuse(str(error)),
        )

    def _apply(self) -> None:
        settings = replace(self._document.settings_of(self._root), patterns=self._patterns)
        self._document.apply_settings(settings, "Apply patterns", self._root)
        self.set_patterns(self._root, self._patterns)
