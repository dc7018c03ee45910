//! Expansion on a GPU. The window of keys stays on the device, and only the planes come back.
//!
//! A union of sorted lists is found without merging, by letting every key of every list work out its own place. The
//! keys of each feeder get a range of *slots*, a thread to a slot, and the ranges are ordered by move. The stages are
//! the shaders of `shaders/layers/`:
//!
//! 1. `claim`: a slot whose move is legal searches the ranges of the earlier moves for the key that it leads to. If
//!    none leads there it *claims* the key, and otherwise it adds its move to the set of the slot that has. So each key
//!    of the layer is claimed exactly once, and within one range the claimed keys ascend.
//! 2. `scan`: prefix sums of the claims, so that those before any slot can be counted in five reads. Their total is
//!    the size of the layer.
//! 3. `place`: the rank of a key is the number of claimed keys below it. A slot that has claimed one finds its place in
//!    every range, adds up the claims before these places, and writes the key and its set at that rank.
//! 4. `link`: each key tests every move, the sets of moves are transposed into planes, and the keys' order is checked.
//!
//! [`stages`] records all four with no wait between them, and the [`GpuExpander`] decides what comes next. A
//! layer whose slots do not fit one binding is made in [pieces](super::pieces), and kept as their
//! *segments*.
//!
//! # The host's side
//!
//! The host keeps the window in buffers, and keeps the device one piece ahead.
//!
//! To set out a layer, the host needs only to know how long its feeders are, and where in them each move is first and
//! last legal. That is a piece's *outline*, a few words. So each trip to the device makes one piece, and brings back
//! its outline together with the planes of the piece before:
//!
//! ```text
//!     device    | make k, send planes of k - 1 |      | make k + 1, send planes of k        |
//!     host                          wait ......| send | copy planes of k - 1, and use them | wait ...
//! ```

mod shader_structs;
mod slots;
mod stages;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use self::shader_structs::LegalSpan;
use self::slots::{KeyRange, SlotLayout};
use self::stages::{KeySegment, KeyWindow, PieceRecorder};
use super::layer::{EdgeEnds, Expander, Feeder};
use super::packing::Packing;
use super::pieces::{LayerPiece, PieceCutter};
use super::planes::Planes;
use super::sizes::{MAX_SLOTS, WindowLoad, key_room};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::run::Run;

/// The layer that the device is at.
struct OpenLayer {
    level: u64,
    /// The pieces that are not yet made, of which the first is under way. The start's one piece has no slots.
    pieces: VecDeque<SlotLayout>,
    /// The positions so far, and by move those from the first where it is legal to the last.
    len: usize,
    legal: Vec<Option<Range<usize>>>,
}

/// A piece that is made, and whose planes are on their way.
#[derive(Clone, Copy)]
struct PieceInTransit {
    level: u64,
    len: usize,
    ends_its_layer: bool,
}

pub struct GpuExpander {
    gpu: Gpu,
    packing: Packing,
    /// By move.
    drops: Vec<u64>,
    recorder: PieceRecorder,
    window: KeyWindow,
    /// By level, the host's copies of keys. They are made only to cut a layer into pieces.
    host_keys: HashMap<u64, Vec<u32>>,
    /// By level, the layers that are not yet open, each with the keys that lead into it so far.
    pending: BTreeMap<u64, Vec<KeyRange>>,
    open: Option<OpenLayer>,
    /// The most keys that a piece has had, and the room that the one under way has.
    widest: usize,
    room: usize,
    in_transit: Option<PieceInTransit>,
}

impl GpuExpander {
    pub fn new(gpu: &Gpu, packing: &Packing, drops: &[u64]) -> Result<Self> {
        let mut expander = Self {
            gpu: gpu.clone(),
            packing: packing.clone(),
            drops: drops.to_vec(),
            recorder: PieceRecorder::new(gpu, packing)?,
            window: KeyWindow::new(),
            host_keys: HashMap::new(),
            pending: BTreeMap::from([(0, Vec::new())]),
            open: None,
            widest: 0,
            room: 0,
            in_transit: None,
        };
        expander.send_next_piece()?;
        Ok(expander)
    }

    /// Waits for the trip that is under way, and starts the next. Returns the planes that it has brought, if any.
    fn make_trip(&mut self, run: &Run) -> Result<Option<(PieceInTransit, EdgeEnds)>> {
        let piece = run.timed("expand", || self.recorder.receive())?;
        let arrived = self.in_transit.take();
        run.timed("expand", || {
            if self.open.is_some() {
                self.close_piece(piece.claimed(), piece.ascending(), piece.outline())?;
            }
            self.send_next_piece()
        })?;
        let planes = arrived.map(|in_transit| (in_transit, run.timed("read back", || piece.planes(in_transit.len))));
        self.recorder.batch.recycle(piece.read_back);
        Ok(planes)
    }

