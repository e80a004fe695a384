"""The one trick that is played on a library for speed.

The first time that pyarrow makes an array, it imports pandas to see whether it was given a Series. That
takes 0.2 s, about as long as the rest of a preview, and only a few formats need pandas.
"""

import sys
import threading


class _NoPandas:
    """A None in `sys.modules` won't do: compiled code takes it for the module."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas" and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name)


def keep_arrow_from_importing_pandas() -> None:
    """Its import fails once, and pyarrow notes that. pandas can be imported later, and converts as usual."""
    import pyarrow

    sys.meta_path.insert(0, refusal := _NoPandas())
    try:
        pyarrow.array([])
    finally:
        sys.meta_path.remove(refusal)
