use proptest::prelude::*;

use super::*;
use crate::cluster::testing::together;
use crate::cluster::{Alone, Peers};
use crate::engines::sweep::driver::SweepTotals;
use crate::engines::sweep::job::SweepJob;
use crate::engines::sweep::tests::{order, two_players};
use crate::error::Error;
use crate::game::{Contest, Game, Variant};
use crate::testing::{complete_game, seating, seeded};

/// What a [`SweepSizing`] borrows.
struct SizedGame {
    rules: Rules,
    contest: Contest,
    geometries: GeometryCache,
}

impl SizedGame {
    fn new(rules: Rules) -> Self {
        Self { rules, contest: two_players(), geometries: GeometryCache::default() }
    }

    fn nacci(c: u64, k: u64, n: u64) -> Self {
        Self::new(Rules::at(&Game::nacci(c, k).unwrap(), n).unwrap())
    }

    fn sizing(&self) -> SweepSizing<'_> {
        let Self { rules, contest, geometries } = self;
        let threads = rayon::current_num_threads();
        SweepSizing {
            rules,
            content: Content::Bits(contest),
            ranks: 1,
            threads,
            geometries,
            top: 0,
            gpu: None,
            saves_table: false,
        }
    }

    fn solve(&self, order: Order, peers: &dyn Peers, run: &Run) -> Result<SweepTotals> {
        let Self { rules, contest, geometries } = self;
        let positions = GameSize::of(rules)?.positions.as_u64();
        let job = SweepJob { rules, positions, order, geometries, top: 0, gpu: None, peers, table_path: None };
        Ok(job.solve(Content::Bits(contest), None, run)?.0)
    }

    /// The bytes below which the kernel cannot run at all.
    fn least_bytes(&self, order: Order) -> u64 {
        let board = self.sizing().board(order).unwrap();
        let load = self.geometries.loads(&board, 1)[0];
        let scratch = self.sizing().estimate(order).cpu_scratch;
        let scratch_bytes = scratch.bytes(&load, rayon::current_num_threads());
        (WORD_BYTES * load.peak_words + board.geometry.bytes() + scratch_bytes) as u64
    }
}

fn total(need: Need) -> f64 {
    need.host + need.kernel
}

fn within(bytes: f64) -> impl Fn(Need) -> bool {
    move |need| total(need) <= bytes
}

proptest! {
    #![proptest_config(seeded(24))]

    /// The run has no limit, so it is the need alone that bounds what the kernel takes.
    #[test]
    fn no_rank_holds_more_than_the_need_of_its_order(
        rules in complete_game(3_000_000),
        seating in seating(),
        order in order(),
        ranks in 1..4usize,
    ) {
        let game = SizedGame { contest: seating.contests().remove(0), ..SizedGame::new(rules) };
        let need = SweepSizing { ranks, ..game.sizing() }.need(order).unwrap();
        let peaks = together(ranks, |peers| {
            let run = Run::unlimited();
            game.solve(order, peers, &run).unwrap();
            run.peak()
        });
        assert!(peaks.into_iter().all(|peak| peak as f64 <= total(need)));
    }

    #[test]
    fn what_is_admitted_runs_to_its_end_in_its_need(rules in complete_game(20_000_000), percent in 70..110u32) {
        let game = SizedGame::new(rules);
        let usual = game.sizing().choose(&|_| true).unwrap();
        let limit = total(usual.need) * f64::from(percent) / 100.0;
        let chosen = game.sizing().choose(&within(limit)).unwrap();
        assert_eq!(chosen.fits, total(chosen.need) <= limit);
        assert!(chosen.fits || percent < 100);
        if chosen.fits {
            assert_eq!(total(chosen.need), total(game.sizing().need(chosen.order).unwrap()));
            game.solve(chosen.order, &Alone, &Run::new(&(), total(chosen.need) as u64)).unwrap();
        }
    }
}

/// With no room for holes, the window is moved together again and again.
#[test]
fn a_sweep_runs_in_the_memory_that_its_schedule_names() {
    let cases = [(1, 1, 260, Order { stretch: 4, ..PYRAMIDS }), (1, 2, 400, COLUMNS), (10, 1, 30_000, PYRAMIDS)];
    for (c, k, n, order) in cases {
        let game = SizedGame::nacci(c, k, n);
        let solve_in = |bytes: u64| game.solve(order, &Alone, &Run::new(&(), bytes));
        let least_bytes = game.least_bytes(order);
        assert_eq!(solve_in(least_bytes).unwrap(), solve_in(u64::MAX).unwrap(), "({c},{k})");
        assert!(matches!(solve_in(least_bytes - 1), Err(Error::TooBig(_))), "({c},{k})");
    }
}

