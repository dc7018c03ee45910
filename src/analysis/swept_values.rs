//! The Grundy values and the depths of a whole game, as sweeps have left them on the disk.

use crate::engines::sweep::{NumberFold, SolvedGame};
use crate::error::Result;

/// Each is there if it was asked for.
#[derive(Default)]
pub struct SweptValues {
    pub grundy: Option<SolvedGame>,
    pub depths: Option<SolvedGame>,
}

impl SweptValues {
    pub fn grundy(&self, counts: &[u32]) -> Result<Option<u32>> {
        self.grundy.as_ref().map(|values| values.value(counts)).transpose()
    }

    pub fn moves_to_end(&self, counts: &[u32]) -> Result<Option<u32>> {
        self.depths.as_ref().map(|values| Ok(NumberFold::depth_of(values.value(counts)?).0)).transpose()
    }

    pub fn bytes(&self) -> u64 {
        self.grundy.iter().chain(&self.depths).map(SolvedGame::bytes).sum()
    }
}
