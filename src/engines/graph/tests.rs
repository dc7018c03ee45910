use std::collections::HashMap;

use proptest::prelude::*;

use super::dag::CHUNK_LEN;
use super::folds::{BestPlayFold, DistanceFold};
use super::grundy::by_bands;
use super::{CensusBy, CensusJob, ContestOutcome, Dag, Distances, NodeId, Purpose, SolvedGraph, need};
use crate::engines::layers::{LayerSizes, Stream};
use crate::engines::reference::Reference;
use crate::game::{Game, GameSize, Rules, Seating, Variant};
use crate::gpu::{Gpu, testing};
use crate::run::Run;
use crate::testing::{any_game, any_stretch, complete_game, seating, seeded};

/// The 64-bit words of a fold's task: mostly so few that a small layer has several.
fn chunk_words() -> impl Strategy<Value = usize> {
    prop_oneof![3 => Just(1), 1 => 2..5usize, 1 => Just(CHUNK_LEN / 64)]
}

/// The node of each position of the reference. Following the links alone, without keys, must give each its own.
fn nodes_of(reference: &Reference, rules: &Rules, child: impl Fn(NodeId, usize) -> Option<NodeId>) -> Vec<NodeId> {
    let mut nodes = HashMap::from([(rules.start.clone(), NodeId::START)]);
    for position in reference.positions.iter().rev() {
        for (played, vector) in rules.moves.iter().enumerate() {
            let after = vector.play(position);
            let child = child(nodes[position], played);
            assert_eq!(rules.is_legal(played, position), child.is_some());
            if let Some((after, child)) = after.zip(child) {
                assert_eq!(*nodes.entry(after).or_insert(child), child);
            }
        }
    }
    reference.positions.iter().map(|position| nodes[position]).collect()
}

/// The Grundy value of each of `nodes`, found in bands of `W` words.
fn all_values<const W: usize>(dag: &Dag, nodes: &[NodeId], run: &Run) -> Vec<u32> {
    let mut values = HashMap::new();
    let is_whole = by_bands::<W>(dag.propagation(run), &mut |band| {
        for index in 0..band.len() {
            if let Some(value) = band.value(index) {
                assert_eq!(values.insert(NodeId { layer: band.layer, index }, value), None, "it is in two bands");
            }
        }
    });
    assert!(is_whole.unwrap());
    nodes.iter().map(|node| values[node]).collect()
}

fn check(rules: &Rules, seating: &Seating, chunk_words: usize, gpu: Option<&Gpu>) {
    let run = &Run::unlimited();
    let reference = Reference::explore(rules, run).unwrap();
    let stream = Stream::with_piece(rules, gpu, 50).unwrap();
    let dag = Dag::build(rules, stream, run).unwrap().with_chunk_words(chunk_words);
    assert_eq!(dag.positions, reference.positions.len() as u64);
    assert_eq!(dag.turns(run).unwrap(), reference.moves());
    assert_eq!(dag.terminal_positions(), reference.terminal_positions());
    let nodes = nodes_of(&reference, rules, |node, played| dag.skeleton.child(node, played));

    for contest in seating.contests() {
        let values = dag.all_outcomes(&contest, rules.misere, run).unwrap();
        for (&node, forces) in nodes.iter().zip(reference.forces(seating, contest.side)) {
            assert!((0..forces.len()).all(|seat| contest.side_wins(values[node], seat) == forces[seat]));
        }
        let set_bits = nodes.iter().map(|&node| u64::from(values[node].count_ones())).sum();
        let expected = ContestOutcome { start: values[NodeId::START], set_bits };
        assert_eq!(dag.decide(&contest, rules.misere, run).unwrap(), expected);
    }

    let distances = dag.keep_all(&DistanceFold { best_play: BestPlayFold { misere: rules.misere } }, run).unwrap();
    let shortest = reference.shortest();
    let longest = reference.longest();
    let best_play = reference.best_play();
    for (at, &node) in nodes.iter().enumerate() {
        let expected = Distances { shortest: shortest[at], longest: longest[at], best_play: best_play[at] };
        assert_eq!(distances[node].distances(), expected);
    }
    assert_eq!(dag.distances(rules.misere, run).unwrap(), distances[NodeId::START].distances());

    let grundy = reference.grundy();
    assert_eq!(all_values::<1>(&dag, &nodes, run), grundy);
    assert_eq!(all_values::<2>(&dag, &nodes, run), grundy);
    assert_eq!(dag.grundy(run).unwrap(), Some(grundy[reference.start()]));
}

