//! Takes a method through the stream of layers, and keeps its results for as long as they have children to come.

use std::collections::BTreeMap;

use super::view::{LayerView, WeighedGame};
use crate::error::Result;
use crate::layers::{FedLayer, Stream};
use crate::run::Run;

/// What a method does with each layer.
pub trait LayerVisitor {
    /// What it keeps of one chunk.
    type Kept: Send + Sync;

    /// Computes each chunk of a layer. It declares its memory to `run`, together with the `stream_bytes`.
    fn visit(&mut self, view: &LayerView<Self::Kept>, stream_bytes: u64, run: &Run) -> Result<Vec<Self::Kept>>;

    /// Takes back a layer that has no more children to come.
    fn release(&mut self, chunks: Vec<Self::Kept>);
}

/// A layer of the window.
struct KeptLayer<T> {
    /// The level of its last children.
    reach: u64,
    chunks: Vec<T>,
}

/// Shows `visitor` every layer of `stream`, and reports the progress as that of `stage`.
pub fn walk<V: LayerVisitor>(
    game: WeighedGame,
    mut stream: Stream,
    visitor: &mut V,
    stage: &str,
    run: &Run,
) -> Result<()> {
    let mut window: BTreeMap<u64, KeptLayer<V::Kept>> = BTreeMap::new();
    while let Some(FedLayer { layer, feeders }) = stream.advance(run)? {
        run.step(stage, stream.positions, stream.expected())?;
        for (_, done) in window.extract_if(.., |_, kept| kept.reach < layer.level) {
            visitor.release(done.chunks);
        }
        let kept = feeders.iter().map(|feeder| window[&feeder.layer.level].chunks.as_slice()).collect();
        let keys = if game.needs_keys() { Some(stream.keys(&layer)?) } else { None };
        let view = LayerView::new(game, &layer, &feeders, kept, keys);
        let chunks = visitor.visit(&view, stream.bytes(), run)?;
        window.insert(layer.level, KeptLayer { reach: layer.reach, chunks });
    }
    Ok(())
}
