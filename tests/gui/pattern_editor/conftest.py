import pytest
from PySide6.QtWidgets import QLabel


@pytest.fixture
def summary(window, settle):
    """The counts, once they are all in."""

    def summary():
        settle(window.document)
        return window.findChild(QLabel, "matchSummary").text()

    return summary
