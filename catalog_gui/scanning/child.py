"""What every process that reads files has in common, whether it reads schemas or rows."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker

SPAWNING = multiprocessing.get_context("spawn")  # Forking a process that has threads is unsafe.


@contextmanager
def deaf_to_interrupts() -> Iterator[None]:
    """Workers inherit this, so Ctrl+C can't make one that is still starting print a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it would undo the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def become_worker() -> None:
    """From now on this process prints nothing, and ends when its parent does."""
    # Libraries print warnings about odd files; standard output is for the result alone.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    # pyarrow imports numpy, which would start a thread for each core, for algebra that no reader does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not (parent := multiprocessing.parent_process()):
        return
    if sys.platform == "linux":
        import fcntl

        # The closing of this pipe then sends SIGIO, which ends even a reader that holds the interpreter.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)

    def exit_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
