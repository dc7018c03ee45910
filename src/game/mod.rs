//! The mathematics, and all printing and parsing of pieces, positions and moves.
//!
//! A game has increasing *terms* S1 = 1, S2, S3, ... A *position* is a multiset of terms, its *pieces*, and their sum
//! is its *total*. A *move* takes some pieces and gives others. The seats move in turn, and the last to move wins.
//!
//! A [`Game`] is such a game for every total. From one start it becomes [`Rules`]: plain lists of terms and of
//! [`MoveVector`]s, which are all that any engine knows of it.
//!
//! | Files | Their job |
//! |---|---|
//! | `definition`, `variant` | What people ask for: a family, a variant, and normal or misère play |
//! | `family`, `nacci`, `recurrence`, `carries` | Terms and moves, from (c,k) or from any recurrence |
//! | `rule_file`, `move_pattern`, `named/` | The same from a rule file, a user's or one that is built in |
//! | `bergman`, `phi` | The same on the powers of the golden ratio |
//! | `completeness` | Whether play reaches every partition |
//! | `monovariant`, `cycle` | Why play ends, or why it would not |
//! | `prices`, `stretch` | Other weights: for bounds, and for thinner layers |
//! | `derivation`, `rules` | From all that and a start to the lists that engines read |
//! | `ordered`, `playable` | The game on a list, which has no such rules, and what it has in common with the others |
//! | `move_vector` | What a move needs, and where it leads |
//! | `position`, `named_move`, `notation`, `typeset`, `in_play` | Printing and parsing |
//! | `condition`, `selection`, `sieve` | Which positions to list, and how to pass over the rest |
//! | `lineage` | A way from the start to a position |
//! | `counted` | Which moves make up the length of a game |
//! | `side`, `seating`, `seatings`, `contest` | Who plays, and what it means to win |
//! | `partitions`, `size`, `rank`, `layer_share` | Counting and numbering positions without a search |
//!
//! # Adding a variant
//!
//! Other terms or moves alone need no code: they are a rule file. For a new way to play with any terms:
//!
//! 1. `variant.rs`: its case of [`Variant`], and its name, to print and to parse.
//! 2. `derivation.rs`: where it starts, and what it does to the terms, the moves and their weights. It must set
//!    [`Rules::doubt`] unless the game stays complete.
//! 3. `any_game` in `src/testing.rs`, so that the sweep, if it answers, and the graph engine are compared with the
//!    reference on it. The program's tests list the variants in `tests/cli/combinations.rs` and `brute_force/`.
//! 4. For users: the help in `src/cli/args/game.rs`, and `docs/rules.md`.
//!
//! Tables, records and checkpoints hold a variant by its name, and do not change. Nor does any engine, as long as a
//! turn is one move of a fixed list. A variant that changes what a turn is, as accelerated play does, also needs a
//! field of [`Rules`], its meaning in [`Rules::turns`], and each engine to honour or refuse it.

mod contest;
mod counting;
mod notation;
mod rules;
mod seating;
mod selection;
#[cfg(test)]
mod tests;

pub use contest::{Contest, MoverVerdict, Side, Winner};
pub use counting::rank::Ranking;
pub use counting::{GameSize, MAX_COUNTED, heaviest_layer, heaviest_layer_of, partitions};
pub use notation::moves::Move;
pub use notation::{Position, greedy};
pub use rules::counted::{Counted, CountedMoves, MoveInPlay, ONLY_MOVES_WHEN_ORDERED};
pub use rules::definition::Game;
pub use rules::derivation::{NOT_FOR_THE_ORDERED_GAME, Variant};
pub use rules::move_vector::{MoveVector, value};
pub use rules::ordered::OrderedRules;
pub use rules::weights::{Rise, Stretch, prices};
pub use rules::{MAX_MOVES, Playable, Rules, Turn, line_to};
pub use seating::Seating;
pub use selection::conditions::{Condition, PositionKind, Selection, Slice};
pub use selection::{Sieve, Sifted};
