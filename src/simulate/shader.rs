//! The source of the GPU's kernel: `shaders/simulate.wgsl`, and what the host writes for it.

use bytemuck::{Pod, Zeroable};

use super::generator::{GENERATOR_WORDS, NO_PICK};
use super::playout::Playout;
use super::strategy::{NO_FLIP, SPLIT};
use super::turn_code;
use crate::gpu::{WIDE, constant, constant_array};

const SIMULATE: &str = include_str!("../../shaders/simulate.wgsl");

// Between dispatches the games are kept as a matrix with a column for each, so that neighbouring threads read
// neighbouring words. These are its rows.
pub const TURNS_ROW: usize = 0;
pub const LENGTH_ROW: usize = 1;
/// 1 once the game is over.
pub const OVER_ROW: usize = 2;
pub const FIRST_GENERATOR_ROW: usize = 3;
pub const FIRST_COUNT_ROW: usize = FIRST_GENERATOR_ROW + GENERATOR_WORDS;

/// The parameters of one dispatch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SimulateArgs {
    /// The most draws that a game makes in it.
    pub draws: u32,
    /// A 0 that the shader's compiler cannot see.
    pub zero: u32,
}

/// The whole shader for `playout`.
pub fn source(playout: &Playout) -> String {
    let flips = playout.flips.clone().unwrap_or(vec![NO_FLIP]);
    [
        constant("TURNS_ROW", TURNS_ROW),
        constant("LENGTH_ROW", LENGTH_ROW),
        constant("OVER_ROW", OVER_ROW),
        constant("FIRST_GENERATOR_ROW", FIRST_GENERATOR_ROW),
        constant("NO_PICK", NO_PICK),
        constant("NO_FLIP", NO_FLIP),
        constant("SPLIT", SPLIT),
        constant("FLIPS", flips.len()),
        constant_array("flips", "u32", flips.iter().map(|flip| format!("{flip}u"))),
        counts(playout.rules.terms.len()),
        turn_code::turn(playout),
        WIDE.to_owned(),
        SIMULATE.to_owned(),
    ]
    .concat()
}

/// The count of each term, and the functions that load and store them. They are no array, since a compiler may keep in
/// memory one that a loop indexes.
fn counts(terms: usize) -> String {
    let mut variables = String::new();
    let mut loads = String::new();
    let mut stores = String::new();
    for term in 0..terms {
        let state = format!("states[state_index({}u, game)]", FIRST_COUNT_ROW + term);
        variables += &format!("var<private> count_{term}: u32;\n");
        loads += &format!("count_{term} = {state};\n");
        stores += &format!("{state} = count_{term};\n");
    }
    format!("{variables}fn load_counts(game: u32) {{\n{loads}}}\nfn store_counts(game: u32) {{\n{stores}}}\n")
}
