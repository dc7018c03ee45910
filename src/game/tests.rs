use proptest::prelude::*;

use super::census::Census;
use super::rank::Ranking;
use super::*;
use crate::reference::Reference;
use crate::run::Run;
use crate::testing::{complete_game, seeded};

fn names(rules: &Rules) -> Vec<String> {
    rules.moves.iter().map(|m| m.name(&rules.terms)).collect()
}

#[test]
fn the_terms_and_moves_are_those_of_the_papers() {
    let fibonacci = Rules::at(&Game::fibonacci(), 8).unwrap();
    assert_eq!(names(&fibonacci), ["1+1->2", "1+2->3", "2+2->1+3", "2+3->5", "3+3->1+5", "3+5->8", "5+5->2+8"]);
    let tribonacci = Rules::at(&Game::tribonacci(), 13).unwrap();
    assert_eq!(names(&tribonacci), ["1+1->2", "1+1+2->4", "2+2->4", "1+2+4->7", "4+4->1+7", "2+4+7->13", "7+7->1+13"]);
    assert_eq!(Game::nacci(3, 2).unwrap().terms(300).unwrap(), [1, 4, 16, 63, 249]);
}

/// The sample game of Miller, Sosis and Ye's talk.
#[test]
fn the_sample_game_replays_move_by_move() {
    let rules = Rules::at(&Game::tribonacci(), 9).unwrap();
    let mut counts = rules.start.clone();
    for (name, after) in
        [("1+1->2", "1^7 2"), ("1+1+2->4", "1^5 4"), ("1+1->2", "1^3 2 4"), ("1+2+4->7", "1^2 7"), ("1+1->2", "2 7")]
    {
        counts = rules.turns(&counts).into_iter().find(|turn| rules.turn_name(turn) == name).unwrap().after;
        assert_eq!(rules.position(&counts).to_string(), after);
    }
    assert_eq!(rules.turns(&counts), []);
}

#[test]
fn every_way_to_type_a_position_reads_the_same() {
    let game = Game::fibonacci();
    for text in [
        "1^3 2 5^2",
        "1^3+2+5^2",
        "{1^3 ∧ 2 ∧ 5^2}",
        "1+1+1+2+5+5",
        "5 5 2 1 1 1",
        "counts:3,1,0,2",
        "1^{3} \\wedge 2 + 5 ^ 2",
    ] {
        assert_eq!(game.position(text).unwrap().to_string(), "1^3 2 5^2", "{text}");
    }
    assert_eq!(game.position("13").unwrap().pieces(), [(1, 13)]);
    assert_eq!(game.position("13^1").unwrap().to_string(), "13^1");
}

#[test]
fn positions_that_are_wrong_or_ambiguous_are_refused_with_the_remedy() {
    let cases = [
        ("[1,1,2]", "'1+1+2' for pieces, or 'counts:1,1,2'"),
        ("5*2", "'5^2' or '2^5'"),
        ("1 4", "4 is not a piece"),
        ("1^5000000000", "more than 1000000000"),
        ("5^999999999", "add up to more"),
        ("", "no pieces"),
        ("1^-2", "not a whole number"),
    ];
    for (text, remedy) in cases {
        let message = Game::fibonacci().position(text).unwrap_err().to_string();
        assert!(message.contains(remedy), "{text}: {message}");
    }
}

#[test]
fn the_monovariant_holds_for_every_c_and_k_at_the_largest_total() {
    for (c, k) in (1..12).chain([1000, MAX_TOTAL]).flat_map(|c| (1..8).chain([50, MAX_TOTAL]).map(move |k| (c, k))) {
        for variant in [Variant::Standard, Variant::Reversed, Variant::BlackHole(3)] {
            let rules = Rules::at(&Game::nacci(c, k).unwrap().with_variant(variant), MAX_TOTAL).unwrap();
            let keeps_value = |m: &MoveVector| value(&rules.terms, &m.take) == value(&rules.terms, &m.give);
            assert!(rules.drops.iter().all(|&drop| drop >= 1));
            assert!(!rules.complete || rules.moves.iter().all(keeps_value));
        }
    }
}

#[test]
fn a_black_hole_swallows_what_lands_on_it() {
    let rules = Rules::at(&Game::fibonacci().with_variant(Variant::BlackHole(4)), 20).unwrap();
    assert_eq!(names(&rules), ["1+1->2", "1+2->3", "2+2->1+3", "2+3->0", "3+3->1"]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_formulas_count_and_rank_what_the_search_finds(mut rules in complete_game(2000), accelerated: bool) {
        rules.accelerated = accelerated && !rules.reversed;
        let mut reference = Reference::explore(&rules, &Run::unlimited()).unwrap();
        let census = Census::of(&rules).unwrap();
        assert_eq!((census.positions.as_usize(), census.moves.as_u64()), (reference.positions.len(), reference.moves()));
        reference.positions.sort_by(|a, b| a.iter().rev().cmp(b.iter().rev()));
        let (ranking, mut stepped) = (Ranking::new(&rules).unwrap(), reference.positions[0].clone());
        for (rank, counts) in (0..).zip(&reference.positions) {
            assert_eq!((ranking.rank(counts), &ranking.unrank(rank), &stepped), (rank, counts, counts));
            assert_eq!(ranking.advance(&mut stepped, 1), rank + 1 < ranking.positions());
        }
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn whatever_reads_as_a_position_prints_as_itself(text in "(counts:)?[1235 8^+,{}∧*_0-]{0,12}") {
        if let Ok(position) = Game::fibonacci().position(&text) {
            assert_eq!(Game::fibonacci().position(&position.to_string()).unwrap(), position);
        }
    }
}
