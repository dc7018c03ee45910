use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;

use super::packing::Packing;
use super::{Extent, Layer, LayerSizes, Stream};
use crate::engines::reference::Reference;
use crate::game::{Game, GameSize, Rules, Stretch};
use crate::gpu::{Gpu, testing};
use crate::run::Run;
use crate::testing::{any_game, any_stretch, complete_game, seeded, size_up_to};

/// A layer, with the counts of each of its positions.
#[derive(PartialEq)]
struct KeyedLayer {
    layer: Arc<Layer>,
    positions: Vec<Vec<u32>>,
}

fn collect(mut stream: Stream) -> Vec<KeyedLayer> {
    let mut layers = Vec::new();
    while let Some(fed) = stream.advance(&Run::unlimited()).unwrap() {
        let keys = stream.keys(&fed.layer).unwrap();
        let positions = (0..fed.layer.len()).map(|index| keys.counts(index)).collect();
        layers.push(KeyedLayer { layer: fed.layer, positions });
    }
    layers
}

/// Checks the CPU's layers against the reference, in pieces of `piece_keys`, and the GPU's against the CPU's.
fn check(rules: &Rules, piece_keys: usize, gpu: Option<Gpu>) {
    let layers = collect(Stream::with_piece(rules, None, piece_keys).unwrap());
    for KeyedLayer { layer, positions } in &layers {
        assert!(positions.is_sorted_by(|a, b| a.iter().rev().lt(b.iter().rev())));
        for (index, counts) in positions.iter().enumerate() {
            assert_eq!(rules.level(counts), i128::from(layer.level));
            for played in 0..rules.moves.len() {
                assert_eq!(layer.departures.get(played, index), rules.is_legal(played, counts));
            }
        }
    }
    let found: BTreeSet<_> = layers.iter().flat_map(|keyed| keyed.positions.iter().cloned()).collect();
    assert_eq!(found, Reference::explore(rules, &Run::unlimited()).unwrap().positions.into_iter().collect());
    if let Some(gpu) = gpu {
        assert!(layers == collect(Stream::new(rules, Some(&gpu)).unwrap()));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn both_kernels_make_the_reachable_positions_in_identical_layers(
        (game, start) in any_game(1500),
        stretch in any_stretch(),
        piece_keys in prop_oneof![3 => 1..200usize, 1 => size_up_to(super::cpu::PIECE_KEYS)],
    ) {
        let rules = stretch.apply(&Rules::new(&game, &start).unwrap());
        check(&rules, piece_keys, testing::cramped(256 + 8 * piece_keys as u64));
    }

    #[test]
    fn the_layers_of_a_complete_game_are_foretold(rules in complete_game(30_000), stretch in any_stretch()) {
        let rules = stretch.apply(&rules);
        let sizes = LayerSizes::of(&rules).unwrap();
        let extent = Extent::of(&rules, &sizes, false).unwrap();
        let mut stream = Stream::new(&rules, None).unwrap();
        let mut by_level = vec![0.0; sizes.by_level.len()];
        while let Some(fed) = stream.advance(&Run::unlimited()).unwrap() {
            let level = fed.layer.level as usize;
            by_level[level] = fed.layer.len() as f64;
            assert!(fed.layer.departures.occupied().all(|played| sizes.moves[played].departures.contains(&level)));
            assert!(stream.bytes() as f64 <= extent.kernel_bytes + extent.host_bytes);
        }
        assert_eq!(sizes.by_level, by_level);
        assert_eq!(extent.layer, by_level.into_iter().fold(0.0, f64::max));
    }
}

#[test]
fn large_and_sparse_games_are_counted_exactly() {
    for (game, n) in [("1,1", 500), ("5,1", 30_000), ("30,2", 100_000), ("300,1", 100_000), ("1000000,1", 100_000)] {
        let rules = Rules::at(&game.parse().unwrap(), n).unwrap();
        let counted: f64 = LayerSizes::of(&rules).unwrap().by_level.iter().sum();
        assert_eq!(counted, GameSize::of(&rules).unwrap().positions.as_f64(), "{game}");
    }
}

#[test]
fn the_guess_for_a_huge_game_carries_on_from_the_count() {
    let share_of_window = |n| {
        let rules = Rules::at(&Game::fibonacci(), n).unwrap();
        let sizes = LayerSizes::of(&rules).unwrap();
        Extent::of(&rules, &sizes, false).unwrap().window / sizes.positions
    };
    let ratio = share_of_window(2000) / share_of_window(500);
    assert!((0.2..0.5).contains(&ratio), "{ratio}");
}

#[test]
fn the_picture_of_the_module_is_true() {
    let rules = Rules::at(&Game::fibonacci(), 13).unwrap();
    let layers = collect(Stream::new(&rules, None).unwrap());
    let names = |level: usize| -> Vec<String> {
        layers[level].positions.iter().map(|counts| rules.position(counts).to_string()).collect()
    };
    assert_eq!(names(9), ["1 2^3 3^2", "1^4 3^3", "1^4 2^2 5"]);
    assert_eq!(names(10), ["1^2 2 3^3", "1^2 2^3 5", "1^5 3 5"]);
    assert_eq!(layers[9].layer.departures.word(0, 0), 0b110);
    assert_eq!(layers[10].layer.arrivals.word(0, 0), 0b011);
}

#[test]
fn layers_that_span_several_bindings_and_rows_of_workgroups_are_identical() {
    let rules = Rules::at(&Game::fibonacci(), 110).unwrap();
    check(&rules, 3000, testing::cramped(16 << 10));
    check(&Stretch::MOST.apply(&rules), 3000, testing::cramped(4 << 10));
}

#[test]
fn every_key_width_works() {
    for (start, lanes) in
        [("1^20 3^2", 2), ("1^9 377", 4), ("1^9 2 10946", 8), ("1^9 832040", 16), ("1^9 433494437 267914296", 32)]
    {
        let game = Game::fibonacci();
        let rules = Rules::new(&game, &game.position(start).unwrap()).unwrap();
        assert_eq!(Packing::new(&rules).unwrap().lanes, lanes);
        check(&rules, 5, testing::gpu());
    }
}
