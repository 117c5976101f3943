"""Where chunks run when not in this process: a worker process, or a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import Any

from scorelens.metrics import UnavailableError


def _set_up_worker(niceness: int) -> None:
    import loky.process_executor

    # loky takes 300 MB of growth for a leak and restarts the worker, which would unload each new model.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    if hasattr(os, "nice"):
        os.nice(niceness)  # pages and raters come first


class Worker(Executor):
    """One spawned process, started on first use and replaced if it dies.

    It is loky's because multiprocessing would run the current Streamlit page again as the child's __main__.
    """

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._pool: Any = None
        self._lock = threading.Lock()

    def _start(self) -> Any:
        import loky

        return loky.ProcessPoolExecutor(1, initializer=_set_up_worker, initargs=(self._niceness,))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with self._lock:
            self._pool = self._pool or self._start()
            try:
                future: Future[Any] = self._pool.submit(fn, *args, **kwargs)
            except BrokenExecutor:
                self._pool = self._start()
                future = self._pool.submit(fn, *args, **kwargs)
            return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            if self._pool:
                self._pool.shutdown(wait=wait, kill_workers=True)
            self._pool = None


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """A Dask cluster as an executor. Its scheduler reruns the chunks of a worker that dies."""
    try:
        import distributed
    except ImportError:
        raise UnavailableError('A scheduler needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"No Dask scheduler answers at {address}. Start one, or leave the address out."
        ) from error
    with client:
        executor = client.get_executor(pure=False)
        executor.capacity = 2 * max(1, sum(client.nthreads().values()))  # chunks that a Run keeps in flight
        yield executor
