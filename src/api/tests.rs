use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use proptest::prelude::*;

use super::strategy::{Oracle, State};
use super::verify::verify;
use crate::gpu::testing;
use crate::reference::Reference;
use crate::run::Run;
use crate::table;
use crate::testing::{any_game, complete_request, seating, seeded};
use crate::{Device, Engine, Error, Game, Measure, Method, Observer, Options, Request, Seating, Solver, Table};

fn solver(device: Device) -> Solver {
    Solver::new(Options { device, ..Options::default() }).unwrap()
}

fn seated(request: Request, seating: Seating) -> Request {
    let misere = request.game.is_misere() && seating.sides().len() == 2;
    Request { game: request.game.with_misere(misere), seating, ..request }
}

fn saved(solver: &Solver, request: &Request, engine: Engine, path: &Path) -> Vec<u8> {
    solver.solve(&Request { engine, save: Some(path.to_owned()), ..request.clone() }).unwrap();
    std::fs::read(path).unwrap()
}

/// The table holds the reference's values and verifies; with any one value changed under valid checksums, it does not.
fn check_table(request: &Request, choice: usize) {
    let (solver, rules, run) = (solver(Device::Cpu), request.rules().unwrap(), &Run::unlimited());
    let (table, reference) = (solver.table(request).unwrap(), Reference::explore(&rules, run).unwrap());
    let seat = choice % request.seating.seats().len();
    let mut oracle = Oracle::of_table(&table);
    for (counts, forces) in
        reference.positions.iter().zip(reference.forces(&request.seating, request.seating.side_of(seat)))
    {
        let state = oracle.state(&rules.position(counts), seat + 1).unwrap();
        assert_eq!(oracle.mover_wins(&state).unwrap(), forces[seat]);
    }
    assert_eq!(verify(&solver, &table, None).unwrap(), reference.positions.len() as u64);

    let (header, file) = (&table.0.header, tempfile::NamedTempFile::new().unwrap());
    let (wrong, plane) = (choice % header.positions as usize, choice / 7 % header.planes());
    let block = |number: usize| {
        let (mut block, at) = (table.0.block(number)?, wrong % header.block_positions);
        block.bits[plane * block.len.div_ceil(64) + at / 64] ^=
            u64::from(number == wrong / header.block_positions) << (at % 64);
        Ok(block)
    };
    table::write(file.as_file(), file.path(), header, run, block).unwrap();
    assert!(matches!(verify(&solver, &Table::open(&file).unwrap(), None), Err(Error::Mismatch(_))));
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn tables_of_any_game_are_right_and_a_wrong_value_is_caught((game, start) in any_game(3000), seating in seating(), choice: usize) {
        check_table(&seated(Request::from_position(game, start), seating), choice);
    }

    #[test]
    fn so_are_tables_from_the_sweep(request in complete_request(6000), seating in seating(), choice: usize) {
        check_table(&seated(request, seating), choice);
    }

    #[test]
    fn every_engine_gives_one_answer((game, start) in any_game(1500), seating in seating(), to_move in 1..=2usize) {
        let request = Request { to_move, stats: true, double_check: true, ..seated(Request::from_position(game, start), seating) };
        let [graph, reference] = [Engine::Graph, Engine::Reference].map(|engine| solver(Device::Cpu).solve(&Request { engine, ..request.clone() }).unwrap());
        assert_eq!((graph.winner, graph.losing_positions, graph.stats), (reference.winner, reference.losing_positions, reference.stats));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_table_has_the_same_bytes_from_both_engines_and_both_devices(request in complete_request(20_000), seating in seating()) {
        let (request, directory) = (seated(request, seating), tempfile::tempdir().unwrap());
        let path = directory.path().join("table");
        let expected = saved(&solver(Device::Cpu), &request, Engine::Sweep, &path);
        for solver in [Device::Cpu].into_iter().chain(testing::gpu().map(|_| Device::Adapter(0))).map(solver) {
            assert!([Engine::Graph, Engine::Sweep].iter().all(|&engine| saved(&solver, &request, engine, &path) == expected));
        }
    }
}

#[test]
fn tables_of_many_blocks_are_right() {
    let (solver, directory) = (solver(Device::Cpu), tempfile::tempdir().unwrap());
    let (request, path) =
        (seated(Request::new(Game::fibonacci(), 190).unwrap(), "ABB".parse().unwrap()), directory.path().join("table"));
    assert!(saved(&solver, &request, Engine::Sweep, &path) == saved(&solver, &request, Engine::Graph, &path));
    let table = Table::open(&path).unwrap();
    assert!(table.0.header.blocks() > 2);
    assert_eq!(
        (verify(&solver, &table, None).unwrap(), verify(&solver, &table, Some(99)).unwrap()),
        (table.positions(), 99)
    );
    check_table(&Request::from_position(Game::fibonacci(), Game::fibonacci().position("1^75 5").unwrap()), 20_000);
}

/// Plays the table's moves for its winner against the `replies` to each position, and checks who moves last.
fn assert_strategy_wins(
    n: u64,
    seats: &str,
    rounds: usize,
    mut replies: impl FnMut(Vec<(String, State)>) -> Vec<(String, State)>,
) {
    let request = seated(Request::new(Game::fibonacci(), n).unwrap(), seats.parse().unwrap());
    let (table, seats) = (solver(Device::Cpu).table(&request).unwrap(), request.seating.seats());
    let mut oracle = Oracle::of_table(&table);
    let start = oracle.state(&request.start, 1).unwrap();
    let winner = oracle.winner(&start).unwrap().unwrap();
    for _ in 0..rounds {
        let (mut stack, mut seen, mut ends) = (vec![start.clone()], HashSet::new(), 0);
        while let Some(state) = stack.pop() {
            let options = oracle.options(&state);
            if options.is_empty() {
                assert_eq!(seats[(state.seat + seats.len() - 1) % seats.len()], winner);
                ends += 1;
                continue;
            }
            let next = if oracle.mover(&state) == winner {
                Vec::from_iter(oracle.best(&state).unwrap())
            } else {
                replies(options)
            };
            stack.extend(
                next.into_iter()
                    .map(|(_, after)| after)
                    .filter(|after| seen.insert((after.counts.clone(), after.seat))),
            );
        }
        assert!(ends > 0);
    }
}

#[test]
fn the_winner_beats_every_sequence_of_replies() {
    for (n, seats) in (1..=30).flat_map(|n| [(n, "AB"), (n, "AABB")]) {
        assert_strategy_wins(n, seats, 1, |all| all);
    }
}

#[test]
fn the_winner_beats_random_opponents_at_n_200() {
    let mut random = 2021u64;
    for seats in ["AB", "AAAABB"] {
        assert_strategy_wins(200, seats, 25, |mut all| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            vec![all.swap_remove((random >> 33) as usize % all.len())]
        });
    }
}