    /// Takes note of the piece that has just been made. One that had too little room is left to be made again.
    fn close_piece(&mut self, len: usize, ascending: usize, outline: &[LegalSpan]) -> Result<()> {
        self.widest = self.widest.max(len);
        if len > self.room {
            return Ok(());
        }
        if ascending != len {
            return Err(self.gpu.failed("the keys of a layer came out in the wrong order"));
        }
        let layer = self.open.as_mut().expect("a piece was under way");
        self.window.entry(layer.level).or_default().push(self.recorder.ship(len)?);
        for (legal, span) in layer.legal.iter_mut().zip(outline) {
            if let Some(own) = span.positions() {
                let start = legal.as_ref().map_or(layer.len + own.start, |earlier| earlier.start);
                *legal = Some(start..layer.len + own.end);
            }
        }
        layer.len += len;
        layer.pieces.pop_front();
        self.in_transit = Some(PieceInTransit { level: layer.level, len, ends_its_layer: layer.pieces.is_empty() });

        if let Some(OpenLayer { level, legal, .. }) = self.open.take_if(|layer| layer.pieces.is_empty()) {
            for (played, positions) in legal.into_iter().enumerate() {
                // The stream refuses a level that passes 64 bits, and so never asks for it.
                if let (Some(positions), Some(fed_level)) = (positions, level.checked_add(self.drops[played])) {
                    self.pending.entry(fed_level).or_default().push(KeyRange { played, level, positions });
                }
            }
        }
        Ok(())
    }

    fn send_next_piece(&mut self) -> Result<()> {
        if self.open.is_none()
            && let Some((level, feeders)) = self.pending.pop_first()
        {
            let pieces = self.pieces(&feeders)?.iter().map(|piece| SlotLayout::new(&feeders, piece)).collect();
            self.open = Some(OpenLayer { level, pieces, len: 0, legal: vec![None; self.drops.len()] });
        }
        if let Some(layer) = &self.open {
            let layout = &layer.pieces[0];
            // How many keys it has is known only once it is made. It has no more than it has slots.
            self.room = (key_room(self.widest as f64) as usize).min(layout.slots_in_use().max(1));
            self.recorder.make(layout, &self.window, self.room)?;
        }
        if self.open.is_some() || self.in_transit.is_some() {
            self.recorder.send()?;
        }
        Ok(())
    }

    /// A layer in pieces whose keys and planes each fit a binding.
    fn pieces(&mut self, feeders: &[KeyRange]) -> Result<Vec<LayerPiece>> {
        let words_per_slot = self.packing.lanes.max(2 * self.packing.set_words);
        let limit = (self.gpu.binding_words() / words_per_slot).min(MAX_SLOTS);
        let whole = LayerPiece { ranges: feeders.iter().map(|feeder| feeder.positions.clone()).collect() };
        if whole.keys() <= limit {
            return Ok(vec![whole]);
        }
        // The keys of the last piece are not yet in their own buffer.
        self.recorder.batch.submit()?;
        for feeder in feeders {
            if !self.host_keys.contains_key(&feeder.level) {
                let keys = self.keys(feeder.level)?;
                self.host_keys.insert(feeder.level, keys);
            }
        }
        let packing = &self.packing;
        let lanes: Vec<&[u32]> = feeders.iter().map(|feeder| &self.host_keys[&feeder.level][..]).collect();
        let trim = |feeder: usize, range| packing.trim(feeders[feeder].played, lanes[feeder], range);
        let played = feeders.iter().map(|feeder| feeder.played).collect();
        Ok(PieceCutter { packing, played, lanes: &lanes, trim: &trim, limit }.cut(whole))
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
    /// The device has found the same level and feeders for itself, by the outlines. The stream checks the arrivals.
    fn expand(&mut self, level: u64, _feeders: &[Feeder], run: &Run) -> Result<EdgeEnds> {
        let mut parts = Vec::new();
        while self.open.is_some() || self.in_transit.is_some() {
            let Some((in_transit, planes)) = self.make_trip(run)? else { continue };
            if in_transit.level != level {
                break;
            }
            parts.push(planes);
            if in_transit.ends_its_layer {
                return Ok(run.timed("read back", || joined(parts)));
            }
        }
        Err(self.gpu.failed("its outlines disagree with its planes"))
    }

    fn keys(&mut self, level: u64) -> Result<Vec<u32>> {
        let mut lanes = Vec::new();
        for KeySegment { keys, len } in &self.window[&level] {
            let read = lanes.len();
            lanes.resize(read + len * self.packing.lanes, 0);
            self.gpu.read(keys, 0, &mut lanes[read..])?;
        }
        Ok(lanes)
    }

    fn release(&mut self, level: u64) {
        self.window.remove(&level);
        self.host_keys.remove(&level);
    }

    fn host_bytes(&self, _load: &WindowLoad) -> u64 {
        let copied: usize = self.host_keys.values().map(|lanes| size_of_val(&lanes[..])).sum();
        self.gpu.host_bytes() + self.recorder.batch.staging_bytes() + copied as u64
    }
}
