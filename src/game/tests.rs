use ethnum::U256;
use proptest::prelude::*;

use super::counting::{Counting, most_partitions};
use super::notation::MAX_TOTAL;
use super::*;
use crate::engines::reference::Reference;
use crate::error::Error;
use crate::run::Run;
use crate::testing::{ODD_RULES, any_game, complete_game, seeded};

fn names(rules: &Rules) -> Vec<String> {
    rules.moves.iter().map(|played| played.name(&rules.terms)).collect()
}

#[test]
fn the_terms_and_moves_are_those_of_the_papers() {
    let fibonacci = Rules::at(&Game::fibonacci(), 8).unwrap();
    assert_eq!(names(&fibonacci), ["1+1->2", "1+2->3", "2+2->1+3", "2+3->5", "3+3->1+5", "3+5->8", "5+5->2+8"]);
    let tribonacci = Rules::at(&Game::tribonacci(), 13).unwrap();
    assert_eq!(names(&tribonacci), ["1+1->2", "1+1+2->4", "2+2->4", "1+2+4->7", "4+4->1+7", "2+4+7->13", "7+7->1+13"]);
    assert_eq!(Game::nacci(3, 2).unwrap().terms_up_to(300).unwrap(), [1, 4, 16, 63, 249]);
}

/// The sample game of Miller, Sosis and Ye's talk.
#[test]
fn the_sample_game_replays_move_by_move() {
    let rules = Rules::at(&Game::tribonacci(), 9).unwrap();
    let mut counts = rules.start.clone();
    for (name, after) in
        [("1+1->2", "1^7 2"), ("1+1+2->4", "1^5 4"), ("1+1->2", "1^3 2 4"), ("1+2+4->7", "1^2 7"), ("1+1->2", "2 7")]
    {
        counts = rules.turns(&counts).into_iter().find(|turn| rules.move_of(turn).to_string() == name).unwrap().after;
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
            let keeps_value =
                |played: &MoveVector| value(&rules.terms, &played.take) == value(&rules.terms, &played.give);
            assert!(rules.drops.iter().all(|&drop| drop >= 1));
            assert!(!rules.is_complete() || rules.moves.iter().all(keeps_value));
        }
    }
}

#[test]
fn a_black_hole_swallows_what_lands_on_it() {
    let rules = Rules::at(&Game::fibonacci().with_variant(Variant::BlackHole(4)), 20).unwrap();
    assert_eq!(names(&rules), ["1+1->2", "1+2->3", "2+2->1+3", "2+3->0", "3+3->1"]);
}

#[test]
fn a_carry_drops_one_layer_and_the_combine_into_each_term_one_more_than_the_last() {
    for (c, k) in [(1, 1), (1, 2), (2, 1), (3, 4), (7, 50)] {
        let rules = Rules::at(&Game::nacci(c, k).unwrap(), MAX_TOTAL).unwrap();
        let later_terms = (2..rules.terms.len() as u64).flat_map(|i| [i, 1]);
        assert_eq!(rules.drops, [1].into_iter().chain(later_terms).collect::<Vec<_>>());
    }
}

#[test]
fn pieces_print_in_each_form() {
    let forms = |text: &str| {
        let position = Game::fibonacci().position(text).unwrap();
        [position.to_string(), position.to_superscripts(), position.to_sum(), position.to_half_move()]
    };
    assert_eq!(forms("1^4 2 5^10"), ["1^4 2 5^10", "1⁴ 2 5¹⁰", "5^10 + 2 + 1^4", "1+1+1+1+2+5^10"]);
    assert_eq!(forms("8^1"), ["8^1", "8", "8", "8"]);
    assert_eq!(forms("{}"), ["{}", "empty", "0", "0"]);
}

fn legal_moves(game: &Game, position: &str) -> Vec<Move> {
    let moves = game.moves(&game.position(position).unwrap()).unwrap();
    moves.into_iter().map(|(legal, _)| legal).collect()
}

#[test]
fn a_game_lists_its_moves_with_where_they_lead() {
    let game = Game::fibonacci().with_variant(Variant::Accelerated);
    let moves = game.moves(&game.position("1^4 2").unwrap()).unwrap();
    let lines: Vec<String> = moves.iter().map(|(legal, after)| format!("{legal:9}|{after}")).collect();
    assert_eq!(lines, ["1+1->2   |1^2 2^2", "1+1->2 x2|2^3", "1+2->3   |1^3 3"]);
    let (twice, _) = &moves[1];
    assert_eq!((twice.takes().pieces(), twice.gives().pieces(), twice.times()), (&[(1, 2)][..], &[(2, 1)][..], 2));
    assert_eq!(legal_moves(&game, "{}"), []);
    assert!(matches!(game.moves(&game.start(MAX_TOTAL).unwrap()), Err(Error::TooBig(_))));
}

