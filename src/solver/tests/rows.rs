//! What the reference says of each position, in the form of a list's rows.

use proptest::prelude::*;

use super::seated;
use crate::game::Rules;
use crate::reference::Reference;
use crate::run::Run;
use crate::testing::{any_game, complete_request, seating};
use crate::{Entry, Request, Selection, Solver};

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