/// Runs the job that `purpose` describes, on the CPU.
fn run_job(rules: &Rules, purpose: Purpose, run: &Run) {
    let solve = |contests: &[_], stats: bool| {
        let dag = Dag::build(rules, Stream::new(rules, None).unwrap(), run).unwrap();
        for contest in contests {
            dag.decide(contest, rules.misere, run).unwrap();
        }
        dag.turns(run).unwrap();
        if stats {
            dag.distances(rules.misere, run).unwrap();
        }
        if stats && !rules.misere {
            dag.grundy(run).unwrap();
        }
        dag
    };
    let stream_beside = |held: u64| {
        let mut stream = Stream::new(rules, None).unwrap();
        while stream.advance(run).unwrap().is_some() {
            run.hold(held + stream.bytes()).unwrap();
        }
    };
    match purpose {
        Purpose::Layers => stream_beside(0),
        Purpose::Solve { contests, stats } => drop(solve(contests, stats)),
        Purpose::Play { seating } => drop(SolvedGraph::new(rules, seating, None, run).unwrap()),
        Purpose::Save { contests, stats, table_bytes } => {
            let dag = solve(contests, stats);
            let outcomes = |contest| dag.all_outcomes(contest, rules.misere, run).unwrap();
            let kept: Vec<_> = contests.iter().map(outcomes).collect();
            drop(dag);
            stream_beside(kept.iter().map(|values| values.bytes()).sum::<u64>() + table_bytes as u64);
        }
        Purpose::Census(by) => {
            CensusJob { rules, seating: &Seating::default(), seat: 0, gpu: None, run }.take(by).unwrap();
        }
        Purpose::Value { .. } => unreachable!("the program's tests measure it"),
    }
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn every_value_of_every_position_equals_the_reference(
        (game, start) in any_game(6000),
        stretch in any_stretch(),
        seating in seating(),
        chunk_words in chunk_words(),
    ) {
        check(&stretch.apply(&Rules::new(&game, &start).unwrap()), &seating, chunk_words, None);
    }

    #[test]
    fn a_job_declares_no_more_than_its_need_and_most_of_it(
        mut rules in complete_game(20_000),
        accelerated in any::<bool>(),
        stretch in any_stretch(),
        seating in seating(),
        stats in any::<bool>(),
        purpose in 0..8usize,
    ) {
        rules = stretch.apply(&rules);
        rules.accelerated = accelerated && !rules.reversed;
        let contests = &seating.contests();
        let purpose = [
            Purpose::Layers,
            Purpose::Solve { contests, stats },
            Purpose::Play { seating: &seating },
            Purpose::Save { contests, stats, table_bytes: 5000.0 },
            Purpose::Census(if rules.misere { CensusBy::Depth } else { CensusBy::Grundy }),
            Purpose::Census(CensusBy::Depth),
            Purpose::Census(CensusBy::Pieces),
            Purpose::Census(CensusBy::Layer),
        ][purpose];
        let run = Run::unlimited();
        run_job(&rules, purpose, &run);
        let need = need(&rules, &LayerSizes::of(&rules).unwrap(), purpose, false).unwrap();
        let share = GameSize::bytes_for(&rules).max(run.peak() as f64) / (need.host + need.kernel);
        assert!((0.5..=1.0).contains(&share), "{} of {need:?}", run.peak());
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn so_it_does_when_the_gpu_expands((game, start) in any_game(1500), seating in seating()) {
        if let Some(gpu) = testing::cramped(1024) {
            check(&Rules::new(&game, &start).unwrap(), &seating, 1, Some(&gpu));
        }
    }

    #[test]
    fn a_solved_graph_knows_every_position((game, start) in any_game(500), seating in seating()) {
        let rules = Rules::new(&game, &start).unwrap();
        let run = &Run::unlimited();
        let reference = Reference::explore(&rules, run).unwrap();
        let solved = SolvedGraph::new(&rules, &seating, None, run).unwrap();
        let nodes = nodes_of(&reference, &rules, |node, played| solved.child(node, played));
        for (index, contest) in seating.contests().iter().enumerate() {
            for (&node, forces) in nodes.iter().zip(reference.forces(&seating, contest.side)) {
                assert_eq!(contest.side_wins(solved.value(index, node), 0), forces[0]);
            }
        }
        for (&node, best_play) in nodes.iter().zip(reference.best_play()) {
            assert_eq!(solved.moves_to_end(node), seating.is_two_players().then_some(best_play));
        }
        for (&node, grundy) in nodes.iter().zip(reference.grundy()) {
            assert_eq!(solved.grundy(node), (!rules.misere).then_some(grundy));
        }
    }
}

#[test]
fn layers_of_many_chunks_equal_the_reference() {
    check(&Rules::at(&Game::fibonacci(), 90).unwrap(), &"AAB".parse().unwrap(), 1, None);
}

#[test]
fn grundy_values_of_several_bands_equal_the_reference() {
    let game = Game::nacci(12, 1).unwrap().with_variant(Variant::Accelerated);
    let rules = Rules::at(&game, 1900).unwrap();
    let largest = Reference::explore(&rules, &Run::unlimited()).unwrap().grundy().into_iter().max();
    assert!(largest > Some(128), "{largest:?}");
    check(&rules, &Seating::default(), 1, None);
}

#[test]
fn grundy_values_are_found_up_to_their_limit() {
    let nim = Game::from_rules("terms = [1, 2]\nmoves = ['2 S[1] -> S[2]']").unwrap();
    let nim = nim.with_variant(Variant::Accelerated);
    let run = &Run::unlimited();
    for (heap, grundy) in [(300, Some(300)), (4095, Some(4095)), (4096, None)] {
        let rules = Rules::at(&nim, 2 * heap).unwrap();
        let dag = Dag::build(&rules, Stream::new(&rules, None).unwrap(), run).unwrap();
        assert_eq!(dag.grundy(run).unwrap(), grundy);
    }
}
