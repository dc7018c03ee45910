//! The memory of a job of the graph engine, before it starts.
//!
//! The size of every layer of a complete game is known ([`LayerSizes`]). So each phase of the job is played through on
//! those sizes, with the formulas by which the running job declares its memory, and the need is the highest point.
//! To these it adds what the job cannot declare: the table that counts the game, and what the allocator holds back.

use std::ops::Range;

use super::classes::CensusBy;
use super::fold::Fold;
use super::folds::{BestPlayValue, DistanceValue, TurnFold, fits_a_byte};
use super::grundy;
use super::propagation::Keep;
use super::skeleton::lists_bytes;
use crate::engines::layers::{LayerSizes, StreamMemory, WindowLoad, layer_bytes};
use crate::error::Result;
use crate::game::{Contest, GameSize, Rules, Seating};
use crate::run::Need;

/// Rays of many sizes are freed out of turn, which leaves gaps in the heap. These measure about a third of the rays.
const RAY_ROOM: f64 = 1.5;
/// A window of values leaves gaps too: the lists that it drops, and those of earlier folds, are smaller than the next.
const WINDOW_ROOM: f64 = 1.3;

/// What a job does with the layers.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// It looks at each in a [`Stream`](crate::engines::layers::Stream), and declares that stream's bytes.
    Layers,
    /// It builds the [`Dag`](super::Dag), and asks for its turns and to decide the contests. With
    /// `stats` it also asks for the distances and, unless play is misère, the Grundy value.
    Solve { contests: &'a [Contest], stats: bool },
    /// It makes a [`SolvedGraph`](super::SolvedGraph).
    Play { seating: &'a Seating },
    /// It solves, keeps all outcomes of each contest, and drops the DAG. Then it runs a second stream and reads the
    /// keys of each layer, while it holds those outcomes and `table_bytes` of its own.
    Save { contests: &'a [Contest], stats: bool, table_bytes: f64 },
    /// As `Save`, without solving first. It also keeps all Grundy values, all depths, or both.
    Value { contests: &'a [Contest], grundy: bool, depth: bool, table_bytes: f64 },
    /// It takes a census.
    Census(CensusBy),
}

/// The memory for `purpose` in a complete game, expanded on a GPU or on the CPU.
///
/// On the CPU, `host + kernel` is the peak of the job. Most of the kernel's share is free again when the folds begin,
/// so only what they take beyond it counts for the host.
pub fn need(rules: &Rules, sizes: &LayerSizes, purpose: Purpose, on_gpu: bool) -> Result<Need> {
    let mut model = MemoryModel {
        rules,
        sizes,
        memory: StreamMemory::new(rules, on_gpu)?,
        kept_bytes: 0.0,
        retained_bytes: 0.0,
        peak: Need::default(),
        peak_sum: 0.0,
    };
    model.hold(Need { host: GameSize::bytes_for(rules), kernel: 0.0 });
    match purpose {
        Purpose::Layers => model.stream(|_, load| load.layer_bytes),
        Purpose::Solve { contests, stats } => model.solve(contests, stats),
        Purpose::Play { seating } => model.play(seating),
        Purpose::Save { contests, stats, table_bytes } => {
            model.solve(contests, stats);
            model.save(contests.len(), table_bytes);
        }
        Purpose::Value { contests, grundy, depth, table_bytes } => {
            model.build();
            if grundy {
                model.keep_grundy();
            }
            if depth {
                model.fold(size_of::<BestPlayValue>(), Keep::All, 0.0);
            }
            // The gaps that the DAG leaves in the heap are too small for lists of all positions.
            model.save(contests.len(), table_bytes + sizes.layer_bytes);
        }
        Purpose::Census(by) => model.census(by),
    }
    let MemoryModel { peak, peak_sum, .. } = model;
    Ok(if on_gpu { peak } else { Need { host: peak_sum - peak.kernel, kernel: peak.kernel } })
}

/// A job played through on the sizes of its layers.
struct MemoryModel<'a> {
    rules: &'a Rules,
    sizes: &'a LayerSizes,
    memory: StreamMemory,
    /// The bytes of the values of all positions that earlier folds have kept.
    kept_bytes: f64,
    /// The scratch space of a stream that has ended, which the allocator keeps for the threads that used it.
    retained_bytes: f64,
    /// The peak of the host's memory and that of the kernel's, each on its own.
    peak: Need,
    /// The peak of both memories together.
    peak_sum: f64,
}

impl MemoryModel<'_> {
    fn solve(&mut self, contests: &[Contest], stats: bool) {
        self.build();
        let all_fit_a_byte = contests.iter().all(fits_a_byte);
        self.fold(if all_fit_a_byte { size_of::<u8>() } else { size_of::<u32>() }, Keep::Start, 0.0);
        if self.rules.accelerated {
            self.fold(size_of::<<TurnFold as Fold>::Value>(), Keep::Start, 0.0);
        }
        if stats {
            self.fold(size_of::<DistanceValue>(), Keep::Start, 0.0);
            self.grundy();
        }
    }

    fn play(&mut self, seating: &Seating) {
        self.build();
        self.keep_grundy();
        for _ in seating.contests() {
            self.fold(size_of::<u32>(), Keep::All, 0.0);
        }
        if seating.is_two_players() {
            self.fold(size_of::<BestPlayValue>(), Keep::All, 0.0);
        }
    }

    fn census(&mut self, by: CensusBy) {
        self.build();
        match by {
            CensusBy::Grundy => self.grundy(),
            CensusBy::Depth => self.fold(size_of::<BestPlayValue>(), Keep::Start, 0.0),
            CensusBy::Layer => self.fold(size_of::<u32>(), Keep::Start, 0.0),
            CensusBy::Pieces => self.save(1, 0.0),
        }
    }

    fn save(&mut self, contests: usize, table_bytes: f64) {
        for _ in 0..contests {
            self.fold(size_of::<u32>(), Keep::All, 0.0);
        }
        let memory = self.memory;
        let held = self.kept_bytes + table_bytes;
        self.stream(|_, load| held + load.layer_bytes + memory.keys_bytes(load));
    }

    fn keep_grundy(&mut self) {
        if !self.rules.misere {
            self.kept_bytes += lists_bytes(self.sizes.layers, self.sizes.positions, size_of::<u16>());
            self.grundy();
        }
    }

    fn grundy(&mut self) {
        if !self.rules.misere {
            let open_bytes = grundy::open_bytes(self.sizes.positions, self.sizes.layers);
            self.fold(grundy::set_bytes(self.rules.accelerated), Keep::Start, open_bytes);
        }
    }

    /// A stream of which every layer is kept.
    fn build(&mut self) {
        let sizes = self.sizes;
        let moves = self.rules.moves.len();
        let bytes_at = |level: usize| match sizes.by_level[level] {
            0.0 => 0.0,
            positions => layer_bytes(positions, moves),
        };
        // Where the sizes are a plateau, all other layers are taken to come before it.
        let mut built = sizes.layer_bytes - (0..sizes.by_level.len()).map(bytes_at).sum::<f64>();
        self.stream(|level, _| {
            built += bytes_at(level);
            built
        });
    }

    /// A stream, with `host_bytes(level, load)` for its layers and all else that is held at each level.
    fn stream(&mut self, mut host_bytes: impl FnMut(usize, &WindowLoad) -> f64) {
        for (level, load) in self.sizes.window_loads().enumerate() {
            let own = self.memory.beside_layers(&load);
            self.hold(Need { host: own.host + host_bytes(level, &load), kernel: own.kernel });
            self.retained_bytes = own.kernel;
        }
    }

    /// A fold over the DAG, as [`propagation`](super::propagation) runs it, while `bytes_beside` are
    /// held too.
    fn fold(&mut self, value_bytes: usize, keep: Keep, bytes_beside: f64) {
        let sizes = self.sizes;
        let accelerated = self.rules.accelerated;
        let values_read_within = if accelerated { 0 } else { sizes.longest_drop() };
        // The positions from the level on. Where the sizes are a plateau, all others are taken to come after it.
        let mut folded = sizes.positions;
        let mut most_values: f64 = 0.0;
        for (level, positions) in sizes.by_level.iter().enumerate() {
            let values = match keep {
                Keep::Start => WINDOW_ROOM * self.positions_at(level..level + values_read_within + 1),
                Keep::All => folded,
            };
            let rays = if accelerated { RAY_ROOM * self.ray_values(level) } else { 0.0 };
            most_values = most_values.max(values + rays);
            folded -= positions;
        }
        let most_rays: usize = if accelerated { sizes.moves.iter().map(|levels| levels.drop + 1).sum() } else { 0 };
        let fold_bytes = lists_bytes(sizes.layers + most_rays as f64, most_values, value_bytes);
        let host = sizes.layer_bytes + self.kept_bytes + bytes_beside + fold_bytes;
        self.hold(Need { host, kernel: self.retained_bytes });
        if keep == Keep::All {
            self.kept_bytes += lists_bytes(sizes.layers, sizes.positions, value_bytes);
        }
    }

    /// The values in all rays while `level` is folded. Each move has one in each layer that it arrives at, from that
    /// level to the one that it leads to.
    fn ray_values(&self, level: usize) -> f64 {
        let mut values = 0.0;
        for levels in &self.sizes.moves {
            let arrivals = levels.arrivals();
            values += self.positions_at(arrivals.start.max(level)..arrivals.end.min(level + levels.drop + 1));
        }
        values
    }

    /// The positions at those of `levels` that the game has.
    fn positions_at(&self, levels: Range<usize>) -> f64 {
        self.sizes.by_level.iter().take(levels.end).skip(levels.start).sum()
    }

    fn hold(&mut self, bytes: Need) {
        self.peak.host = self.peak.host.max(bytes.host);
        self.peak.kernel = self.peak.kernel.max(bytes.kernel);
        self.peak_sum = self.peak_sum.max(bytes.host + bytes.kernel);
    }
}
