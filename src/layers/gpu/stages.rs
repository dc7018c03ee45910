//! The four shaders, specialised to the width of a game's keys.

use crate::error::Result;
use crate::gpu::Access::{Read, Write};
use crate::gpu::{Gpu, Pipeline, constant, constant_array};
use crate::layers::packing::Packing;
use crate::layers::planes::TILE;

const KEY: &str = include_str!("../../../shaders/layers/key.wgsl");
const SLOTS: &str = include_str!("../../../shaders/layers/slots.wgsl");
const CLAIM: &str = include_str!("../../../shaders/layers/claim.wgsl");
const SCAN: &str = include_str!("../../../shaders/layers/scan.wgsl");
const PLACE: &str = include_str!("../../../shaders/layers/place.wgsl");
const LINK: &str = include_str!("../../../shaders/layers/link.wgsl");

/// The lanes of WGSL's widest vector.
const MAX_VECTOR_LANES: usize = 4;

/// The source of each stage.
pub struct ExpansionShaders {
    pub claim: String,
    pub scan: String,
    pub place: String,
    pub link: String,
}

impl ExpansionShaders {
    pub fn new(packing: &Packing) -> Self {
        let declarations = key_declarations(packing);
        Self {
            claim: [&declarations, KEY, SLOTS, CLAIM].join("\n"),
            scan: SCAN.to_owned(),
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

pub struct ExpansionStages {
    pub claim: Pipeline,
    pub scan: Pipeline,
    pub place: Pipeline,
    pub link: Pipeline,
}

impl ExpansionStages {
    pub fn new(gpu: &Gpu, packing: &Packing) -> Result<Self> {
        let shaders = ExpansionShaders::new(packing);
        Ok(Self {
            claim: gpu.pipeline("claim", &[&shaders.claim], &[Read, Read, Read, Write, Write])?,
            scan: gpu.pipeline("scan", &[&shaders.scan], &[Write])?,
            place: gpu.pipeline("place", &[&shaders.place], &[Read, Read, Read, Read, Read, Write, Write])?,
            link: gpu.pipeline("link", &[&shaders.link], &[Read, Read, Read, Read, Write])?,
        })
    }
}
