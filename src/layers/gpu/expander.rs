//! The host's side: it keeps the window in buffers, and dispatches the stages for each piece of a layer.

use std::collections::HashMap;

use bytemuck::Pod;

use super::slots::{KeyCopy, SlotLayout};
use super::stages::ExpansionStages;
use super::twins::{LinkArgs, SlotRange, move_table};
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Gpu};
use crate::layers::expander::{EdgeEnds, Expander};
use crate::layers::layer::Feeder;
use crate::layers::memory::{MAX_SLOTS, WindowLoad};
use crate::layers::packing::Packing;
use crate::layers::pieces::{LayerPiece, PieceCutter};
use crate::layers::planes::{Planes, TILE};
use crate::run::Run;

/// Consecutive keys of a layer.
struct KeySegment {
    keys: Buffer,
    len: usize,
}

/// Buffers that every piece uses, each as large as any has needed.
#[derive(Default)]
struct ScratchBuffers {
    feeder_keys: Option<Buffer>,
    claims: Option<Buffer>,
    /// For each key that `place` has just written, the moves that arrive there.
    sets: Option<Buffer>,
    planes: Option<Buffer>,
}

pub struct GpuExpander {
    gpu: Gpu,
    packing: Packing,
    batch: Batch,
    stages: ExpansionStages,
    move_table: Buffer,
    ranges: Buffer,
    scratch: ScratchBuffers,
    /// By level.
    window: HashMap<u64, Vec<KeySegment>>,
    /// By level, the host's copies of keys. They are made only to cut a layer into pieces.
    host_keys: HashMap<u64, Vec<u32>>,
}

impl GpuExpander {
    pub fn new(gpu: &Gpu, packing: &Packing) -> Result<Self> {
        Ok(Self {
            batch: Batch::new(gpu)?,
            stages: ExpansionStages::new(gpu, packing)?,
            move_table: gpu.upload(&move_table(packing))?,
            ranges: gpu.buffer(packing.moves.len() * size_of::<SlotRange>() / size_of::<u32>())?,
            gpu: gpu.clone(),
            packing: packing.clone(),
            scratch: ScratchBuffers::default(),
            window: HashMap::new(),
            host_keys: HashMap::new(),
        })
    }

    /// The layer in pieces whose keys and planes each fit a binding.
    fn pieces(&mut self, feeders: &[Feeder]) -> Result<Vec<LayerPiece>> {
        let words_per_slot = self.packing.lanes.max(2 * self.packing.set_words);
        let limit = (self.gpu.binding_words() / words_per_slot).min(MAX_SLOTS);
        let whole = LayerPiece::whole(feeders);
        if whole.keys() <= limit {
            return Ok(vec![whole]);
        }
        for level in feeders.iter().map(|feeder| feeder.layer.level) {
            if !self.host_keys.contains_key(&level) {
                let keys = self.keys(level)?;
                self.host_keys.insert(level, keys);
            }
        }
        let lanes = feeders.iter().map(|feeder| &self.host_keys[&feeder.layer.level][..]).collect();
        Ok(PieceCutter { packing: &self.packing, feeders, lanes, limit }.cut(whole))
    }

    /// Runs `claim`, `scan` and `place` on one piece.
    fn unite(&mut self, layout: &SlotLayout) -> Result<KeySegment> {
        let Self { gpu, packing, batch, stages, move_table, ranges, scratch, window, .. } = self;
        gpu.write(ranges, 0, bytemuck::cast_slice(&layout.ranges))?;
        let feeder_keys = gpu.reserve(&mut scratch.feeder_keys, packing.lanes * layout.keys())?;
        for copy in &layout.copies {
            copy_keys(batch, &window[&copy.level], copy, feeder_keys, packing.lanes);
        }

        let claims = gpu.reserve(&mut scratch.claims, layout.claim_words())?;
        let args = layout.args();
        batch.dispatch(&stages.claim, layout.slots, words_of(&args), &[move_table, ranges, feeder_keys, claims])?;
        for round in layout.scan_rounds() {
            batch.dispatch(&stages.scan, round.numbers, words_of(&round.args), &[claims])?;
        }
        let [claimed, _] = batch.finish()?;

        let len = claimed as usize;
        let keys = gpu.buffer(len * packing.lanes)?;
        let sets = gpu.reserve(&mut scratch.sets, len * packing.set_words)?;
        let buffers: [&Buffer; _] = [move_table, ranges, feeder_keys, claims, &keys, sets];
        batch.dispatch(&stages.place, layout.slots, words_of(&args), &buffers)?;
        Ok(KeySegment { keys, len })
    }

