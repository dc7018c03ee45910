use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use fearless_simd::Level;
use proptest::prelude::*;

use super::driver::{Sweep, Totals};
use super::kernel::{Grain, Processor};
use super::layout::{Board, Geometry, Group};
use super::schedule::Schedule;
use super::*;
use crate::Result;
use crate::cluster::{Alone, testing::together};
use crate::game::{Contest, Game, Rules, Seating, Variant};
use crate::gpu::{Gpu, testing};
use crate::graph::Dag;
use crate::layers::Stream;
use crate::reference::Reference;
use crate::run::Run;
use crate::testing::{complete_game, seating, seeded};

const COLUMNS: Order = Order { block: BlockSize::Column, stretch: 0 };
const PYRAMIDS: Order = Order { block: BlockSize::Pyramid, stretch: 0 };

/// Every group's stored words, by cell.
type Table = HashMap<usize, Vec<u32>>;

fn order() -> impl Strategy<Value = Order> {
    let block = prop_oneof![Just(BlockSize::Column), Just(BlockSize::Pyramid)];
    let stretch = prop_oneof![Just(0), 1..9u16, Just(64)];
    (block, stretch).prop_map(|(block, stretch)| Order { block, stretch })
}

/// Each size from 1 up to the shipped one, evenly in its logarithm.
fn grain() -> impl Strategy<Value = Grain> {
    let up_to = |shipped: usize| (0..=shipped.ilog2()).prop_map(|power| 1 << power);
    let Grain { parcel_words, thread_words, lines_ahead, submission_words } = Grain::DEFAULT;
    (up_to(parcel_words), up_to(thread_words), up_to(lines_ahead), up_to(submission_words)).prop_map(
        |(parcel_words, thread_words, lines_ahead, submission_words)| Grain {
            parcel_words,
            thread_words,
            lines_ahead,
            submission_words,
        },
    )
}

fn two_players() -> Contest {
    Seating::default().contests().remove(0)
}

fn cpu() -> Processor<'static> {
    Processor::Cpu(Level::new())
}

/// Every instruction set that this CPU has.
pub fn levels() -> Vec<Level> {
    let widest = Level::new();
    let narrower = [
        Some(Level::baseline()),
        #[cfg(target_arch = "x86_64")]
        widest.as_avx2().map(Level::Avx2),
        #[cfg(target_arch = "x86_64")]
        widest.as_sse4_2().map(Level::Sse4_2),
    ];
    [widest].into_iter().chain(narrower.into_iter().flatten()).collect()
}

fn all_cpus<'a>() -> Vec<Processor<'a>> {
    levels().into_iter().map(Processor::Cpu).collect()
}

struct Setup {
    board: Board,
    grain: Grain,
}

impl Setup {
    fn new(rules: &Rules, contest: &Contest, order: Order, grain: Grain) -> Self {
        let geometry = Geometry::new(rules, order, rules.n).unwrap();
        Self { board: Board::new(Arc::new(geometry), rules, contest), grain }
    }

    fn solve(&self, processor: Processor) -> (Table, Totals) {
        finish(Sweep::new(&self.board, processor, self.grain, &Alone).unwrap())
    }
}

fn keep(table: &mut Table, group: Group, words: &[u32]) -> Result<()> {
    assert!(table.insert(group.cell, words.to_vec()).is_none());
    Ok(())
}

fn finish(mut sweep: Sweep) -> (Table, Totals) {
    let mut table = Table::new();
    while !sweep.finished() {
        sweep.advance(&Run::unlimited(), Some(&mut |group, words| keep(&mut table, group, words))).unwrap();
    }
    (table, sweep.totals().unwrap())
}

/// The scalar kernel equals the reference and the graph engine, and the other kernels equal the scalar one.
fn check(rules: &Rules, seating: &Seating, order: Order, grain: Grain, gpu: Option<Gpu>) {
    let run = &Run::unlimited();
    let reference = Reference::explore(rules, run).unwrap();
    let dag = Dag::build(rules, Stream::new(rules, None).unwrap(), run).unwrap();
    for contest in seating.contests() {
        let setup = Setup::new(rules, &contest, order, grain);
        let (table, totals) = setup.solve(Processor::Scalar);
        for (counts, forces) in reference.positions.iter().zip(reference.forces(seating, contest.side)) {
            let spot = setup.board.locate(counts);
            let g = setup.board.value(spot, &table[&spot.group.cell]);
            assert!((0..forces.len()).all(|seat| contest.side_wins(g, seat) == forces[seat]), "{counts:?}");
        }
        let (start, set_bits) = dag.outcome(&contest, rules.misere, run).unwrap();
        assert_eq!(totals, Totals { positions: dag.positions, set_bits, start });
        for processor in all_cpus().into_iter().chain(gpu.as_ref().map(Processor::Gpu)) {
            assert!(setup.solve(processor) == (table.clone(), totals));
        }
    }
}

