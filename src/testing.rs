//! Random games for the property tests. Seeds are fixed, so every run tries the same cases.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::Request;
use crate::game::census::{Census, MAX_COUNTED};
use crate::game::{Game, Position, Rules, Seating, Variant};

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2021),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

pub fn seating() -> impl Strategy<Value = Seating> {
    prop_oneof![2 => Just("AB".to_owned()), 3 => "[AB]{2,7}", 2 => "[A-D]{3,6}", 1 => "[AB]{9,26}"]
        .prop_filter_map("one alliance", |word| word.parse().ok())
}

/// About `percent` of the largest n at which `game` has at most `positions` partitions.
fn total(game: &Game, positions: u64, percent: u64) -> u64 {
    let fits = |&n: &u64| Census::of(&Rules::at(game, n).unwrap()).unwrap().positions <= u128::from(positions);
    let totals = std::iter::successors(Some(1), |n| Some(n + 1 + n / 10)).take_while(|&n| n <= MAX_COUNTED);
    let largest = totals.take_while(fits).last().unwrap();
    (largest * percent / 100).max(1)
}

/// A (c,k) game from its usual start, standard or reversed, with at most `positions` positions.
pub fn complete_request(positions: u64) -> impl Strategy<Value = Request> {
    let c = prop_oneof![3 => Just(1u64), 3 => 2..5u64, 1 => 30..70u64];
    (c, 1..6u64, any::<bool>(), any::<bool>(), 1..160u64).prop_map(move |(c, k, reversed, misere, percent)| {
        let variant = if reversed { Variant::Reversed } else { Variant::Standard };
        let game = Game::nacci(c, k).unwrap().with_variant(variant).with_misere(misere);
        let n = total(&game, positions, percent.min(100) - percent % 7 * u64::from(percent > 100));
        Request::new(game, n).unwrap()
    })
}

pub fn complete_game(positions: u64) -> impl Strategy<Value = Rules> {
    complete_request(positions).prop_map(|request| request.rules().unwrap())
}

/// Moves that give back what they take, and that lose value.
pub const ODD_RULES: &str = r#"
    terms = [1, 3]
    recurrence = [1, 1]
    lossy = true
    moves = ["4 S[1] -> S[1] + S[2]", "S[i-1] + S[i] -> S[i+1] for i >= 2", "2 S[i] -> S[i] + S[1] for i >= 2", "S[4] -> 0"]
"#;

/// Any game and variant, from its usual start or a random one, with at most `positions` positions.
pub fn any_game(positions: u64) -> impl Strategy<Value = (Game, Position)> {
    let hole = (2..7u32).prop_map(Variant::BlackHole);
    let variant = prop_oneof![Just(Variant::Standard), Just(Variant::Reversed), Just(Variant::Accelerated), hole];
    let walk = proptest::option::of(proptest::collection::vec(any::<usize>(), 0..40));
    (0..5u64, 1..4u64, variant, any::<bool>(), 5..=100u64, walk).prop_map(
        move |(c, k, variant, misere, percent, walk)| {
            let odd = c == 0 && variant != Variant::Reversed;
            let game = if odd { Game::from_rules(ODD_RULES) } else { Game::nacci(c.max(1), k) }.unwrap();
            // A game that loses value meets the partitions of every smaller total too.
            let lossy = odd || matches!(variant, Variant::BlackHole(_));
            let n = total(&game, if lossy { positions / 6 } else { positions }, percent);
            let game = game.with_variant(variant).with_misere(misere);
            let rules = Rules::at(&game, n).unwrap();
            let mut counts = rules.start.clone();
            for choice in walk.unwrap_or_default() {
                let turns: Vec<_> =
                    rules.turns(&counts).into_iter().filter(|turn| turn.after.iter().any(|&count| count > 0)).collect();
                if !turns.is_empty() {
                    counts = turns[choice % turns.len()].after.clone();
                }
            }
            let start = rules.position(&counts);
            (game, start)
        },
    )
}
