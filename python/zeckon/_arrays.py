"""Many positions at once, as rows of counts."""

import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zeckon._errors import RequestError

MAX_COUNT = 10**9
"""No position has a larger total."""


def as_array(positions: ArrayLike) -> NDArray[Any]:
    """Whatever NumPy can make an array of."""
    if np.ma.is_masked(positions):
        message = "`position`: some of these counts are masked"
        raise RequestError(message)
    try:
        return np.asarray(positions)
    except (TypeError, ValueError) as error:
        message = f"`position`: this is no array of counts: {error}"
        raise RequestError(message) from error


def _place_of(label: object, terms: Sequence[int | str]) -> int:
    """The index of the count that a column's label names: by its term, or as s1, s2 and so on."""
    name = str(label).strip().lower()
    if re.fullmatch("s[1-9][0-9]{0,5}", name):
        return int(name[1:]) - 1
    for place, term in enumerate(terms):
        if label == term or name == str(term):
            return place
    message = f"`position`: the column {name[:60]!r} is no count of this table; label each by its term, or s1, s2, ..."
    raise RequestError(message)


def _places(labels: Sequence[object], terms: Sequence[int | str]) -> list[int]:
    """The index of the count in each column. Plain columns are labelled 0, 1, 2 and so on."""
    plain = list(range(len(labels)))
    places = plain if list(labels) == plain else [_place_of(label, terms) for label in labels]
    if len(set(places)) < len(places):
        message = "`position`: two columns name the same count"
        raise RequestError(message)
    return places


def rows_of_counts(
    counts: NDArray[Any], labels: Sequence[object] | None, terms: Sequence[int | str]
) -> NDArray[np.uint32]:
    """A copy of one row or of a table of them, with a column for each of the terms. Counts left out are 0."""
    rows = np.atleast_2d(counts)
    if rows.ndim != 2:
        message = f"`position`: an array of shape {counts.shape} does not have rows of counts"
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
    padded = np.zeros((len(rows), len(terms)), dtype=np.uint32)
    for place, column in zip(_places(range(rows.shape[1]) if labels is None else labels, terms), rows.T, strict=True):
        if place < len(terms):
            padded[:, place] = column
        elif column.any():
            message = f"`position`: this table has the counts s1 to s{len(terms)}, so s{place + 1} must be 0"
            raise RequestError(message)
    return padded
