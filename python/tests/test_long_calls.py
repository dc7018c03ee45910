"""Calls that last: other threads run, progress shows, and Ctrl-C ends them."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pytest

import zeckon
from zeckon import _progress

ENDLESS: dict[str, Callable[[], object]] = {
    "solve": lambda: zeckon.solve([700] * 10**5, device="cpu"),
    "small solves": lambda: zeckon.solve([250] * 10**6, device="cpu"),
    "estimate": lambda: zeckon.estimate([900] * 10**6),
    "lengths": lambda: zeckon.lengths([150] * 10**5, device="cpu"),
    "simulate": lambda: zeckon.simulate(10**4, samples=10**12, device="cpu"),
    "census": lambda: zeckon.census([200] * 10**5, device="cpu"),
    "fixed strategy": lambda: zeckon.refute(10**8, strategy="combine-largest", seat=2),
    "function": lambda: zeckon.refute(10**8, strategy=lambda _, options: options[-1], seat=2),
}


@contextmanager
def ended_by_ctrl_c() -> Iterator[None]:
    """The signal's thread can run only if the call lets go of the interpreter's lock."""
    timer = threading.Timer(0.7, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        # A signal that came after a failed test would end all the tests.
        timer.cancel()


@pytest.fixture(autouse=True)
def _ctrl_c_is_heard() -> None:
    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_ends_a_call_and_the_next_one_works(call: str) -> None:
    with ended_by_ctrl_c():
        ENDLESS[call]()
    assert zeckon.solve(100).positions == 97075


def test_a_checkpoint_keeps_what_was_found_before_ctrl_c(caplog: pytest.LogCaptureFixture) -> None:
    with ended_by_ctrl_c():
        zeckon.solve(range(1, 700), checkpoint="stopped", device="cpu")
    assert "the same job resumes" in caplog.text

    found = zeckon.solve(range(1, 9), checkpoint="whole")
    assert zeckon.solve(range(1, 9), checkpoint="whole") == found, "even the seconds are those of the first run"


@pytest.mark.parametrize("quiet", [False, True])
def test_progress_shows_unless_quiet(
    quiet: bool, capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    show = _progress.Display.show

    def show_once(display: _progress.Display, *progress: object) -> None:
        show(display, *progress)
        raise KeyboardInterrupt

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(_progress, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(_progress.Display, "show", show_once)
    with pytest.raises(KeyboardInterrupt):
        zeckon.simulate(10**4, samples=10**12, device="cpu", quiet=quiet)
    assert ("0%" in capsys.readouterr().err) != quiet
