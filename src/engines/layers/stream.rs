//! The driver: it decides which layer is next and which keys can go, and checks each layer.
//!
//! # The check of a GPU
//!
//! The layers that a GPU makes are checked by following a few games through them. A *sample game* is a position whose
//! counts the host has worked out from the rules, and whose index it has found by the edges that the device gave. Wrong
//! edges lead it to another position's index. There the legal moves will soon differ from its own, or it will be out of
//! order among the other sample games. No key has to come back for that.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::cpu;
use super::gpu::GpuExpander;
use super::layer::{EdgeEnds, Expander, Feeder, Layer};
use super::packing::{Keys, Packing};
use super::planes::Planes;
use super::sizes::WindowLoad;
use crate::error::{Error, Result};
use crate::game::{GameSize, MAX_COUNTED, Rules};
use crate::gpu::Gpu;
use crate::run::Run;

/// The most sample games in a layer, and the most moves by which they come. Each move costs a pass over two planes.
const MOST_SAMPLES: usize = 32;
const MOST_SAMPLED_MOVES: usize = 4;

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
    /// Only a GPU is checked by them.
    samples: SampleGames,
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
            samples: SampleGames::default(),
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
            && !self.samples.enter(self.rules, &layer, &feeders)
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
            Some(gpu) if !self.samples.agree_with(layer.level, &keys) => {
                Err(gpu.failed(format!("the positions of its layer {} are not those of the rules", layer.level)))
            }
            _ => Ok(keys),
        }
    }

    /// The host memory of the stream.
    pub fn bytes(&self) -> u64 {
        self.bytes_beside_layers() + self.load.layer_bytes as u64
    }

    /// The host memory without the [`Layer`]s of the window, for a caller that keeps and counts them itself.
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
            self.samples.by_level.remove(&expiry.level);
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

struct SampleGame {
    index: usize,
    counts: Vec<u32>,
}

#[derive(Default)]
struct SampleGames {
    /// By level, and there by rising index.
    by_level: HashMap<u64, Vec<SampleGame>>,
}

impl SampleGames {
    /// Moves sample games into a new layer, and says whether all is as they expect. Each move must arrive as often as
    /// it departed.
    fn enter(&mut self, rules: &Rules, layer: &Layer, feeders: &[Feeder]) -> bool {
        let mut random = fastrand::Rng::with_seed(layer.level);
        let mut feeders = Vec::from_iter(feeders);
        let mut samples =
            Vec::from_iter(feeders.is_empty().then(|| SampleGame { index: 0, counts: rules.start.clone() }));
        random.shuffle(&mut feeders);
        let arrivals = feeders.iter().map(|feeder| self.follow(rules, feeder, layer));
        samples.extend(arrivals.filter(|samples| !samples.is_empty()).take(MOST_SAMPLED_MOVES).flatten());
        samples.sort_by_key(|sample| sample.index);

        // Keys are in the order of their counts, from the largest term down.
        let is_in_order = |[one, next]: &[SampleGame; 2]| {
            one.index.cmp(&next.index) == one.counts.iter().rev().cmp(next.counts.iter().rev())
        };
        let has_its_moves = |SampleGame { index, counts }: &SampleGame| {
            let agrees = |played| layer.departures.get(played, *index) == rules.is_legal(played, counts);
            *index < layer.len() && (0..rules.moves.len()).all(agrees)
        };
        let is_right = samples.array_windows().all(is_in_order) && samples.iter().all(has_its_moves);

        samples.dedup_by_key(|sample| sample.index);
        while samples.len() > MOST_SAMPLES {
            samples.remove(random.usize(..samples.len()));
        }
        self.by_level.insert(layer.level, samples);
        is_right
    }

    /// The sample games that a feeder's move brings into `layer`.
    fn follow(&self, rules: &Rules, feeder: &Feeder, layer: &Layer) -> Vec<SampleGame> {
        let Feeder { played, layer: from } = feeder;
        let samples = self.by_level[&from.level].iter();
        let leaving: Vec<&SampleGame> = samples.filter(|sample| from.departures.get(*played, sample.index)).collect();
        let indices = from.departures.partners(&layer.arrivals, *played, leaving.iter().map(|sample| sample.index));
        let arrived = |(sample, index): (&&SampleGame, usize)| {
            let counts = rules.moves[*played].play(&sample.counts).expect("its departures were checked");
            SampleGame { index, counts }
        };
        leaving.iter().zip(indices).map(arrived).collect()
    }

    /// Whether the `keys` of a layer are those of its sample games.
    fn agree_with(&self, level: u64, keys: &Keys) -> bool {
        self.by_level[&level].iter().all(|sample| keys.counts(sample.index) == sample.counts)
    }
}
