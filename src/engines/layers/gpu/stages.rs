//! The four shaders that make one piece of a layer, and the buffers that they use.

use std::collections::HashMap;

use super::shader_structs::{LegalSpan, LinkArgs, SlotRange, move_table, table_words};
use super::slots::{KeyCopy, SlotLayout};
use crate::engines::layers::layer::EdgeEnds;
use crate::engines::layers::packing::Packing;
use crate::engines::layers::planes::{Planes, TILE};
use crate::error::Result;
use crate::gpu::Access::{Read, Write};
use crate::gpu::{Batch, Buffer, Dispatch, Gpu, Pipeline, ReadBack, Span, constant, constant_array};

const KEY: &str = include_str!("../../../../shaders/layers/key.wgsl");
const SLOTS: &str = include_str!("../../../../shaders/layers/slots.wgsl");
const CLAIM: &str = include_str!("../../../../shaders/layers/claim.wgsl");
pub const SCAN: &str = include_str!("../../../../shaders/layers/scan.wgsl");
const PLACE: &str = include_str!("../../../../shaders/layers/place.wgsl");
const LINK: &str = include_str!("../../../../shaders/layers/link.wgsl");

/// The lanes of WGSL's widest vector.
const MAX_VECTOR_LANES: usize = 4;
/// About how many keys a slot loads in its searches.
const SLOT_WORK: u64 = 32;

/// The source of each stage that depends on the game.
pub struct ExpansionShaders {
    pub claim: String,
    pub place: String,
    pub link: String,
}

impl ExpansionShaders {
    pub fn new(packing: &Packing) -> Self {
        let declarations = key_declarations(packing);
        Self {
            claim: [&declarations, KEY, SLOTS, CLAIM].join("\n"),
            place: [&declarations, KEY, SLOTS, PLACE].join("\n"),
            link: [&declarations, &constant("TILE", TILE), KEY, LINK].join("\n"),
        }
    }
}

/// What `key.wgsl` expects of the host.
fn key_declarations(packing: &Packing) -> String {
    let vector_lanes = packing.lanes.min(MAX_VECTOR_LANES);
    [
        constant("VECTORS", packing.lanes / vector_lanes),
        constant("SET_WORDS", packing.set_words),
        format!("alias Lanes = vec{vector_lanes}<u32>;\n"),
        constant("VECTOR_LANES", vector_lanes),
        last_resorts(packing),
    ]
    .concat()
}

/// Declares `RIVALS` and `last_resorts`. Without a last resort these do not depend on the moves, so that games with
/// keys of one width share their shaders.
fn last_resorts(packing: &Packing) -> String {
    let mut set = vec![0u32; packing.set_words];
    for (played, packed) in packing.moves.iter().enumerate() {
        set[played / 32] |= u32::from(packed.is_last_resort) << (played % 32);
    }
    let rivals = if packing.has_last_resort() { packing.moves.len() } else { 0 };
    constant("RIVALS", rivals) + &constant_array("last_resorts", "u32", set.iter().map(|word| format!("{word}u")))
}

struct ExpansionStages {
    claim: Pipeline,
    scan: Pipeline,
    place: Pipeline,
    link: Pipeline,
}

impl ExpansionStages {
    fn new(gpu: &Gpu, packing: &Packing) -> Result<Self> {
        let shaders = ExpansionShaders::new(packing);
        Ok(Self {
            claim: gpu.pipeline("claim", &[&shaders.claim], &[Read, Read, Read, Write, Write])?,
            scan: gpu.pipeline("scan", &[SCAN], &[Write])?,
            place: gpu.pipeline("place", &[&shaders.place], &[Read, Read, Read, Read, Read, Write, Write])?,
            link: gpu.pipeline("link", &[&shaders.link], &[Read, Read, Read, Read, Write])?,
        })
    }
}

/// Consecutive keys of a layer.
pub struct KeySegment {
    pub keys: Buffer,
    pub len: usize,
}

/// By level.
pub type KeyWindow = HashMap<u64, Vec<KeySegment>>;

/// Each is as large as any piece has needed.
#[derive(Default)]
struct ScratchBuffers {
    feeder_keys: Option<Buffer>,
    claims: Option<Buffer>,
    /// For each slot that has claimed a key, the later moves that lead there too.
    slot_sets: Option<Buffer>,
    /// What `place` writes: the keys of the piece, and for each the moves that arrive there.
    keys: Option<Buffer>,
    sets: Option<Buffer>,
    /// The outline, the arrivals and the departures.
    planes: Option<Buffer>,
}

pub struct PieceRecorder {
    gpu: Gpu,
    packing: Packing,
    pub batch: Batch,
    stages: ExpansionStages,
    move_table: Buffer,
    ranges: Buffer,
    scratch: ScratchBuffers,
    /// The arguments of the last `link`.
    link_args: LinkArgs,
    /// Whether that has been recorded since the last trip.
    has_new_outline: bool,
}

impl PieceRecorder {
    pub fn new(gpu: &Gpu, packing: &Packing) -> Result<Self> {
        Ok(Self {
            batch: gpu.batch()?,
            stages: ExpansionStages::new(gpu, packing)?,
            move_table: gpu.upload(&move_table(packing))?,
            ranges: gpu.buffer(packing.moves.len() * size_of::<SlotRange>() / size_of::<u32>())?,
            gpu: gpu.clone(),
            packing: packing.clone(),
            scratch: ScratchBuffers::default(),
            link_args: bytemuck::Zeroable::zeroed(),
            has_new_outline: false,
        })
    }

