"""Tables, arrays of positions, and planes."""

import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, Program

import zeckon


def test_a_saved_table_has_the_bytes_of_the_programs(program: Program) -> None:
    program("solve", 60, teams="AAB", save="theirs.zkt")
    zeckon.table(60, teams="AAB").save("ours.zkt")
    zeckon.solve([59, 60], teams="AAB", save="n{n}.zkt")
    assert Path("ours.zkt").read_bytes() == Path("n60.zkt").read_bytes() == Path("theirs.zkt").read_bytes()

    opened = zeckon.Table("ours.zkt")
    opened.save("ours.zkt")
    assert (opened.n, opened.seats, opened.terms) == (60, "AAB", [1, 2, 3, 5, 8, 13, 21, 34, 55])
    assert zeckon.Table("ours.zkt").verify() == len(opened) == zeckon.estimate(60).positions
    assert opened.verify(sample=10) == 10


@pytest.mark.parametrize("path", sorted((ROOT / "tests/fixtures").glob("*.zkt")), ids=lambda path: path.name)
def test_tables_of_every_version_open_whole(path: Path) -> None:
    opened = zeckon.Table(path)
    assert opened.verify() == len(opened.positions())


@pytest.mark.parametrize("game", [{}, {"teams": "AABC"}, {"game": "quilt"}, {"variant": "reversed", "misere": True}])
def test_an_array_of_queries_is_answered_as_each_alone(game: dict[str, object]) -> None:
    solved = zeckon.table(40, **game)
    listed = np.random.default_rng(1).permutation(solved.positions(values="mover_wins", to_move=2))
    counts = listed[:, :-1]
    expected = listed[:, -1].astype(bool).tolist()
    assert solved.mover_wins(counts, to_move=2).tolist() == expected
    assert solved.mover_wins(np.asfortranarray(counts, dtype=np.uint8), to_move=2).tolist() == expected

    texts = ["counts:" + ",".join(map(str, row)) for row in counts[:50]]
    assert solved.mover_wins(texts, to_move=2).tolist() == expected[:50]
    assert [solved.mover_wins(row, to_move=2) for row in counts[:50]] == expected[:50]
    assert [solved.analyze(text, to_move=2).mover_wins for text in texts] == expected[:50]


def test_counts_that_are_left_out_are_zero() -> None:
    solved = zeckon.table(100)
    assert solved.mover_wins([98, 1]) is True
    assert solved.mover_wins([100]) is solved.mover_wins(np.int64(100)) is False
    assert solved.mover_wins([100] + [0] * 20) is False
    assert solved.mover_wins(np.zeros((0, 10))).shape == (0,)


def test_a_position_may_be_written_in_any_form_in_any_call() -> None:
    class Integer(int):
        """NumPy keeps it as an object, when told to."""

    solved = zeckon.table(20)
    as_objects = np.array([Integer(18), Integer(1)], dtype=object)
    for position in [[18, 1], (18, 1, 0), np.array([18, 1, 0, 0, 0, 0]), as_objects, {2: 1, 1: 18}]:
        assert solved.mover_wins(position) is True
        assert solved.analyze(position).start == zeckon.solve(start=position).start == "1^18 2"
    with pytest.raises(zeckon.RequestError, match="ordered game"):
        zeckon.analyze([1, 2, 1], variant="ordered")


@pytest.mark.parametrize(
    "position",
    [
        "1^9",
        [[10], [9]],
        [[12, -1]],
        [[10 + 2**32]],
        [10.5],
        [[10] + [0] * 4 + [1]],
        [[10], [8, 1]],
        [[[10]]],
        None,
        {10},
    ],
)
def test_a_query_that_is_no_position_of_the_table_is_refused(position: object) -> None:
    with pytest.raises(zeckon.RequestError, match="`position`"):
        zeckon.table(10).mover_wins(position)


def test_a_plane_has_a_cell_for_each_of_its_positions() -> None:
    solved = zeckon.table(50)
    plane = zeckon.slice(50, "s3,s2", where="s4=2")
    assert plane.tolist() == solved.slice(("s3", "s2"), where="s4=2").tolist()
    assert plane.shape == (14, 21)
    assert plane.filled().sum() == plane.sum()
    for (threes, twos), is_masked in np.ndenumerate(plane.mask):
        ones = 40 - 2 * twos - 3 * threes
        assert is_masked == (ones < 0)
        assert is_masked or plane[threes, twos] == solved.mover_wins([ones, twos, threes, 2])
    assert zeckon.slice(50, where="s4=11").shape == (0, 0)


def test_a_cell_that_is_no_position_passes_for_neither_kind() -> None:
    plane = zeckon.slice(6)
    for losing in [~plane, np.logical_not(plane), plane == 0, plane != 1, plane < 1, plane ^ True, 1 - plane, ~plane.T]:
        assert np.count_nonzero(losing) == losing.sum() == losing.filled(False).sum() == 3
    assert np.count_nonzero(plane) == np.count_nonzero(~~plane) == 4
    assert np.ma.is_masked(plane[3, 2])
    with pytest.raises(zeckon.RequestError, match="no position"):
        bool(plane[3, 2])
    with pytest.raises(zeckon.RequestError, match="no position"):
        sum(not cell for cell in plane.flat)
    assert np.count_nonzero(plane >= 0) == 7
    assert "--" in repr(plane)
    assert pickle.loads(pickle.dumps(plane)).tolist() == plane.tolist()


def test_the_bergman_game_takes_its_own_rows() -> None:
    solved = zeckon.table(6, game="bergman")
    for row in solved.positions(values="mover_wins")[:20]:
        assert zeckon.analyze(row[:-1], game="bergman").mover_wins == solved.analyze(row[:-1]).mover_wins == row[-1]


def test_a_table_survives_pickling() -> None:
    solved = zeckon.table(30, teams="AAB")
    copy = pickle.loads(pickle.dumps(solved))
    assert (repr(copy), copy.verify()) == (repr(solved), len(solved))


def test_a_table_replaces_no_rule_file_and_a_damaged_one_no_table() -> None:
    rules = (ROOT / "examples/pell.toml").read_text()
    Path("r10.toml").write_text(rules)
    for save in [
        lambda: zeckon.solve(10, rules="r10.toml", save="r10.toml"),
        lambda: zeckon.solve([10], rules="r10.toml", save="r{n}.toml"),
        lambda: zeckon.table(10, rules="r10.toml").save("r10.toml"),
    ]:
        with pytest.raises(zeckon.RequestError, match="is a rule file"):
            save()
    assert Path("r10.toml").read_text() == rules

    zeckon.solve(60, save="good.zkt")
    content = bytearray(Path("good.zkt").read_bytes())
    content[-50] ^= 1
    Path("damaged.zkt").write_bytes(content)
    with pytest.raises(zeckon.DamagedError):
        zeckon.Table("damaged.zkt").save("good.zkt")
    zeckon.Table("good.zkt").verify()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_share_a_table_and_solve_on_their_own() -> None:
    solved = zeckon.table(90)
    losing = zeckon.solve(90).losing_positions

    def check() -> None:
        assert all(len(solved.positions(only="losing")) == losing for _ in range(5))
        assert zeckon.solve(90, engine="graph").losing_positions == losing
        assert zeckon.lengths(30).games == sum(length.count for length in zeckon.lengths(30).histogram)

    children = [multiprocessing.get_context("fork").Process(target=check, daemon=True) for _ in range(3)]
    for child in children:
        child.start()
    for child in children:
        child.join(timeout=300)
        assert child.exitcode == 0
