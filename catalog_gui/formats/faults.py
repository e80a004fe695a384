"""Tells a file's fault from ours.

A reader turns its library's errors into `Unreadable` where it calls the library. Whatever else it raises is
a fault of this program.
"""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from catalog_gui.model.errors import ProgramFault, Unreadable, UserError, trace_of
from catalog_gui.model.files import FailureCode
from catalog_gui.sources.source import cause_of


def as_unreadable(error: Exception) -> Unreadable:
    """What to tell of an error that came out of a reader."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, OSError):
        return Unreadable(cause_of(error), code=FailureCode.PASSING)
    if isinstance(error, MemoryError):
        return Unreadable("it needs more memory than there is", code=FailureCode.PASSING)
    return ProgramFault(type(error).__name__, trace_of(error))


def is_a_slip(error: BaseException) -> bool:
    """Whether it is a mistake in our own code, for a reader that must catch all its library's errors."""
    if not isinstance(error, AssertionError | AttributeError | ImportError | NameError | TypeError):
        return False
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    return str(innermost.f_globals.get("__name__")).startswith("catalog_gui.")


@contextmanager
def failing_clearly() -> Iterator[None]:
    """Only `Unreadable` and `UserError` come out. Pass the first to `log_fault`, in the user's process."""
    try:
        yield
    except (Unreadable, UserError):
        raise
    except Exception as error:
        raise as_unreadable(error) from error
