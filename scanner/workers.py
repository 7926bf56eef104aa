"""Spreading independent jobs over the machine's cores."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

_JOBS_WORTH_A_PROCESS = 6
_SHARES_FOR_A_PROCESS = 24
_MOST_PROCESSES_ON_ONE_GRAPH = 4
"""Each gets its own copy of the memory that it touches, and more would gain little."""

_inherited_jobs: Sequence[Callable[[], Any]] = ()


def run_all(jobs: Sequence[Callable[[], T]], processes: int | None = None) -> Generator[T, None, None]:
    """The results in the order of the jobs. Closing the generator cancels the rest."""
    workers = min(_allowed(processes), len(jobs) // _JOBS_WORTH_A_PROCESS)
    done = 0
    if workers > 1:
        for result in _forked(jobs, workers):
            done += 1
            yield result
    for job in jobs[done:]:
        yield job()


def run_on_one_graph(jobs: Sequence[Callable[[], T]], processes: int | None) -> Generator[T, None, None]:
    """The first job runs here, so that the others inherit the indexes that it builds."""
    yield from (job() for job in jobs[:1])
    yield from run_all(jobs[1:], min(_allowed(processes), _MOST_PROCESSES_ON_ONE_GRAPH))


def _allowed(processes: int | None) -> int:
    """Jobs are closures, so workers must be forked to inherit them. That is safe only on Linux, and alone."""
    if sys.platform != "linux" or _inherited_jobs or threading.active_count() > 1:
        return 1
    return processes or len(os.sched_getaffinity(0))


def _forked(jobs: Sequence[Callable[[], T]], workers: int) -> Iterator[T]:
    """Stops short if a worker is lost, or if a sandbox allows no processes or semaphores."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import current_process, get_context

    if current_process().daemon:  # the worker of a caller's own pool may have no children
        return
    share = max(1, len(jobs) // (workers * _SHARES_FOR_A_PROCESS))
    time_left = signal.getitimer(signal.ITIMER_VIRTUAL)
    try:
        with ProcessPoolExecutor(workers, get_context("fork"), _inherit, (jobs, time_left)) as pool:
            try:
                yield from pool.map(_run, range(len(jobs)), chunksize=share)
            finally:
                pool.shutdown(cancel_futures=True)
    except (BrokenProcessPool, OSError, NotImplementedError):
        return


def _inherit(jobs: Sequence[Callable[[], Any]], time_left: tuple[float, float]) -> None:
    global _inherited_jobs
    _inherited_jobs = jobs
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback
    # A fork keeps the handler of a time limit, but not its timer.
    signal.setitimer(signal.ITIMER_VIRTUAL, *time_left)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The worker of a scan that was killed would wait for jobs for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(index: int) -> Any:
    return _inherited_jobs[index]()


@contextmanager
def garbage_collection(*, enabled: bool) -> Iterator[None]:
    """A scan builds millions of objects that all stay alive, so collecting meanwhile is wasted work."""
    switch, was_enabled = {True: gc.enable, False: gc.disable}, gc.isenabled()
    switch[enabled]()
    try:
        yield
    finally:
        switch[was_enabled]()
