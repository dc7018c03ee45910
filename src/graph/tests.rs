use std::collections::HashMap;

use proptest::prelude::*;

use super::values::{Distance, Grundy, Outcome};
use super::*;
use crate::game::{Game, Seating, Variant};
use crate::gpu::{Gpu, testing};
use crate::reference::Reference;
use crate::testing::{any_game, seating, seeded};

fn check(rules: &Rules, seating: &Seating, gpu: Option<&Gpu>) {
    let run = &Run::unlimited();
    let reference = Reference::explore(rules, run).unwrap();
    let dag = Dag::build(rules, Stream::with_piece(rules, gpu, 50).unwrap(), run).unwrap();
    assert_eq!((dag.positions, dag.turns(run).unwrap()), (reference.positions.len() as u64, reference.moves()));

    // Following the links alone, without keys, must pair each position with a node of its own.
    let mut nodes = HashMap::from([(rules.start.clone(), (0, 0))]);
    for position in reference.positions.iter().rev() {
        for (m, played) in rules.moves.iter().enumerate() {
            let (after, child) = (played.play(position), dag.child(nodes[position], m));
            assert_eq!(after.is_some(), child.is_some());
            if let Some((after, child)) = after.zip(child) {
                assert_eq!(*nodes.entry(after).or_insert(child), child);
            }
        }
    }
    let nodes: Vec<Node> = reference.positions.iter().map(|position| nodes[position]).collect();

    for contest in seating.contests() {
        let values = dag.fold_all(&Outcome::<u32>::new(&contest, rules.misere), run).unwrap();
        for (&(layer, index), forces) in nodes.iter().zip(reference.forces(seating, contest.side)) {
            assert!((0..forces.len()).all(|seat| contest.side_wins(values.values[layer][index], seat) == forces[seat]));
        }
        assert_eq!(dag.outcome(&contest, rules.misere, run).unwrap(), (values.values[0][0], values.tally));
    }
    let distances = dag.fold_all(&Distance(rules.misere), run).unwrap().values;
    let grundy = dag.fold_all(&Grundy::<64>, run).unwrap().values;
    let expected = (reference.extremes(), reference.best_play(), reference.grundy());
    for (i, &(layer, index)) in nodes.iter().enumerate() {
        let found = distances[layer][index];
        assert_eq!(((found.shortest, found.longest), found.best_play), (expected.0[i], expected.1[i]));
        assert_eq!(Grundy::least(grundy[layer][index]), Some(expected.2[i]));
    }
    assert_eq!(dag.grundy(run).unwrap(), Some(expected.2[reference.start()]));
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn every_value_of_every_position_equals_the_reference((game, start) in any_game(6000), seating in seating()) {
        check(&Rules::new(&game, &start).unwrap(), &seating, None);
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn so_it_does_when_the_gpu_expands((game, start) in any_game(1500), seating in seating()) {
        if let Some(gpu) = testing::cramped(1024) {
            check(&Rules::new(&game, &start).unwrap(), &seating, Some(&gpu));
        }
    }
}

#[test]
fn layers_of_many_chunks_equal_the_reference() {
    check(&Rules::at(&Game::fibonacci(), 90).unwrap(), &"AAB".parse().unwrap(), None);
}

#[test]
fn grundy_values_beyond_one_word_are_found() {
    let nim =
        Game::from_rules("terms = [1, 2]\nmoves = ['2 S[1] -> S[2]']").unwrap().with_variant(Variant::Accelerated);
    let (rules, run) = (Rules::at(&nim, 600).unwrap(), &Run::unlimited());
    assert_eq!(Dag::build(&rules, Stream::new(&rules, None).unwrap(), run).unwrap().grundy(run).unwrap(), Some(300));
}
