"""Arrow's errors, as ours."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa

from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureKind


@contextmanager
def damage_means(reason: str, unsupported: Mapping[str, str] = {}) -> Iterator[None]:
    """`unsupported` has other reasons, by words in Arrow's message, for sound files that it can't read."""
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        if isinstance(error, OSError) and error.errno:  # The disk's fault; Arrow's own have no number.
            raise
        for words, cause in unsupported.items():
            if words in str(error):
                raise Unreadable(cause, FailureKind.UNSUPPORTED) from error
        raise Unreadable(reason) from error
