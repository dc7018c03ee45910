use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use num_bigint::BigUint;
use proptest::prelude::*;

use super::Forecast;
use super::grain::LengthsGrain;
use super::job::{LengthsJob, find};
use super::options::{Measure, Method};
use super::pass::{CellKind, Paging, PassPlan};
use super::sizing::need;
use super::statistics::Lengths;
use super::survey::Survey;
use super::view::WeighedGame;
use super::weight::Weight;
use super::{floats, forecast, primes};
use crate::cluster::testing::together;
use crate::cluster::{Alone, Peers};
use crate::error::Error;
use crate::game::{Game, Rules, Variant};
use crate::gpu::{Gpu, testing};
use crate::layers::Stream;
use crate::reference::Reference;
use crate::run::{Observer, Run};
use crate::store::Checkpoint;
use crate::testing::{any_game, complete_game, seeded, size_up_to};

fn any_grain() -> impl Strategy<Value = LengthsGrain> {
    let shipped = LengthsGrain::DEFAULT;
    let page_cells = prop_oneof![1..300usize, size_up_to(shipped.page_cells)];
    let list_words = prop_oneof![500..5000usize, size_up_to(shipped.list_words).prop_map(|words| words.max(500))];
    let varied = (6..=shipped.chunk_bits, page_cells, list_words);
    let varied =
        varied.prop_map(|(chunk_bits, page_cells, list_words)| LengthsGrain { chunk_bits, page_cells, list_words });
    prop_oneof![4 => varied, 1 => Just(shipped)]
}

fn any_measure() -> impl Strategy<Value = Measure> {
    prop_oneof![Just(Measure::Games), Just(Measure::Random)]
}

/// Standard, reversed or accelerated.
fn any_complete_game(positions: u64) -> impl Strategy<Value = Rules> {
    (complete_game(positions), any::<bool>())
        .prop_map(|(rules, accelerated)| Rules { accelerated: accelerated && !rules.reversed, ..rules })
}

fn job(rules: &Rules, measure: Measure, method: Method) -> LengthsJob<'_> {
    LengthsJob { rules, seats: 2, measure, method, gpu: None, peers: &Alone, checkpoint: None, key: "game" }
}

fn surveyed(game: WeighedGame, seats: usize) -> Survey {
    Survey::of(game, Stream::new(game.rules, None).unwrap(), seats, &Run::unlimited()).unwrap()
}

/// One pass on the CPU, which must equal one on a GPU whose window is cut into four buffers.
fn pass_on_both_devices(game: WeighedGame, kind: CellKind, survey: &Survey) -> Vec<Vec<u64>> {
    let paging = Paging::new(&survey.peaks, game.grain);
    let on = |gpu: Option<&Gpu>| PassPlan { game, paging, gpu }.histograms(kind, "", &Run::unlimited()).unwrap();
    let histograms = on(None);
    let page_bytes = (paging.page_cells * kind.size().bytes()) as u64;
    if let Some(gpu) = testing::cramped(page_bytes * (paging.pages as u64).div_ceil(4)) {
        assert!(on(Some(&gpu)) == histograms);
    }
    histograms
}

fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} within {tolerance}");
}

fn reference_counts(rules: &Rules) -> BTreeMap<u32, BigUint> {
    Reference::explore(rules, &Run::unlimited()).unwrap().games(&Run::unlimited()).unwrap()
}

fn reference_probabilities(rules: &Rules, measure: Measure) -> BTreeMap<u32, f64> {
    if measure == Measure::Random {
        return Reference::explore(rules, &Run::unlimited()).unwrap().random_lengths();
    }
    let counts = reference_counts(rules);
    let total = Weight::of_count(&counts.values().sum());
    counts.iter().map(|(&length, count)| (length, Weight::of_count(count).share_of(total))).collect()
}

