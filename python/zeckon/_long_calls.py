"""Calls that may be stopped before their end, and then lose nothing that they had finished."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import NoReturn

from zeckon import _native
from zeckon._progress import LOG, watched
from zeckon._record import Kind, Results, read_one

ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGXCPU")
"""Those by which a scheduler or a closing terminal ends a run, or warns of its end."""


def _exit(number: int, _frame: object) -> NoReturn:
    raise SystemExit(128 + number)


@contextmanager
def _exiting_at_signals() -> Iterator[None]:
    """Has a signal that would kill the process raise SystemExit instead, so that the work can save its checkpoint."""
    numbers = []
    if threading.current_thread() is threading.main_thread():
        known = [getattr(signal, name) for name in ENDING_SIGNALS if hasattr(signal, name)]
        numbers = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in numbers:
            signal.signal(number, _exit)
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _search(kind: type[Kind], command: str, keywords: dict[str, object]) -> tuple[Results[Kind], bool]:
    """An exception that ends the call gets the finished results, as its attribute `results`."""
    finished: Results[Kind] = Results()
    call = partial(_native.search, command, lambda fields: finished.append(read_one(kind, fields)))
    try:
        with nullcontext() if keywords.get("checkpoint") is None else _exiting_at_signals():
            is_one = watched(call, **keywords)
    except BaseException as error:
        vars(error)["results"] = finished
        if finished:
            LOG.warning("the exception keeps what was finished as `results`; at a prompt, see sys.last_value.results")
        raise
    return finished, is_one


def search_list(kind: type[Kind], command: str, /, **keywords: object) -> Results[Kind]:
    """All results of a call."""
    return _search(kind, command, keywords)[0]


def search(kind: type[Kind], command: str, /, **keywords: object) -> Kind | Results[Kind]:
    """One result or a list, as the call asked."""
    results, is_one = _search(kind, command, keywords)
    return results[0] if is_one else results
