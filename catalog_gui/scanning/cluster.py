"""The pool on a Dask cluster. Its workers need this program, and the root under the same name."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from catalog_gui.model.errors import UserError
from catalog_gui.scanning.pool import Result

_SECONDS_TO_CONNECT = 10


class ClusterPool:
    """Dask runs a dead worker's tasks again, but can't stop one that overruns: there is no time limit."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UserError("--scheduler needs Dask; install this program with its cluster extra.") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client: Any = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError):
            raise UserError(f"No Dask scheduler answers at {address}; check the address.") from None
        try:
            self._client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except TimeoutError:
            self._client.close()
            raise UserError(f"The Dask scheduler at {address} has no workers; start some.") from None
        self.workers: int = sum(self._client.nthreads().values())
        self._address = address

    def submit(self, task: Callable[[], Result], seconds: float) -> Future[Result]:
        outcome: Future[Result] = Future()
        self._client.submit(task, pure=False).add_done_callback(lambda done: self._relay(done, outcome))
        return outcome

    def stop(self) -> None:
        self._client.close()

    def _relay(self, done: Any, outcome: Future[Result]) -> None:
        from distributed import KilledWorker

        try:
            outcome.set_result(done.result())
        except (KilledWorker, UserError) as error:
            outcome.set_exception(error)
        except BaseException as error:  # The cluster's fault, so no file is blamed for it.
            cause = f"{type(error).__name__}; check that it runs this version of Catalog Explorer"
            outcome.set_exception(UserError(f"The cluster at {self._address} failed with {cause}."))
