use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use num_bigint::BigUint;
use parking_lot::Mutex;
use proptest::prelude::*;

use super::mixture::{Summary, Weight};
use super::pass::{CellKind, CellSize, Paging, Passes};
use super::sizing::need;
use super::statistics::{Lengths, Measure, Method};
use super::survey::Survey;
use super::view::{ChunkSizes, WeighedGame};
use super::{Forecast, LengthsJob, checked_histogram, find, floats, rounds, total};
use crate::cluster::Peers;
use crate::cluster::testing::together;
use crate::engines::layers::Stream;
use crate::engines::reference::Reference;
use crate::error::Error;
use crate::game::{CountedMoves, Game, Rules, Variant};
use crate::gpu::{Gpu, testing};
use crate::run::{Observer, Run};
use crate::store::{Checkpoint, CheckpointUse};
use crate::testing::{CountedPick, any_counted, any_game, any_stretch, complete_request, seeded, size_up_to};

fn any_chunk_sizes() -> impl Strategy<Value = ChunkSizes> {
    let shipped = ChunkSizes::DEFAULT;
    let list_words = prop_oneof![500..5000usize, size_up_to(shipped.list_words).prop_map(|words| words.max(500))];
    let varied = (6..=shipped.chunk_bits, 2..=shipped.page_bits, size_up_to(shipped.part_bytes), list_words);
    let varied = varied.prop_map(|(chunk_bits, page_bits, part_bytes, list_words)| ChunkSizes {
        chunk_bits,
        page_bits,
        part_bytes,
        list_words,
    });
    prop_oneof![4 => varied, 1 => Just(shipped)]
}

fn any_measure() -> impl Strategy<Value = Measure> {
    prop_oneof![Just(Measure::Games), Just(Measure::Random)]
}

/// A game in some order of its layers, and the moves that count in it.
#[derive(Debug)]
struct CountedGame {
    rules: Rules,
    counted: CountedMoves,
}

impl CountedGame {
    fn new(game: &Game, rules: Rules, pick: &CountedPick) -> Self {
        Self { counted: pick.moves_of(game, &rules), rules }
    }

    fn of_all_moves(game: &Game, n: u64) -> Self {
        let rules = Rules::at(game, n).unwrap();
        Self { counted: CountedMoves::all(&rules), rules }
    }

    fn weighed(&self, measure: Measure, chunk_sizes: ChunkSizes) -> WeighedGame<'_> {
        WeighedGame { rules: &self.rules, counted: &self.counted, measure, chunk_sizes }
    }

    fn job(&self, measure: Measure, method: Method) -> LengthsJob<'_> {
        LengthsJob { key: "game", ..LengthsJob::alone(&self.rules, &self.counted, measure, method) }
    }

    fn forecast(&self) -> Forecast {
        Forecast::new(self.rules.clone(), self.counted.clone()).unwrap()
    }

    fn reference_counts(&self) -> BTreeMap<u32, BigUint> {
        let run = &Run::unlimited();
        Reference::explore(&self.rules, run).unwrap().games(&self.rules, &self.counted, run).unwrap()
    }

    fn reference_probabilities(&self, measure: Measure) -> BTreeMap<u32, f64> {
        if measure == Measure::Random {
            let reference = Reference::explore(&self.rules, &Run::unlimited()).unwrap();
            return reference.random_lengths(&self.rules, &self.counted);
        }
        let counts = self.reference_counts();
        let total = Weight::of_count(&counts.values().sum());
        counts.iter().map(|(&length, count)| (length, Weight::of_count(count).share_of(total))).collect()
    }
}

fn any_counted_game(positions: u64) -> impl Strategy<Value = CountedGame> {
    (any_game(positions), any_stretch(), any_counted()).prop_map(|((game, start), stretch, pick)| {
        CountedGame::new(&game, stretch.apply(&Rules::new(&game, &start).unwrap()), &pick)
    })
}

