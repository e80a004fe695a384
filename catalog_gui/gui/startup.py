"""Says why no window can open, where Qt would abort. Imports no Qt, since that import is what may fail."""

import ctypes
import os
import sys

# What Qt loads on Linux, and the Debian or Ubuntu package that holds it.
_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def why_no_window(complaint: str) -> str:
    """One sentence, given what Qt itself said."""
    if sys.platform == "linux":
        if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
            return "There is no display to open a window on; `catalog-gui scan FOLDER` works without one."
        if missing := [name for name in _LIBRARIES if not _loads(name)]:
            packages = " ".join(_LIBRARIES[name] for name in missing)
            return (
                f"The window needs system libraries that are missing ({', '.join(missing)}); "
                f"on Debian or Ubuntu, run: sudo apt install {packages}"
            )
    return f"The window can't open: {' '.join(complaint.split()).rstrip('.')}."


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
