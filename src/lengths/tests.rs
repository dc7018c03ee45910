use std::collections::BTreeMap;

use num_bigint::BigUint;
use proptest::prelude::*;

use super::bands::{Cells, PassSize, pass};
use super::moments::{Survey, survey};
use super::*;
use crate::Error;
use crate::game::{Game, Rules, Variant};
use crate::gpu::{Gpu, testing};
use crate::layers::Stream;
use crate::reference::Reference;
use crate::run::Run;
use crate::simulate::{Strategy as Player, simulate};
use crate::testing::{any_game, seeded};

fn surveyed(rules: &Rules, measure: Measure, seats: usize) -> Survey {
    survey(rules, Stream::new(rules, None).unwrap(), measure, seats, &Run::unlimited()).unwrap()
}

/// One pass on the CPU, which must equal one on a GPU whose window is cut into four buffers.
fn both(rules: &Rules, measure: Measure, cells: Cells, survey: &Survey) -> Vec<Vec<u64>> {
    let size = PassSize::of(survey);
    let on = |gpu: Option<&Gpu>| pass(rules, measure, cells, size, gpu, "", &Run::unlimited()).unwrap();
    let histograms = on(None);
    if let Some(gpu) = testing::cramped((4 * cells.words() * size.page) as u64 * (size.pages / 4.0).ceil() as u64) {
        assert!(on(Some(&gpu)) == histograms);
    }
    histograms
}

fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} within {tolerance}");
}

fn probabilities(reference: &Reference, measure: Measure) -> BTreeMap<u32, f64> {
    if measure == Measure::Random {
        return reference.random_lengths();
    }
    let games = reference.games(&Run::unlimited()).unwrap();
    let (total, scale) = exact::scaled(&games.values().sum());
    let share = |(count, exponent): (f64, i64)| count / total * 2f64.powi((exponent - scale) as i32);
    games.iter().map(|(&length, count)| (length, share(exact::scaled(count)))).collect()
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn exact_counts_equal_the_reference_on_both_devices((game, start) in any_game(1500), per_pass in 1..4usize) {
        let rules = Rules::new(&game, &start).unwrap();
        let survey = surveyed(&rules, Measure::Games, 2);
        let primes = exact::primes(&survey);
        let mut residues: Vec<_> = primes.chunks(per_pass).flat_map(|primes| both(&rules, Measure::Games, Cells::Residues(primes), &survey)).collect();
        let counts = (0..).zip(exact::counts(&survey, &primes, &residues).unwrap()).filter(|(_, count)| *count != BigUint::ZERO);
        assert_eq!(counts.collect::<BTreeMap<_, _>>(), Reference::explore(&rules, &Run::unlimited()).unwrap().games(&Run::unlimited()).unwrap());

        residues[0][survey.summary.longest as usize] ^= 1;
        assert!(matches!(exact::counts(&survey, &primes, &residues), Err(Error::Mismatch(_))));
    }

    #[test]
    fn floats_and_moments_equal_the_reference((game, start) in any_game(1500), random: bool, seats in 2..6usize) {
        let (rules, measure) = (Rules::new(&game, &start).unwrap(), if random { Measure::Random } else { Measure::Games });
        let expected = probabilities(&Reference::explore(&rules, &Run::unlimited()).unwrap(), measure);
        let survey = surveyed(&rules, measure, seats);
        let error = float::relative_error(&survey, rules.moves.len()).unwrap();
        let cells = both(&rules, measure, Cells::Floats, &survey).swap_remove(0);
        let (total, scale) = float::unpack(cells.iter().fold(0, |sum, &cell| float::add(sum, cell)));
        assert_eq!(cells.iter().filter(|&&cell| cell != 0).count(), expected.len());
        for (&length, &probability) in &expected {
            let (weight, exponent) = float::unpack(cells[length as usize]);
            assert_close(weight / total * 2f64.powi((exponent - scale) as i32), probability, error * probability);
        }

        let mean: f64 = expected.iter().map(|(&length, p)| p * f64::from(length)).sum();
        assert_close(survey.summary.mean, mean, 1e-10);
        for (power, central) in (2..).zip(survey.summary.central) {
            let moment: f64 = expected.iter().map(|(&length, p)| p * (f64::from(length) - mean).powi(power)).sum();
            assert_close(central, moment, 1e-9 * moment.abs().max(1.0));
        }
        for (residue, &found) in survey.residues.iter().enumerate() {
            assert_close(found, expected.iter().filter(|(length, _)| **length as usize % seats == residue).map(|(_, p)| p).sum(), 1e-12);
        }
        let support = (expected.keys().next().copied(), expected.keys().last().copied());
        assert_eq!((Some(survey.summary.shortest), Some(survey.summary.longest)), support);
    }

    #[test]
    fn simulation_follows_the_random_measure_on_both_devices((game, start) in any_game(800), seed: u64) {
        let (rules, samples, run) = (Rules::new(&game, &start).unwrap(), 4001, &Run::unlimited());
        let counts = simulate(&rules, &[Player::Random], samples, seed, None, run).unwrap();
        let expected = Reference::explore(&rules, run).unwrap().random_lengths();
        assert!(counts.keys().all(|length| expected.contains_key(length)));
        // By the Dvoretzky-Kiefer-Wolfowitz inequality, a gap of 0.04 has a chance below 10^-5.
        let mut gap = 0.0;
        for (length, probability) in expected {
            gap += probability - counts.get(&length).map_or(0.0, |&count| count as f64 / samples as f64);
            assert_close(gap, 0.0, 0.04);
        }
        if let Some(mut gpu) = testing::cramped(64 << 10) {
            gpu.limits.iterations = 7;
            assert_eq!(simulate(&rules, &[Player::Random], samples, seed, Some(&gpu), run).unwrap(), counts);
        }
    }
}