/// Standard, reversed or accelerated.
fn any_complete_game(positions: u64) -> impl Strategy<Value = CountedGame> {
    let draws = (complete_request(positions), any::<bool>(), any_stretch(), any_counted());
    draws.prop_map(|(request, accelerated, stretch, pick)| {
        let mut rules = stretch.apply(&Rules::new(&request.game, &request.start).unwrap());
        rules.accelerated = accelerated && !rules.reversed;
        CountedGame::new(&request.game, rules, &pick)
    })
}

fn surveyed(game: WeighedGame, seats: usize) -> Survey {
    Survey::of(game, Stream::new(game.rules, None).unwrap(), seats, &Run::unlimited()).unwrap()
}

/// A pass for each of `kinds` on the CPU. They must equal those on a GPU whose window is cut into several buffers.
fn passes_on_both_devices(game: WeighedGame, kinds: &[CellKind], survey: &Survey, keeps_script: bool) -> Vec<Vec<u64>> {
    let paging = Paging::new(&survey.peaks, game.chunk_sizes);
    let on = |gpu: Option<&Gpu>| {
        let script = keeps_script.then(Vec::new);
        let mut passes =
            Passes { game, paging, part_bytes: game.chunk_sizes.part_bytes, gpu, edges: survey.edges, script };
        let pass = |&kind: &CellKind| passes.histograms(kind, "", &Run::unlimited()).unwrap();
        kinds.iter().flat_map(pass).collect::<Vec<_>>()
    };
    let histograms = on(None);
    // Floats take up to four buffers, and so may be too many for bundles of four primes.
    let page_bytes = (paging.page_cells() * CellSize::FLOAT.bytes()) as u64;
    if let Some(gpu) = testing::cramped(page_bytes * (paging.pages as u64).div_ceil(4).next_power_of_two()) {
        assert!(on(Some(&gpu)) == histograms);
    }
    histograms
}

fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} within {tolerance}");
}

fn assert_floats_are_within_their_bound(game: WeighedGame, survey: &Survey, expected: &BTreeMap<u32, f64>) {
    let error = floats::relative_error(survey, game.rules.moves.len()).unwrap();
    let cells = passes_on_both_devices(game, &[CellKind::Floats], survey, false).swap_remove(0);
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
    assert_eq!(Some(&summary.shortest), expected.keys().next());
    assert_eq!(Some(&summary.longest), expected.keys().last());
}

