//! Writes `fn turn` for the shader, which plays the pick that a random word makes, and returns how many options there
//! were.
//!
//! It is straight-line code, so that the counts stay in registers and no thread branches. A card runs the more threads
//! the fewer registers each takes, so ordinary play keeps no number for each move: a set of moves is a bit for each, in
//! words of 32. A count that is too low strikes out all moves that need more, and each count changes once for all moves
//! that change it alike. For the Fibonacci game at n = 2, whose one move is 1 + 1 -> 2, random play has
//!
//! ```text
//! fn turn(random: u32) -> u32 {
//!     var legal_0 = 1u;
//!     legal_0 &= select(4294967294u, NONE, count_0 >= 2u);
//!     let total = 0u + countOneBits(legal_0);
//!     var left = pick(random, total);
//!     turns += u32(left < total);
//!     let played_0 = nth_set_bit(legal_0, left);
//!     left -= countOneBits(legal_0);
//!     count_0 += select(0u, 4294967294u, (0u | (played_0 & 1u)) != 0u);
//!     count_1 += select(0u, 1u, (0u | (played_0 & 1u)) != 0u);
//!     counted_turns += u32((0u | (played_0 & 1u)) != 0u);
//!     return total;
//! }
//! ```

use std::collections::BTreeMap;

use super::playout::{Playout, SparseMove, TermAddend, TermDemand};
use super::strategy::SPLIT;
use crate::game::MAX_MOVES;

const _: () = assert!(MAX_MOVES <= u128::BITS as usize, "every move has a bit");

/// A bit for each move.
#[derive(Clone, Copy, Default)]
struct MoveBits(u128);

impl MoveBits {
    fn of(moves: &[SparseMove], is_member: impl Fn(&SparseMove) -> bool) -> Self {
        Self(moves.iter().rev().fold(0, |higher, sparse| higher << 1 | u128::from(is_member(sparse))))
    }

    fn insert(&mut self, place: usize) {
        self.0 |= 1 << place;
    }

    fn word(self, word: usize) -> u32 {
        (self.0 >> (32 * word)) as u32
    }

    /// The numbers of the words that are not 0.
    fn words(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |&word| self.word(word) != 0)
    }

    /// An expression for whether it has a move of the shader's `set`.
    fn meets(self, set: &str) -> String {
        let shared: String = self.words().map(|word| format!(" | ({set}_{word} & {}u)", self.word(word))).collect();
        format!("(0u{shared}) != 0u")
    }
}

pub fn turn(playout: &Playout) -> String {
    let body = if playout.rules.accelerated { repeated_move(&playout.moves) } else { single_move(playout) };
    format!("fn turn(random: u32) -> u32 {{\n{body}return total;\n}}\n")
}

/// The statements of ordinary play.
fn single_move(playout: &Playout) -> String {
    let moves = &playout.moves;
    let all = MoveBits::of(moves, |_| true);
    let mut code = legal_moves(moves, all);
    if playout.has_last_resort {
        code += &hold_back_last_resorts(moves, all);
    }
    if playout.flips.is_some() {
        code += &keep_preferred_kind(moves, all);
    }
    let options: String = all.words().map(|word| format!(" + countOneBits(legal_{word})")).collect();
    code += &format!("let total = 0u{options};\n");
    code += "var left = pick(random, total);\n";
    if playout.flips.is_some() {
        // With no option at all, either is no pick.
        code += "left = select(left, select(0u, total - 1u, prefers_largest()), is_fixed());\n";
    }
    code += "turns += u32(left < total);\n";
    // Past the word that has the move, `left` has wrapped round, as in `play_pick` of `cpu.rs`.
    for word in all.words() {
        code += &format!("let played_{word} = nth_set_bit(legal_{word}, left);\n");
        code += &format!("left -= countOneBits(legal_{word});\n");
    }
    code + &change_counts(moves)
}

