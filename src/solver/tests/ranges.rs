//! Requests that share a sweep have the answers that each has alone.

use proptest::prelude::*;

use super::{seated, solver};
use crate::testing::{complete_request, seating, seeded};
use crate::{Device, Engine, Request, Solution};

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
