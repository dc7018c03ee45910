//! The stream of layers as lists of parents, with a window of whatever a method keeps about them.
//!
//! A *node* is a position, or in accelerated play also a position with a move: the turns that pass through there
//! along that move's ray. A position's parents are one turn behind it; those of a ray are not.

use std::collections::HashMap;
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

/// A node of an earlier layer.
#[derive(Clone, Copy, Default)]
pub struct Parent {
    pub source: u32,
    pub chunk: u32,
    pub node: u32,
}

/// The nodes of one chunk.
pub struct Nodes<P> {
    /// Nodes for each position, the position itself first.
    width: usize,
    starts: Vec<u32>,
    parents: Vec<P>,
    /// By position: among how many turns its weight is shared, or 0 where the game ends.
    shares: Vec<u32>,
}

impl<P> Nodes<P> {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn parents(&self, node: usize) -> &[P] {
        &self.parents[self.starts[node] as usize..self.starts[node + 1] as usize]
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

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.parents) + size_of_val(&*self.shares)
    }
}

/// A new layer, and what was kept of each chunk of its sources.
pub struct Step<'a, T> {
    pub layer: Arc<Layer>,
    pub width: usize,
    pub kept: Vec<&'a [T]>,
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

    /// The nodes of a chunk, with what `resolve` makes of each parent.
    #[inline(always)]
    pub fn nodes<P: Copy + Default>(&self, chunk: usize, resolve: impl Fn(Parent) -> P) -> Nodes<P> {
        let range = chunk * CHUNK..self.layer.len().min((chunk + 1) * CHUNK);
        let width = self.width;
        let mut edges: Vec<(u32, Parent)> = Vec::with_capacity(range.len() * self.sources.len());
        for (s, Source { played, layer: from }) in self.sources.iter().enumerate() {
            let (here, m) = (&self.layer, *played);
            links(&here.arrivals, &from.departures, m, range.clone(), self.partners[s][chunk], |i, j, len| {
                let parent = |j: usize, ray: usize| Parent {
                    source: s as u32,
                    chunk: (j / CHUNK) as u32,
                    node: (j % CHUNK * width + ray) as u32,
                };
                let node = |i: usize, ray: usize| ((i - range.start) * width + ray) as u32;
                if width == 1 {
                    return edges.extend((0..len).map(|t| (node(i + t, 0), parent(j + t, 0))));
                }
                for (i, j) in (i..i + len).zip(j..) {
                    for to in [0, 1 + m].into_iter().take(1 + usize::from(here.departures.get(m, i))) {
                        let rays = [0, 1 + m].into_iter().take(1 + usize::from(from.arrivals.get(m, j)));
                        edges.extend(rays.map(|ray| (node(i, to), parent(j, ray))));
                    }
                }
            });
        }
        // A counting sort by node. Each start is first the cursor of the node before it.
        let mut starts = vec![0; range.len() * width + 2];
        edges.iter().for_each(|&(node, _)| starts[node as usize + 2] += 1);
        (2..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut parents = vec![P::default(); edges.len()];
        for (node, parent) in edges {
            let cursor = &mut starts[node as usize + 1];
            parents[*cursor as usize] = resolve(parent);
            *cursor += 1;
        }
        starts.pop();
        Nodes { width, starts, parents, shares: self.shares(range) }
    }

    #[inline(always)]
    fn shares(&self, range: std::ops::Range<usize>) -> Vec<u32> {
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
