"""A bound on processor time, for work whose cost no count foresees."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from scanner.files import limits
from scanner.model.errors import LimitError

T = TypeVar("T")

_AGAIN_AFTER = 0.1
_ITEMS_IN_A_STEP = 500


class _OutOfTime(BaseException):
    """Not an Exception, so that what reports a crash and goes on does not catch it."""


class _Alarm:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.is_set = True

    def __call__(self, *_: object) -> None:
        if self.is_set:
            raise _OutOfTime


@contextmanager
def time_limit(
    work: str, name: str, resources: int = 0, advice: str = "", *, applies: bool = True
) -> Iterator[None]:
    """Ends the block with a LimitError for the file `name`. It holds only the main thread, on Unix."""
    if not (applies and _has_timer()):
        yield
        return
    alarm = _Alarm(limits.PROCESSOR_SECONDS + resources / limits.RESOURCES_PER_EXTRA_SECOND)
    handler = signal.signal(signal.SIGVTALRM, alarm)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, alarm.seconds, _AGAIN_AFTER)
    try:
        yield
    except _OutOfTime:
        alarm.is_set = False
        cause = f"{work} takes more than the limit of {alarm.seconds:.0f} seconds of processor time{advice}"
        raise LimitError(cause, name) from None
    finally:
        alarm.is_set = False
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)


def renew_time_limit() -> None:
    """Work that gets on starts afresh. So a large input passes, and one that stalls is soon refused."""
    if _has_timer() and isinstance(alarm := signal.getsignal(signal.SIGVTALRM), _Alarm):
        signal.setitimer(signal.ITIMER_VIRTUAL, alarm.seconds, _AGAIN_AFTER)


def renewing(items: Iterable[T]) -> Iterator[T]:
    """The items, with a fresh time limit for every few hundred."""
    for number, item in enumerate(items):
        if not number % _ITEMS_IN_A_STEP:
            renew_time_limit()
        yield item


def _has_timer() -> bool:
    return sys.platform != "win32" and threading.current_thread() is threading.main_thread()
