//! The names and shapes that other folders still call.

use std::sync::Arc;

pub use super::layer::Feeder as Source;
use super::layer::Layer;
use super::stream::Stream;
use crate::error::Result;
use crate::run::Run;

impl Stream<'_> {
    /// [`Stream::advance`], as a pair.
    pub fn next(&mut self, run: &Run) -> Result<Option<(Arc<Layer>, Vec<Source>)>> {
        Ok(self.advance(run)?.map(|fed| (fed.layer, fed.feeders)))
    }
}
