"""Python functions as strategies."""

import subprocess
import sys
import threading

import pytest

import zeckon
from zeckon import Move, Position


def first(_position: Position, options: list[Move]) -> Move:
    return options[0]


def test_a_refutation_is_a_whole_game_that_the_strategy_plays_and_loses() -> None:
    line = zeckon.refute(30, strategy=first, seat=2)
    here = zeckon.analyze(30)
    for turn, played in enumerate(line):
        moves = [option.move for option in here.options]
        assert turn % 2 == 0 or played == moves[0]
        here = zeckon.analyze(here.options[moves.index(played)].position)
    assert not here.options
    assert len(line) % 2 == 1


@pytest.mark.parametrize(("teams", "seats"), [("AB", [2]), ("AAB", [1, 2]), ("ABB", [2, 3])])
def test_perfect_play_cannot_be_refuted(teams: str, seats: list[int]) -> None:
    solved = zeckon.table(25, teams=teams)
    side = "AB".index(teams[seats[0] - 1]) + 1
    asked = []

    def perfect(position: Position, options: list[Move]) -> Move:
        asked.append(position)
        assert threading.current_thread() is threading.main_thread()
        return next(move for move in options if solved.analyze(move.position).winner == side)

    assert zeckon.refute(25, teams=teams, strategy=perfect, seat=seats) is None
    assert len(set(asked)) == len(asked)
    assert {position.to_move for position in asked} == set(seats)


def test_a_strategy_may_answer_with_a_name_or_an_index() -> None:
    line = zeckon.refute(20, strategy=lambda _, options: options[-1], seat=2)
    assert zeckon.refute(20, strategy=lambda _, options: str(options[-1]), seat=2) == line
    assert zeckon.refute(20, strategy=lambda _, options: len(options) - 1, seat=2) == line


def test_an_index_is_of_the_options_as_the_strategy_leaves_them() -> None:
    def sorting(_position: Position, options: list[Move]) -> int:
        options.reverse()
        return 0

    assert zeckon.refute(20, strategy=sorting, seat=2) == zeckon.refute(20, strategy=lambda _, moves: moves[-1], seat=2)


def test_a_lost_game_of_no_moves_is_a_refutation() -> None:
    line = zeckon.refute(1, strategy=first, seat=1)
    assert line
    assert line == []


def test_a_strategy_is_shown_pieces_and_moves() -> None:
    shown = []
    zeckon.refute(start="1 2^2", strategy=lambda *decision: shown.append(decision) or 0, seat=1)
    position, (_, split) = shown[0]
    assert (str(position), position.counts, position.pieces) == ("1 2^2", (1, 2, 0, 0), {1: 1, 2: 2})
    assert (str(split), split.takes, split.gives, split.times) == ("2+2->1+3", {2: 2}, {1: 1, 3: 1}, 1)
    assert repr(split.position) == "<Position 1^2 3, seat 2 to move>"


@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), KeyboardInterrupt(), StopIteration(), SystemExit(3)])
def test_an_exception_in_a_strategy_reaches_the_caller_as_itself(error: BaseException) -> None:
    def failing(position: Position, options: list[Move]) -> Move:
        if 5 in position.pieces:
            raise error
        return options[0]

    with pytest.raises(type(error)) as raised:
        zeckon.refute(30, strategy=failing, seat=2)
    assert raised.value is error
    assert raised.traceback[-1].name == "failing"


def test_the_interpreter_may_exit_while_a_daemon_thread_is_in_a_strategy() -> None:
    script = """
import threading, time, zeckon

def slow(position, options):
    playing.set()
    time.sleep(0.01)
    return options[0]

class SlowToEnd:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

playing, last = threading.Event(), SlowToEnd()
threading.Thread(target=lambda: zeckon.refute(10**5, strategy=slow, seat=2), daemon=True).start()
playing.wait()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