fn assert_floats_are_within_their_bound(game: WeighedGame, survey: &Survey, expected: &BTreeMap<u32, f64>) {
    let error = floats::relative_error(survey, game.rules.moves.len()).unwrap();
    let cells = pass_on_both_devices(game, CellKind::Floats, survey).swap_remove(0);
    let total = floats::weight(cells.iter().fold(0, |sum, &cell| floats::add(sum, cell)));
    assert_eq!(cells.iter().filter(|&&cell| cell != 0).count(), expected.len());
    for (&length, &probability) in expected {
        assert_close(floats::weight(cells[length as usize]).share_of(total), probability, error * probability);
    }
}

fn assert_survey_describes(survey: &Survey, expected: &BTreeMap<u32, f64>) {
    let average = |of: &dyn Fn(u32) -> f64| expected.iter().map(|(&length, p)| p * of(length)).sum::<f64>();
    let summary = survey.summary;
    let mean = average(&f64::from);
    assert_close(summary.mean, mean, 1e-10);
    for (power, found) in [(2, summary.m2), (3, summary.m3), (4, summary.m4)] {
        let moment = average(&|length| (f64::from(length) - mean).powi(power));
        assert_close(found, moment, 1e-9 * moment.abs().max(1.0));
    }
    let seats = survey.modulo_seats.len();
    for (remainder, &found) in survey.modulo_seats.iter().enumerate() {
        assert_close(found, average(&|length| f64::from(length as usize % seats == remainder)), 1e-12);
    }
    assert_eq!(Some(&summary.shortest), expected.keys().next());
    assert_eq!(Some(&summary.longest), expected.keys().last());
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn exact_counts_equal_the_reference_on_both_devices(
        (game, start) in any_game(1500),
        grain in any_grain(),
        per_pass in 1..4usize,
    ) {
        let rules = &Rules::new(&game, &start).unwrap();
        let game = WeighedGame { rules, measure: Measure::Games, grain };
        let survey = surveyed(game, 2);
        let primes = primes::primes_for(&survey.summary);
        let mut residues = Vec::new();
        for primes in primes.chunks(per_pass) {
            residues.extend(pass_on_both_devices(game, CellKind::Residues(primes), &survey));
        }
        let counts = primes::counts(&survey.summary, &primes, &residues).unwrap();
        let occurring = (0..).zip(counts).filter(|(_, count)| *count != BigUint::ZERO);
        assert_eq!(occurring.collect::<BTreeMap<_, _>>(), reference_counts(rules));

        residues[0][survey.summary.longest as usize] ^= 1;
        assert!(matches!(primes::counts(&survey.summary, &primes, &residues), Err(Error::Mismatch(_))));
    }

    #[test]
    fn floats_and_moments_equal_the_reference(
        (game, start) in any_game(1500),
        measure in any_measure(),
        grain in any_grain(),
        seats in 2..6usize,
    ) {
        let rules = &Rules::new(&game, &start).unwrap();
        let game = WeighedGame { rules, measure, grain };
        let expected = reference_probabilities(rules, measure);
        let survey = surveyed(game, seats);
        assert_floats_are_within_their_bound(game, &survey, &expected);
        assert_eq!(survey.modulo_seats.len(), seats);
        assert_survey_describes(&survey, &expected);
    }

    #[test]
    fn a_forecast_bounds_the_survey_and_knows_its_nodes_exactly(rules in any_complete_game(3000)) {
        let game = WeighedGame { rules: &rules, measure: Measure::Games, grain: LengthsGrain::DEFAULT };
        let measured = surveyed(game, 2).peaks;
        let forecast = Forecast::new(&rules);
        let extent = forecast.extent(false).unwrap();
        let close = forecast.close().unwrap();
        for bounds in [close, forecast::coarse(&rules, &extent)] {
            let mut larger = bounds;
            larger.raise_to(&measured);
            assert_eq!(larger, bounds);
        }
        assert_eq!(close.window_layers, measured.window_layers);
        assert_eq!(close.window_nodes, measured.window_nodes);
        assert_eq!(close.layer_nodes, measured.layer_nodes);
    }

    #[test]
    fn a_complete_game_runs_in_exactly_the_memory_that_it_is_said_to_need(
        rules in any_complete_game(3000),
        measure in any_measure(),
        seats in prop_oneof![2..6usize, Just(26)],
    ) {
        for method in [Method::Exact, Method::Float, Method::Moments] {
            let measure = if method == Method::Exact { Measure::Games } else { measure };
            let need = need(&Forecast::new(&rules), seats, method, false).unwrap();
            let run = Run::new(&(), (need.host + need.kernel) as u64);
            let found = find(&LengthsJob { seats, ..job(&rules, measure, method) }, &run).unwrap();
            assert_close(found.modulo_seats.iter().sum(), 1.0, 1e-12);
        }
    }
}

