//! The counts of every node. A DAG keeps no keys, so they come from expanding the game a second time.

use crate::error::Result;
use crate::layers::{FedLayer, Keys, Stream};
use crate::run::Run;

pub struct Reexpansion<'a> {
    /// Of the rules that the DAG was built from.
    pub stream: Stream<'a>,
    pub positions: u64,
    /// What the job holds beside the stream.
    pub other_bytes: u64,
    pub run: &'a Run<'a>,
}

impl Reexpansion<'_> {
    /// Calls `visit` with the number, the keys and the length of each layer.
    pub fn for_each_layer(mut self, mut visit: impl FnMut(usize, &Keys, usize)) -> Result<()> {
        let mut number = 0;
        while let Some(FedLayer { layer, .. }) = self.stream.advance(self.run)? {
            self.run.step("ordering", self.stream.positions, Some(self.positions))?;
            self.run.hold(self.stream.bytes() + self.other_bytes)?;
            visit(number, &self.stream.keys(&layer)?, layer.len());
            number += 1;
        }
        Ok(())
    }
}
