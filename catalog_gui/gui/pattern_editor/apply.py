"""The foot of the pattern editor: what the drafts would change, and the button that applies them."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import ElidedLabel, LabelTone, button
from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.apply_effect import describe_change
from catalog_gui.patterns.java.translator import outline

_PAUSE_BEFORE_REGROUPING_MS = 400
_FREED_AT_ONCE = 2000


class ApplyBar(QFrame):
    def __init__(
        self, document: Document, on_close: Callable[[], None], on_revert: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("kind", "strip")
        self._document = document
        self._patterns: tuple[Pattern, ...] = ()
        self.outlook = ElidedLabel(tone="muted")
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
        layout.setContentsMargins(12, 8, 12, 8)
        layout.addWidget(button("&Back", on_close, icon="arrow-left"))
        layout.addSpacing(8)
        layout.addWidget(self.outlook, 1)
        layout.addWidget(self.revert_button)
        layout.addWidget(self.apply_button)

    def set_patterns(self, patterns: Sequence[Pattern]) -> None:
        self.stop()
        self._patterns = tuple(patterns)
        differs = self._patterns != self._document.settings.patterns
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

    def _say(self, text: str, tone: LabelTone = "muted") -> None:
        self.outlook.setText(text)
        self.outlook.set_tone(tone)

    def _foresee(self) -> None:
        document = self._document
        workspace, before = document.workspace, document.catalog.datasets
        settings = replace(document.settings, patterns=self._patterns)

        def foresee() -> str:
            after = workspace.try_settings(settings).datasets
            change, members = describe_change(before, after), [m for d in after for m in d.members]
            del after
            while members:  # Freeing a million in one go would hold up the window.
                del members[-_FREED_AT_ONCE:]
            return change

        document.run(
            foresee,
            lambda change: self._say(f"If you apply: {change}.", "text"),
            key=self,
            queue="patterns",
            owner=self,
            on_refusal=lambda error: self.refuse(str(error)),
        )

    def _apply(self) -> None:
        self._document.apply_settings(
            replace(self._document.settings, patterns=self._patterns), "Apply patterns"
        )
        self.set_patterns(self._patterns)
