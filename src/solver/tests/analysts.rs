//! Many positions that share their searches.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;

use super::rows::{Row, any_request, expected_rows, rules_of};
use super::solver;
use crate::testing::seeded;
use crate::{Device, Engine, Game, Observer, Request};

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn an_analyst_answers_as_a_search_from_each_position(request in any_request(600), picks: [usize; 6]) {
        let solver = solver(Device::Cpu);
        let rules = rules_of(&request);
        let rows = expected_rows(&request);
        let mut analyst = solver.analyst();
        for pick in picks {
            let request = Request { start: rules.position(&rows[pick % rows.len()].counts), ..request.clone() };
            let shared = analyst.situation(&request).and_then(|situation| situation.analyze());
            let alone = solver.situation(&request).and_then(|situation| situation.analyze());
            assert_eq!(format!("{shared:?}"), format!("{alone:?}"));
        }
    }
}

/// Counts the expansions that begin.
#[derive(Default)]
struct Searches(AtomicUsize);

impl Observer for Searches {
    fn progress(&self, stage: &str, done: u64, _total: Option<u64>) {
        if stage == "expanding" && done == 1 {
            self.0.fetch_add(1, Relaxed);
        }
    }
}

#[test]
fn an_analyst_searches_a_small_game_at_most_twice() {
    let searches = Arc::new(Searches::default());
    let solver = solver(Device::Cpu).with_observer(searches.clone());
    let mut analyst = solver.analyst();
    let games = [30, 31].map(|n| Request { engine: Engine::Graph, ..Request::new(Game::fibonacci(), n).unwrap() });
    let [smaller, larger] = games.each_ref().map(expected_rows);
    for pair in smaller.iter().rev().zip(larger.iter().rev()) {
        for (request, row) in games.iter().zip(<[&Row; 2]>::from(pair)) {
            let start = rules_of(request).position(&row.counts);
            let analysis = analyst.situation(&Request { start, ..request.clone() }).unwrap().analyze().unwrap();
            assert_eq!((analysis.grundy, analysis.moves_to_end), (row.grundy, row.depth));
        }
    }
    assert_eq!(searches.0.load(Relaxed), 4);
}

#[test]
fn an_analyst_leaves_a_large_game_unsolved_for_a_few_small_positions() {
    let searches = Arc::new(Searches::default());
    let solver = solver(Device::Cpu).with_observer(searches.clone());
    let mut analyst = solver.analyst();
    for text in ["1^2 3 233", "1 2^2 233", "1^5 233", "1^5 89 144"] {
        let game = Game::fibonacci();
        analyst.situation(&Request::from_position(game.clone(), game.position(text).unwrap())).unwrap();
    }
    // One for each, and one attempt at the whole that is soon given up.
    assert_eq!(searches.0.load(Relaxed), 5);
}
