use std::collections::BTreeMap;

use num_bigint::BigUint;
use proptest::prelude::*;

use super::{Reference, ReferenceTask};
use crate::game::{Game, Rules};
use crate::run::Run;
use crate::testing::{any_game, complete_game, seating, seeded};

fn explored(rules: &Rules) -> Reference {
    Reference::explore(rules, &Run::unlimited()).unwrap()
}

/// The games of each length, from a histogram of big integers for every position.
fn games_by_histograms(reference: &Reference) -> BTreeMap<u32, BigUint> {
    let mut histograms = reference.fold(|children: &[&BTreeMap<u32, BigUint>]| {
        if children.is_empty() {
            return BTreeMap::from([(0, BigUint::from(1u8))]);
        }
        let mut histogram = BTreeMap::new();
        for (length, games) in children.iter().copied().flatten() {
            *histogram.entry(length + 1).or_default() += games;
        }
        histogram
    });
    histograms.swap_remove(reference.start())
}

#[test]
fn fibonacci_has_856_games_at_10() {
    let reference = explored(&Rules::at(&Game::fibonacci(), 10).unwrap());
    let games: BigUint = reference.games(&Run::unlimited()).unwrap().values().sum();
    assert_eq!(games, BigUint::from(856u32));
}

#[test]
fn counts_of_games_carry_from_word_to_word() {
    let reference = explored(&Rules::at(&Game::fibonacci(), 45).unwrap());
    let games = reference.games(&Run::unlimited()).unwrap();
    assert!(games.values().any(|count| count.bits() > 64));
    assert_eq!(games, games_by_histograms(&reference));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn games_counted_forward_are_those_counted_backward((game, start) in any_game(300)) {
        let reference = explored(&Rules::new(&game, &start).unwrap());
        assert_eq!(reference.games(&Run::unlimited()).unwrap(), games_by_histograms(&reference));
    }

    #[test]
    fn a_complete_game_never_holds_more_than_was_foreseen(mut rules in complete_game(400), accelerated: bool) {
        rules.accelerated = accelerated && !rules.reversed;
        let foreseen = |task| Reference::need(&rules, task).unwrap().host as u64;
        let run = Run::unlimited();
        let reference = Reference::explore(&rules, &run).unwrap();
        assert_eq!(run.peak(), foreseen(ReferenceTask::Solving));
        reference.games(&run).unwrap();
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
