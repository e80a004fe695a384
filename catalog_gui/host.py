"""Evens out what differs among systems. Importing the package does it, so it holds in every worker too."""

import os
import sys

_SYSTEM_TIME_ZONES = "/usr/share/zoneinfo"
_OPEN_FILES = 10_240  # The most that every macOS allows.


def prepare_process() -> None:
    _fill_in_streams()
    _load_condas_cpp_runtime()
    _name_time_zones()
    _allow_open_files()


def _fill_in_streams() -> None:
    """A program with no console has none. In this order each gets its own number, which no pipe may take."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(nowhere, True)
            setattr(sys, name, os.fdopen(nowhere, mode, encoding="utf-8", closefd=False))


def _load_condas_cpp_runtime() -> None:
    """The first one loaded serves all. A wheel loads the system's, perhaps too old for conda's SQLite."""
    if sys.platform == "linux" and os.path.isdir(os.path.join(sys.base_prefix, "conda-meta")):
        import ctypes
        from glob import escape, glob

        places = (f"{escape(sys.base_prefix)}/lib", "/usr/lib*", "/usr/lib/*")
        found = [file for place in places for file in glob(f"{place}/libstdc++.so.6.0.??")]
        if (newest := max(found, key=os.path.basename, default="")).startswith(
            f"{sys.base_prefix}/lib/libstdc"
        ):
            ctypes.CDLL(newest)


def _name_time_zones() -> None:
    """ORC's library reads no timestamp without them, and Windows has none."""
    if "TZDIR" not in os.environ and not os.path.isdir(_SYSTEM_TIME_ZONES):
        import tzdata

        os.environ["TZDIR"] = os.path.join(tzdata.__path__[0], "zoneinfo")


def _allow_open_files() -> None:
    """macOS starts a program with 256, and each mapped piece of a loaded table takes one."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _OPEN_FILES)
        if now != resource.RLIM_INFINITY and now < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