#[test]
fn the_forecast_of_the_cells_is_close() {
    for (variant, most) in [(Variant::Standard, 1.05), (Variant::Accelerated, 1.15)] {
        let rules = &Rules::at(&Game::fibonacci().with_variant(variant), 70).unwrap();
        let survey = surveyed(WeighedGame { rules, measure: Measure::Games, grain: LengthsGrain::DEFAULT }, 2);
        let forecast = Forecast::new(rules).close().unwrap();
        assert!(forecast.window_cells < most * survey.peaks.window_cells, "{forecast:?} for {:?}", survey.peaks);
    }
}

/// Stops a run in the stage that starts with these words, and keeps the notes.
#[derive(Default)]
struct StageWatcher {
    stop_in: Option<&'static str>,
    stage: Mutex<String>,
    notes: Mutex<Vec<String>>,
}

impl Observer for StageWatcher {
    fn progress(&self, stage: &str, _: u64, _: Option<u64>) {
        *self.stage.lock().unwrap() = stage.into();
    }

    fn note(&self, message: &str) {
        self.notes.lock().unwrap().push(message.into());
    }

    fn cancelled(&self) -> bool {
        self.stop_in.is_some_and(|words| self.stage.lock().unwrap().starts_with(words))
    }
}

/// A game that needs six primes, and memory for one at a time.
fn game_of_six_rounds() -> (Rules, u64) {
    let rules = Rules::at(&Game::fibonacci(), 45).unwrap();
    let need = need(&Forecast::new(&rules), 2, Method::Exact, false).unwrap();
    (rules, (need.host + need.kernel) as u64)
}

#[test]
fn rounds_that_were_stopped_resume_with_other_memory() {
    let (rules, memory) = game_of_six_rounds();
    let directory = tempfile::tempdir().unwrap();
    let seldom = Some(Duration::from_secs(3600));
    let checkpoint = Checkpoint::open(directory.path(), &"job".into(), &[], None, seldom).unwrap();
    let job = LengthsJob { checkpoint: Some(&checkpoint), ..job(&rules, Measure::Games, Method::Exact) };

    let impatient = StageWatcher { stop_in: Some("primes 3 to 3"), ..StageWatcher::default() };
    assert!(matches!(find(&job, &Run::new(&impatient, memory)), Err(Error::Cancelled)));
    assert!(directory.path().join("game.exact.state").exists());

    let patient = StageWatcher::default();
    let found = find(&job, &Run::new(&patient, 1 << 30)).unwrap();
    assert_eq!(*patient.notes.lock().unwrap(), ["resuming n = 45 after 2 of 6 primes"]);
    assert_eq!(found, Lengths::from_counts(reference_counts(&rules), 2));
}

#[test]
fn ranks_share_the_primes_and_stop_together() {
    let (rules, memory) = game_of_six_rounds();
    // In the second round, two of the ranks have no prime.
    let on_four_ranks = |last_rank_stops_in: Option<&'static str>| {
        together(4, |peers: &dyn Peers| {
            let stop_in = if peers.rank() == 3 { last_rank_stops_in } else { None };
            let watcher = StageWatcher { stop_in, ..StageWatcher::default() };
            find(&LengthsJob { peers, ..job(&rules, Measure::Games, Method::Exact) }, &Run::new(&watcher, memory))
        })
    };
    let expected = Lengths::from_counts(reference_counts(&rules), 2);
    for found in on_four_ranks(None) {
        assert_eq!(found.unwrap(), expected);
    }
    for stage in ["moments", "primes"] {
        assert!(on_four_ranks(Some(stage)).iter().all(|found| matches!(found, Err(Error::Cancelled))));
    }
}
