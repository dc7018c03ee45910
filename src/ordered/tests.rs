use super::ranks::ListRanks;
use super::*;
use crate::game::{Game, OrderedRules, Variant};
use crate::reference::Reference;
use crate::run::Run;

#[test]
fn whole_tables_equal_the_reference_with_stubs_of_every_size() {
    let run = &Run::unlimited();
    for (n, misere) in (1..=17).flat_map(|n| [(n, false), (n, true)]) {
        let game = Game::fibonacci().with_variant(Variant::Ordered).with_misere(misere);
        let rules = OrderedRules::new(&game, &game.start(n).unwrap()).unwrap();
        let reference = Reference::explore(&rules, run).unwrap();
        let losing = reference.losing();
        let ranks = ListRanks::new(&rules.terms, n as usize);
        for stub_lists in [1, 2, 4, 7, 14, 26, 64] {
            let table = OrderedTable::with_stubs_of(stub_lists, &rules, run).unwrap();
            assert_eq!((table.positions, table.moves), (losing.len() as u64, reference.moves()));
            assert_eq!(table.losing_positions, losing.iter().filter(|&&is_lost| is_lost).count() as u64);
            for (list, &is_lost) in reference.positions.iter().zip(&losing) {
                assert_eq!(table.is_lost(ranks.first_with(n as usize, list)), is_lost, "{list:?}");
            }
        }
    }
}
