//! Takes a method through the stream of layers, and keeps its results for as long as they have children to come.

use std::collections::BTreeMap;

use super::view::{LayerView, WeighedGame, is_worth_sharing};
use crate::engines::layers::{FedLayer, Keys, Stream};
use crate::error::Result;
use crate::run::Run;

/// What a method does with each layer.
pub trait LayerVisitor: Send {
    /// What it keeps of one chunk.
    type Kept: Send + Sync;

    /// Computes each chunk of a layer. The stream holds `stream_bytes` meanwhile.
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

/// A layer that the stream has made, and the method has not yet seen.
struct NextLayer {
    fed: FedLayer,
    keys: Option<Keys>,
}

/// A method on its way through a game. While it visits one layer, the stream makes the next.
pub struct LayerWalk<'a, V: LayerVisitor> {
    pub visitor: V,
    game: WeighedGame<'a>,
    stream: Stream<'a>,
    next: Option<NextLayer>,
    /// By level.
    window: BTreeMap<u64, KeptLayer<V::Kept>>,
}

impl<'a, V: LayerVisitor> LayerWalk<'a, V> {
    pub fn new(game: WeighedGame<'a>, mut stream: Stream<'a>, visitor: V, run: &Run) -> Result<Self> {
        let next = advance(game, &mut stream, run)?;
        Ok(Self { visitor, game, stream, next, window: BTreeMap::new() })
    }

    /// Visits every layer, and reports the progress as that of `stage`.
    pub fn finish(mut self, stage: &str, run: &Run) -> Result<V> {
        while self.step(run)? {
            run.step(stage, self.stream.positions, self.stream.expected())?;
        }
        Ok(self.visitor)
    }

    /// Visits one layer, if any is left.
    pub fn step(&mut self, run: &Run) -> Result<bool> {
        let Self { visitor, game, stream, window, .. } = self;
        let Some(NextLayer { fed: FedLayer { layer, feeders }, keys }) = self.next.take() else { return Ok(false) };
        for (_, done) in window.extract_if(..layer.level, |_, kept| kept.reach < layer.level) {
            visitor.release(done.chunks);
        }
        let kept = feeders.iter().map(|feeder| window[&feeder.layer.level].chunks.as_slice()).collect();
        let stream_bytes = stream.bytes();
        let visit = || visitor.visit(&LayerView::new(*game, &layer, &feeders, kept, keys), stream_bytes, run);
        let mut make_next = || advance(*game, stream, run);

        let tasks = 1 + layer.len() / game.chunk_sizes.chunk_positions();
        let (next, chunks) =
            if is_worth_sharing(tasks) { rayon::join(make_next, visit) } else { (make_next(), visit()) };
        self.window.insert(layer.level, KeptLayer { reach: layer.reach, chunks: chunks? });
        self.next = next?;
        Ok(true)
    }
}

fn advance(game: WeighedGame, stream: &mut Stream, run: &Run) -> Result<Option<NextLayer>> {
    let Some(fed) = stream.advance(run)? else { return Ok(None) };
    let keys = if game.needs_keys() { Some(stream.keys(&fed.layer)?) } else { None };
    Ok(Some(NextLayer { fed, keys }))
}
