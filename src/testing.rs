//! Random games for the property tests. Seeds are fixed, so every run tries the same cases.
//!
//! A test asks for games of at most so many positions. The total n is then drawn as a share of the largest that fits,
//! so that games of every c come in every size up to that limit.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::Request;
use crate::game::{Counted, CountedMoves, Game, GameSize, MAX_COUNTED, Position, Rules, Seating, Stretch, Variant};

/// Moves that give back what they take, and that lose value.
pub const ODD_RULES: &str = r#"
    terms = [1, 3]
    recurrence = [1, 1]
    lossy = true
    moves = [
        "4 S[1] -> S[1] + S[2]",
        "S[i-1] + S[i] -> S[i+1] for i >= 2",
        "2 S[i] -> S[i] + S[1] for i >= 2",
        "S[4] -> 0",
    ]
"#;

/// The Fibonacci game with most of its moves held back. Unlike the Quilt's, these last resorts are played often.
const LAST_RESORTS: &str = r#"
    terms = [1, 2]
    recurrence = [1, 1]
    moves = [
        "2 S[1] -> S[2] as a last resort",
        "S[i-1] + S[i] -> S[i+1] for 2 <= i <= 3",
        "S[i-1] + S[i] -> S[i+1] for i >= 4 as a last resort",
        "3 S[1] -> S[1] + S[2]",
        "2 S[2] -> S[1] + S[3] as a last resort",
        "2 S[i] -> S[i-2] + S[i+1] for i >= 3",
    ]
"#;

/// A game that loses value meets the partitions of every smaller total too, so it is given this many times fewer.
const LOSSY_GROWTH: u64 = 6;

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2021),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

/// The powers of 2 from 1 up to a `shipped` size.
pub fn size_up_to(shipped: usize) -> impl Strategy<Value = usize> {
    (0..=shipped.ilog2()).prop_map(|power| 1 << power)
}

pub fn any_stretch() -> impl Strategy<Value = Stretch> {
    proptest::sample::select(&Stretch::ALL[..])
}

/// What to count, drawn before the game is.
#[derive(Clone, Debug)]
pub enum CountedPick {
    Kind(Counted),
    Single(proptest::sample::Index),
}

impl CountedPick {
    pub fn moves_of(&self, game: &Game, rules: &Rules) -> CountedMoves {
        let counted = match self {
            Self::Kind(kind) => kind.clone(),
            Self::Single(_) if rules.moves.is_empty() => Counted::Moves,
            Self::Single(index) => Counted::Only(index.get(&rules.moves).named(&rules.terms, 1)),
        };
        CountedMoves::new(&counted, game, rules).unwrap()
    }
}

pub fn any_counted() -> impl Strategy<Value = CountedPick> {
    let kind = proptest::sample::select(vec![Counted::Moves, Counted::Splits, Counted::Combines]);
    prop_oneof![3 => kind.prop_map(CountedPick::Kind), 1 => any::<proptest::sample::Index>().prop_map(CountedPick::Single)]
}

/// Two players, two small alliances, up to four sides, or two alliances with a long period.
pub fn seating() -> impl Strategy<Value = Seating> {
    prop_oneof![2 => Just("AB".to_owned()), 3 => "[AB]{2,7}", 2 => "[A-D]{3,6}", 1 => "[AB]{9,26}"]
        .prop_filter_map("one alliance", |word| word.parse().ok())
}

/// About `percent` of the largest n at which `game` has at most `positions` partitions.
fn total(game: &Game, positions: u64, percent: u64) -> u64 {
    if *game == Game::bergman() {
        // Its positions grow less than 2.2 times with each chip.
        return (f64::log(positions as f64, 2.2) as u64 * percent / 100).max(1);
    }
    let fits =
        |n: u64| Rules::at(game, n).is_ok_and(|rules| GameSize::positions(&rules).unwrap() <= u128::from(positions));
    let mut largest = 1;
    loop {
        let next = largest + 1 + largest / 10;
        if next > MAX_COUNTED || !fits(next) {
            return (largest * percent / 100).max(1);
        }
        largest = next;
    }
}

/// A percentage that is from 94 to 100 in two draws of five, since large games test most.
fn mostly_high_percent() -> impl Strategy<Value = u64> {
    (1..160u64).prop_map(|drawn| if drawn <= 100 { drawn } else { 100 - drawn % 7 })
}