/// Large games are admitted on the formula alone, so it must not fall short; and it should not turn many away.
#[test]
fn the_formula_for_the_window_is_a_little_above_the_schedule() {
    let games = [((1, 1), 900), ((1, 2), 1500), ((1, 5), 2000), ((1, 9), 2200), ((2, 1), 7000), ((3, 1), 25_000)];
    for ((c, k), n) in games {
        for variant in [Variant::Standard, Variant::Reversed] {
            let game = SizedGame::new(Rules::at(&Game::nacci(c, k).unwrap().with_variant(variant), n).unwrap());
            let sizing = game.sizing();
            for order in [COLUMNS, Order { stretch: 8, ..COLUMNS }, Order { stretch: 16, ..PYRAMIDS }] {
                let estimate = sizing.estimate(order);
                let ratio = sizing.by_formula(&estimate).window / sizing.by_schedule(&estimate).unwrap().window;
                assert!((1.0..1.5).contains(&ratio), "({c},{k}) {variant:?} {order:?}: {ratio}");
                assert!(estimate.table_bytes() >= game.geometries.get(&game.rules, order, 0).unwrap().bytes());
            }
        }
    }
}

#[test]
fn a_cpu_takes_single_columns_where_pyramids_are_too_few_and_thins_only_a_large_window() {
    let order = |c, n| SizedGame::nacci(c, 1, n).sizing().choose(&|_| true).unwrap().order;
    assert_eq!(order(1, 600), PYRAMIDS);
    assert_eq!(order(2, 4000), COLUMNS);
    assert!(order(1, 1000).stretch >= 16);
}

#[test]
fn the_need_that_a_refusal_names_fits_and_so_does_the_one_that_avoids_a_slow_order() {
    let game = SizedGame::nacci(1, 1, 800);
    let refused = game.sizing().choose(&within(1e7)).unwrap();
    assert!(!refused.fits && !refused.is_lower_bound);
    let slow = game.sizing().choose(&within(total(refused.need))).unwrap();
    assert!(slow.fits);
    let fast = game.sizing().choose(&within(total(slow.need_for_speed.unwrap()))).unwrap();
    assert!(fast.fits && fast.need_for_speed.is_none());
}

#[test]
fn the_least_need_rises_with_n() {
    let least = |n| total(SizedGame::nacci(1, 1, n).sizing().choose(&|need| need.kernel == 0.0).unwrap().need);
    // These cross a new term, and the change from schedules to formulas.
    let needs: Vec<f64> = (360..600).step_by(12).chain(980..995).map(least).collect();
    assert!(needs.is_sorted(), "{needs:?}");
}

#[test]
fn a_need_does_not_depend_on_what_was_sized_before() {
    let need = |game: &SizedGame, top| total(SweepSizing { top, ..game.sizing() }.need(PYRAMIDS).unwrap());
    let larger = SizedGame::nacci(1, 1, 600);
    need(&larger, 0);
    let after_it = SizedGame { geometries: larger.geometries, ..SizedGame::nacci(1, 1, 380) };
    assert_eq!(need(&after_it, 609), need(&SizedGame::nacci(1, 1, 380), 0));
    assert_eq!(after_it.geometries.get(&after_it.rules, PYRAMIDS, 609).unwrap().top, 380);
}

#[test]
fn a_game_whose_tables_do_not_fit_is_refused_without_making_them() {
    let game = SizedGame::nacci(1000, 1, MAX_COUNTED);
    let refused = game.sizing().choose(&within(5e7)).unwrap();
    assert!(!refused.fits && refused.is_lower_bound);
    assert!(table_cells(&game.rules) >= MAX_COUNTED as f64);
    assert!(SizedGame::nacci(1000, 1, MAX_COUNTED + 1).sizing().choose(&|_| true).is_err());
}

#[test]
fn a_hopeless_game_has_a_need_too() {
    let refused = SizedGame::nacci(1, 1, 50_000).sizing().choose(&within(1e12)).unwrap();
    assert!(!refused.fits && total(refused.need) > 1e20);
}

#[test]
fn threads_that_no_layer_has_work_for_take_no_scratch_memory() {
    let game = SizedGame::nacci(1, 1, 150);
    let need = |threads| total(SweepSizing { threads, ..game.sizing() }.need(PYRAMIDS).unwrap());
    assert_eq!(need(1000), need(1));
}

#[test]
fn a_gpu_that_cannot_bind_what_a_sweep_needs_is_refused_before_it_starts() {
    let game = SizedGame::nacci(1, 1, 300);
    let choose = |bindings| SweepSizing { gpu: Some(bindings), ..game.sizing() }.choose(&|_| true);
    assert_eq!(choose(Bindings::WIDEST).unwrap().order, COLUMNS);
    assert!(matches!(choose(Bindings { words: 100, ..Bindings::WIDEST }), Err(Error::TooBig(_))));
    assert!(matches!(choose(Bindings { buffers: 5, ..Bindings::WIDEST }), Err(Error::Device(_))));
}
