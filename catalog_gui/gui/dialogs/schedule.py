"""Sets when the catalog is scanned again."""

import sys
from datetime import datetime

from PySide6.QtCore import QTime
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QPlainTextEdit,
    QSpinBox,
    QTimeEdit,
    QWidget,
)

from catalog_gui.gui.document import NOTES_QUEUE, Document
from catalog_gui.gui.widgets.code import code_font
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.parts import Label, button, row_of
from catalog_gui.model.errors import UserError
from catalog_gui.model.history import Frequency, Schedule
from catalog_gui.workspace.schedule import WEEKDAYS, cron_line, next_run, task_scheduler_line

_FREQUENCIES = {
    Frequency.ON_DEMAND: "Only when I ask",
    Frequency.HOURLY: "Every hour",
    Frequency.DAILY: "Every day",
    Frequency.WEEKLY: "Every week",
}


def edit_schedule(document: Document, parent: QWidget | None) -> "ScheduleDialog":
    dialog = ScheduleDialog(document, parent)
    dialog.open()
    return dialog


class ScheduleDialog(Dialog):
    def __init__(self, document: Document, parent: QWidget | None) -> None:
        super().__init__("Schedule", parent)
        self._document = document
        saved = document.workspace.schedule
        self.frequency = _choice(
            "How often", list(_FREQUENCIES.values()), list(Frequency).index(saved.frequency)
        )
        self.weekday = _choice("Day of the week", [f"on {day}" for day in WEEKDAYS], saved.weekday)
        self.time = QTimeEdit(QTime(saved.hour, saved.minute))
        self.time.setDisplayFormat("'at' HH:mm")
        self.time.setAccessibleName("Time of day")
        self.minute = QSpinBox()
        self.minute.setPrefix("at minute ")
        self.minute.setMaximum(59)
        self.minute.setValue(saved.minute)
        self.minute.setAccessibleName("Minute of the hour")
        self.incremental = QCheckBox("&Incremental: read only the paths that hold")
        self.incremental.setChecked(saved.incremental)
        self.covered = _choice("Which date", ["", ""], saved.lagging)
        self.checks = QCheckBox("Check the new &deliveries, and report those that fail")
        self.checks.setChecked(saved.checks or saved.since is None)
        self.summary = Label(tone="muted", wrap=True)
        self.advice = Label(tone="muted", wrap=True)
        self.line = QPlainTextEdit()
        self.line.setReadOnly(True)
        self.line.setTabChangesFocus(True)
        self.line.setAccessibleName("The line for unattended scans")
        self.line.setFont(code_font())
        self.line.setMinimumHeight(5 * self.line.fontMetrics().lineSpacing())
        self.copy = button("&Copy", self._copy, icon="content-copy")
        self._lay_out()
        for box in (self.frequency, self.weekday, self.covered):
            box.currentIndexChanged.connect(self._update)
        for signal in (
            self.time.timeChanged,
            self.minute.valueChanged,
            self.incremental.toggled,
            self.checks.toggled,
        ):
            signal.connect(self._update)
        self._update()

    @property
    def schedule(self) -> Schedule:
        frequency = list(Frequency)[self.frequency.currentIndex()]
        return Schedule(
            frequency=frequency,
            weekday=self.weekday.currentIndex(),
            hour=self.time.time().hour(),
            minute=self.minute.value() if frequency is Frequency.HOURLY else self.time.time().minute(),
            incremental=self.incremental.isChecked(),
            lagging=bool(self.covered.currentIndex()),
            checks=self.checks.isChecked(),
        )

    def accept(self) -> None:
        document, workspace, schedule = self._document, self._document.workspace, self.schedule
        said = _next_scan(schedule)
        document.run(
            lambda: workspace.set_schedule(schedule), lambda _: document.said.emit(said), queue=NOTES_QUEUE
        )
        super().accept()

    def _lay_out(self) -> None:
        self.body.addWidget(Label("Scan again while the window is open", scale=1.1))
        self.body.addLayout(row_of(self.frequency, self.weekday, self.time, self.minute, None))
        self.body.addLayout(row_of(self.incremental, self.covered, None))
        self.body.addWidget(self.checks)
        self.body.addWidget(self.summary)
        self.body.addSpacing(12)
        self.body.addWidget(Label("With the window closed", scale=1.1))
        self.body.addWidget(self.advice)
        self.body.addWidget(self.line, 1)
        self.end_with("Save", self.accept, self.copy)
        self.resize(620, 380)

    def _update(self) -> None:
        schedule = self.schedule
        repeats = schedule.frequency is not Frequency.ON_DEMAND
        hourly = schedule.frequency is Frequency.HOURLY
        unit = "hour" if hourly else "day"
        self.weekday.setVisible(schedule.frequency is Frequency.WEEKLY)
        self.time.setVisible(repeats and not hourly)
        self.minute.setVisible(hourly)
        self.incremental.setEnabled(repeats)
        self.covered.setEnabled(repeats and schedule.incremental)
        self.covered.setItemText(0, f"the {unit} of the scan")
        self.covered.setItemText(1, f"the {unit} before it")
        reach = "A scan reads only new and changed files."
        if repeats and schedule.incremental:
            reach = f"Files of other {unit}s stay as they were last seen, until you rescan."
        self.summary.setText(f"{_next_scan(schedule)} {reach}")
        try:
            advice, line = self._unattended(schedule)
        except UserError as error:
            advice, line = str(error), ""
        self.advice.setText(advice)
        self.line.setPlainText(line)
        self.copy.setEnabled(bool(line))

    def _unattended(self, schedule: Schedule) -> tuple[str, str]:
        file = self._document.workspace.catalog_file
        if file is None:
            raise UserError("Save the catalog as a file first, so that the system has something to scan.")
        windows = sys.platform == "win32"
        if schedule.frequency is Frequency.ON_DEMAND:
            advice = (
                "This command scans once. Choose how often, and it becomes a line for the system's scheduler."
            )
        elif windows:
            advice = "Paste this line into PowerShell, and Task Scheduler runs the scans."
        else:
            advice = "Run crontab -e in a terminal and add this line, and cron runs the scans."
        if schedule.checks:
            advice += " It exits with 3 while a check fails."
        return advice, (task_scheduler_line if windows else cron_line)(schedule, file)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.line.toPlainText())
        self.line.selectAll()


def _choice(name: str, items: list[str], chosen: int) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.addItems(items)
    box.setCurrentIndex(int(chosen))
    return box


def _next_scan(schedule: Schedule) -> str:
    time = next_run(schedule, datetime.now())
    if time is None:
        return "No scan is scheduled."
    day = "today" if time.date() == datetime.now().date() else f"on {WEEKDAYS[time.weekday()]}"
    return f"The next scan is {day} at {time:%H:%M}."