/// Up to nine increasing terms from 1, some close together and some far apart.
pub fn any_terms() -> impl Strategy<Value = Vec<u64>> {
    let percent = prop_oneof![4 => 0..120u64, 1 => 120..400u64, 1 => Just(100)];
    proptest::collection::vec(percent, 1..9).prop_map(|growths| {
        let mut terms = vec![1];
        for percent in growths {
            let last = terms[terms.len() - 1];
            terms.push(last + (last * percent / 100).max(1));
        }
        terms
    })
}

/// The game of a recurrence, or of the carries of any terms.
fn carry_game() -> impl Strategy<Value = Game> {
    let coefficient = prop_oneof![8 => 0..4u64, 1 => 30..70u64];
    let recurrence = proptest::collection::vec(coefficient, 1..5);
    prop_oneof![
        recurrence.prop_filter_map("no game", |coefficients| Game::recurrence(&coefficients).ok()),
        any_terms().prop_map(|terms| Game::from_rules(&format!("terms = {terms:?}\ncarries = true")).unwrap()),
    ]
}

/// A complete game from its usual start, standard or reversed, with at most `positions` positions.
pub fn complete_request(positions: u64) -> impl Strategy<Value = Request> {
    let c = prop_oneof![3 => Just(1u64), 3 => 2..5u64, 1 => 30..70u64];
    let nacci = (c, 1..6u64).prop_map(|(c, k)| Game::nacci(c, k).unwrap());
    let draws = (prop_oneof![nacci, carry_game()], any::<bool>(), any::<bool>(), mostly_high_percent());
    draws.prop_map(move |(game, reversed, misere, percent)| {
        let variant = if reversed { Variant::Reversed } else { Variant::Standard };
        let game = game.with_variant(variant).with_misere(misere);
        let n = total(&game, positions, percent);
        Request::new(game, n).unwrap()
    })
}

/// The rules of a [`complete_request`].
pub fn complete_game(positions: u64) -> impl Strategy<Value = Rules> {
    complete_request(positions).prop_map(|request| Rules::new(&request.game, &request.start).unwrap())
}

/// Any game and variant, from its usual start or a random one, with at most `positions` positions.
pub fn any_game(positions: u64) -> impl Strategy<Value = (Game, Position)> {
    let nacci = (1..5u64, 1..4u64).prop_map(|(c, k)| Game::nacci(c, k).unwrap());
    let others = [ODD_RULES, LAST_RESORTS].map(|text| Game::from_rules(text).unwrap());
    let others = proptest::sample::select([&others[..], &[Game::quilt(), Game::bergman()]].concat());
    let standard = prop_oneof![3 => nacci, 2 => carry_game(), 3 => others];
    let hole = (2..7u32).prop_map(Variant::BlackHole);
    let variant = prop_oneof![Just(Variant::Standard), Just(Variant::Reversed), Just(Variant::Accelerated), hole];
    let choices = proptest::option::of(proptest::collection::vec(any::<usize>(), 0..40));
    let draws = (standard, variant, any::<bool>(), 5..=100u64, choices);
    draws.prop_map(move |(standard, variant, misere, percent, choices)| {
        let is_lossy = standard.rule_text() == Some(ODD_RULES) || matches!(variant, Variant::BlackHole(_));
        let partitions = if is_lossy { positions / LOSSY_GROWTH } else { positions };
        let n = total(&standard, partitions, percent);
        let varied = standard.clone().with_variant(variant);
        // Not every game has every variant.
        let game = if Rules::at(&varied, n).is_ok() { varied } else { standard }.with_misere(misere);
        let start = played_on(&Rules::at(&game, n).unwrap(), &choices.unwrap_or_default());
        (game, start)
    })
}

/// The position after a turn for each of `choices`, as far as play goes on without emptying the board.
fn played_on(rules: &Rules, choices: &[usize]) -> Position {
    let mut counts = rules.start.clone();
    for choice in choices {
        let mut turns = rules.turns(&counts);
        turns.retain(|turn| turn.after.iter().any(|&count| count > 0));
        if turns.is_empty() {
            break;
        }
        counts = turns.swap_remove(choice % turns.len()).after;
    }
    rules.position(&counts)
}
