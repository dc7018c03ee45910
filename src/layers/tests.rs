use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::game::Game;
use crate::gpu::testing;
use crate::reference::Reference;
use crate::testing::{any_game, seeded};

fn collect(mut stream: Stream) -> Vec<(Arc<Layer>, Vec<Vec<u32>>)> {
    let mut layers = Vec::new();
    while let Some((layer, _)) = stream.next(&Run::unlimited()).unwrap() {
        let keys = stream.keys(&layer).unwrap();
        let positions = (0..layer.len()).map(|index| keys.counts(index)).collect();
        layers.push((layer, positions));
    }
    layers
}

/// Checks the CPU's layers against the reference, in pieces of `piece` keys, and the GPU's against the CPU's.
fn check(rules: &Rules, piece: usize, gpu: Option<Gpu>) {
    let layers = collect(Stream::with_piece(rules, None, piece).unwrap());
    for (layer, positions) in &layers {
        assert!(positions.is_sorted_by(|a, b| a.iter().rev().lt(b.iter().rev())));
        assert!(positions.iter().all(|counts| rules.level(counts) == i128::from(layer.level)));
    }
    let found: BTreeSet<_> = layers.iter().flat_map(|(_, positions)| positions.iter().cloned()).collect();
    assert_eq!(found, Reference::explore(rules, &Run::unlimited()).unwrap().positions.into_iter().collect());
    if let Some(gpu) = gpu {
        assert!(layers == collect(Stream::new(rules, Some(&gpu)).unwrap()));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn both_kernels_make_the_reachable_positions_in_identical_layers((game, start) in any_game(1500), piece in 1..200usize) {
        check(&Rules::new(&game, &start).unwrap(), piece, testing::cramped(256 + 8 * piece as u64));
    }
}

#[test]
fn layers_that_span_several_bindings_and_rows_of_workgroups_are_identical() {
    check(&Rules::at(&Game::fibonacci(), 110).unwrap(), 3000, testing::cramped(16 << 10));
}

#[test]
fn every_key_width_works() {
    for (start, lanes) in [("1^20 3^2", 2), ("1^9 377", 4), ("1^9 2 10946", 8), ("1^9 433494437 267914296", 32)] {
        let game = Game::fibonacci();
        let rules = Rules::new(&game, &game.position(start).unwrap()).unwrap();
        assert_eq!(Packing::new(&rules).unwrap().lanes, lanes);
        check(&rules, 5, testing::gpu());
    }
}
