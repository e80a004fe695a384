"""Runs a program as Windows runs one that has no console: Python then sets its three streams to None."""

import subprocess
import sys


def run_without_streams(command, **options):
    """Gives its exit status."""
    if sys.platform == "win32":
        return subprocess.call(command, creationflags=subprocess.DETACHED_PROCESS, **options)
    return subprocess.call(["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", *command], **options)
