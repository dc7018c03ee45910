//! The driver: it decides which layer is next and which keys can go, and checks each layer.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cpu;
use super::expander::{EdgeEnds, Expander};
use super::gpu::GpuExpander;
use super::layer::{Feeder, Layer};
use super::memory::WindowLoad;
use super::packing::{Keys, Packing};
use super::planes::Planes;
use super::scouts::Scouts;
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::game::size::{GameSize, MAX_COUNTED};
use crate::gpu::Gpu;
use crate::run::Run;

/// A layer that has just been made.
pub struct FedLayer {
    pub layer: Arc<Layer>,
    /// Ordered by move. Only the start's layer has none.
    pub feeders: Vec<Feeder>,
}

/// A layer in the window. The least is the first to leave.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Expiry {
    reach: u64,
    level: u64,
}

/// The layers of a game, from the start's down.
pub struct Stream<'a> {
    rules: &'a Rules,
    packing: Packing,
    expander: Box<dyn Expander>,
    gpu: Option<Gpu>,
    /// They go out only on a GPU.
    scouts: Scouts,
    /// By level, the layers still to come, each with its feeders so far.
    pending: BTreeMap<u64, Vec<Feeder>>,
    /// The layers whose keys are held, each with its number of positions.
    window: BTreeMap<Expiry, usize>,
    load: WindowLoad,
    /// What the totals must come to, if a formula tells.
    game_size: Option<GameSize>,
    /// The positions so far.
    pub positions: u64,
    /// The moves out of them. These are single moves, also in accelerated play.
    pub edges: u64,
}

impl<'a> Stream<'a> {
    /// Expands on `gpu`, or else on the threads of the current pool.
    pub fn new(rules: &'a Rules, gpu: Option<&Gpu>) -> Result<Self> {
        Self::with_piece(rules, gpu, cpu::PIECE_KEYS)
    }

    /// As [`Stream::new`], with CPU tasks that read at most `piece_keys` keys.
    pub fn with_piece(rules: &'a Rules, gpu: Option<&Gpu>, piece_keys: usize) -> Result<Self> {
        let packing = Packing::new(rules)?;
        let expander: Box<dyn Expander> = match gpu {
            Some(gpu) => Box::new(GpuExpander::new(gpu, &packing, &rules.drops)?),
            None => cpu::expander(&packing, piece_keys),
        };
        let mut game_size = None;
        if rules.is_complete() && rules.n <= MAX_COUNTED {
            let single_moves = Rules { accelerated: false, ..rules.clone() };
            game_size = Some(GameSize::of(&single_moves)?);
        }
        Ok(Self {
            rules,
            packing,
            expander,
            gpu: gpu.cloned(),
            scouts: Scouts::default(),
            pending: BTreeMap::from([(0, Vec::new())]),
            window: BTreeMap::new(),
            load: WindowLoad::empty(rules.moves.len()),
            game_size,
            positions: 0,
            edges: 0,
        })
    }

    /// The number of positions to come in all, if a formula tells.
    pub fn expected(&self) -> Option<u64> {
        self.game_size?.positions.try_into().ok()
    }

    /// Makes the next layer. After the last one, checks the totals and returns `None`.
    pub fn advance(&mut self, run: &Run) -> Result<Option<FedLayer>> {
        let Some((level, mut feeders)) = self.pending.pop_first() else {
            self.check_totals()?;
            return Ok(None);
        };
        self.release_before(level);
        feeders.sort_by_key(|feeder| feeder.played);
        let EdgeEnds { arrivals, departures } = self.expander.expand(level, &feeders, run)?;
        check_arrivals(level, &feeders, &arrivals)?;
        let reach = self.reach(level, &departures)?;
        let layer = Arc::new(Layer { level, reach, arrivals, departures });
        if let Some(gpu) = &self.gpu
            && !self.scouts.enter(self.rules, &layer, &feeders)
        {
            return Err(gpu.failed(format!("the moves of its layer {level} are not those of the rules")));
        }
        for played in layer.departures.occupied() {
            self.rules.check_edge(&self.rules.moves[played].give)?;
        }
        self.enter(&layer);
        Ok(Some(FedLayer { layer, feeders }))
    }

    /// The keys of the layer that [`Stream::advance`] has just returned.
    pub fn keys(&mut self, layer: &Layer) -> Result<Keys> {
        let keys = Keys::new(self.packing.clone(), self.expander.keys(layer.level)?);
        match &self.gpu {
            Some(gpu) if !self.scouts.agree_with(layer.level, &keys) => {
                Err(gpu.failed(format!("the positions of its layer {} are not those of the rules", layer.level)))
            }
            _ => Ok(keys),
        }
    }

    /// The host memory of the stream.
    pub fn bytes(&self) -> u64 {
        self.bytes_beside_layers() + self.load.layer_bytes as u64
    }

    /// The same without the [`Layer`]s of the window, for a caller that keeps and counts them itself.
    pub fn bytes_beside_layers(&self) -> u64 {
        self.expander.host_bytes(&self.load) + self.load.bookkeeping_bytes() as u64
    }

    /// Drops the keys of the layers that feed nothing from `level` on.
    fn release_before(&mut self, level: u64) {
        while let Some(first) = self.window.first_entry()
            && first.key().reach < level
        {
            let (expiry, len) = first.remove_entry();
            self.expander.release(expiry.level);
            self.scouts.release(expiry.level);
            self.load.remove(len as f64);
        }
    }

    /// The last level that these departures from `level` lead to.
    fn reach(&self, level: u64, departures: &Planes) -> Result<u64> {
        let longest_drop = departures.occupied().map(|played| self.rules.drops[played]).max().unwrap_or(0);
        level.checked_add(longest_drop).ok_or_else(|| Error::TooBig("the game has more than 2^64 layers".into()))
    }

    /// Counts `layer`, puts it in the window, and makes it a feeder of each layer that it leads to.
    fn enter(&mut self, layer: &Arc<Layer>) {
        for played in layer.departures.occupied() {
            self.edges += layer.departures.count(played);
            let fed_level = layer.level + self.rules.drops[played];
            self.pending.entry(fed_level).or_default().push(Feeder { played, layer: layer.clone() });
        }
        self.positions += layer.len() as u64;
        self.window.insert(Expiry { reach: layer.reach, level: layer.level }, layer.len());
        self.load.add(layer.len() as f64);
    }

    fn check_totals(&self) -> Result<()> {
        let seen = GameSize { positions: self.positions.into(), moves: self.edges.into() };
        match self.game_size {
            Some(game_size) if game_size != seen => Err(Error::Mismatch(format!(
                "internal check failed: the search saw {seen:?}, and the formula gives {game_size:?}"
            ))),
            _ => Ok(()),
        }
    }
}

/// Checks that each move arrives as often as it departed, without which the k-th arrival would mean nothing.
fn check_arrivals(level: u64, feeders: &[Feeder], arrivals: &Planes) -> Result<()> {
    let mut departed = vec![0; arrivals.moves()];
    for feeder in feeders {
        departed[feeder.played] = feeder.layer.departures.count(feeder.played);
    }
    if (0..departed.len()).any(|played| arrivals.count(played) != departed[played]) {
        return Err(Error::Mismatch(format!("internal check failed: moves into layer {level} were lost")));
    }
    Ok(())
}