#[test]
fn a_typed_move_is_found_in_any_spelling_or_refused_with_the_cause() {
    let legal = legal_moves(&Game::fibonacci().with_variant(Variant::Accelerated), "1^4 2");
    for (text, index) in [("1+1", 0), ("1^2->2", 0), ("1 1 X2", 1), ("1+1 → 2 ×2", 1), ("2∧1", 2)] {
        assert_eq!(Move::find(text, &legal).unwrap(), index, "{text}");
    }
    for (text, cause) in [("one", "is not a move"), ("1+1x", "is not a move"), ("1+1->3", "is not legal here")] {
        assert_eq!(Move::find(text, &legal).unwrap_err().to_string(), format!("'{text}' {cause}"));
    }

    let forked = Game::from_rules("terms = [1, 2]\nlossy = true\nmoves = ['2 S[1] -> S[2]', '2 S[1] -> 0']").unwrap();
    let legal = legal_moves(&forked, "1^2");
    assert!(Move::find("1+1", &legal).unwrap_err().to_string().contains("could be several moves"));
    assert!(legal[Move::find("1+1->0", &legal).unwrap()].gives().pieces().is_empty());
}

#[test]
fn a_move_needs_what_it_takes_even_if_it_gives_that_back() {
    let rules = Rules::at(&Game::from_rules(ODD_RULES).unwrap(), 4).unwrap();
    let played = &rules.moves[0];
    assert_eq!(played.name(&rules.terms), "1+1+1+1->1+3");
    assert!(played.is_split());
    assert!(!played.finds_pieces(&[3, 0, 0]));
    assert_eq!(played.repeats(&[9, 0, 0]), 2);
}

#[test]
fn fibonacci_has_fewer_than_2_to_the_210_positions_at_the_largest_counted_total() {
    let rules = Rules::at(&Game::fibonacci(), MAX_COUNTED).unwrap();
    assert!(GameSize::positions(&rules).unwrap() < U256::ONE << 210);
}

#[test]
fn a_small_game_at_a_large_total_is_counted_and_ranked_without_a_table() {
    for c in [100, 999, MAX_COUNTED] {
        let rules = Rules::at(&Game::nacci(c, 1).unwrap(), MAX_COUNTED).unwrap();
        assert_eq!(GameSize::bytes_for(&rules), 0.0);
        assert!(Ranking::bytes_for(&rules) < 2000.0);
        let ranking = Ranking::new(&rules).unwrap();
        assert_eq!(GameSize::known_positions(&rules), Some(ranking.positions() as f64));
        assert_eq!(ranking.rank(&rules.decomposition()), ranking.positions() - 1);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_formulas_count_and_rank_what_the_search_finds(mut rules in complete_game(2000), accelerated: bool) {
        rules.accelerated = accelerated && !rules.reversed;
        let mut reference = Reference::explore(&rules, &Run::unlimited()).unwrap();
        let game_size = GameSize::of(&rules).unwrap();
        assert_eq!(game_size.positions.as_usize(), reference.positions.len());
        assert_eq!(game_size.moves.as_u64(), reference.moves());

        reference.positions.sort_by(|left, right| left.iter().rev().cmp(right.iter().rev()));
        let ranking = Ranking::new(&rules).unwrap();
        let mut stepped = reference.positions[0].clone();
        for (rank, counts) in (0..).zip(&reference.positions) {
            assert_eq!(ranking.rank(counts), rank);
            assert_eq!(&ranking.unrank(rank), counts);
            assert_eq!(&stepped, counts);
            assert_eq!(ranking.advance(&mut stepped, 1), rank + 1 < ranking.positions());
        }
    }

    #[test]
    fn every_way_to_count_agrees_with_the_plain_table(
        c in prop_oneof![1..4u64, 4..200u64],
        k in 1..4u64,
        n in 1..6000u64,
    ) {
        let rules = Rules::at(&Game::nacci(c, k).unwrap(), n).unwrap();
        let terms = &rules.terms;
        let plain = partitions(terms, vec![U256::ONE; n as usize + 1]);
        assert!(plain[n as usize].as_f64() <= most_partitions(terms, n));
        for counting in [Counting::cheapest(terms, n, 1), Counting::cheapest(terms, n, u64::MAX), Counting::Table256] {
            let p = counting.prepare(terms, n);
            for r in [0, n / 3, n - 1, n] {
                assert_eq!(p(r), plain[r as usize], "{counting:?}");
            }
        }
        let by_table = heaviest_layer(&terms[1..], &rules.weights[1..], vec![1.0; n as usize + 1]);
        assert!((heaviest_layer_of(&rules) / by_table - 1.0).abs() < 1e-6);
    }

    #[test]
    fn the_sparse_form_of_a_move_plays_as_the_move_does((game, start) in any_game(500)) {
        let rules = Rules::new(&game, &start).unwrap();
        let counts = &rules.start;
        for played in &rules.moves {
            assert_eq!(played.needs().all(|need| counts[need.term] >= need.count), played.finds_pieces(counts));
            let Some(after) = played.play(counts) else { continue };
            let mut changed = counts.clone();
            for change in played.changes() {
                changed[change.term] = changed[change.term].wrapping_add_signed(change.by as i32);
            }
            assert_eq!(changed, after);
        }
        assert_eq!(rules.turn_count(counts), rules.turns(counts).len() as u64);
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
