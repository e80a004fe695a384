"""The one trick that is played on a library for speed.

The first time that pyarrow makes an array, it imports pandas to see whether it was given a Series. That
takes 0.2 s, about as long as the rest of a preview, and only a few formats need pandas.
"""

import sys


def keep_arrow_from_importing_pandas() -> None:
    """For a worker, before it starts threads. pandas can be imported later, and converts as usual."""
    import pyarrow

    if "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]  # Its import fails, and pyarrow notes that.
        try:
            pyarrow.array([])
        finally:
            del sys.modules["pandas"]
