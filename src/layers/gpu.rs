//! Expansion on a GPU. The window of keys stays on the device; only the arrivals and departures come back.
//!
//! Every source key is a *slot*. `claim` marks the slots that are first to reach their new key, which removes the
//! duplicates; `scan` counts the marks; `place` finds each marked key's rank by searching every source; and `link`
//! turns the new keys into planes. A layer too large for one binding is made in pieces, and kept as their segments.

use std::collections::HashMap;
use std::ops::Range;

use super::pieces::{self, Piece};
use super::planes::TILE;
use super::{Kernel, Packing, Planes, Source};
use crate::Result;
use crate::gpu::Access::{Read, Write};
use crate::gpu::{Access, Batch, Buffer, Gpu, Pipeline, WORKGROUP, constant};
use crate::run::Run;

const KEY: &str = include_str!("../../shaders/key.wgsl");
const SLOTS: &str = include_str!("../../shaders/slots.wgsl");
const CLAIM: &str = include_str!("../../shaders/claim.wgsl");
const SCAN: &str = include_str!("../../shaders/scan.wgsl");
const PLACE: &str = include_str!("../../shaders/place.wgsl");
const LINK: &str = include_str!("../../shaders/link.wgsl");

const GROUP: usize = WORKGROUP as usize;
/// Slots in one piece: few enough for three rounds of `scan`, and for a watchdog.
const MAX_SLOTS: usize = 1 << 26;

/// Consecutive keys of a layer.
struct Segment {
    keys: Buffer,
    len: usize,
}

pub struct Expansion {
    gpu: Gpu,
    packing: Packing,
    batch: Batch,
    claim: Pipeline,
    scan: Pipeline,
    place: Pipeline,
    link: Pipeline,
    moves: Buffer,
    spans: Buffer,
    sources: Option<Buffer>,
    claims: Option<Buffer>,
    sets: Option<Buffer>,
    planes: Option<Buffer>,
    window: HashMap<u64, Vec<Segment>>,
    /// Host copies of keys, made only to cut a layer into pieces.
    copies: HashMap<u64, Vec<u32>>,
}

impl Expansion {
    pub fn new(gpu: &Gpu, packing: &Packing) -> Result<Self> {
        let width = packing.lanes.min(4);
        let numbers = ["0", "1", "2", "3"][..width].join(", ");
        let header = [constant("VECTORS", packing.lanes / width), constant("SET_WORDS", packing.mask_words)];
        let header =
            format!("{}alias Lanes = vec{width}<u32>;\nconst LANE_NUMBERS = Lanes({numbers});", header.concat());
        let stage =
            |name, parts: &[&str], buffers: &[Access]| gpu.pipeline(name, &[&[&header, KEY], parts].concat(), buffers);
        let moves = packing.moves.iter().flat_map(|(take, give)| [&take[..], give]);
        // The guard comes first; the last move is a dummy, so that a game without moves still binds one.
        let table: Vec<&[u32]> = [&packing.guard[..]].into_iter().chain(moves).chain([&packing.guard[..]; 2]).collect();
        Ok(Self {
            batch: Batch::new(gpu)?,
            claim: stage("claim", &[SLOTS, CLAIM], &[Read, Read, Read, Write])?,
            scan: gpu.pipeline("scan", &[SCAN], &[Write])?,
            place: stage("place", &[SLOTS, PLACE], &[Read, Read, Read, Read, Write, Write])?,
            link: stage("link", &[LINK], &[Read, Read, Read, Write])?,
            moves: gpu.upload(&table.concat())?,
            spans: gpu.buffer(4 * packing.moves.len())?,
            gpu: gpu.clone(),
            packing: packing.clone(),
            sources: None,
            claims: None,
            sets: None,
            planes: None,
            window: HashMap::new(),
            copies: HashMap::new(),
        })
    }

    fn pieces(&mut self, sources: &[Source]) -> Result<Vec<Piece>> {
        let words_per_slot = self.packing.lanes.max(2 * self.packing.mask_words);
        let limit = (self.gpu.binding_words() / words_per_slot).min(MAX_SLOTS);
        let whole = pieces::whole(sources);
        if pieces::size(&whole) <= limit {
            return Ok(vec![whole]);
        }
        for level in sources.iter().map(|source| source.layer.level) {
            if !self.copies.contains_key(&level) {
                let keys = self.keys(level)?;
                self.copies.insert(level, keys);
            }
        }
        let keys: Vec<&[u32]> = sources.iter().map(|source| &self.copies[&source.layer.level][..]).collect();
        Ok(pieces::split(&self.packing, sources, &keys, whole, limit))
    }

