"""The results of each call. Their attributes are the fields of the command line's records."""

from dataclasses import dataclass

from zeckon._record import Answer, Record, Results


@dataclass(frozen=True, kw_only=True, repr=False)
class Solution(Answer):
    """Who wins.

    `winner` is the number of a side (A = 1), or 0 for nobody. `shortest`, `longest`, `grundy` and `best_play_length`
    need stats=True, and `checked_by` and `unchecked` need double_check=True.
    """

    winner: int
    winner_name: str
    decomposition: str
    positions: int
    moves: int
    losing_positions: int | None
    terminal_positions: int | None
    shortest: int | None = None
    longest: int | None = None
    grundy: int | None = None
    best_play_length: int | None = None
    checked_by: str | None = None
    unchecked: str | None = None
    engine: str
    device: str
    devices: str | None
    threads: int | None
    seconds: float

    _MAIN = (
        *("winner", "winner_name", "positions", "moves", "losing_positions"),
        *("shortest", "longest", "grundy", "best_play_length", "checked_by", "unchecked"),
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class Estimate(Answer):
    """The size of a game, and the memory of each job on it. A size is None where no formula applies."""

    decomposition: str
    positions: int | None
    moves: int | None
    ranks: int
    sweep_bytes: float | None
    sweep_gpu_bytes: float | None
    graph_bytes: float | None
    graph_gpu_bytes: float | None
    reference_bytes: float | None
    exact_bytes: float | None
    float_bytes: float | None
    moments_bytes: float | None
    simulate_gpu_bytes: float | None
    rank_bytes: float | None
    rank_traffic_bytes: float | None
    sweep_obstacle: str | None
    ordered_bytes: float | None

    _MAIN = ("positions", "moves", "sweep_bytes", "graph_bytes", "exact_bytes", "moments_bytes", "ordered_bytes")


@dataclass(frozen=True, kw_only=True, repr=False)
class Bin(Record):
    """One length that occurs. Its `probability` is None if that is too small for a float."""

    length: int
    count: int | None = None
    probability: float | None
    log10_probability: float

    _MAIN = ("length", "count", "probability")


@dataclass(frozen=True, kw_only=True, repr=False)
class Distribution(Answer):
    """The lengths of all games.

    `games` needs the method "exact" or "count", the `histogram` "exact" or "float", and the moments any but "count".
    `win_probability` has, for each seat, the probability that its side wins.
    """

    measure: str
    method: str
    counted: str
    shortest: int
    longest: int
    games: int | None = None
    relative_error: float | None = None
    mean: float | None = None
    variance: float | None = None
    skewness: float | None = None
    excess_kurtosis: float | None = None
    kolmogorov: float | None = None
    win_probability: list[float] | None = None
    device: str
    devices: str | None
    seconds: float
    histogram: Results[Bin] | None = None

    _MAIN = ("measure", "counted", "shortest", "longest", "games", "mean", "variance", "skewness")
    _LIST = ("histogram", Bin)


@dataclass(frozen=True, kw_only=True, repr=False)
class Sample(Answer):
    """The lengths of games that were played out. `mean_error` is the standard error of their mean."""

    strategy: str
    counted: str
    samples: int
    seed: int
    sample_min: int
    sample_max: int
    mean: float
    mean_error: float | None
    variance: float
    skewness: float | None
    excess_kurtosis: float | None
    kolmogorov: float | None
    win_probability: list[float] | None
    device: str
    devices: str | None
    seconds: float
    histogram: Results[Bin]

    _MAIN = ("strategy", "counted", "samples", "sample_min", "sample_max", "mean", "mean_error", "variance")
    _LIST = ("histogram", Bin)


@dataclass(frozen=True, kw_only=True, repr=False)
class CensusClass(Answer):
    """The positions that have one `value` of the quantity `by`."""

    by: str
    value: int
    positions: int
    losing_positions: int

    _MAIN = ("by", "value", "positions", "losing_positions")


@dataclass(frozen=True, kw_only=True, repr=False)
class Choice(Record):
    """One legal move, and the position after it. `winner_after` is as Solution.winner."""

    move: str
    position: str
    winning_move: bool
    winner_after: int

    _MAIN = ("move", "position", "winning_move", "winner_after")


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Answer):
    """What is known of one position.

    In `line` no side gives up a win. `best_line` is the same if the winner is also known to hurry and the loser to
    stall, and else None. `left_out` says which values were not found, and why.
    """

    mover_wins: bool
    winner: int
    grundy: int | None
    moves_to_end: int | None
    best_line: list[str] | None
    line: list[str]
    left_out: str | None
    options: Results[Choice]

    _MAIN = ("mover_wins", "winner", "grundy", "moves_to_end", "left_out")
    _LIST = ("options", Choice)


@dataclass(frozen=True, kw_only=True, repr=False)
class Threshold(Answer):
    """Where a game's outcome last changes, as far as it was searched.

    It is `settled` only if the search reached the bound of a theorem that covers every larger n.
    """

    checked_up_to: int
    winner: int
    winner_name: str
    last_exception: int | None
    holds_from: int
    published_bound: int | None
    settled: bool
    finding: str

    _MAIN = ("winner_name", "finding", "published_bound")


@dataclass(frozen=True, kw_only=True, repr=False)
class Verdict(Answer):
    """What a search makes of a published claim. `holds` is None if the search did not reach it."""

    claim: str
    source: str
    claimed_from: int | None
    checked_up_to: int
    holds: bool | None
    holds_from: int | None
    counterexample: str | None

    _MAIN = ("claim", "claimed_from", "holds", "holds_from", "checked_up_to", "counterexample")


@dataclass(frozen=True, kw_only=True, repr=False)
class Rule(Answer):
    """A move that is in play. Its `kind` is "combine" or "split", or None if it is neither or both."""

    terms: str
    move: str
    kind: str | None
    last_resort: bool

    _MAIN = ("move", "kind", "last_resort")


@dataclass(frozen=True, kw_only=True, repr=False)
class Adapter(Record):
    """A GPU, or a software driver. device=f"gpu:{index}" takes it."""

    version: str
    index: int
    adapter: str
    backend: str
    driver: str
    software: bool
    binding_bytes: int
    memory_bytes: int | None
    free_bytes: int | None

    _MAIN = ("index", "adapter", "backend", "driver", "software", "memory_bytes")
