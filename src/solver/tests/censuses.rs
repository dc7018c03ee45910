//! Censuses, and the values of each position, against the reference solver.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::rows::{Row, any_request, expected_rows, listed};
use super::solver;
use crate::gpu::testing;
use crate::testing::seeded;
use crate::{CensusBy, Device, Game, Request, Selection, Solver};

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
