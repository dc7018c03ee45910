use std::collections::{BTreeMap, HashMap};

use num_bigint::BigUint;
use proptest::prelude::*;

use super::{Reference, ReferenceTask};
use crate::game::{CountedMoves, Game, Rules};
use crate::run::Run;
use crate::testing::{any_counted, any_game, complete_game, seating, seeded};

fn explored(rules: &Rules) -> Reference {
    Reference::explore(rules, &Run::unlimited()).unwrap()
}

fn games(rules: &Rules, counted: &CountedMoves) -> BTreeMap<u32, BigUint> {
    explored(rules).games(rules, counted, &Run::unlimited()).unwrap()
}

/// The games of each length, from a histogram of big integers for every position.
fn games_by_histograms(rules: &Rules, counted: &CountedMoves) -> BTreeMap<u32, BigUint> {
    let mut histograms: HashMap<Vec<u32>, BTreeMap<u32, BigUint>> = HashMap::new();
    for position in explored(rules).positions {
        let turns = rules.turns(&position);
        let mut histogram = if turns.is_empty() { BTreeMap::from([(0, 1u8.into())]) } else { BTreeMap::new() };
        for turn in turns {
            for (length, games) in &histograms[&turn.after] {
                *histogram.entry(length + counted.of(turn.played)).or_default() += games;
            }
        }
        histograms.insert(position, histogram);
    }
    histograms.remove(&rules.start).unwrap()
}

#[test]
fn fibonacci_has_856_games_at_10() {
    let rules = &Rules::at(&Game::fibonacci(), 10).unwrap();
    assert_eq!(games(rules, &CountedMoves::all(rules)).values().sum::<BigUint>(), BigUint::from(856u32));
}

#[test]
fn counts_of_games_carry_from_word_to_word() {
    let rules = &Rules::at(&Game::fibonacci(), 45).unwrap();
    let all = &CountedMoves::all(rules);
    let games = games(rules, all);
    assert!(games.values().any(|count| count.bits() > 64));
    assert_eq!(games, games_by_histograms(rules, all));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn games_counted_forward_are_those_counted_backward((game, start) in any_game(300), pick in any_counted()) {
        let rules = &Rules::new(&game, &start).unwrap();
        let counted = &pick.moves_of(&game, rules);
        assert_eq!(games(rules, counted), games_by_histograms(rules, counted));
    }

    #[test]
    fn a_complete_game_never_holds_more_than_was_foreseen(mut rules in complete_game(400), accelerated: bool) {
        rules.accelerated = accelerated && !rules.reversed;
        let foreseen = |task| Reference::need(&rules, task).unwrap().host as u64;
        let run = Run::unlimited();
        let reference = Reference::explore(&rules, &run).unwrap();
        assert_eq!(run.peak(), foreseen(ReferenceTask::Solving));
        reference.games(&rules, &CountedMoves::all(&rules), &run).unwrap();
        assert!(run.peak() <= foreseen(ReferenceTask::CountingGames));
    }

    #[test]
    fn the_bits_of_a_contest_say_who_can_force_a_win((game, start) in any_game(200), seating in seating()) {
        let rules = Rules::new(&game, &start).unwrap();
        let reference = explored(&rules);
        for contest in seating.contests() {
            let values = reference.fold(|children: &[&u32]| match children {
                [] => contest.end(rules.misere),
                _ => contest.settle(children.iter().fold(0, |any, &g| any | g)),
            });
            for (&g, forces) in values.iter().zip(reference.forces(&seating, contest.side)) {
                let side_wins: Vec<bool> = (0..seating.len()).map(|seat| contest.side_wins(g, seat)).collect();
                assert_eq!(side_wins, forces);
            }
            let set_bits: u32 = values.iter().map(|g| g.count_ones()).sum();
            assert_eq!(reference.set_bits(&seating, &contest), u64::from(set_bits));
        }
    }
}
