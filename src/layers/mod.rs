//! Frontier expansion: the positions of a game as a forward stream of sorted layers.
//!
//! Adding a move's constant to a sorted list of keys leaves it sorted. So a layer is the union of a few shifted,
//! filtered earlier layers, and each move maps the positions it *departs* from onto those it *arrives* at, in order.
//! Two bits per position and move therefore describe every edge, and keys are needed only inside a window.

mod cpu;
mod gpu;
mod packing;
mod pieces;
mod planes;
mod union;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use packing::{Keys, Packing};
pub use planes::{Planes, links};

use crate::game::Rules;
use crate::game::census::{Census, MAX_COUNTED, heaviest_layer};
use crate::gpu::Gpu;
use crate::run::Run;
use crate::{Error, Result};

/// The positions of one total weight, in the order of their keys.
#[derive(Debug, PartialEq)]
pub struct Layer {
    /// How far below the start it lies.
    pub level: u64,
    /// The level of the last layer that one of its moves leads to; its own if it has no move.
    pub reach: u64,
    /// For each move, the positions that it leads to.
    pub arrivals: Planes,
    /// For each move, the positions where it is legal.
    pub departures: Planes,
}

impl Layer {
    pub fn len(&self) -> usize {
        self.departures.len()
    }

    pub fn bytes(&self) -> u64 {
        self.arrivals.bytes() + self.departures.bytes() + 256
    }
}

/// A move, and the earlier layer from which it leads into the one being made.
#[derive(Clone)]
pub struct Source {
    pub played: usize,
    pub layer: Arc<Layer>,
}

/// Makes layers and keeps their keys. The CPU and the GPU give identical results.
trait Kernel: Send {
    /// Makes the layer at `level`: its arrivals and departures. With no sources, it holds the start.
    fn expand(&mut self, level: u64, sources: &[Source], run: &Run) -> Result<(Planes, Planes)>;
    fn keys(&mut self, level: u64) -> Result<Vec<u32>>;
    fn release(&mut self, level: u64);
    /// The host memory in use.
    fn bytes(&self) -> u64;
}

/// The driver: decides which layer is next, and checks each one.
pub struct Stream<'a> {
    rules: &'a Rules,
    packing: Packing,
    kernel: Box<dyn Kernel>,
    /// The layers still to come, each with its sources so far.
    pending: BTreeMap<u64, Vec<Source>>,
    /// The layers whose keys are held, by reach and level.
    window: BTreeMap<(u64, u64), Arc<Layer>>,
    census: Option<Census>,
    pub positions: u64,
    /// Single moves, also in accelerated play.
    pub edges: u64,
}

impl<'a> Stream<'a> {
    pub fn new(rules: &'a Rules, gpu: Option<&Gpu>) -> Result<Self> {
        Self::with_piece(rules, gpu, cpu::PIECE)
    }

    /// As [`Stream::new`], with CPU tasks of at most `piece` source keys.
    pub fn with_piece(rules: &'a Rules, gpu: Option<&Gpu>, piece: usize) -> Result<Self> {
        let packing = Packing::new(rules)?;
        let kernel: Box<dyn Kernel> = match gpu {
            Some(gpu) => Box::new(gpu::Expansion::new(gpu, &packing)?),
            None => cpu::kernel(&packing, piece),
        };
        let single = Rules { accelerated: false, ..rules.clone() };
        let census = (rules.complete && rules.n <= MAX_COUNTED).then(|| Census::of(&single)).transpose()?;
        let pending = BTreeMap::from([(0, Vec::new())]);
        Ok(Self { rules, packing, kernel, pending, window: BTreeMap::new(), census, positions: 0, edges: 0 })
    }

    /// The number of positions to come in all, if a formula tells.
    pub fn expected(&self) -> Option<u64> {
        self.census.and_then(|census| census.positions.try_into().ok())
    }

    /// The next layer and its sources, ordered by move.
    pub fn next(&mut self, run: &Run) -> Result<Option<(Arc<Layer>, Vec<Source>)>> {
        let Some((level, mut sources)) = self.pending.pop_first() else {
            return self.check_totals().map(|()| None);
        };
        while let Some(entry) = self.window.first_entry().filter(|entry| entry.key().0 < level) {
            self.kernel.release(entry.remove().level);
        }
        sources.sort_by_key(|source| source.played);
        let (arrivals, departures) = self.kernel.expand(level, &sources, run)?;

        let mut sent = vec![0; self.rules.moves.len()];
        sources.iter().for_each(|source| sent[source.played] = source.layer.departures.count(source.played));
        if (0..sent.len()).any(|m| arrivals.count(m) != sent[m]) {
            return Err(Error::Mismatch(format!("internal check failed: moves into layer {level} were lost")));
        }
        let legal: Vec<usize> = (0..sent.len()).filter(|&m| departures.count(m) > 0).collect();
        let reach = level.checked_add(legal.iter().map(|&m| self.rules.drops[m]).max().unwrap_or(0));
        let reach = reach.ok_or_else(|| Error::TooBig("the game has more than 2^64 layers".into()))?;
        let layer = Arc::new(Layer { level, reach, arrivals, departures });
        for played in legal {
            self.edges += layer.departures.count(played);
            self.pending
                .entry(level + self.rules.drops[played])
                .or_default()
                .push(Source { played, layer: layer.clone() });
        }
        self.positions += layer.len() as u64;
        self.window.insert((reach, level), layer.clone());
        Ok(Some((layer, sources)))
    }

    /// The keys of the layer that [`Stream::next`] has just returned.
    pub fn keys(&mut self, layer: &Layer) -> Result<Keys> {
        Ok(Keys::new(self.packing.clone(), self.kernel.keys(layer.level)?))
    }

    /// The host memory of the window.
    pub fn bytes(&self) -> u64 {
        self.kernel.bytes() + self.window.values().map(|layer| layer.bytes()).sum::<u64>()
    }

    fn check_totals(&self) -> Result<()> {
        let seen = Census { positions: self.positions.into(), moves: self.edges.into() };
        match self.census {
            Some(census) if census != seen => Err(Error::Mismatch(format!(
                "internal check failed: the search saw {seen:?}, and the formula gives {census:?}"
            ))),
            _ => Ok(()),
        }
    }
}

/// The size of a complete game's stream, from formulas.
#[derive(Clone, Copy)]
pub struct Extent {
    pub positions: f64,
    pub moves: f64,
    /// Positions in the largest layer.
    pub layer: f64,
    /// Positions in the largest window.
    pub window: f64,
    /// Bytes of keys and scratch space, wherever the kernel keeps them.
    pub kernel_bytes: f64,
}

impl Extent {
    pub fn of(rules: &Rules, on_gpu: bool) -> Result<Self> {
        let census = Census::of(rules)?;
        let positions = census.positions.as_f64();
        let share = heaviest_layer(&rules.terms[1..], &rules.weights[1..], vec![1.0; rules.n as usize + 1]);
        let layer = (1.1 * share * positions).clamp(1.0, positions);
        let window = (layer * (rules.drops.iter().max().unwrap_or(&0) + 1) as f64).min(positions);
        let key = 4.0 * Packing::new(rules)?.lanes as f64;
        // The GPU copies its sources into one binding; the CPU holds a layer twice while it joins the pieces.
        let scratch = if on_gpu {
            (1.4 * window * key).min(f64::from(1 << 30)) + 24.0 * layer
        } else {
            3.0 * layer * (key + 4.0)
        };
        Ok(Self { positions, moves: census.moves.as_f64(), layer, window, kernel_bytes: window * key + scratch })
    }
}

#[cfg(test)]
mod tests;