/// Some ranks solve `percent` of the layers and save their window; others, on another processor, go on from that.
fn check_resuming(setup: &Setup, ranks: [usize; 2], processors: [Processor; 2], percent: usize) {
    let run = &Run::unlimited();
    let (whole, expected) = setup.solve(Processor::Scalar);
    let solved = setup.board.layers * percent / 100;
    let saved = Mutex::new(Table::new());
    let totals = together(ranks[0], |peers| {
        let mut sweep = Sweep::new(&setup.board, processors[0], setup.grain, peers).unwrap();
        for _ in 0..solved {
            sweep.advance(run, None).unwrap();
        }
        sweep.show(&sweep.share(), &mut |group, words| keep(&mut saved.lock().unwrap(), group, words)).unwrap();
        sweep.totals().unwrap()
    });
    let saved = saved.into_inner().unwrap();
    let load = |group: Group, words: &mut [u32]| {
        words.copy_from_slice(&saved[&group.cell]);
        Ok(())
    };
    let parts = together(ranks[1], |peers| {
        let mut sweep = Sweep::new(&setup.board, processors[1], setup.grain, peers).unwrap();
        sweep.resume(solved, totals[0], run, load).unwrap();
        finish(sweep)
    });
    for (table, totals) in parts {
        assert_eq!(totals, expected);
        assert!(table.iter().all(|(cell, words)| whole[cell] == *words));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn whole_tables_equal_the_reference_and_the_graph_engine(
        rules in complete_game(12_000),
        seating in seating(),
        order in order(),
        grain in grain(),
    ) {
        check(&rules, &seating, order, grain, None);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn so_they_do_on_the_gpu_with_tiny_buffers(
        rules in complete_game(5000),
        seating in seating(),
        order in order(),
        grain in grain(),
    ) {
        check(&rules, &seating, order, grain, testing::cramped(256));
    }

    /// Only in games this large are tiles full, and columns longer than a line.
    #[test]
    fn larger_tables_equal_the_scalar_kernels(
        rules in complete_game(20_000_000),
        seating in "AB|AAB|ABBAB",
        order in order(),
        grain in grain(),
    ) {
        let setup = Setup::new(&rules, &seating.parse::<Seating>().unwrap().contests()[0], order, grain);
        let expected = setup.solve(Processor::Scalar);
        for processor in all_cpus() {
            assert!(setup.solve(processor) == expected);
        }
    }

    #[test]
    fn any_ranks_resume_what_any_ranks_began(
        rules in complete_game(400_000),
        seating in seating(),
        order in order(),
        grain in grain(),
        ranks in [1..6usize, 1..6usize],
        percent in 0..=100usize,
    ) {
        let setup = Setup::new(&rules, &seating.contests()[0], order, grain);
        check_resuming(&setup, ranks, [cpu(); 2], percent);
    }
}

#[test]
fn ranks_on_either_device_resume_what_the_other_began() {
    let Some(gpu) = testing::cramped(1 << 14) else { return };
    let rules = Rules::at(&Game::fibonacci(), 100).unwrap();
    let grain = Grain { parcel_words: 1 << 10, ..Grain::DEFAULT };
    for order in [COLUMNS, Order { stretch: 4, ..PYRAMIDS }] {
        let setup = Setup::new(&rules, &two_players(), order, grain);
        check_resuming(&setup, [3, 2], [cpu(), Processor::Gpu(&gpu)], 40);
        check_resuming(&setup, [2, 1], [Processor::Gpu(&gpu), cpu()], 60);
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
            let order = if n % 2 == 0 { COLUMNS } else { PYRAMIDS };
            check(&rules, &seats.parse().unwrap(), order, Grain::DEFAULT, testing::gpu());
        }
    }
}

#[test]
fn long_rows_and_columns_are_right_on_every_kernel() {
    for (game, n) in [(Game::fibonacci(), 290), (Game::nacci(2, 2).unwrap(), 1100)] {
        for (variant, order) in [(Variant::Standard, COLUMNS), (Variant::Reversed, PYRAMIDS)] {
            let rules = Rules::at(&game.clone().with_variant(variant), n).unwrap();
            let setup = Setup::new(&rules, &two_players(), order, Grain::DEFAULT);
            let expected = setup.solve(Processor::Scalar);
            let gpu = testing::gpu();
            for processor in all_cpus().into_iter().chain(gpu.as_ref().map(Processor::Gpu)) {
                assert!(setup.solve(processor) == expected, "{game} {variant:?}");
            }
        }
    }
}

#[test]
fn a_window_in_more_buffers_than_a_dispatch_binds_is_right() {
    let Some(gpu) = testing::cramped(1024) else { return };
    let rules = Rules::at(&Game::fibonacci(), 130).unwrap();
    let setup = Setup::new(&rules, &two_players(), COLUMNS, Grain::DEFAULT);
    let peak_words = Schedule::new(&setup.board, 1).loads()[0].peak_words;
    assert!(peak_words > 2 * gpu.limits.buffers * gpu.binding_words());
    assert!(setup.solve(Processor::Gpu(&gpu)) == setup.solve(Processor::Scalar));
}

#[test]
fn one_geometry_serves_every_n_with_its_terms() {
    let rules = |n| Rules::at(&Game::fibonacci().with_variant(Variant::Reversed), n).unwrap();
    for order in [COLUMNS, Order { stretch: 2, ..PYRAMIDS }] {
        let shared = Arc::new(Geometry::new(&rules(89), order, 143).unwrap());
        for rules in [89, 100, 143].map(rules) {
            assert!(shared.serves(&rules, order));
            let board = Board::new(shared.clone(), &rules, &two_players());
            let processor = Processor::Cpu(Level::new());
            let (_, totals) = finish(Sweep::new(&board, processor, Grain::DEFAULT, &Alone).unwrap());
            assert_eq!(totals, Setup::new(&rules, &two_players(), order, Grain::DEFAULT).solve(Processor::Scalar).1);
        }
        assert!(!shared.serves(&rules(88), order));
        assert!(!shared.serves(&rules(89), Order { stretch: 1, ..order }));
    }
}

#[test]
fn the_stretch_is_added_to_every_combine_and_to_no_split() {
    let rules = Rules::at(&Game::fibonacci(), 100).unwrap();
    let levels = |stretch| -> Vec<i64> {
        Order { stretch, ..PYRAMIDS }.high_terms(&rules).iter().map(|term| term.level).collect()
    };
    assert_eq!(levels(0), [1, 3, 7, 14, 26, 46]);
    assert_eq!(levels(10), [11, 23, 47, 84, 146, 246]);
}

/// Large games are admitted on the formula alone, so it must not fall short; and it should not turn many away.
#[test]
fn the_formula_for_the_window_is_a_little_above_the_schedule() {
    let games = [((1, 1), 900), ((1, 2), 1500), ((1, 5), 2000), ((1, 9), 2200), ((2, 1), 7000), ((3, 1), 25_000)];
    for ((c, k), n) in games {
        for variant in [Variant::Standard, Variant::Reversed] {
            let rules = Rules::at(&Game::nacci(c, k).unwrap().with_variant(variant), n).unwrap();
            let sizing = Sizing { rules: &rules, contest: &two_players(), ranks: 1, threads: 2 };
            for order in [COLUMNS, Order { stretch: 8, ..COLUMNS }, Order { stretch: 16, ..PYRAMIDS }] {
                let estimated = sizing.estimated(&sizing.outline(order));
                let scheduled = sizing.scheduled(order, &GeometryCache::default(), 0).unwrap();
                let ratio = estimated.window / scheduled.window;
                assert!((1.0..1.5).contains(&ratio), "({c},{k}) {variant:?} {order:?}: {ratio}");
                assert!(estimated.tables >= scheduled.tables);
            }
        }
    }
}

#[test]
fn a_sweep_runs_in_the_memory_that_its_schedule_names() {
    for (c, k, n, order) in
        [(1, 1, 380, Order { stretch: 4, ..PYRAMIDS }), (1, 2, 600, COLUMNS), (10, 1, 40_000, PYRAMIDS)]
    {
        let rules = Rules::at(&Game::nacci(c, k).unwrap(), n).unwrap();
        let sizing = Sizing { rules: &rules, contest: &two_players(), ranks: 1, threads: rayon::current_num_threads() };
        let Footprint { window, tables, cpu_scratch, .. } =
            sizing.scheduled(order, &GeometryCache::default(), 0).unwrap();
        let setup = Setup::new(&rules, &two_players(), order, Grain::DEFAULT);
        let finishes_in = |bytes: f64| {
            let run = Run::new(&(), bytes as u64);
            let mut sweep = Sweep::new(&setup.board, cpu(), setup.grain, &Alone).unwrap();
            (0..setup.board.layers).all(|_| sweep.advance(&run, None).is_ok())
        };
        assert!(finishes_in(window + tables + cpu_scratch), "({c},{k})");
        assert!(!finishes_in(window + tables + cpu_scratch - 1.0), "({c},{k})");
    }
}

#[test]
fn a_cpu_takes_single_columns_where_pyramids_are_too_few_and_thins_only_a_large_window() {
    let order = |c, n| {
        let rules = Rules::at(&Game::nacci(c, 1).unwrap(), n).unwrap();
        Sizing { rules: &rules, contest: &two_players(), ranks: 1, threads: 2 }.cpu_order()
    };
    assert_eq!(order(1, 600), PYRAMIDS);
    assert_eq!(order(2, 4000), COLUMNS);
    assert!(order(1, 1000).stretch >= 16);
}
