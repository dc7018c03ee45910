"""Calls that last: other threads run, progress shows, and Ctrl-C ends them."""

import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from conftest import Program

import zeckon
from zeckon import _progress

ENDLESS: dict[str, Callable[[], object]] = {
    "solve": lambda: zeckon.solve([700] * 10**5, device="cpu"),
    "small solves": lambda: zeckon.solve([250] * 10**5, device="cpu"),
    "estimate": lambda: zeckon.estimate([900] * 10**5),
    "lengths": lambda: zeckon.lengths([150] * 10**5, device="cpu"),
    "simulate": lambda: zeckon.simulate(10**4, samples=10**12, device="cpu"),
    "census": lambda: zeckon.census([200] * 10**5, device="cpu"),
    "fixed strategy": lambda: zeckon.refute(10**8, strategy="combine-largest", seat=2),
    "function": lambda: zeckon.refute(10**8, strategy=lambda _, options: options[-1], seat=2),
}


@contextmanager
def ended_by_ctrl_c() -> Iterator[pytest.ExceptionInfo[KeyboardInterrupt]]:
    """The signal's thread can run only if the call lets go of the interpreter's lock."""
    timer = threading.Timer(0.7, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt) as raised:
            yield raised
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


def test_ctrl_c_and_the_time_limit_keep_the_finished_results() -> None:
    totals = [10, *[700] * 1000]
    with ended_by_ctrl_c() as raised:
        zeckon.solve(totals, device="cpu")
    assert raised.value.results[0].positions == 22
    for call, keywords in [(zeckon.solve, {"n": totals}), (zeckon.lengths, {"n": [10, *[150] * 1000]})]:
        with pytest.raises(zeckon.TimeLimitError) as late:
            call(**keywords, device="cpu", time_limit=timedelta(seconds=1))
        assert late.value.results[0].n == 10


def test_an_interrupted_threshold_keeps_the_range_that_it_searched() -> None:
    with ended_by_ctrl_c() as raised:
        zeckon.threshold(600, device="cpu")
    assert all(0 < found.n == found.checked_up_to < 600 for found in raised.value.results)
    assert len(raised.value.results) == 1


def test_results_that_outgrow_the_memory_are_kept_as_far_as_they_go() -> None:
    with pytest.raises(zeckon.TooBigError) as raised:
        zeckon.lengths([30] * 2000, memory="20M", threads=1)
    assert 100 < len(raised.value.results) < 2000
    least = zeckon.estimate(60, threads=1, memory="1M").graph_bytes
    assert zeckon.solve(60, engine="graph", device="cpu", threads=1, memory=least).winner == 2


def test_a_checkpoint_of_the_program_serves_python(program: Program) -> None:
    records = program("solve", "2..40", checkpoint="shared")
    resumed = zeckon.solve(range(2, 51), checkpoint="shared")
    assert [solution.seconds for solution in resumed[:39]] == [record["seconds"] for record in records]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_schedulers_signal_saves_the_checkpoint(number: int) -> None:
    script = f"""
import signal, zeckon
from zeckon import _progress

def signal_after_a_layer(_display, _stage, done, _share):
    if done:
        signal.raise_signal({int(number)})

_progress.Display.show = signal_after_a_layer
zeckon.solve(750, checkpoint="saved", checkpoint_every="1-00:00:00", device="cpu")
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 128 + number
    assert list(Path("saved").glob("*.state"))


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
