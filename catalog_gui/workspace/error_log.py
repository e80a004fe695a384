"""Our own faults go to a log file, so that users see a sentence and can still report them."""

import logging
from logging.handlers import RotatingFileHandler

from catalog_gui import __version__
from catalog_gui.workspace.user_data import data_folder

_LONGEST_LOG = 1_000_000


def log_unexpected(error: BaseException) -> str:
    """Logs the error, and gives the sentence for the user."""
    fault = f"That failed because of a fault in Catalog Explorer ({type(error).__name__})"
    file = data_folder() / "errors.log"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(file, "a", _LONGEST_LOG, 1, encoding="utf-8", errors="backslashreplace")
    except OSError:
        return f"{fault}."
    log.setFormatter(logging.Formatter(f"%(asctime)s version {__version__}"))
    log.handle(logging.makeLogRecord({"exc_info": (type(error), error, error.__traceback__)}))
    log.close()
    return f"{fault}; to report it, send the file {file}"
