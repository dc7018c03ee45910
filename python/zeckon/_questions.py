"""The calls that answer with records, one for each command of the program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

from zeckon import _native
from zeckon._long_calls import search, search_list
from zeckon._progress import Display, watched
from zeckon._record import Results, read_list, read_one
from zeckon._results import (
    Adapter,
    Analysis,
    CensusClass,
    Distribution,
    Estimate,
    Rule,
    Sample,
    Solution,
    Threshold,
    Verdict,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from zeckon._options import (
        Board,
        GameOptions,
        LengthsOptions,
        Options,
        Resources,
        SimulateOptions,
        SolveOptions,
        Time,
        Whole,
    )


@overload
def solve(n: Iterable[Whole], **options: Unpack[SolveOptions]) -> Results[Solution]: ...
@overload
def solve(n: Whole | None = None, **options: Unpack[SolveOptions]) -> Solution: ...
def solve(n: Whole | Iterable[Whole] | None = None, **options: Unpack[SolveOptions]) -> Solution | Results[Solution]:
    """Finds who has a winning strategy, by searching every position.

    Several n give a list, in order. So do several seatings: teams=["AAB", "ABB"], teams="all:6:3" or players=[3, 4].
    The keywords are those of zeckon.Options, and:

    stats:        also find the shortest and longest game, the Grundy value and the length under best play
    double_check: solve again by the most different route that fits, and fail if the two disagree
    save:         write a Table to this path; with several n, it needs "{n}"

    For checkpoint, checkpoint_every and time_limit, see zeckon.LongRunOptions.

    >>> [solution.winner for solution in solve(range(4, 8), variant="reversed")]
    [1, 2, 1, 1]
    """
    return search(Solution, _native.solve, n=n, **options)


@overload
def estimate(n: Iterable[Whole], *, ranks: Whole = 1, **options: Unpack[Options]) -> Results[Estimate]: ...
@overload
def estimate(n: Whole | None = None, *, ranks: Whole = 1, **options: Unpack[Options]) -> Estimate: ...
def estimate(
    n: Whole | Iterable[Whole] | None = None, *, ranks: Whole = 1, **options: Unpack[Options]
) -> Estimate | Results[Estimate]:
    """Counts positions and moves, and sizes each job's memory, from formulas and without search.

    It also sizes a sweep on so many MPI `ranks`. Of zeckon.Options it takes all but the engine and the device.

    >>> estimate(200).positions
    5192004
    """
    return search(Estimate, _native.estimate, n=n, ranks=ranks, **options)


@overload
def lengths(n: Iterable[Whole], **options: Unpack[LengthsOptions]) -> Results[Distribution]: ...
@overload
def lengths(n: Whole | None = None, **options: Unpack[LengthsOptions]) -> Distribution: ...
def lengths(
    n: Whole | Iterable[Whole] | None = None, **options: Unpack[LengthsOptions]
) -> Distribution | Results[Distribution]:
    """Finds how long games last, by searching every position.

    Several n give a list. The keywords are those of zeckon.Options, and:

    measure:    "games" (the default) counts every sequence of moves once; under "random" all moves are equally likely
    method:     "exact" (the default for games), "float" (that for random), "moments" or "count"
    count:      what makes up a length: "moves" (the default), "splits", "combines", or one move such as "2+2->1+3"

    For checkpoint, checkpoint_every and time_limit, see zeckon.LongRunOptions.

    >>> lengths(4).histogram
    [Bin(length=2, count=1, probability=0.5),
     Bin(length=3, count=1, probability=0.5)]
    """
    return search(Distribution, _native.lengths, n=n, **options)


@overload
def simulate(n: Iterable[Whole], **options: Unpack[SimulateOptions]) -> Results[Sample]: ...
@overload
def simulate(n: Whole | None = None, **options: Unpack[SimulateOptions]) -> Sample: ...
def simulate(n: Whole | Iterable[Whole] | None = None, **options: Unpack[SimulateOptions]) -> Sample | Results[Sample]:
    """Plays games out, at random or by fixed strategies, for n far beyond search.

    Several n give a list. The keywords are those of zeckon.Options but the engine, time_limit, and:

    samples:  how many games; by default 1e8 / n, from 16 to 100000, or 1 if no seat plays at random
    seed:     the same seed gives the same games on every device; by default 0
    strategy: "random" (the default), "combine-largest", "split-largest", "combine-smallest" or "split-smallest";
              one for all, or a list of one for each seat
    count:    as for lengths

    >>> simulate(1000, strategy="combine-largest").sample_max
    998
    """
    return search(Sample, _native.simulate, n=n, **options)


def census(
    n: Whole | Iterable[Whole] | None = None,
    *,
    by: str = "grundy",
    time_limit: Time | None = None,
    **options: Unpack[Options],
) -> Results[CensusClass]:
    """Counts the positions, and the losing ones, `by` "grundy", "depth", "pieces" or "layer".

    The other keywords are time_limit and those of zeckon.Options.

    >>> census(100)[0].positions
    22854
    """
    return search_list(CensusClass, _native.census, n=n, by=by, time_limit=time_limit, **options)


def analyze(position: Board, **options: Unpack[Options]) -> Analysis:
    """Finds the outcome of every move from a position, and a line of play to the end.

    The keywords are those of zeckon.Options. For many positions of one n, ask a Table.

    >>> [option.move for option in analyze("1^3 2 5^2").options if option.winning_move]
    ['1+1->2']
    """
    return read_one(Analysis, watched(_native.analyze, position=position, **options))


def threshold(up_to: Whole, **options: Unpack[Options]) -> Threshold | Results[Threshold]:
    """Solves every n from 1 to `up_to`, and finds the last at which the outcome changes.

    Several seatings give a list, as for solve. Of zeckon.Options it takes all but start and to_move.

    >>> threshold(100, game=(2, 1)).finding
    'settled from 19 on'
    """
    return search(Threshold, _native.threshold, up_to=up_to, **options)


def theorems(up_to: Whole = 100, **options: Unpack[Resources]) -> Results[Verdict]:
    """Checks the published claims by search, and finds the n from which each holds as far as the search goes.

    The keywords are those of zeckon.Resources.
    """
    return search_list(Verdict, _native.theorems, up_to=up_to, **options)


def rules(n: Whole, **options: Unpack[GameOptions]) -> Results[Rule]:
    """Lists every move that is in play at n. The keywords are those of zeckon.GameOptions.

    >>> [rule.move for rule in rules(4)]
    ['1+1->2', '1+2->3', '2+2->1+3']
    """
    return read_list(Rule, _native.rules({"n": n, **options}))


def terms(n: Whole, **options: Unpack[GameOptions]) -> list[int | str]:
    """The terms in play at n, in the order of a position's counts. Those of the Bergman game are names, such as "p-2".

    >>> terms(20, game="tribonacci")
    [1, 2, 4, 7, 13]
    """
    return _native.terms({"n": n, **options})


def devices() -> Results[Adapter]:
    """Lists the GPU adapters of this machine."""
    return read_list(Adapter, _native.devices(Display(quiet=True)))
