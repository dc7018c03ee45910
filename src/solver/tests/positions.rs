//! Lists, censuses and analyses, against the reference solver.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;

use super::{seated, solver};
use crate::engines::reference::Reference;
use crate::game::Rules;
use crate::gpu::testing;
use crate::run::Run;
use crate::testing::{any_game, complete_request, seating, seeded};
use crate::{CensusBy, Device, Engine, Entry, Game, Observer, Request, Selection, Solver};

/// All that a list says of one position.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub counts: Vec<u32>,
    pub layer: u64,
    pub mover_wins: bool,
    pub grundy: Option<u64>,
    pub depth: Option<u64>,
}

impl Row {
    pub fn of(entry: Entry) -> Self {
        Self {
            counts: entry.counts().to_vec(),
            layer: entry.layer(),
            mover_wins: entry.mover_wins(),
            grundy: entry.grundy(),
            depth: entry.moves_to_end(),
        }
    }

    pub fn count(&self, number: usize) -> u64 {
        self.counts.get(number - 1).map_or(0, |&count| count.into())
    }

    pub fn pieces(&self) -> u64 {
        self.counts.iter().copied().map(u64::from).sum()
    }
}

pub fn rules_of(request: &Request) -> Rules {
    request.check().unwrap().rules().unwrap().clone()
}

/// By the reference, in the order of a table, with every value that the game has.
pub fn expected_rows(request: &Request) -> Vec<Row> {
    let rules = rules_of(request);
    let reference = Reference::explore(&rules, &Run::unlimited()).unwrap();
    let seat = request.to_move - 1;
    let forces = reference.forces(&request.seating, request.seating.side_of(seat));
    let grundy = reference.grundy();
    let depths = reference.best_play();
    let row = |(at, counts): (usize, &Vec<u32>)| Row {
        counts: counts.clone(),
        layer: rules.level(counts) as u64,
        mover_wins: forces[at][seat],
        grundy: (!rules.misere).then_some(grundy[at].into()),
        depth: request.seating.is_two_players().then_some(depths[at].into()),
    };
    let mut rows: Vec<Row> = reference.positions.iter().enumerate().map(row).collect();
    rows.sort_by(|one, other| one.counts.iter().rev().cmp(other.counts.iter().rev()));
    rows
}

pub fn listed(solver: &Solver, request: &Request, selection: &Selection) -> Vec<Row> {
    let mut rows = Vec::new();
    let keep = |entry: Entry| {
        rows.push(Row::of(entry));
        Ok(())
    };
    solver.positions(request, selection, keep).unwrap();
    rows
}

pub fn any_request(positions: u64) -> impl Strategy<Value = Request> {
    let anywhere = any_game(positions).prop_map(|(game, start)| Request::from_position(game, start));
    (prop_oneof![anywhere, complete_request(positions)], seating(), any::<usize>())
        .prop_map(|(request, seating, seat)| Request { to_move: 1 + seat % seating.len(), ..seated(request, seating) })
}

fn check_values(solver: &Solver, request: &Request) {
    let rows = expected_rows(request);
    let selection =
        Selection { grundy: rows[0].grundy.is_some(), depth: rows[0].depth.is_some(), ..Default::default() };
    assert_eq!(listed(solver, request, &selection), rows);

    for by in [CensusBy::Grundy, CensusBy::Depth, CensusBy::Pieces, CensusBy::Layer] {
        let value_of = |row: &Row| match by {
            CensusBy::Grundy if !request.seating.is_two_players() => None,
            CensusBy::Grundy => row.grundy,
            CensusBy::Depth => row.depth,
            CensusBy::Pieces => Some(row.pieces()),
            CensusBy::Layer => Some(row.layer),
        };
        let census = solver.census(request, by);
        if value_of(&rows[0]).is_none() {
            assert!(census.is_err());
            continue;
        }
        let mut expected: BTreeMap<u64, [u64; 2]> = BTreeMap::new();
        for row in &rows {
            let [positions, losing] = expected.entry(value_of(row).unwrap()).or_default();
            *positions += 1;
            *losing += u64::from(!row.mover_wins);
        }
        let found = census.unwrap().into_iter().map(|class| (class.value, [class.positions, class.losing_positions]));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{by}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_census_and_value_equals_the_reference(request in any_request(2500)) {
        check_values(&solver(Device::Cpu), &request);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_gpu_finds_the_same_censuses_and_values(request in any_request(500)) {
        if testing::gpu().is_some() {
            let solver = solver(Device::Adapter(0));
            check_values(&solver, &request);
        }
    }
}

#[test]
fn censuses_of_many_chunks_and_bands_equal_the_reference() {
    let accelerated = Game::nacci(12, 1).unwrap().with_variant(crate::Variant::Accelerated);
    check_values(&solver(Device::Cpu), &Request::new(accelerated, 1900).unwrap());

    let request = Request::new(Game::fibonacci(), 200).unwrap();
    for by in [CensusBy::Grundy, CensusBy::Depth, CensusBy::Pieces, CensusBy::Layer] {
        let classes = solver(Device::Cpu).census(&request, by).unwrap();
        assert_eq!(classes.iter().map(|class| class.losing_positions).sum::<u64>(), 1_257_119, "{by}");
    }
}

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
