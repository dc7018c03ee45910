"""The plane of a slice: a masked array in which a cell that is no position cannot pass for one."""

# These methods take and give whatever NumPy's do.
# ruff: noqa: ANN401

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zeckon._errors import RequestError, TooBigError

MOST_CELLS = 10**8


def _cleared(result: Any) -> Any:
    """`result`, with nothing under its mask, which much of NumPy ignores."""
    if isinstance(result, Plane):
        np.copyto(result.data, np.zeros((), result.dtype), where=np.ma.getmaskarray(result))
    return result


def _guarded(cell: Any) -> Any:
    """NumPy's own masked cell is false, and so would read as a losing position."""
    return Plane(np.False_, mask=True) if cell is np.ma.masked else cell


class _Cells(np.ma.core.MaskedIterator):
    def __next__(self) -> Any:
        return _guarded(super().__next__())

    def __getitem__(self, index: Any) -> Any:
        return _guarded(super().__getitem__(index))


class Plane(np.ma.MaskedArray):
    """True where the mover wins. A masked cell is no position, and holds False also after `~` or a comparison."""

    def __array_wrap__(self, *arguments: Any, **keywords: Any) -> Any:
        return _cleared(super().__array_wrap__(*arguments, **keywords))

    def __eq__(self, other: object) -> Any:
        return _cleared(super().__eq__(other))

    def __ne__(self, other: object) -> Any:
        return _cleared(super().__ne__(other))

    def __lt__(self, other: Any) -> Any:
        return _cleared(super().__lt__(other))

    def __le__(self, other: Any) -> Any:
        return _cleared(super().__le__(other))

    def __gt__(self, other: Any) -> Any:
        return _cleared(super().__gt__(other))

    def __ge__(self, other: Any) -> Any:
        return _cleared(super().__ge__(other))

    def __rsub__(self, other: Any) -> Any:
        return _cleared(super().__rsub__(other))

    def __getitem__(self, index: Any) -> Any:
        return _guarded(super().__getitem__(index))

    @property
    def flat(self) -> Any:
        return _Cells(self)

    @flat.setter
    def flat(self, values: Any) -> None:
        self.ravel()[:] = values

    def __bool__(self) -> bool:
        if self.size == 1 and np.ma.is_masked(self):
            message = "this cell of the plane is no position; test it with numpy.ma.is_masked first"
            raise RequestError(message)
        return super().__bool__()


def plane_of(cells: NDArray[np.int64]) -> Plane:
    """The grid of rows that each have two counts, and whether the mover wins there."""
    first, second, mover_wins = cells.T
    shape = (int(first.max(initial=-1)) + 1, int(second.max(initial=-1)) + 1)
    if shape[0] * shape[1] > MOST_CELLS:
        message = f"this plane spans {shape[0]} by {shape[1]} cells; cut it down with `where`, or list its positions"
        raise TooBigError(message)
    plane = Plane(np.zeros(shape, dtype=np.bool_), mask=True, fill_value=False)
    plane[first, second] = mover_wins
    return plane
