"""Python's answers are the command line's, field by field."""

import dataclasses
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from conftest import ROOT, Program

import zeckon

Keywords = dict[str, Any]

GAMES: list[Keywords] = [
    {},
    {},
    {"game": "tribonacci"},
    {"game": (2, 1)},
    {"game": "quilt"},
    {"game": "nonconstant"},
    {"recurrence": [1, 0, 1]},
    {"rules": ROOT / "examples/pell.toml"},
    {"game": "bergman"},
    {"variant": "ordered"},
    {"variant": "reversed"},
    {"variant": "accelerated"},
    {"variant": "black-hole:S4"},
    {"misere": True},
]
SEATINGS: list[Keywords] = [{}, {}, {"to_move": 2}, {"teams": "AAB", "to_move": 3}, {"players": 3}]
OWN_KEYWORDS: dict[str, list[Keywords]] = {
    "solve": [{}, {"stats": True}, {"double_check": True}, {"engine": "graph"}, {"engine": "reference", "threads": 1}],
    "estimate": [{"memory": "1G"}, {"memory": "1G", "ranks": 3}],
    "lengths": [{}, {"measure": "random"}, {"method": "moments"}, {"method": "count"}, {"count": "splits"}],
    "simulate": [{"samples": 200, "seed": 5}, {"samples": 50, "count": "combines"}, {"strategy": "split-smallest"}],
    "census": [{}, {"by": "depth"}, {"by": "pieces"}, {"by": "layer"}],
    "analyze": [{}, {"engine": "sweep"}],
}
DRAWS = 30


def assert_same(result: object, record: dict[str, Any]) -> None:
    fields = vars(result)
    assert set(record) <= set(fields)
    for name, value in fields.items():
        expected = record.get(name)
        if isinstance(value, zeckon.Results):
            assert_all_same(value, expected)
        elif isinstance(value, int) and isinstance(expected, str):
            assert str(value) == expected, name
        elif name not in ("seconds", "free_bytes"):
            assert (value, type(value)) == (expected, type(expected)), name


def assert_all_same(results: object, records: list[dict[str, Any]] | None) -> None:
    assert records is not None
    for result, record in zip(results if isinstance(results, list) else [results], records, strict=True):
        assert_same(result, record)


def drawn(draw: random.Random, own_keywords: list[Keywords]) -> tuple[int, Keywords]:
    game = draw.choice(GAMES)
    grows_fast = game in ({"game": "bergman"}, {"variant": "ordered"})
    return draw.randint(1, 9 if grows_fast else 36), game | draw.choice(SEATINGS) | draw.choice(own_keywords)


def compare_draws(name: str, own_keywords: list[Keywords], compare: Callable[[int, Keywords], bool]) -> None:
    """`compare` tells whether the request had an answer."""
    draw = random.Random(name)
    answered = [compare(*drawn(draw, own_keywords)) for _ in range(DRAWS)]
    assert sum(answered) > DRAWS / 2


@pytest.mark.parametrize("command", OWN_KEYWORDS)
def test_seeded_requests_are_answered_or_refused_alike(program: Program, command: str) -> None:
    def compare(n: int, keywords: Keywords) -> bool:
        records = program(command, n, **keywords)
        if records is None:
            with pytest.raises(zeckon.RequestError):
                getattr(zeckon, command)(n, **keywords)
            return False
        assert_all_same(getattr(zeckon, command)(n, **keywords), records)
        return True

    compare_draws(command, OWN_KEYWORDS[command], compare)


def test_seeded_lists_of_positions_are_the_same(program: Program) -> None:
    def compare(n: int, keywords: Keywords) -> bool:
        records = program("positions", n, **keywords)
        asked = keywords.pop("values", [])
        values = ["layer", "mover_wins", *asked]
        if records is None:
            with pytest.raises(zeckon.RequestError):
                zeckon.positions(n, values=values, **keywords)
            return False
        expected = [list(record.values())[list(record).index("s1") :] for record in records]
        assert zeckon.positions(n, values=values, **keywords).tolist() == expected
        return True

    own = [{}, {"only": "losing"}, {"only": "terminal"}, {"where": ["s1<=3", "layer>1"]}, {"slice": "s3,s2"}]
    compare_draws("positions", [*own, {"values": ["grundy", "depth", "pieces"]}], compare)


