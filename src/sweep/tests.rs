use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use fearless_simd::Level;
use proptest::prelude::*;

use super::*;
use crate::cluster::{Alone, testing::together};
use crate::game::{Contest, Game, Rules, Seating, Variant};
use crate::gpu::testing;
use crate::graph::Dag;
use crate::layers::Stream;
use crate::reference::Reference;
use crate::testing::{complete_game, seating, seeded};

/// Every group's words, by cell.
type Table = HashMap<usize, Vec<u32>>;

fn board(rules: &Rules, contest: &Contest, low: usize) -> Board {
    Board::new(Arc::new(Geometry::new(rules, low, rules.n).unwrap()), rules, contest)
}

fn keep(table: &mut Table, group: Group, words: &[u32]) -> Result<()> {
    assert!(table.insert(group.cell, words.to_vec()).is_none());
    Ok(())
}

fn finish(mut sweep: Sweep) -> (Table, Totals) {
    let mut table = Table::new();
    while !sweep.finished() {
        let mut keep = |group: Group, words: &[u32]| keep(&mut table, group, words);
        sweep.advance(&Run::unlimited(), Some(&mut keep)).unwrap();
    }
    (table, sweep.totals().unwrap())
}

fn solve(board: &Board, processor: Processor) -> (Table, Totals) {
    finish(Sweep::new(board, processor, &Alone).unwrap())
}

/// Every instruction set that this CPU has.
fn levels() -> Vec<Level> {
    let levels = [Level::new(), Level::baseline()].into_iter();
    #[cfg(target_arch = "x86_64")]
    let levels =
        levels.chain(Level::new().as_avx2().map(Level::Avx2)).chain(Level::new().as_sse4_2().map(Level::Sse4_2));
    levels.collect()
}

fn check(rules: &Rules, seating: &Seating, low: usize, gpu: Option<Gpu>) {
    let run = &Run::unlimited();
    let reference = Reference::explore(rules, run).unwrap();
    let dag = Dag::build(rules, Stream::new(rules, None).unwrap(), run).unwrap();
    for contest in seating.contests() {
        let board = board(rules, &contest, low);
        let (table, totals) = solve(&board, Processor::new(None));
        for (counts, forces) in reference.positions.iter().zip(reference.forces(seating, contest.side)) {
            let spot = board.locate(counts);
            let g = board.value(spot, &table[&spot.group.cell]);
            assert!((0..forces.len()).all(|seat| contest.side_wins(g, seat) == forces[seat]), "{counts:?}");
        }
        let (start, set) = dag.outcome(&contest, rules.misere, run).unwrap();
        assert_eq!(totals, Totals { positions: dag.positions, set, start: start.into() });
        for processor in levels().into_iter().map(Processor::Cpu).chain(gpu.as_ref().map(Processor::Gpu)) {
            assert!(solve(&board, processor) == (table.clone(), totals));
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn whole_tables_equal_the_reference_and_the_graph_engine(rules in complete_game(12_000), seating in seating(), low in 3..=4usize) {
        check(&rules, &seating, low, None);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn so_they_do_on_the_gpu_with_tiny_buffers(rules in complete_game(5000), seating in seating(), low in 3..=4usize) {
        check(&rules, &seating, low, testing::cramped(256));
    }

    #[test]
    fn any_ranks_resume_what_any_ranks_began(
        rules in complete_game(400_000),
        seating in seating(),
        low in 3..=4usize,
        ranks in [1..6usize, 1..6usize],
        percent in 0..=100usize,
    ) {
        let (run, board) = (&Run::unlimited(), &board(&rules, &seating.contests()[0], low));
        let (whole, expected) = solve(board, Processor::new(None));
        let (solved, saved) = (board.layers * percent / 100, Mutex::new(Table::new()));
        let totals = together(ranks[0], |peers| {
            let mut sweep = Sweep::new(board, Processor::new(None), peers).unwrap();
            (0..solved).for_each(|_| sweep.advance(run, None).unwrap());
            sweep.export(|group, words| keep(&mut saved.lock().unwrap(), group, words)).unwrap();
            sweep.totals().unwrap()
        });
        let saved = saved.into_inner().unwrap();
        let parts = together(ranks[1], |peers| {
            let mut sweep = Sweep::new(board, Processor::new(None), peers).unwrap();
            sweep.resume(solved, totals[0], run, |group, words| {
                words.copy_from_slice(&saved[&group.cell]);
                Ok(())
            }).unwrap();
            finish(sweep)
        });
        for (table, totals) in parts {
            assert_eq!(totals, expected);
            assert!(table.iter().all(|(cell, words)| whole[cell] == *words));
        }
    }
}

#[test]
fn rows_that_end_at_and_around_word_boundaries_are_right() {
    // With c = 7 the longest row has n / 8 + 1 positions; c = 40 shifts rows by more than a word.
    let games =
        [248, 255, 256, 264, 504, 512, 1023, 1024, 1300].map(|n| (7, n)).into_iter().chain([(40, 9000), (31, 5000)]);
    for (c, n) in games {
        for (variant, seats) in [(Variant::Standard, "AAB"), (Variant::Reversed, "AB"), (Variant::Reversed, "ABBAB")] {
            let rules = Rules::at(&Game::nacci(c, 1).unwrap().with_variant(variant), n).unwrap();
            check(&rules, &seats.parse().unwrap(), 3 + n as usize % 2, testing::gpu());
        }
    }
}

#[test]
fn a_window_in_more_buffers_than_a_dispatch_binds_is_right() {
    let Some(gpu) = testing::cramped(2048) else { return };
    let rules = Rules::at(&Game::fibonacci(), 130).unwrap();
    let board = board(&rules, &Seating::default().contests()[0], 3);
    assert!(Schedule::new(&board, 1).loads()[0].peak > 2 * gpu.limits.buffers * gpu.binding_words());
    assert!(solve(&board, Processor::Gpu(&gpu)) == solve(&board, Processor::new(None)));
}

#[test]
fn one_geometry_serves_every_n_with_its_terms() {
    let (game, contest) = (Game::fibonacci().with_variant(Variant::Reversed), &Seating::default().contests()[0]);
    for low in [3, 4] {
        let shared = Arc::new(Geometry::new(&Rules::at(&game, 89).unwrap(), low, 143).unwrap());
        for rules in [89, 100, 143].map(|n| Rules::at(&game, n).unwrap()) {
            assert!(shared.serves(&rules, low));
            let totals = |board: Board| solve(&board, Processor::new(None)).1;
            assert_eq!(totals(Board::new(shared.clone(), &rules, contest)), totals(board(&rules, contest, low)));
        }
        assert!(!shared.serves(&Rules::at(&game, 88).unwrap(), low));
    }
}