/// Whatever counts, it is the number of turns that tells who moves last.
fn assert_seats_follow_the_turns(survey: &Survey, rules: &Rules, measure: Measure) {
    let turns = CountedGame { rules: rules.clone(), counted: CountedMoves::all(rules) };
    let mut expected = vec![0.0; survey.modulo_seats.len()];
    for (length, probability) in turns.reference_probabilities(measure) {
        expected[length as usize % survey.modulo_seats.len()] += probability;
    }
    for (&found, expected) in survey.modulo_seats.iter().zip(expected) {
        assert_close(found, expected, 1e-12);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn exact_counts_equal_the_reference_on_both_devices(
        case in any_counted_game(1500),
        chunk_sizes in any_chunk_sizes(),
        per_pass in 1..8usize,
        keeps_script: bool,
    ) {
        let game = case.weighed(Measure::Games, chunk_sizes);
        let survey = surveyed(game, 2);
        let primes = rounds::primes_for(&survey.summary);
        let kinds: Vec<_> = primes.chunks(per_pass).map(CellKind::Residues).collect();
        let mut residues = passes_on_both_devices(game, &kinds, &survey, keeps_script);
        let counts = rounds::counts(&survey.summary, &primes, &residues).unwrap();
        let occurring = (0..).zip(counts).filter(|(_, count)| *count != BigUint::ZERO);
        assert_eq!(occurring.collect::<BTreeMap<_, _>>(), case.reference_counts());

        residues[0][survey.summary.longest as usize] ^= 1;
        assert!(matches!(rounds::counts(&survey.summary, &primes, &residues), Err(Error::Mismatch(_))));
    }

    #[test]
    fn the_number_of_games_equals_the_reference_on_both_devices(
        case in any_counted_game(3000),
        chunk_sizes in any_chunk_sizes(),
    ) {
        let game = case.weighed(Measure::Games, chunk_sizes);
        let expected: BigUint = case.reference_counts().values().sum();
        for gpu in [None, testing::gpu()] {
            let stream = Stream::new(game.rules, gpu.as_ref()).unwrap();
            assert_eq!(total::count_games(game, stream, &Run::unlimited()).unwrap(), expected);
        }
    }

    #[test]
    fn floats_and_moments_equal_the_reference(
        case in any_counted_game(1500),
        measure in any_measure(),
        chunk_sizes in any_chunk_sizes(),
        seats in 2..6usize,
    ) {
        let game = case.weighed(measure, chunk_sizes);
        let expected = case.reference_probabilities(measure);
        let survey = surveyed(game, seats);
        assert_floats_are_within_their_bound(game, &survey, &expected);
        assert_eq!(survey.modulo_seats.len(), seats);
        assert_survey_describes(&survey, &expected);
        assert_seats_follow_the_turns(&survey, game.rules, measure);
    }

    #[test]
    fn a_forecast_bounds_the_survey(case in any_complete_game(3000)) {
        let measured = surveyed(case.weighed(Measure::Games, ChunkSizes::DEFAULT), 2).peaks;
        let forecast = case.forecast();
        let extent = forecast.extent(false).unwrap();
        let close = forecast.close().unwrap();
        for bounds in [close, forecast.coarse(&extent)] {
            let mut larger = bounds;
            larger.raise_to(&measured);
            assert_eq!(larger, bounds);
        }
        assert_eq!(close.layer_nodes, measured.layer_nodes);
    }

    #[test]
    fn a_complete_game_runs_in_exactly_the_memory_that_it_is_said_to_need(
        case in any_complete_game(3000),
        measure in any_measure(),
        seats in prop_oneof![2..6usize, Just(26)],
    ) {
        for method in [Method::Exact, Method::Float, Method::Moments, Method::Count] {
            let measure = if matches!(method, Method::Exact | Method::Count) { Measure::Games } else { measure };
            let need = need(&case.forecast(), seats, method, false).unwrap();
            let run = Run::new(&(), (need.host + need.kernel) as u64);
            let found = find(&LengthsJob { seats, ..case.job(measure, method) }, &run).unwrap();
            assert_close(found.modulo_seats.iter().sum(), 1.0, 1e-12);
        }
    }
}

/// In general a move skips some of the levels between its first and its last, and the forecast is only a bound.
#[test]
fn the_forecast_of_the_fibonacci_window_is_exact() {
    for n in [30, 50, 70] {
        let case = CountedGame::of_all_moves(&Game::fibonacci(), n);
        let measured = surveyed(case.weighed(Measure::Games, ChunkSizes::DEFAULT), 2).peaks;
        let close = case.forecast().close().unwrap();
        assert_eq!(close.window_layers, measured.window_layers);
        assert_eq!(close.window_nodes, measured.window_nodes);
    }
}

#[test]
fn the_forecast_of_the_cells_is_close() {
    for (variant, most) in [(Variant::Standard, 1.05), (Variant::Accelerated, 1.15)] {
        let case = CountedGame::of_all_moves(&Game::fibonacci().with_variant(variant), 70);
        let survey = surveyed(case.weighed(Measure::Games, ChunkSizes::DEFAULT), 2);
        let forecast = case.forecast().close().unwrap();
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
        *self.stage.lock() = stage.into();
    }

    fn note(&self, message: &str) {
        self.notes.lock().push(message.into());
    }

    fn cancelled(&self) -> bool {
        self.stop_in.is_some_and(|words| self.stage.lock().starts_with(words))
    }
}

/// A game that needs six primes, and memory for one at a time.
fn game_of_six_rounds() -> (CountedGame, u64) {
    let case = CountedGame::of_all_moves(&Game::fibonacci(), 45);
    let need = need(&case.forecast(), 2, Method::Exact, false).unwrap();
    (case, (need.host + need.kernel) as u64)
}

fn checkpoint_in(directory: &Path, every: Duration) -> Checkpoint {
    let usage = CheckpointUse { every: Some(every), ..Default::default() };
    Checkpoint::open(directory, &"job".into(), Ok, usage, &()).unwrap()
}

#[test]
fn rounds_that_were_stopped_resume_with_other_memory() {
    let (case, memory) = game_of_six_rounds();
    let directory = tempfile::tempdir().unwrap();
    let checkpoint = checkpoint_in(directory.path(), Duration::from_secs(3600));
    let job = LengthsJob { checkpoint: Some(&checkpoint), ..case.job(Measure::Games, Method::Exact) };

    let impatient = StageWatcher { stop_in: Some("primes 3 to 3"), ..StageWatcher::default() };
    assert!(matches!(find(&job, &Run::new(&impatient, memory)), Err(Error::Cancelled)));
    assert!(directory.path().join("game.exact.state").exists());

    let patient = StageWatcher::default();
    let found = find(&job, &Run::new(&patient, 1 << 30)).unwrap();
    assert_eq!(*patient.notes.lock(), ["resuming n = 45 after 2 of 6 primes"]);
    assert_eq!(found, Lengths::from_counts(case.reference_counts(), 2));
}

#[test]
fn wrong_residues_fail_the_last_check_and_leave_the_checkpoint() {
    let (case, memory) = game_of_six_rounds();
    let directory = tempfile::tempdir().unwrap();
    let checkpoint = checkpoint_in(directory.path(), Duration::ZERO);
    let job = LengthsJob { checkpoint: Some(&checkpoint), ..case.job(Measure::Games, Method::Exact) };
    let right = find(&job, &Run::new(&(), memory)).unwrap();
    let saved: serde_json::Value = checkpoint.load("game.exact").unwrap().unwrap();

    // One residue changes; or all move to the next shorter length, which keeps their sum.
    let mut with_one_wrong = saved.clone();
    with_one_wrong["residues"][0][50] = 1.into();
    let mut shifted = saved;
    for residues in shifted["residues"].as_array_mut().unwrap() {
        residues.as_array_mut().unwrap().rotate_left(1);
    }
    for spoilt in [with_one_wrong, shifted] {
        checkpoint.save("game.exact", &spoilt).unwrap();
        assert!(matches!(find(&job, &Run::new(&(), memory)), Err(Error::Mismatch(_))));
        assert_eq!(find(&job, &Run::new(&(), memory)).unwrap(), right);
    }
}

#[test]
fn ranks_share_the_primes_and_stop_together() {
    let (case, memory) = game_of_six_rounds();
    // In the second round, two of the ranks have no prime.
    let on_four_ranks = |last_rank_stops_in: Option<&'static str>| {
        together(4, |peers: &dyn Peers| {
            let stop_in = if peers.rank() == 3 { last_rank_stops_in } else { None };
            let watcher = StageWatcher { stop_in, ..StageWatcher::default() };
            find(&LengthsJob { peers, ..case.job(Measure::Games, Method::Exact) }, &Run::new(&watcher, memory))
        })
    };
    let expected = Lengths::from_counts(case.reference_counts(), 2);
    for found in on_four_ranks(None) {
        assert_eq!(found.unwrap(), expected);
    }
    for stage in ["moments", "primes"] {
        assert!(on_four_ranks(Some(stage)).iter().all(|found| matches!(found, Err(Error::Cancelled))));
    }
}

#[test]
fn a_histogram_of_nothing_or_with_a_mean_that_is_no_number_fails_its_check() {
    let summed = Summary { shortest: 3, longest: 5, mean: 4.0, ..Summary::default() };
    let check = |weights: &[(u32, Weight)], summed| checked_histogram(&weights.iter().copied().collect(), summed, 2);
    let right = [(3, Weight::ONE), (5, Weight::ONE)];
    assert_eq!(check(&right, &summed).unwrap().mean, 4.0);
    assert!(check(&[], &summed).is_err() && check(&[(4, Weight::ONE)], &summed).is_err());
    assert!(check(&[(3, Weight::ONE), (5, Weight { mantissa: f64::NAN, exponent: 0 })], &summed).is_err());
    assert!(check(&right, &Summary { mean: f64::NAN, ..summed }).is_err());
}
