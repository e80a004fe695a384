"""A recorded scan in words, for both faces."""

from datetime import datetime

from catalog_gui.model.history import Outcome, Scan
from catalog_gui.model.wording import counted


def local_time(iso: str) -> str:
    return datetime.fromisoformat(iso).astimezone().strftime("%Y-%m-%d %H:%M")


def duration_text(seconds: float) -> str:
    if seconds < 59.95:
        return f"{max(seconds, 0.1):.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def outcome_text(scan: Scan) -> str:
    if scan.outcome is Outcome.FAILED:
        return f"Failed: {scan.problem}"
    if scan.outcome is Outcome.CANCELLED:
        return f"Cancelled after {counted(scan.files, 'file')}"
    dated = f", for {scan.date} only" if scan.date else ""
    return f"Complete{dated}" + (f", {scan.unreadable:,} unreadable" if scan.unreadable else "")
