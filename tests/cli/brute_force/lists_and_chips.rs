//! The two games whose positions are no multisets of whole numbers: the ordered game and the Bergman game.

use std::collections::BTreeMap;

use super::SEED;
use super::draw::{Dice, Question, draw_seating};
use super::model::Seating;
use crate::{Desk, plain};

/// The pieces from the left in the ordered game; the exponents of the chips, ascending, in the Bergman game.
type Board = Vec<i32>;
type Moves = fn(&Board) -> Vec<Board>;

/// The table of "The ordered game" in `docs/rules.md`.
fn ordered_moves(list: &Board) -> Vec<Board> {
    const TERMS: [i32; 7] = [1, 2, 3, 5, 8, 13, 21];
    let mut after = Vec::new();
    for (place, pair) in list.windows(2).enumerate() {
        let i = TERMS.binary_search(&pair[0]).unwrap();
        let given = match *pair {
            [1, 1] => vec![2],
            [2, 2] => vec![1, 3],
            [left, right] if left == right => vec![TERMS[i - 2], TERMS[i + 1]],
            [left, right] if left > right => vec![right, left],
            [_, right] if right == TERMS[i + 1] => vec![TERMS[i + 2]],
            _ => continue,
        };
        after.push([&list[..place], &given, &list[place + 2..]].concat());
    }
    after
}

fn bergman_moves(chips: &Board) -> Vec<Board> {
    let play = |takes: [i32; 2], gives: &[i32]| {
        let mut rest = chips.clone();
        for taken in takes {
            rest.remove(rest.iter().position(|&chip| chip == taken)?);
        }
        rest.extend(gives);
        rest.sort_unstable();
        Some(rest)
    };
    let exponents = chips[0]..=chips[chips.len() - 1];
    exponents.flat_map(|i| [play([i, i + 1], &[i + 2]), play([i, i], &[i - 2, i + 1])]).flatten().collect()
}

#[derive(Clone)]
struct Values {
    moves: usize,
    /// For each seat to move, the sides that can force a win.
    winners: Vec<Vec<char>>,
    games_by_length: BTreeMap<usize, u128>,
}

fn evaluate(board: &Board, moves: Moves, seating: &Seating, known: &mut BTreeMap<Board, Values>) -> Values {
    if let Some(values) = known.get(board) {
        return values.clone();
    }
    let after = Vec::from_iter(moves(board).iter().map(|child| evaluate(child, moves, seating, known)));
    let can_force = |side: char, seat: usize| {
        let wins = |child: &Values| child.winners[seating.next(seat)].contains(&side);
        match after[..] {
            [] => seating.has_won(side, seat),
            _ if seating.sides[seat] == side => after.iter().any(wins),
            _ => after.iter().all(wins),
        }
    };
    let winners_with = |seat| seating.sides.iter().copied().filter(|&side| can_force(side, seat)).collect();
    let mut games_by_length = BTreeMap::from_iter(after.is_empty().then_some((0, 1)));
    for (length, games) in after.iter().flat_map(|child| &child.games_by_length) {
        *games_by_length.entry(length + 1).or_default() += games;
    }
    let values = Values { moves: after.len(), winners: seating.seats().map(winners_with).collect(), games_by_length };
    known.insert(board.clone(), values.clone());
    values
}

#[test]
fn random_seatings_of_the_ordered_and_the_bergman_game_agree_with_a_brute_force() {
    let desk = Desk::new();
    let mut dice = Dice(SEED);
    for (game, moves, first_piece) in
        [("--variant ordered", ordered_moves as Moves, 1), ("--game bergman", bergman_moves, 0)]
    {
        for _ in 0..20 {
            let n = dice.roll(1..=11);
            let seating = draw_seating(&mut dice, Question::Solve);
            let seat = dice.roll(0..=seating.sides.len() - 1);
            let mut known = BTreeMap::new();
            let start = evaluate(&vec![first_piece; n], moves, &seating, &mut known);

            let misere = if seating.misere { "--misere" } else { "" };
            let teams = String::from_iter(&seating.sides);
            let options = format!("{n} {game} --teams {teams} --to-move {} {misere}", seat + 1);
            let solved = desk.record(&format!("solve {options}"));
            let winner = start.winners[seat].first().map_or(0, |&side| side as usize - 'A' as usize + 1);
            let expected = [winner, known.len(), known.values().map(|values| values.moves).sum()];
            let found = ["winner", "positions", "moves"].map(|field| plain(&solved[field]));
            assert_eq!(found, expected.map(|number| number.to_string()), "{options}");
            assert_eq!(desk.record(&format!("analyze {options}"))["winner"], winner, "{options}");

            let lengths = desk.record(&format!("lengths {options}"));
            let bins = lengths["histogram"].as_array().unwrap().iter();
            let found = bins.map(|bin| (plain(&bin["length"]).parse().unwrap(), plain(&bin["count"]).parse().unwrap()));
            assert_eq!(BTreeMap::from_iter(found), start.games_by_length, "{options}");
        }
    }
}
