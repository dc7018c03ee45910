"""Counts that carry labels, which must not be read by their order."""

from collections.abc import Iterable


def labelled_items(counts: object) -> Iterable[tuple[object, object]] | None:
    """The labels and values of a mapping, a Series, a named tuple or a record of NumPy; None for anything else."""
    if hasattr(counts, "items"):
        items: Iterable[tuple[object, object]] = counts.items()
        return items
    names = getattr(counts, "_fields", None) or getattr(getattr(counts, "dtype", None), "names", None)
    return zip(names, counts, strict=False) if names else None  # type: ignore[call-overload]
