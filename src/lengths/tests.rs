use std::collections::BTreeMap;

use num_bigint::BigUint;
use proptest::prelude::*;

use super::bands::{Cells, PassSize, pass};
use super::moments::{Survey, survey};
use super::*;
use crate::Error;
use crate::game::Rules;
use crate::gpu::{Gpu, testing};
use crate::layers::Stream;
use crate::reference::Reference;
use crate::run::Run;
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
