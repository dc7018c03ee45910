use std::collections::BTreeMap;

use proptest::proptest;

use super::Strategy::{CombineLargest, CombineSmallest, Random, SplitLargest, SplitSmallest};
use super::gpu::{self, SimulateArgs};
use super::playout::Playout;
use super::{Sampling, SeatStrategies, Strategy, need, sample_lengths};
use crate::engines::reference::Reference;
use crate::game::{CountedMoves, Game, Rules, Seating, Variant};
use crate::gpu::Gpu;
use crate::gpu::testing::{self, assert_twin};
use crate::run::Run;
use crate::testing::{any_counted, any_game, seeded};

/// Seats that play `strategies`, from the first on.
fn seat_strategies(strategies: &[Strategy]) -> SeatStrategies {
    let seating = Seating::players(strategies.len().max(2)).unwrap();
    SeatStrategies::new(&Game::fibonacci(), &seating, 1, strategies).unwrap()
}

fn accelerated() -> Game {
    Game::fibonacci().with_variant(Variant::Accelerated)
}

fn moves_played(rules: &Rules, seats: &SeatStrategies, sampling: Sampling, gpu: Option<&Gpu>) -> BTreeMap<u32, u64> {
    sample_lengths(rules, &CountedMoves::all(rules), seats, sampling, gpu, &Run::unlimited()).unwrap()
}

/// The histogram of a sample, which must be the same on both devices.
fn on_both_devices(rules: &Rules, strategies: &[Strategy], samples: u64, seed: u64) -> BTreeMap<u32, u64> {
    let sampling = Sampling::new(samples, seed).unwrap();
    let on = |gpu: Option<&Gpu>| moves_played(rules, &seat_strategies(strategies), sampling, gpu);
    let histogram = on(None);
    if let Some(gpu) = testing::gpu() {
        assert_eq!(on(Some(&gpu)), histogram);
    }
    histogram
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn simulation_follows_the_random_measure_on_both_devices(
        (game, start) in any_game(800),
        pick in any_counted(),
        seed: u64,
    ) {
        const SAMPLES: u64 = 4001;
        let rules = Rules::new(&game, &start).unwrap();
        let counted = &pick.moves_of(&game, &rules);
        let random = &seat_strategies(&[Random]);
        let sampling = Sampling::new(SAMPLES, seed).unwrap();
        let run = &Run::unlimited();
        let histogram = sample_lengths(&rules, counted, random, sampling, None, run).unwrap();

        let expected = Reference::explore(&rules, run).unwrap().random_lengths(&rules, counted);
        assert!(histogram.keys().all(|length| expected.contains_key(length)));
        // By the Dvoretzky-Kiefer-Wolfowitz inequality, a gap of 0.04 between the two distribution functions has a
        // chance of at most 2 exp(-2 * 4001 * 0.04^2), which is below 10^-5.
        let mut gap = 0.0;
        for (length, probability) in expected {
            let count = histogram.get(&length).copied().unwrap_or(0);
            gap += probability - count as f64 / SAMPLES as f64;
            assert!(gap.abs() <= 0.04, "the gap at {length} is {gap}");
        }

        if let Some(mut gpu) = testing::cramped(64 << 10) {
            gpu.limits.iterations = 7;
            assert_eq!(sample_lengths(&rules, counted, random, sampling, Some(&gpu), run).unwrap(), histogram);
        }
    }
}

/// The values are those of arXiv:2006.16457: n - Z(n) twice, about 1.206 n, and a longest game.
#[test]
fn the_fixed_strategies_have_their_published_lengths() {
    let lengths = |n, strategies: &[Strategy], samples| {
        Vec::from_iter(on_both_devices(&Rules::at(&Game::fibonacci(), n).unwrap(), strategies, samples, 0).into_keys())
    };
    assert_eq!(lengths(10_000, &[CombineLargest], 1), [9994]);
    assert_eq!(lengths(10_000, &[SplitLargest], 1), [9994]);
    assert_eq!(lengths(10_000, &[CombineSmallest], 1), [12_055]);
    assert_eq!(lengths(300, &[SplitSmallest], 1), [730]);
    assert!(lengths(100, &[SplitSmallest, Random, CombineLargest], 500).len() > 5);
}