#[test]
fn floats_keep_weights_far_outside_the_range_of_f64() {
    let tiny = (0..2000).fold(float::reciprocal(1), |cell, _| {
        float::packed(float::aligned(cell, cell), cell, float::Factor::reciprocal(3))
    });
    let (weight, exponent) = float::unpack(tiny);
    assert_close(weight.log2() + exponent as f64, -2000.0 * 3f64.log2(), 1e-10);
    assert_eq!(float::unpack((0..5000).fold(float::reciprocal(1), |cell, _| float::add(cell, cell))), (1.0, 5000));
}

/// The values are those of arXiv:2006.16457: n - Z(n) twice, about 1.206 n, and a longest game.
#[test]
fn the_fixed_strategies_have_their_published_lengths() {
    let lengths = |n, players: &[Player], samples| {
        let rules = Rules::at(&Game::fibonacci(), n).unwrap();
        let on = |gpu: Option<&Gpu>| simulate(&rules, players, samples, 0, gpu, &Run::unlimited()).unwrap();
        assert_eq!(on(testing::gpu().as_ref()), on(None));
        on(None).into_keys().collect::<Vec<_>>()
    };
    assert_eq!(lengths(10_000, &[Player::CombineLargest], 1), [9994]);
    assert_eq!(lengths(10_000, &[Player::SplitLargest], 1), [9994]);
    assert_eq!(lengths(10_000, &[Player::CombineSmallest], 1), [12_055]);
    assert_eq!(lengths(300, &[Player::SplitSmallest], 1), [730]);
    assert!(lengths(100, &[Player::SplitSmallest, Player::Random, Player::CombineLargest], 500).len() > 5);
}

#[test]
fn draws_that_would_be_biased_are_rejected_alike_on_both_devices() {
    let rules = Rules::at(&Game::fibonacci().with_variant(Variant::Accelerated), 1_000_000_000).unwrap();
    let on = |gpu: Option<&Gpu>| simulate(&rules, &[Player::Random], 100, 5, gpu, &Run::unlimited()).unwrap();
    assert_eq!(on(testing::gpu().as_ref()), on(None));
}