/// Statements that set the words of `legal`.
fn legal_moves(moves: &[SparseMove], all: MoveBits) -> String {
    let mut needing: BTreeMap<(usize, u32), MoveBits> = BTreeMap::new();
    for (place, sparse) in moves.iter().enumerate() {
        for demand in &sparse.demands {
            needing.entry((demand.term, demand.take)).or_default().insert(place);
        }
    }
    let mut code: String = all.words().map(|word| format!("var legal_{word} = {}u;\n", all.word(word))).collect();
    for ((term, take), needy) in needing {
        for word in needy.words() {
            code += &format!("legal_{word} &= select({}u, NONE, count_{term} >= {take}u);\n", !needy.word(word));
        }
    }
    code
}

/// Statements that leave only the ordinary moves, if there are any.
fn hold_back_last_resorts(moves: &[SparseMove], all: MoveBits) -> String {
    let ordinary = MoveBits::of(moves, |sparse| !sparse.is_last_resort);
    let mut code = format!("let has_ordinary_move = {};\n", ordinary.meets("legal"));
    for word in all.words() {
        code += &format!("legal_{word} &= select(NONE, {}u, has_ordinary_move);\n", ordinary.word(word));
    }
    code
}

/// Statements that leave a seat with a fixed strategy only its splits, or only its combines.
fn keep_preferred_kind(moves: &[SparseMove], all: MoveBits) -> String {
    let splits = MoveBits::of(moves, |sparse| sparse.order & SPLIT != 0);
    let combines = MoveBits::of(moves, |sparse| sparse.order & SPLIT == 0);
    let mut code = format!(
        "let plays_split = select(!({}), {}, prefers_splits());\n",
        combines.meets("legal"),
        splits.meets("legal")
    );
    for word in all.words() {
        let kind = format!("select({}u, {}u, plays_split)", combines.word(word), splits.word(word));
        code += &format!("legal_{word} &= select(NONE, {kind}, is_fixed());\n");
    }
    code
}

/// Statements that play the move in the words of `played`, if there is one.
fn change_counts(moves: &[SparseMove]) -> String {
    let mut adding: BTreeMap<(usize, u32), MoveBits> = BTreeMap::new();
    for (place, sparse) in moves.iter().enumerate() {
        for change in &sparse.addends {
            adding.entry((change.term, change.addend)).or_default().insert(place);
        }
    }
    let mut code = String::new();
    for ((term, addend), alike) in adding {
        code += &format!("count_{term} += select(0u, {addend}u, {});\n", alike.meets("played"));
    }
    code + &format!("counted_turns += u32({});\n", MoveBits::of(moves, |sparse| sparse.is_counted).meets("played"))
}

/// The statements of accelerated play, which follow `cpu.rs`. No seat has a fixed strategy there.
fn repeated_move(moves: &[SparseMove]) -> String {
    let mut code = String::new();
    for (place, sparse) in moves.iter().enumerate() {
        code += &format!("let options_{place} = select(0u, {}, {});\n", repeats(sparse), is_legal(sparse));
    }
    let options: String = (0..moves.len()).map(|place| format!(" + options_{place}")).collect();
    code += &format!("let total = 0u{options};\n");
    code += "var left = pick(random, total);\n";
    code += "turns += u32(left < total);\n";
    for (place, sparse) in moves.iter().enumerate() {
        code += &format!("let times_{place} = select(0u, left + 1u, left < options_{place});\n");
        code += &format!("left -= options_{place};\n");
        for TermAddend { term, addend } in &sparse.addends {
            code += &format!("count_{term} += times_{place} * {addend}u;\n");
        }
        if sparse.is_counted {
            code += &format!("counted_turns += min(times_{place}, 1u);\n");
        }
    }
    code
}

/// An expression for whether a move is legal. `&` does not branch, as `&&` may.
fn is_legal(sparse: &SparseMove) -> String {
    let is_met = |TermDemand { term, take, .. }: &TermDemand| format!("(count_{term} >= {take}u)");
    let conditions: Vec<String> = sparse.demands.iter().map(is_met).collect();
    conditions.join(" & ")
}

/// An expression for how often a legal move can be played in a row.
fn repeats(sparse: &SparseMove) -> String {
    let falling = sparse.demands.iter().filter(|demand| demand.fall > 0);
    let bounds = falling.map(|TermDemand { term, take, fall }| format!("(count_{term} - {take}u) / {fall}u + 1u"));
    let least = bounds.reduce(|least, bound| format!("min({least}, {bound})"));
    least.unwrap_or_else(|| "1u".to_owned())
}