    /// Runs `link` on the segment that has just been made, and reads its planes back.
    fn link(&mut self, segment: &KeySegment, run: &Run) -> Result<EdgeEnds> {
        let Self { gpu, packing, batch, stages, move_table, scratch, .. } = self;
        let len = segment.len;
        let moves = packing.moves.len();
        let threads = len.next_multiple_of(TILE);
        let table_words = threads * moves / 32;
        let planes = gpu.reserve(&mut scratch.planes, 2 * table_words)?;
        // For the start, which nothing has placed, this makes a zeroed buffer: no move arrives there.
        let sets = gpu.reserve(&mut scratch.sets, 0)?;
        let args = LinkArgs { len: len as u32, moves: moves as u32, first_departure: table_words as u32 };
        batch.dispatch(&stages.link, threads, words_of(&args), &[move_table, &segment.keys, sets, planes])?;
        let [ascending, _] = run.timed("expand", || batch.finish())?;
        if ascending != len as u64 {
            return Err(gpu.failed("the keys of a layer came out in the wrong order"));
        }

        let read_from = |first_word: usize| -> Result<Planes> {
            let mut lines = Planes::blank(len, moves);
            gpu.read(planes, first_word, bytemuck::cast_slice_mut(&mut lines))?;
            Ok(Planes::new(len, moves, lines))
        };
        run.timed("read back", || Ok(EdgeEnds { arrivals: read_from(0)?, departures: read_from(table_words)? }))
    }
}

fn words_of<T: Pod>(twin: &T) -> &[u32] {
    bytemuck::cast_slice(std::slice::from_ref(twin))
}

/// Records `copy`, out of the `segments` of its layer and into `feeder_keys`.
fn copy_keys(batch: &mut Batch, segments: &[KeySegment], copy: &KeyCopy, feeder_keys: &Buffer, lanes: usize) {
    let mut segment_start = 0;
    for segment in segments {
        let start = copy.positions.start.max(segment_start);
        let end = copy.positions.end.min(segment_start + segment.len);
        if start < end {
            let from = start - segment_start;
            let to = copy.first_key + start - copy.positions.start;
            batch.copy(&segment.keys, lanes * from, feeder_keys, lanes * to, lanes * (end - start));
        }
        segment_start += segment.len;
    }
}

/// The planes of consecutive segments, as one.
fn joined(mut parts: Vec<EdgeEnds>) -> EdgeEnds {
    if parts.len() == 1 {
        return parts.swap_remove(0);
    }
    let arrivals: Vec<&Planes> = parts.iter().map(|part| &part.arrivals).collect();
    let departures: Vec<&Planes> = parts.iter().map(|part| &part.departures).collect();
    let (arrivals, departures) = rayon::join(|| Planes::joined(&arrivals), || Planes::joined(&departures));
    EdgeEnds { arrivals, departures }
}

impl Expander for GpuExpander {
    fn expand(&mut self, level: u64, feeders: &[Feeder], run: &Run) -> Result<EdgeEnds> {
        let mut segments = Vec::new();
        let mut parts = Vec::new();
        for piece in run.timed("expand", || self.pieces(feeders))? {
            let segment = if feeders.is_empty() {
                KeySegment { keys: self.gpu.upload(&self.packing.start)?, len: 1 }
            } else {
                run.timed("expand", || self.unite(&SlotLayout::new(feeders, &piece)))?
            };
            parts.push(self.link(&segment, run)?);
            segments.push(segment);
        }
        self.window.insert(level, segments);
        Ok(run.timed("read back", || joined(parts)))
    }

    fn keys(&mut self, level: u64) -> Result<Vec<u32>> {
        let mut lanes = Vec::new();
        for segment in &self.window[&level] {
            let read = lanes.len();
            lanes.resize(read + segment.len * self.packing.lanes, 0);
            self.gpu.read(&segment.keys, 0, &mut lanes[read..])?;
        }
        Ok(lanes)
    }

    fn release(&mut self, level: u64) {
        self.window.remove(&level);
        self.host_keys.remove(&level);
    }

    fn host_bytes(&self, _load: &WindowLoad) -> u64 {
        let copied: usize = self.host_keys.values().map(|lanes| size_of_val(&lanes[..])).sum();
        self.gpu.host_bytes() + copied as u64
    }
}
