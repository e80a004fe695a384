from catalog_gui.model.files import Failure, FailureKind


class UserError(Exception):
    """The job can't be done. The message is one sentence: the thing, the cause and the way out."""


class WrongCall(UserError):
    """A bad option, setting or expression."""


class Unreadable(Exception):
    """One file gives no table. The reason is a clause about the file, and never quotes a cell."""

    def __init__(self, reason: str, kind: FailureKind = FailureKind.UNREADABLE) -> None:
        super().__init__(reason)
        self.failure = Failure(kind, reason)