/// A shader keeps the legal moves as bits, and these games need more than one word of them.
#[test]
fn games_of_many_moves_are_played_alike_on_both_devices() {
    for (game, start) in
        [("1,1", "1^40 2^9 233^3 6765^5 46368^2 75025^3 102334155^4"), ("1,2", "1^50 24^5 5768^7 53798080^18")]
    {
        let game: Game = game.parse().unwrap();
        let rules = Rules::new(&game, &game.position(start).unwrap()).unwrap();
        assert!(rules.moves.len() > 64);
        on_both_devices(&rules, &[Random], 300, 1);
        on_both_devices(&rules, &[SplitLargest, Random, CombineLargest, CombineSmallest, SplitSmallest], 300, 1);
    }
}

/// With some 10^9 options, a good part of the first draws is rejected.
#[test]
fn draws_that_would_be_biased_are_rejected_alike_on_both_devices() {
    let histogram = on_both_devices(&Rules::at(&accelerated(), 1_000_000_000).unwrap(), &[Random], 100, 5);
    assert_eq!(histogram.values().sum::<u64>(), 100);
}

/// A seed that is printed in a paper must give the same games in every release.
#[test]
fn a_seed_always_gives_the_same_games() {
    let sample = |game: &Game, n, seat_strategies: &SeatStrategies, samples, seed| {
        let rules = Rules::at(game, n).unwrap();
        let sampling = Sampling::new(samples, seed).unwrap();
        Vec::from_iter(moves_played(&rules, seat_strategies, sampling, None))
    };
    let fibonacci = Game::fibonacci();
    let random = seat_strategies(&[Random]);
    assert_eq!(
        sample(&fibonacci, 20, &random, 40, 7),
        [(17, 2), (18, 3), (19, 10), (20, 6), (21, 9), (22, 2), (23, 4), (24, 2), (25, 2)]
    );
    assert_eq!(sample(&accelerated(), 1_000_000_000, &random, 3, 5), [(1631, 1), (1640, 1), (1671, 1)]);

    let three = Seating::players(3).unwrap();
    let from_second = SeatStrategies::new(&fibonacci, &three, 2, &[SplitSmallest, Random, CombineLargest]).unwrap();
    assert_eq!(sample(&fibonacci, 20, &from_second, 40, 7), [(17, 1), (18, 5), (19, 7), (20, 10), (21, 16), (22, 1)]);
}

#[test]
fn strategies_and_samples_that_make_no_sense_are_refused() {
    let three = Seating::players(3).unwrap();
    let refusal = |game: &Game, strategies: &[Strategy]| SeatStrategies::new(game, &three, 1, strategies).unwrap_err();
    assert!(refusal(&Game::fibonacci(), &[]).to_string().contains("0 strategies were given for 3 seats"));
    assert!(refusal(&Game::fibonacci(), &[Random; 2]).to_string().contains("2 strategies were given for 3 seats"));
    assert!(refusal(&accelerated(), &[SplitLargest]).to_string().contains("split-largest is defined only"));
    assert!(Sampling::new(0, 0).is_err());
    assert!(Sampling::new((1 << 53) + 1, 0).is_err());
}

#[test]
fn the_need_covers_what_a_run_holds() {
    let rules = Rules::at(&Game::fibonacci(), 10).unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    // Less than one batch, and more.
    for samples in [100, 70_000] {
        let run = Run::unlimited();
        let sampling = Sampling::new(samples, 0).unwrap();
        let counted = &CountedMoves::all(&rules);
        let random = &seat_strategies(&[Random]);
        one_thread.install(|| sample_lengths(&rules, counted, random, sampling, None, &run)).unwrap();
        let held = run.peak() as f64;
        assert!((held..2.0 * held).contains(&need(&rules, samples, false, 1).host), "{samples} games held {held}");
    }
    // The turns, the length, whether it is over, four words of the generator, and the counts of 1, 2, 3, 5 and 8.
    assert_eq!(need(&rules, 100, true, 1).kernel, 100.0 * 4.0 * 12.0);
}

#[test]
fn every_field_is_where_the_shader_has_it() {
    let rules = Rules::at(&Game::fibonacci(), 10).unwrap();
    let playout = Playout::new(&rules, &CountedMoves::all(&rules), &seat_strategies(&[Random]), 0).unwrap();
    assert_twin!(&gpu::source(&playout), SimulateArgs { draws, zero });
}
