"""Positions as NumPy arrays: counts on their way in, and planes on their way out."""

import operator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zeckon._errors import RequestError, TooBigError

Plane: TypeAlias = np.ma.MaskedArray[Any, np.dtype[np.bool_]]

MAX_COUNT = 10**9
"""No position has a larger total."""

MOST_CELLS = 10**8


def as_array(positions: ArrayLike) -> NDArray[Any]:
    """Whatever NumPy can make an array of."""
    try:
        return np.asarray(positions)
    except (TypeError, ValueError) as error:
        message = f"`position`: this is no array of counts: {error}"
        raise RequestError(message) from error


def rows_of_counts(counts: NDArray[Any], terms: int) -> NDArray[np.uint32]:
    """A copy of one row or of a table of them, with a column for each of so many terms. Counts left out are 0."""
    rows = np.atleast_2d(counts)
    if rows.ndim != 2 or rows.shape[1] > terms:
        message = f"`position`: an array of shape {counts.shape} does not have rows of up to {terms} counts"
        raise RequestError(message)
    if rows.dtype == object:
        # Sage's integers are such objects. Any other is refused below.
        with suppress(TypeError, OverflowError):
            rows = np.fromiter(map(operator.index, rows.flat), dtype=np.int64).reshape(rows.shape)
    if rows.size and rows.dtype.kind not in "iu":
        message = f"`position`: counts must be integers, not {rows.dtype}"
        raise RequestError(message)
    if rows.size and (rows.min() < 0 or rows.max() > MAX_COUNT):
        message = f"`position`: counts must be from 0 to {MAX_COUNT}, and these are from {rows.min()} to {rows.max()}"
        raise RequestError(message)
    padded = np.zeros((len(rows), terms), dtype=np.uint32)
    padded[:, : rows.shape[1]] = rows
    return padded


def plane_of(cells: NDArray[np.int64]) -> Plane:
    """The grid of rows that each have two counts, and whether the mover wins there."""
    first, second, mover_wins = cells.T
    shape = (int(first.max(initial=-1)) + 1, int(second.max(initial=-1)) + 1)
    if shape[0] * shape[1] > MOST_CELLS:
        message = f"this plane spans {shape[0]} by {shape[1]} cells; cut it down with `where`, or list its positions"
        raise TooBigError(message)
    plane: Plane = np.ma.masked_array(np.zeros(shape, dtype=np.bool_), mask=True, fill_value=False)
    plane[first, second] = mover_wins
    return plane
