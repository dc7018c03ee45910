mod faults;
mod lists;
mod positions;
mod trials;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Once};

use proptest::prelude::*;

use crate::engines::reference::Reference;
use crate::gpu::testing;
use crate::run::Run;
use crate::table::{self, OpenFile};
use crate::testing::{any_game, complete_request, seating, seeded};
use crate::{
    Device, Engine, Error, Game, Measure, Method, Move, Observer, Options, Progression, Request, Seating, Series,
    Situation, Solution, Solver, Table, Totals,
};

pub fn solver(device: Device) -> Solver {
    Solver::new(Options { device, ..Options::default() }).unwrap()
}

pub fn fibonacci(n: u64, seats: &str) -> Request {
    seated(Request::new(Game::fibonacci(), n).unwrap(), seats.parse().unwrap())
}

fn seated(request: Request, seating: Seating) -> Request {
    let misere = request.game.is_misere() && seating.sides().len() == 2;
    Request { game: request.game.with_misere(misere), seating, ..request }
}

fn saved(solver: &Solver, request: &Request, engine: Engine, path: &Path) -> Vec<u8> {
    solver.solve(&Request { engine, save: Some(path.to_owned()), ..request.clone() }).unwrap();
    std::fs::read(path).unwrap()
}

/// A copy of `table` with one bit changed under valid checksums. `choice` picks the bit.
fn forged(table: &Table, choice: usize) -> Table {
    let header = &table.file.header;
    let wrong_position = choice % header.positions as usize;
    let plane = choice / 7 % header.planes();
    let make_block = |number: usize| {
        let mut block = table.file.block(number)?;
        if number == wrong_position / header.block_positions {
            let at = wrong_position % header.block_positions;
            block.bits[plane * block.len.div_ceil(64) + at / 64] ^= 1 << (at % 64);
        }
        Ok(block)
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    table::write(OpenFile { file: file.as_file(), path: file.path() }, header, &Run::unlimited(), make_block).unwrap();
    Table::open(&file).unwrap()
}

/// The table holds the reference's values and verifies; with any one value changed, it does not.
fn check_table(request: &Request, choice: usize) {
    let solver = solver(Device::Cpu);
    let rules = request.check().unwrap().rules().unwrap().clone();
    let table = solver.table(request).unwrap();
    let reference = Reference::explore(&rules, &Run::unlimited()).unwrap();
    let seat = choice % request.seating.len();
    let forces = reference.forces(&request.seating, request.seating.side_of(seat));
    let all_at_once = solver.mover_wins_each(&table, &reference.positions.concat(), seat + 1).unwrap();
    assert_eq!(all_at_once.len(), reference.positions.len());
    for ((counts, forces), mover_wins) in reference.positions.iter().zip(forces).zip(all_at_once) {
        assert_eq!(table.mover_wins(&rules.position(counts), seat + 1).unwrap(), forces[seat]);
        assert_eq!(mover_wins, forces[seat]);
    }
    let mut listed = 0;
    let compare = |entry: table::Entry| {
        assert_eq!(entry.mover_wins(), table.mover_wins(&entry.position(), seat + 1)?);
        listed += 1;
        Ok(())
    };
    solver.visit_positions(&table, seat + 1, compare).unwrap();
    assert_eq!(listed, reference.positions.len());
    assert_eq!(solver.verify(&table, None).unwrap(), reference.positions.len() as u64);
    assert!(matches!(solver.verify(&forged(&table, choice), None), Err(Error::Mismatch(_))));
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn tables_of_any_game_are_right_and_a_wrong_value_is_caught(
        (game, start) in any_game(3000),
        seating in seating(),
        choice: usize,
    ) {
        check_table(&seated(Request::from_position(game, start), seating), choice);
    }

    #[test]
    fn so_are_tables_from_the_sweep(request in complete_request(6000), seating in seating(), choice: usize) {
        check_table(&seated(request, seating), choice);
    }

    #[test]
    fn every_engine_gives_one_answer((game, start) in any_game(1500), seating in seating(), to_move in 1..=2usize) {
        let request = seated(Request::from_position(game, start), seating);
        let answer = |engine| {
            let request = Request { engine, to_move, stats: true, double_check: true, ..request.clone() };
            let solution = solver(Device::Cpu).solve(&request).unwrap();
            (solution.winner, solution.losing_positions, solution.stats)
        };
        let expected = answer(Engine::Reference);
        assert_eq!(answer(Engine::Graph), expected);
        if request.check().unwrap().sweep_obstacle().is_none() {
            let swept = solver(Device::Cpu).solve(&Request { engine: Engine::Sweep, to_move, ..request.clone() }).unwrap();
            assert_eq!((swept.winner, swept.losing_positions), (expected.0, expected.1));
            if request.game.variant() != crate::Variant::Accelerated {
                assert_eq!(answer(Engine::Sweep), expected);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_table_has_the_same_bytes_from_both_engines_and_both_devices(
        request in complete_request(20_000),
        seating in seating(),
    ) {
        let request = seated(request, seating);
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("table");
        let expected = saved(&solver(Device::Cpu), &request, Engine::Sweep, &path);
        for solver in [Device::Cpu].into_iter().chain(testing::gpu().map(|_| Device::Adapter(0))).map(solver) {
            for engine in [Engine::Graph, Engine::Sweep] {
                assert!(saved(&solver, &request, engine, &path) == expected);
            }
        }
    }
}

#[test]
fn tables_of_many_blocks_are_right() {
    let solver = solver(Device::Cpu);
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("table");
    let request = fibonacci(190, "ABB");
    assert!(saved(&solver, &request, Engine::Sweep, &path) == saved(&solver, &request, Engine::Graph, &path));
    let table = Table::open(&path).unwrap();
    assert!(table.file.header.blocks() > 2);
    let copy = directory.path().join("copy");
    solver.save_table(&table, &copy).unwrap();
    assert!(std::fs::read(&copy).unwrap() == std::fs::read(&path).unwrap());
    assert_eq!(solver.verify(&table, None).unwrap(), table.positions());
    assert_eq!(solver.verify(&table, Some(99)).unwrap(), 99);
    check_table(&Request::from_position(Game::fibonacci(), Game::fibonacci().position("1^75 5").unwrap()), 20_000);
}

/// Plays the table's moves for its winner against the `replies` to each position, and checks who moves last.
fn assert_strategy_wins(
    request: &Request,
    rounds: usize,
    mut replies: impl FnMut(Vec<(Move, Situation)>) -> Vec<(Move, Situation)>,
) {
    let seats = request.seating.seats();
    let start = solver(Device::Cpu).table(request).unwrap().situation(&request.start, 1).unwrap();
    let winner = start.winner().unwrap().unwrap();
    for _ in 0..rounds {
        let mut stack = vec![start.clone()];
        let mut seen = HashSet::new();
        let mut ends = 0;
        while let Some(here) = stack.pop() {
            let seat = here.to_move() - 1;
            let options = here.options();
            if options.is_empty() {
                assert_eq!(seats[(seat + seats.len() - 1) % seats.len()], winner);
                ends += 1;
                continue;
            }
            let played = if seats[seat] == winner { Vec::from_iter(here.best().unwrap()) } else { replies(options) };
            let after = played.into_iter().map(|(_, after)| after);
            stack.extend(after.filter(|after| seen.insert((after.position(), after.to_move()))));
        }
        assert!(ends > 0);
    }
}

#[test]
fn the_winner_beats_every_sequence_of_replies() {
    for n in 1..=30 {
        for seats in ["AB", "AABB"] {
            assert_strategy_wins(&fibonacci(n, seats), 1, |all| all);
        }
    }
}

#[test]
fn the_winner_beats_random_opponents_at_n_200() {
    let mut random = 2021u64;
    for seats in ["AB", "AAAABB"] {
        assert_strategy_wins(&fibonacci(200, seats), 25, |mut all| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            vec![all.swap_remove((random >> 33) as usize % all.len())]
        });
    }
}

#[test]
fn an_error_of_the_callback_ends_a_range_whatever_its_kind() {
    let mut seen = Vec::new();
    let outcome = solver(Device::Cpu).solve_each((2..9).map(|n| fibonacci(n, "AB")), |request, _| {
        seen.push(request.start.total());
        if seen.len() == 3 { Err(Error::TooBig("the caller's own".into())) } else { Ok(()) }
    });
    assert!(matches!(outcome, Err(Error::TooBig(message)) if message == "the caller's own"));
    assert_eq!(seen, [2, 3, 4]);
}

#[test]
fn a_series_gives_back_from_its_checkpoint_every_field_that_it_found() {
    let solver = solver(Device::Cpu);
    let directory = tempfile::tempdir().unwrap();
    let totals = Totals::new(vec![Progression::closed(1, 40, 3).unwrap()]).unwrap();
    let mut series = Series::new(Request { stats: true, double_check: true, ..fibonacci(1, "AB") }, Some(totals));
    series.seatings = vec!["AB".parse().unwrap(), "ABC".parse().unwrap()];
    let all_results = |series: &mut Series| {
        let mut results = Vec::new();
        series.checkpoint = Some(directory.path().join("solve"));
        let solutions = solver.solve_series(series).unwrap().run(|_, mut solution| {
            solution.profile = Default::default();
            results.push(format!("{solution:?}"));
            Ok(())
        });
        series.checkpoint = Some(directory.path().join("lengths"));
        let lengths = solver.lengths_series(series, Measure::Games, Method::Exact).unwrap().run(|_, mut lengths| {
            lengths.profile = Default::default();
            results.push(format!("{lengths:?}"));
            Ok(())
        });
        solutions.and(lengths).unwrap();
        results
    };
    // Even the times are equal, so nothing was found anew.
    let found = all_results(&mut series);
    assert_eq!(found.len(), 4 * 14);
    assert_eq!(all_results(&mut series), found);

    series.request.stats = false;
    assert!(solver.lengths_series(&series, Measure::Games, Method::Exact).is_ok(), "it has no use for statistics");
}

#[test]
fn a_double_check_proves_the_table_that_was_written() {
    /// Damages the table while the second route runs.
    struct FailingDisk(PathBuf, Once);
    impl Observer for FailingDisk {
        fn progress(&self, stage: &str, _: u64, _: Option<u64>) {
            if stage == "searching" {
                self.1.call_once(|| {
                    let mut bytes = std::fs::read(&self.0).unwrap();
                    *bytes.last_mut().unwrap() ^= 1;
                    std::fs::write(&self.0, bytes).unwrap();
                });
            }
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("table");
    let solver = solver(Device::Cpu).with_observer(Arc::new(FailingDisk(path.with_extension("partial"), Once::new())));
    // The second route of such a game is the reference solver.
    let game = Game::fibonacci().with_variant(crate::Variant::BlackHole(4));
    let request = Request { double_check: true, save: Some(path.clone()), ..Request::new(game, 9).unwrap() };
    assert!(matches!(solver.solve(&request), Err(Error::Damaged { .. })) && !path.exists());
}

#[test]
fn the_reference_solver_stops_while_it_counts_games() {
    struct Impatient(AtomicBool);
    impl Observer for Impatient {
        fn progress(&self, stage: &str, _: u64, _: Option<u64>) {
            self.0.store(stage != "searching", Relaxed);
        }
        fn cancelled(&self) -> bool {
            self.0.load(Relaxed)
        }
    }
    let solver = solver(Device::Cpu).with_observer(Arc::new(Impatient(AtomicBool::new(false))));
    let request = Request { engine: Engine::Reference, ..fibonacci(20, "AB") };
    assert!(matches!(solver.lengths(&request, Measure::Games, Method::Exact), Err(Error::Cancelled)));
}

#[test]
fn a_callback_may_ask_its_own_solver_for_a_range() {
    let solver = Solver::new(Options { threads: Some(1), ..Options::default() }).unwrap();
    let request = Request::new(Game::fibonacci(), 2).unwrap();
    let mut found = Vec::new();
    let ask = |_| {
        found.push(solver.threshold(&request, 10)?.holds_from);
        Ok(())
    };
    solver.layers(&request, ask).unwrap();
    assert_eq!(found, [3, 3]);
}

#[test]
fn all_seatings_are_as_many_as_the_stirling_numbers_say() {
    for (seats, teams, stirling) in [(2, 2, 1), (6, 2, 31), (6, 3, 90), (7, 4, 350), (5, 5, 1)] {
        let seatings: Vec<Seating> = Seating::all(seats, teams).unwrap().collect();
        assert_eq!(seatings.len(), stirling);
        assert!(seatings.is_sorted_by(|one, next| one.seats() < next.seats()));
        let is_named_in_order = |seating: &Seating| seating.sides().iter().map(|it| it.number()).eq(1..=teams as u8);
        assert!(seatings.iter().all(is_named_in_order));
    }
}

#[test]
fn a_list_is_just_its_pieces_to_a_game_without_an_order() {
    let list = Game::fibonacci().with_variant(crate::Variant::Ordered).position("5 1 2 1").unwrap();
    let solver = Solver::new(Options::default()).unwrap();
    let table = solver.table(&Request::from_position(Game::fibonacci(), list)).unwrap();
    assert_eq!(table.start().to_string(), "1^2 2 5");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_range_has_the_answers_of_the_graph_engine(
        largest in complete_request(3000),
        seatings in [seating(), seating()],
        step in 1..4usize,
    ) {
        let top = largest.start.total();
        let mut requests = Vec::new();
        for n in (top.saturating_sub(40).max(1)..=top).step_by(step) {
            for seating in &seatings {
                let to_move = 1 + n as usize % 2;
                requests.push(Request { to_move, ..seated(largest.at(n).unwrap(), seating.clone()) });
            }
        }
        let answer = |found: Solution| (found.winner, found.positions, found.moves, found.losing_positions);
        let solver = solver(Device::Cpu);
        let mut answers = Vec::new();
        solver.solve_each(requests.clone(), |_, found| {
            answers.push(answer(found));
            Ok(())
        }).unwrap();
        let alone = |request| answer(solver.solve(&Request { engine: Engine::Graph, ..request }).unwrap());
        assert_eq!(answers, Vec::from_iter(requests.into_iter().map(alone)));
    }
}

#[test]
fn a_theorem_whose_smaller_n_were_not_solved_does_not_pass_for_sharp() {
    struct StopsTheSearch(AtomicBool);
    impl Observer for StopsTheSearch {
        fn progress(&self, stage: &str, _: u64, _: Option<u64>) {
            self.0.fetch_or(stage == "solving", Relaxed);
        }
        fn cancelled(&self) -> bool {
            self.0.load(Relaxed)
        }
    }
    let solver = solver(Device::Cpu).with_observer(Arc::new(StopsTheSearch(AtomicBool::new(false))));
    // Its smaller n are more than one batch.
    let (theorem, outcome) = solver.prove_so_far(&Request::new(Game::nacci(8, 1).unwrap(), 1).unwrap(), None);
    let theorem = theorem.unwrap();
    assert!(matches!(outcome, Err(Error::Cancelled)) && theorem.holds_from.is_none());
    assert_eq!(theorem.finding, "player 1 wins for every n >= 729; the smaller n were not all solved");
}

#[test]
fn a_table_whose_columns_lie_across_its_blocks_is_proved_whole() {
    for request in
        [fibonacci(165, "AB"), Request::new(Game::fibonacci().with_variant(crate::Variant::Reversed), 160).unwrap()]
    {
        let solver = solver(Device::Cpu);
        let table = solver.table(&request).unwrap();
        assert_eq!(solver.verify(&table, None).unwrap(), table.positions());
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_moments_of_the_sweep_are_those_of_the_layers(
        request in complete_request(20_000),
        seating in seating(),
        is_random: bool,
        counted in prop_oneof![Just(crate::Counted::Moves), Just(crate::Counted::Splits), Just(crate::Counted::Combines)],
    ) {
        let request = Request { counted, ..seated(request, seating) };
        let measure = if is_random { Measure::Random } else { Measure::Games };
        let [swept, layered] = [Engine::Sweep, Engine::Graph].map(|engine| {
            solver(Device::Cpu).lengths(&Request { engine, ..request.clone() }, measure, Method::Moments).unwrap()
        });
        assert_eq!((swept.shortest, swept.longest), (layered.shortest, layered.longest));
        let numbers = |found: &crate::Distribution| {
            let moments = [Some(found.mean), Some(found.variance), found.skewness, found.excess_kurtosis];
            Vec::from_iter(moments.into_iter().flatten().chain(found.win_probability.iter().copied()))
        };
        assert_eq!(numbers(&swept).len(), numbers(&layered).len());
        for (one, other) in numbers(&swept).into_iter().zip(numbers(&layered)) {
            assert!((one - other).abs() <= 1e-11 * other.abs().max(1.0), "{swept:?} {layered:?}");
        }
    }
}
