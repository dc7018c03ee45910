//! The source of the GPU's kernel: `shaders/simulate.wgsl`, and what the host writes for it.
//!
//! The moves are written out as straight-line code, so that the counts stay in registers and no thread branches. For
//! the Fibonacci game at n = 2, whose one move is 1 + 1 -> 2, random play has
//!
//! ```text
//! fn turn(random: u32) -> u32 {
//!     var options_0 = select(0u, 1u, (counts[0] >= 2u));
//!     let total = 0u + options_0;
//!     var left = pick(random, total);
//!     turns += u32(left < total);
//!     let times_0 = select(0u, left + 1u, left < options_0);
//!     left -= options_0;
//!     counts[0] += times_0 * 4294967294u;
//!     counts[1] += times_0 * 1u;
//!     return total;
//! }
//! ```

use bytemuck::{Pod, Zeroable};

use super::generator::{GENERATOR_WORDS, NO_PICK};
use super::playout::{Playout, SparseMove, TermAddend, TermDemand};
use super::strategy::NO_FLIP;
use crate::gpu::{WIDE, constant, constant_array};

const SIMULATE: &str = include_str!("../../shaders/simulate.wgsl");

// Between dispatches the games are kept as a matrix with a column for each, so that neighbouring threads read
// neighbouring words. These are its rows.
pub const TURNS_ROW: usize = 0;
pub const FIRST_GENERATOR_ROW: usize = 1;
pub const FIRST_COUNT_ROW: usize = FIRST_GENERATOR_ROW + GENERATOR_WORDS;

/// The parameters of one dispatch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SimulateArgs {
    /// The most draws that a game makes in it.
    pub draws: u32,
}

/// The whole shader for `playout`.
pub fn source(playout: &Playout) -> String {
    let mut source = [
        constant("TERMS", playout.rules.terms.len()),
        constant("TURNS_ROW", TURNS_ROW),
        constant("FIRST_GENERATOR_ROW", FIRST_GENERATOR_ROW),
        constant("FIRST_COUNT_ROW", FIRST_COUNT_ROW),
        constant("NO_PICK", NO_PICK),
    ]
    .concat();
    if let Some(flips) = &playout.flips {
        source += &constant("FLIPS", flips.len());
        source += &constant("NO_FLIP", NO_FLIP);
        source += &constant_array("flips", "u32", flips.iter().map(|flip| format!("{flip}u")));
    }
    source + &turn(playout) + WIDE + SIMULATE
}

/// `fn turn`, which plays the pick that `random` makes, and returns the number of options that there were.
fn turn(playout: &Playout) -> String {
    let moves = &playout.moves;
    let mut code = "fn turn(random: u32) -> u32 {\n".to_owned();
    for (place, sparse) in moves.iter().enumerate() {
        let if_legal = if playout.rules.accelerated { repeats(sparse) } else { "1u".to_owned() };
        code += &format!("var options_{place} = select(0u, {if_legal}, {});\n", is_legal(sparse));
    }
    if playout.flips.is_some() {
        code += &keep_preferred(moves);
    }
    let addends: String = (0..moves.len()).map(|place| format!(" + options_{place}")).collect();
    code += &format!("let total = 0u{addends};\n");
    code += "var left = pick(random, total);\n";
    code += "turns += u32(left < total);\n";
    code += &play_pick(moves);
    code + "return total;\n}\n"
}

/// An expression for whether a move is legal. `&` does not branch, as `&&` may.
fn is_legal(sparse: &SparseMove) -> String {
    let is_met = |TermDemand { term, take, .. }: &TermDemand| format!("(counts[{term}] >= {take}u)");
    let conditions: Vec<String> = sparse.demands.iter().map(is_met).collect();
    conditions.join(" & ")
}

/// An expression for how often a legal move can be played in a row.
fn repeats(sparse: &SparseMove) -> String {
    let falling = sparse.demands.iter().filter(|demand| demand.fall > 0);
    let bounds = falling.map(|TermDemand { term, take, fall }| format!("(counts[{term}] - {take}u) / {fall}u + 1u"));
    let least = bounds.reduce(|least, bound| format!("min({least}, {bound})"));
    least.unwrap_or_else(|| "1u".to_owned())
}

/// Statements that strike out the options of all moves but the preferred one, if the seat to move has a flip.
fn keep_preferred(moves: &[SparseMove]) -> String {
    let mut code = "let flip = flips[turns % FLIPS];\nvar least = NONE;\n".to_owned();
    for (place, SparseMove { order, .. }) in moves.iter().enumerate() {
        code += &format!("least = min(least, select(flip ^ {order}u, NONE, options_{place} == 0u));\n");
    }
    for (place, SparseMove { order, .. }) in moves.iter().enumerate() {
        code += &format!("options_{place} *= u32((flip == NO_FLIP) | (least == (flip ^ {order}u)));\n");
    }
    code
}

/// Statements that play option number `left`, as `play_pick` of `cpu.rs` does.
fn play_pick(moves: &[SparseMove]) -> String {
    let mut code = String::new();
    for (place, sparse) in moves.iter().enumerate() {
        code += &format!("let times_{place} = select(0u, left + 1u, left < options_{place});\n");
        code += &format!("left -= options_{place};\n");
        for TermAddend { term, addend } in &sparse.addends {
            code += &format!("counts[{term}] += times_{place} * {addend}u;\n");
        }
    }
    code
}
