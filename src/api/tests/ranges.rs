//! Requests that share a sweep have the answers that each has alone.

use proptest::prelude::*;

use super::{fibonacci, seated, solver};
use crate::testing::{complete_request, seating, seeded};
use crate::{Device, Engine, Request, Solution, plan};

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
fn only_plain_sweeps_of_one_seating_and_rising_n_with_the_same_terms_are_a_family() {
    let requests = [
        fibonacci(30, "AB"),
        fibonacci(30, "AAB"),
        fibonacci(31, "AB"),
        Request { double_check: true, ..fibonacci(32, "AB") },
        Request { stats: true, ..fibonacci(32, "AB") },
        fibonacci(33, "AAB"),
        fibonacci(33, "AB"),
        fibonacci(33, "AB"),
        fibonacci(34, "AB"),
    ];
    let questions = requests.map(|request| request.question().unwrap());
    let families = plan::families(solver(Device::Cpu).runner(), &questions.each_ref());
    assert_eq!(families, [&[0, 2, 6][..], &[1, 5], &[3], &[4], &[7], &[8]]);
}

#[test]
fn a_family_is_small_enough_to_finish_soon() {
    let sizes = |seats: &str| {
        let questions = [200, 201, 202].map(|n| fibonacci(n, seats).question().unwrap());
        let families = plan::families(solver(Device::Cpu).runner(), &questions.each_ref());
        Vec::from_iter(families.iter().map(Vec::len))
    };
    // Each n has over 5 million positions, and p players need p contests of p planes.
    assert_eq!([sizes("AB"), sizes("ABCDEFGHI"), sizes("ABCDEFGHIJKL")], [vec![3], vec![2, 1], vec![1, 1, 1]]);
}
