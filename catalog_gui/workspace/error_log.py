"""Our own faults go to a log file, so that users see a sentence and can still report them."""

import logging
from contextlib import suppress
from pathlib import Path

from catalog_gui import __version__
from catalog_gui.model.errors import FAULT_LOG, trace_of

_LONGEST_LOG = 1_000_000


def error_log_file() -> Path:
    from catalog_gui.workspace.user_data import data_folder

    return data_folder() / "errors.log"


class _ErrorLog(logging.Handler):
    """Opens the file only when there is something to write, which most runs never have."""

    def emit(self, record: logging.LogRecord) -> None:
        from logging.handlers import RotatingFileHandler

        file = error_log_file()
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            log = RotatingFileHandler(file, "a", _LONGEST_LOG, 1, encoding="utf-8", errors="backslashreplace")
            log.setFormatter(logging.Formatter(f"%(asctime)s version {__version__}\n%(message)s"))
            log.handle(record)
            log.close()


_HANDLER = _ErrorLog()


def keep_error_log() -> None:
    """From now on, the faults that any package logs go to the file."""
    FAULT_LOG.addHandler(_HANDLER)


def log_unexpected(error: BaseException) -> str:
    """Logs the error, and gives the sentence for the user."""
    keep_error_log()
    FAULT_LOG.error(trace_of(error))
    fault = f"That failed because of a fault in Catalog Explorer ({type(error).__name__})"
    file = error_log_file()
    return f"{fault}; to report it, send the file {file}" if file.exists() else f"{fault}."
