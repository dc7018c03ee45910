//! The GPUs of this machine.

use crate::gpu::{AdapterInfo, adapters, missing_driver, visible_cards};

/// What the graphics drivers offer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Devices {
    /// Every adapter that runs compute shaders: discrete cards first, software drivers last.
    pub adapters: Vec<AdapterInfo>,
    /// The indices of those that [`Device::Gpu`](crate::Device::Gpu) may take.
    pub cards: Vec<usize>,
    /// What to install, if the machine has a card that no driver offers.
    pub advice: Option<String>,
}

impl Devices {
    /// Asks the drivers, which loads them all.
    pub fn find() -> Self {
        let adapters = adapters();
        Self {
            cards: visible_cards(&adapters).iter().map(|info| info.index).collect(),
            advice: missing_driver(&adapters).map(str::to_owned),
            adapters: adapters.into_iter().map(|adapter| adapter.info).collect(),
        }
    }
}