    /// Records the making of a piece, with `room` for so many keys. Without slots, it is the start.
    pub fn make(&mut self, layout: &SlotLayout, window: &KeyWindow, room: usize) -> Result<()> {
        let Self { gpu, packing, batch, stages, move_table, ranges, scratch, .. } = self;
        let claims = gpu.reserve(&mut scratch.claims, layout.claim_words())?;
        let keys = gpu.reserve(&mut scratch.keys, room * packing.lanes)?;
        let sets = gpu.reserve(&mut scratch.sets, room * packing.set_words)?;
        if layout.ranges.is_empty() {
            // The buffers are new, so no move arrives.
            gpu.write(keys, 0, &packing.start)?;
            gpu.write(claims, layout.total_at(), &[1])?;
        } else {
            gpu.write(ranges, 0, bytemuck::cast_slice(&layout.ranges))?;
            let feeder_keys = gpu.reserve(&mut scratch.feeder_keys, packing.lanes * layout.keys())?;
            for copy in &layout.copies {
                copy_keys(batch, &window[&copy.level], copy, feeder_keys, packing.lanes);
            }
            let set_words = layout.slots_in_use() * packing.set_words;
            let slot_sets = gpu.reserve(&mut scratch.slot_sets, set_words)?;
            batch.clear(slot_sets, set_words);

            let args = layout.args(room);
            let inputs: [&Buffer; _] = [move_table, ranges, feeder_keys, claims, slot_sets];
            let work = SLOT_WORK * (layout.slots * packing.lanes) as u64;
            let claim =
                Dispatch { pipeline: &stages.claim, threads: layout.slots, work, args: &args, buffers: &inputs };
            batch.dispatch(claim)?;
            for round in layout.scan_rounds() {
                // A thread for each number. The totals come straight after the numbers.
                let threads = (round.totals - round.first) as usize;
                let work = threads as u64;
                batch.dispatch(Dispatch { pipeline: &stages.scan, threads, work, args: &round, buffers: &[claims] })?;
            }
            let buffers = &[&inputs[..], &[keys, sets]].concat();
            batch.dispatch(Dispatch { pipeline: &stages.place, threads: layout.slots, work, args: &args, buffers })?;
        }

        let args = LinkArgs::new(room, packing.moves.len(), layout.total_at());
        let planes = gpu.reserve(&mut scratch.planes, args.words())?;
        batch.clear(planes, args.outline_words());
        batch.dispatch(Dispatch {
            pipeline: &stages.link,
            threads: room.next_multiple_of(TILE),
            work: (room * packing.moves.len() * packing.lanes) as u64,
            args: &args,
            buffers: &[move_table, keys, sets, claims, planes],
        })?;
        self.link_args = args;
        self.has_new_outline = true;
        Ok(())
    }

    /// Records that the `len` keys of the last piece go to a buffer of their own, and its planes to the host.
    pub fn ship(&mut self, len: usize) -> Result<KeySegment> {
        let ScratchBuffers { keys: Some(made), planes: Some(planes), .. } = &self.scratch else {
            unreachable!("a piece has been made")
        };
        let keys = self.gpu.buffer(len * self.packing.lanes)?;
        self.batch.copy(made, 0, &keys, 0, len * self.packing.lanes);

        let words = table_words(len, self.packing.moves.len());
        let table = |at: u32| Span { buffer: planes, at: at as usize, words };
        let tables = [table(self.link_args.first_arrival), table(self.link_args.first_departure)];
        self.batch.load(&tables, self.link_args.outline_words())?;
        Ok(KeySegment { keys, len })
    }

    /// Ends a trip, which brings back what was shipped, and the outline of what was made.
    pub fn send(&mut self) -> Result<()> {
        if let Some(planes) = &self.scratch.planes
            && std::mem::take(&mut self.has_new_outline)
        {
            self.batch.load(&[Span { buffer: planes, at: 0, words: self.link_args.outline_words() }], 0)?;
        }
        self.batch.send()
    }

    pub fn receive(&mut self) -> Result<PieceReadBack> {
        Ok(PieceReadBack { read_back: self.batch.receive()?, moves: self.packing.moves.len() })
    }
}

/// What one trip has brought back.
pub struct PieceReadBack {
    pub read_back: ReadBack,
    moves: usize,
}

impl PieceReadBack {
    /// The keys that the piece has, whether or not it had room for them.
    pub fn claimed(&self) -> usize {
        self.read_back.reported[0] as usize
    }

    /// The number of keys that are above the one before, the first included.
    pub fn ascending(&self) -> usize {
        self.read_back.reported[1] as usize
    }

    /// By move. It was loaded last.
    pub fn outline(&self) -> &[LegalSpan] {
        let words = self.read_back.words();
        bytemuck::cast_slice(&words[words.len() - LegalSpan::WORDS * self.moves..])
    }

    /// The planes of the piece before, which has `len` positions.
    pub fn planes(&self, len: usize) -> EdgeEnds {
        let words = table_words(len, self.moves);
        let table = |at: usize| Planes::copied(len, self.moves, &self.read_back.words()[at..][..words]);
        EdgeEnds { arrivals: table(0), departures: table(words) }
    }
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