    /// Copies the source keys of `piece` into one buffer and describes them in `spans`. Returns the spans and slots.
    fn stage(&mut self, sources: &[Source], piece: &Piece) -> Result<(usize, usize)> {
        let mut used: Vec<(u64, Range<usize>, usize)> = sources
            .iter()
            .zip(piece)
            .map(|(source, range)| (source.layer.level, range.clone(), source.played))
            .collect();
        used.retain(|(_, range, _)| !range.is_empty());
        used.sort_by_key(|(level, range, _)| (*level, range.start));
        // Moves out of one layer share a copy where their ranges overlap.
        let (mut runs, mut spans): (Vec<(u64, Range<usize>, usize)>, _) = (Vec::new(), Vec::new());
        for (level, range, played) in used {
            match runs.last_mut() {
                Some((same, run, _)) if *same == level && range.start <= run.end => run.end = run.end.max(range.end),
                _ => runs.push((level, range.clone(), runs.last().map_or(0, |(_, run, at)| at + run.len()))),
            }
            let (_, run, at) = &runs[runs.len() - 1];
            spans.push([played, at + range.start - run.start, range.len(), 0].map(|word| word as u32));
        }
        spans.sort();
        let mut slots = 0;
        for span in &mut spans {
            span[3] = slots as u32;
            slots += (span[2] as usize + 1).next_multiple_of(GROUP);
        }
        self.gpu.write(&self.spans, 0, spans.as_flattened())?;

        let lanes = self.packing.lanes;
        let staged =
            self.gpu.reserve(&mut self.sources, lanes * runs.iter().map(|(_, run, _)| run.len()).sum::<usize>())?;
        for (level, run, at) in runs {
            let mut first = 0;
            for segment in &self.window[&level] {
                let (from, to) = (run.start.max(first), run.end.min(first + segment.len));
                if from < to {
                    self.batch.copy(
                        &segment.keys,
                        lanes * (from - first),
                        staged,
                        lanes * (at + from - run.start),
                        lanes * (to - from),
                    );
                }
                first += segment.len;
            }
        }
        Ok((spans.len(), slots))
    }

    fn unite(&mut self, sources: &[Source], piece: &Piece) -> Result<Segment> {
        let (spans, slots) = self.stage(sources, piece)?;
        let staged = self.sources.as_ref().expect("staged just now");
        // After two words for every 32 slots come the sums: of each workgroup, then of each 256 of those, and so on.
        let lens = [slots / GROUP, slots.div_ceil(GROUP.pow(2)), slots.div_ceil(GROUP.pow(3)), 1];
        let sums: [usize; 5] = std::array::from_fn(|round| slots / 16 + lens[..round].iter().sum::<usize>());
        let claims = self.gpu.reserve(&mut self.claims, sums[4])?;
        let arguments = [spans, sums[0], sums[1], sums[2]].map(|word| word as u32);
        self.batch.dispatch(&self.claim, slots, &arguments, &[&self.moves, &self.spans, staged, claims])?;
        for round in 0..3 {
            self.batch.dispatch(&self.scan, lens[round], &[sums[round] as u32, sums[round + 1] as u32], &[claims])?;
        }
        let len = self.batch.finish()?[0] as usize;
        let keys = self.gpu.buffer(len * self.packing.lanes)?;
        let sets = self.gpu.reserve(&mut self.sets, len * self.packing.mask_words)?;
        self.batch.dispatch(
            &self.place,
            slots,
            &arguments,
            &[&self.moves, &self.spans, staged, claims, &keys, sets],
        )?;
        Ok(Segment { keys, len })
    }

    fn link(&mut self, segment: &Segment, run: &Run) -> Result<(Planes, Planes)> {
        let (len, moves) = (segment.len, self.packing.moves.len());
        let words = len.div_ceil(TILE) * moves * TILE / 32;
        let planes = self.gpu.reserve(&mut self.planes, 2 * words)?;
        let sets = self.gpu.reserve(&mut self.sets, 0)?;
        let arguments = [len, moves, words].map(|word| word as u32);
        self.batch.dispatch(
            &self.link,
            len.next_multiple_of(TILE),
            &arguments,
            &[&self.moves, &segment.keys, sets, planes],
        )?;
        let [ascending, _] = run.timed("expand", || self.batch.finish())?;
        if ascending != len as u64 {
            return Err(self.gpu.failed("the keys of a layer came out in the wrong order"));
        }
        let read = |at: usize| {
            let mut lines = Planes::blank(len, moves);
            self.gpu.read(planes, at, bytemuck::cast_slice_mut(&mut lines))?;
            Ok(Planes::new(len, moves, lines))
        };
        run.timed("read back", || Ok((read(0)?, read(words)?)))
    }
}

impl Kernel for Expansion {
    fn expand(&mut self, level: u64, sources: &[Source], run: &Run) -> Result<(Planes, Planes)> {
        let (mut segments, mut planes) = (Vec::new(), Vec::new());
        for piece in run.timed("expand", || self.pieces(sources))? {
            let segment = match sources {
                [] => Segment { keys: self.gpu.upload(&self.packing.start)?, len: 1 },
                _ => run.timed("expand", || self.unite(sources, &piece))?,
            };
            planes.push(self.link(&segment, run)?);
            segments.push(segment);
        }
        self.window.insert(level, segments);
        let (arrivals, departures) = planes.into_iter().unzip();
        Ok(run.timed("read back", || rayon::join(|| Planes::joined(arrivals), || Planes::joined(departures))))
    }

    fn keys(&mut self, level: u64) -> Result<Vec<u32>> {
        let mut keys = Vec::new();
        for segment in &self.window[&level] {
            let at = keys.len();
            keys.resize(at + segment.len * self.packing.lanes, 0);
            self.gpu.read(&segment.keys, 0, &mut keys[at..])?;
        }
        Ok(keys)
    }

    fn release(&mut self, level: u64) {
        self.window.remove(&level);
        self.copies.remove(&level);
    }

    fn bytes(&self) -> u64 {
        self.gpu.host_bytes() + self.copies.values().map(|keys| 4 * keys.len() as u64).sum::<u64>()
    }
}
