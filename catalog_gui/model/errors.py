"""Two kinds of error: the world's, which get a sentence, and ours, which get a log."""

import logging
import traceback
from typing import Any

from catalog_gui.model.files import Failure, FailureCode, FailureKind

FAULT_LOG = logging.getLogger("catalog_gui.faults")

# Python words these from the names in our code. Any other error's words may quote a cell.
_ABOUT_CODE = (AttributeError, ImportError, NameError)


class UserError(Exception):
    """The job can't be done. The message is one sentence: the thing, the cause and the way out."""


class WrongCall(UserError):
    """A bad option, setting or expression."""


class OutOfReach(UserError):
    """Nothing in a bucket can be read just now."""


class Unreadable(Exception):
    """One file gives no table. The reason is a clause about the file, and never quotes a cell."""

    def __init__(
        self, reason: str, kind: FailureKind = FailureKind.UNREADABLE, code: FailureCode | None = None
    ) -> None:
        super().__init__(reason)
        self.failure = Failure(kind, reason, code)

    def __reduce__(self) -> tuple[Any, ...]:
        """It is sent between processes, whatever arguments a subclass takes."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class ProgramFault(Unreadable):
    """The file may be sound: our reader is at fault."""

    def __init__(self, error_name: str, trace: str) -> None:
        reason = f"a fault in Catalog Explorer ({error_name}) stopped its reading; see errors.log"
        super().__init__(reason, code=FailureCode.FAULT)
        self.trace = trace


def log_fault(error: Unreadable) -> None:
    """Logs it if it is ours."""
    if isinstance(error, ProgramFault):
        FAULT_LOG.error(error.trace)


def trace_of(error: BaseException) -> str:
    """Its traceback after those of its causes, with no cell value."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return "\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(each.__traceback__))
        + type(each).__name__
        + (f": {each}" if isinstance(each, _ABOUT_CODE) else "")
        for each in reversed(chain)
    )
