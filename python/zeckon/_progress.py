"""What is shown while a call runs: a progress bar, and notes."""

import logging
import sys
import time
from collections.abc import Callable, Hashable
from contextlib import closing
from typing import NoReturn, TypeVar

from tqdm import tqdm

from zeckon._errors import RequestError

Answer = TypeVar("Answer")

PATIENCE_SECONDS = 0.5
"""Work that ends sooner shows no bar."""

LOG = logging.getLogger("zeckon")


class Display:
    """The compiled part calls it on the caller's thread, about ten times a second."""

    def __init__(self, *, quiet: bool) -> None:
        self._is_hidden = quiet or not _is_watched()
        self._began = time.monotonic()
        self._stage: tuple[str, bool] | None = None
        self._bar: tqdm[NoReturn] | None = None

    def show(self, stage: str, done: int, share: float | None) -> None:
        """So many units of a stage are done, which are this share of its work if that is known."""
        if self._is_hidden or time.monotonic() - self._began < PATIENCE_SECONDS:
            return
        has_end = share is not None
        reached = done if share is None else min(share, 1.0)
        # Threads report out of order, so only a long way back is a new pass.
        if self._bar is None or self._stage != (stage, has_end) or reached < self._bar.n / 2:
            self.close()
            self._stage = (stage, has_end)
            self._bar = _new_bar(stage, reached, has_end=has_end)
        self._bar.update(max(reached - self._bar.n, 0))

    def note(self, message: str) -> None:
        """Tells something that the user would want to know."""
        self.close()
        LOG.warning("%s", message)

    def close(self) -> None:
        """Takes the bar away."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def _is_watched() -> bool:
    """Whether a person sees standard error: at a terminal, or in a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _new_bar(stage: str, reached: float, *, has_end: bool) -> "tqdm[NoReturn]":
    layout = "{desc} |{bar}| {percentage:.0f}%  {remaining} left" if has_end else "{desc} {n:,}"
    return tqdm(desc=stage, total=1 if has_end else None, initial=reached, bar_format=layout, miniters=0, leave=False)


def watched(call: Callable[[dict[str, object], Display], Answer], /, **keywords: object) -> Answer:
    """Makes a call of the compiled part, with a display unless `quiet` is among the keywords."""
    quiet = keywords.pop("quiet", None)
    if not isinstance(quiet, Hashable) or quiet not in (None, False, True):
        message = f"`quiet`: {quiet!r} is not True or False"
        raise RequestError(message)
    with closing(Display(quiet=bool(quiet))) as display:
        return call(keywords, display)