#[test]
fn an_error_of_the_callback_ends_a_range_whatever_its_kind() {
    let requests = (2..9).map(|n| Request::new(Game::fibonacci(), n).unwrap());
    let mut seen = Vec::new();
    let outcome = solver(Device::Cpu).solve_each(requests, |request, _| {
        seen.push(request.start.total());
        if seen.len() == 3 { Err(Error::TooBig("the caller's own".into())) } else { Ok(()) }
    });
    assert!(matches!(outcome, Err(Error::TooBig(message)) if message == "the caller's own"));
    assert_eq!(seen, [2, 3, 4]);
}

#[test]
fn a_double_check_proves_the_table_that_was_written() {
    /// Damages the table while the second route runs.
    struct FailingDisk(PathBuf);
    impl Observer for FailingDisk {
        fn progress(&self, stage: &str, _: u64, _: Option<u64>) {
            if stage == "searching" {
                let mut bytes = std::fs::read(&self.0).unwrap();
                *bytes.last_mut().unwrap() ^= 1;
                std::fs::write(&self.0, bytes).unwrap();
            }
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("table");
    let solver = solver(Device::Cpu).with_observer(Arc::new(FailingDisk(path.with_extension("partial"))));
    let request = Request::new(Game::fibonacci(), 9).unwrap();
    let request = Request { stats: true, double_check: true, save: Some(path.clone()), ..request };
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
    let request = Request { engine: Engine::Reference, ..Request::new(Game::fibonacci(), 20).unwrap() };
    assert!(matches!(solver.lengths(&request, Measure::Games, Method::Exact), Err(Error::Cancelled)));
}

#[test]
fn a_probability_too_small_to_hold_is_none_and_keeps_its_logarithm() {
    let request = Request::new(Game::fibonacci(), 10).unwrap();
    let weights = vec![(8, (1.0, 0), None), (9, (1.0, -4000), None)];
    let tail = &crate::Distribution::from_histogram(&request, weights, Default::default()).histogram[1];
    assert!(tail.probability.is_none() && (tail.log10_probability + 4000.0 * 2f64.log10()).abs() < 1e-9);
}
