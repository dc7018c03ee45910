//! Which adapters are cards that a job may take unasked.
//!
//! The list of adapters has a card once for each API and driver, integrated GPUs beside discrete ones, and cards that a
//! scheduler has given to somebody else.

use super::adapters::{Adapter, AdapterInfo, NVIDIA};

/// Schedulers hand out NVIDIA cards by this variable, which Vulkan ignores.
pub const VISIBLE_CARDS: &str = "CUDA_VISIBLE_DEVICES";

/// The cards that this process may take.
pub fn visible_cards(adapters: &[Adapter]) -> Vec<&AdapterInfo> {
    let all: Vec<&AdapterInfo> = adapters.iter().map(|adapter| &adapter.info).collect();
    cards(&all, std::env::var(VISIBLE_CARDS).ok().as_deref())
}

/// The cards among `adapters`, given the value of [`VISIBLE_CARDS`].
fn cards<'a>(adapters: &[&'a AdapterInfo], visible: Option<&str>) -> Vec<&'a AdapterInfo> {
    let cards = distinct_cards(adapters);
    let Some(visible) = visible else { return cards };
    let (nvidia, others): (Vec<_>, Vec<_>) = cards.into_iter().partition(|card| card.vendor == NVIDIA);
    [named(nvidia, visible), others].concat()
}

/// One adapter for each card. The best come first in `adapters`, so integrated GPUs count only if there is no other.
fn distinct_cards<'a>(adapters: &[&'a AdapterInfo]) -> Vec<&'a AdapterInfo> {
    let hardware: Vec<&AdapterInfo> = adapters.iter().copied().filter(|adapter| !adapter.software).collect();
    let Some(&best) = hardware.first() else { return Vec::new() };
    let mut cards: Vec<&AdapterInfo> = Vec::new();
    for adapter in hardware {
        let is_like_the_best = adapter.shares_memory == best.shares_memory && adapter.backend == best.backend;
        let is_listed = cards.iter().any(|card| is_same_card(card, adapter));
        if is_like_the_best && !is_listed {
            cards.push(adapter);
        }
    }
    cards
}

fn is_same_card(one: &AdapterInfo, other: &AdapterInfo) -> bool {
    match (&one.bus_address, &other.bus_address) {
        (Some(one), Some(other)) => one == other,
        // One driver lists each card once.
        _ => one.vendor == other.vendor && one.driver != other.driver,
    }
}

/// The `cards` that a list of numbers or UUIDs names. The list ends at the first entry that names none, such as -1.
fn named<'a>(mut cards: Vec<&'a AdapterInfo>, list: &str) -> Vec<&'a AdapterInfo> {
    // The order of nvidia-smi.
    cards.sort_by_key(|card| &card.bus_address);
    list.split(',').map_while(|entry| find_card(&cards, entry.trim())).collect()
}

/// The card that one `entry` names: by its number, or by `GPU-` and the start of its UUID.
fn find_card<'a>(cards: &[&'a AdapterInfo], entry: &str) -> Option<&'a AdapterInfo> {
    if let Some(uuid) = entry.strip_prefix("GPU-") {
        let start = uuid.replace('-', "").to_lowercase();
        return cards.iter().copied().find(|card| card.uuid.as_ref().is_some_and(|uuid| uuid.starts_with(&start)));
    }
    let number: usize = entry.parse().ok()?;
    cards.get(number).copied()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::mock_card;

    fn indices(adapters: &[AdapterInfo], visible: Option<&str>) -> Vec<usize> {
        cards(&Vec::from_iter(adapters), visible).iter().map(|card| card.index).collect()
    }

    #[test]
    fn each_discrete_card_counts_once() {
        let second_driver = AdapterInfo { index: 2, driver: "other".into(), ..mock_card(0) };
        let second_api = AdapterInfo { backend: "dx12".into(), ..mock_card(3) };
        let integrated = AdapterInfo { shares_memory: true, ..mock_card(4) };
        let software = AdapterInfo { shares_memory: true, software: true, ..mock_card(5) };
        let all = [mock_card(0), mock_card(1), second_driver, second_api, integrated, software];
        assert_eq!(indices(&all, None), [0, 1]);
        assert_eq!(indices(&all.clone().map(|card| AdapterInfo { bus_address: None, ..card }), None), [0, 1]);
        assert_eq!(indices(&all[4..], None), [4]);
        assert_eq!(indices(&all[5..], None), [0; 0]);
    }

    #[test]
    fn only_the_nvidia_cards_that_the_scheduler_names_are_taken() {
        let all = [mock_card(2), mock_card(0), mock_card(1)];
        for (visible, expected) in
            [("0", &[0][..]), ("2, 1", &[2, 1]), ("GPU-0000-0001", &[1]), ("1,7,0", &[1]), ("-1", &[]), ("", &[])]
        {
            assert_eq!(indices(&all, Some(visible)), expected, "{visible}");
        }
        assert_eq!(indices(&[AdapterInfo { vendor: 0x1002, ..mock_card(0) }], Some("")), [0]);
    }
}