def test_a_count_of_286_digits_is_exact(program: Program) -> None:
    found = zeckon.lengths(start="1^197 3", method="count")
    assert len(str(found.games)) == 286
    assert_all_same(found, program("lengths", start="1^197 3", method="count"))
    assert found.to_pandas()["games"].tolist() == [found.games]


def test_lists_come_in_the_order_asked(program: Program) -> None:
    totals = [30, 2, 30, 7]
    assert_all_same(zeckon.solve(totals, teams="all:4"), program("solve", *totals, teams="all:4"))
    assert_all_same(zeckon.solve(9, players=range(2, 5)), program("solve", 9, players="2..4"))
    assert_all_same(zeckon.solve(start="1^3 2 5^2", stats=True), program("solve", start="1^3 2 5^2", stats=True))
    assert isinstance(zeckon.solve([9]), list)
    assert isinstance(zeckon.solve(9, teams=["AB"]), list)


def test_the_other_commands_agree(program: Program) -> None:
    assert_all_same(zeckon.threshold(40, game=(2, 1)), program("threshold", up_to=40, game=(2, 1)))
    assert_all_same(zeckon.threshold(20, players=[3, 4]), program("threshold", up_to=20, players=[3, 4]))
    assert_all_same(zeckon.theorems(10), program("theorems", up_to=10))
    assert_all_same(zeckon.rules(12, game="quilt"), program("rules", 12, game="quilt"))
    assert_all_same(zeckon.devices(), program("devices"))


@pytest.mark.parametrize("keywords", [{"game": "quilt"}, {"teams": "ABBC"}, {"recurrence": [2, 1]}, {"misere": True}])
def test_a_theorem_is_the_same(program: Program, keywords: Keywords) -> None:
    theorem = zeckon.prove(20, **keywords)
    assert bool(theorem) == theorem.proved
    assert (theorem.proof is None) == (theorem.proof_positions is None)
    assert_all_same(dataclasses.replace(theorem, proof=None), program("prove", up_to=20, **keywords))


def test_a_proof_is_written_where_it_harms_no_file(program: Program, tmp_path: Path) -> None:
    certificate = tmp_path / "proofs.json"
    theorems = zeckon.prove(players=[2, 3], certificate=certificate)
    assert "That contradicts" in theorems[0].proof
    assert [record["winner"] for record in program("verify", certificate)] == [2, 0]

    rules = tmp_path / "rules.toml"
    rules.write_bytes((ROOT / "examples/fibonacci.toml").read_bytes())
    with pytest.raises(zeckon.RequestError, match="is a rule file"):
        zeckon.prove(rules=rules, certificate=rules)
    with pytest.raises(zeckon.RequestError, match="share a file"):
        zeckon.prove(certificate=tmp_path / "y.partial", lean=tmp_path / "y")
    with pytest.raises(zeckon.FileError, match="no proof was found"):
        zeckon.prove(5, certificate=certificate)
    assert len(certificate.read_text().splitlines()) == 2


@pytest.mark.parametrize("n", range(2, 14))
def test_a_fixed_strategy_has_the_same_refutation(program: Program, n: int) -> None:
    [record] = program("solve", n, strategy="any,split-smallest")
    line = zeckon.refute(n, strategy="split-smallest", seat=2)
    assert (line and ", ".join(line)) == record["refutation"]


def test_the_shaders_run_from_python() -> None:
    assert zeckon.devices(), "these tests need an adapter, as tests/run.sh provides"
    on_gpu = zeckon.solve(60, engine="graph", device="gpu:0")
    assert on_gpu.device.startswith("gpu")
    assert on_gpu.losing_positions == zeckon.solve(60, device="cpu").losing_positions
    assert zeckon.lengths(40, device="gpu:0").histogram == zeckon.lengths(40, device="cpu").histogram
