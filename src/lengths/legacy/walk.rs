//! The stream of layers as edges from parents, with a window of whatever a method keeps about them.
//!
//! A *node* is a position, or in accelerated play also a position with a move: the turns that pass through there
//! along that move's ray. A position's parents are one turn behind it; those of a ray are not.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Measure;
use crate::Result;
use crate::game::Rules;
use crate::layers::{Keys, Layer, Source, Stream, links};
use crate::run::Run;

/// Positions in one chunk of a layer.
const CHUNK: usize = if cfg!(test) { 64 } else { 512 };

/// The nodes of each position.
pub fn width(rules: &Rules) -> usize {
    1 + if rules.accelerated { rules.moves.len() } else { 0 }
}

/// The nodes of one chunk.
pub struct Nodes {
    /// Nodes for each position, the position itself first.
    width: usize,
    /// By position: among how many turns its weight is shared, or 0 where the game ends.
    shares: Vec<u32>,
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.width * self.shares.len()
    }

    #[inline(always)]
    fn position(&self, node: usize) -> Option<usize> {
        if self.width == 1 { Some(node) } else { node.is_multiple_of(self.width).then_some(node / self.width) }
    }

    /// The turns from a node's parents to it.
    #[inline(always)]
    pub fn turns(&self, node: usize) -> u32 {
        self.position(node).is_some().into()
    }

    /// What a node's weight is divided by before it is passed on.
    #[inline(always)]
    pub fn divisor(&self, node: usize) -> u32 {
        self.position(node).map_or(1, |position| self.shares[position].max(1))
    }

    /// The nodes where the game ends.
    pub fn ends(&self) -> impl Iterator<Item = usize> {
        self.shares.iter().enumerate().filter(|(_, share)| **share == 0).map(|(position, _)| position * self.width)
    }
}

/// A new layer, and what was kept of each chunk of its sources.
pub struct Step<'a, T> {
    pub layer: Arc<Layer>,
    pub width: usize,
    kept: Vec<&'a [T]>,
    sources: Vec<Source>,
    /// By source and chunk: the first parent.
    partners: Vec<Vec<usize>>,
    keys: Option<Keys>,
    rules: &'a Rules,
    measure: Measure,
}

impl<T> Step<'_, T> {
    pub fn is_start(&self) -> bool {
        self.sources.is_empty()
    }

    pub fn chunks(&self) -> usize {
        self.layer.len().div_ceil(CHUNK)
    }

    fn positions(&self, chunk: usize) -> Range<usize> {
        chunk * CHUNK..self.layer.len().min((chunk + 1) * CHUNK)
    }

    #[inline(always)]
    pub fn nodes(&self, chunk: usize) -> Nodes {
        Nodes { width: self.width, shares: self.shares(self.positions(chunk)) }
    }

    /// Calls `visit(node, kept, parent, len)` for the edges into a chunk, in runs: node + t has node parent + t of
    /// the chunk `kept` as a parent, for t below len.
    #[inline(always)]
    pub fn edges(&self, chunk: usize, mut visit: impl FnMut(usize, &T, usize, usize)) {
        let (range, here, width) = (self.positions(chunk), &self.layer, self.width);
        for ((Source { played: m, layer: from }, kept), partners) in
            self.sources.iter().zip(&self.kept).zip(&self.partners)
        {
            // A run stays within one word of each plane, and so within one chunk.
            links(
                &here.arrivals,
                &from.departures,
                *m,
                range.clone(),
                partners[chunk],
                #[inline(always)]
                |i, j, len| {
                    if width == 1 {
                        return visit(i % CHUNK, &kept[j / CHUNK], j % CHUNK, len);
                    }
                    for (i, j) in (i..i + len).zip(j..) {
                        for to in [0, 1 + m].into_iter().take(1 + usize::from(here.departures.get(*m, i))) {
                            for ray in [0, 1 + m].into_iter().take(1 + usize::from(from.arrivals.get(*m, j))) {
                                visit(i % CHUNK * width + to, &kept[j / CHUNK], j % CHUNK * width + ray, 1);
                            }
                        }
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn shares(&self, range: Range<usize>) -> Vec<u32> {
        let departures = &self.layer.departures;
        if let Some(keys) = &self.keys {
            let turns = |counts: Vec<u32>| {
                self.rules.moves.iter().fold(0, |turns: u32, m| turns.saturating_add(m.repeats(&counts)))
            };
            return range.map(|index| turns(keys.counts(index))).collect();
        }
        let mut shares = vec![0; range.len()];
        for (w, shares) in (range.start / 64..).zip(shares.chunks_mut(64)) {
            let mut add =
                |word: u64| shares.iter_mut().enumerate().for_each(|(bit, share)| *share += (word >> bit & 1) as u32);
            match self.measure {
                Measure::Games => add(departures.any(w)),
                Measure::Random => (0..self.rules.moves.len()).for_each(|m| add(departures.word(m, w))),
            }
        }
        shares
    }
}

/// What a method does with each layer.
pub trait Visitor {
    /// What it keeps of one chunk.
    type Kept: Send + Sync;

    fn visit(&mut self, step: &Step<Self::Kept>, other_bytes: u64, run: &Run) -> Result<Vec<Self::Kept>>;

    /// Takes back a layer that has no more children to come.
    fn release(&mut self, kept: Vec<Self::Kept>);
}

/// Shows `visitor` every layer of `stream`.
pub fn walk<V: Visitor>(
    rules: &Rules,
    mut stream: Stream,
    measure: Measure,
    stage: &str,
    visitor: &mut V,
    run: &Run,
) -> Result<()> {
    let mut window: HashMap<u64, (u64, Vec<V::Kept>)> = HashMap::new();
    while let Some((layer, sources)) = stream.next(run)? {
        run.step(stage, stream.positions, stream.expected())?;
        let mut done: Vec<_> = window.extract_if(|_, (reach, _)| *reach < layer.level).collect();
        done.sort_by_key(|(level, _)| *level);
        done.into_iter().for_each(|(_, (_, kept))| visitor.release(kept));

        let partners = |source: &Source| {
            let starts = (0..layer.len()).step_by(CHUNK);
            dispatch!(Level::new(), _ => layer.arrivals.partners(&source.layer.departures, source.played, starts))
        };
        let step = Step {
            kept: sources.iter().map(|source| &window[&source.layer.level].1[..]).collect(),
            partners: sources
                .par_iter()
                .with_min_len(if layer.len() > 8 * CHUNK { 1 } else { usize::MAX })
                .map(partners)
                .collect(),
            keys: (rules.accelerated && measure == Measure::Random).then(|| stream.keys(&layer)).transpose()?,
            layer: layer.clone(),
            width: width(rules),
            sources,
            rules,
            measure,
        };
        let kept = visitor.visit(&step, stream.bytes(), run)?;
        window.insert(layer.level, (layer.reach, kept));
    }
    Ok(())
}
