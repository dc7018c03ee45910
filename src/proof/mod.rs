//! Proofs of who wins for every n, by strategy stealing in the opening.
//!
//! Fix a total N. For n >= N, read each position that play from N ones reaches as itself with n - N more ones. Each of
//! its ordinary moves stays legal, and leads to the same child with as many more ones. The position is *closed* if it
//! has such a move, and no move of the game lacks only ones. Then more ones give it no further move.
//!
//! Play ends, so at each position exactly one of any set of seats and the other seats can force a win. A *fact* says of
//! a position and a set S of seats, counted from the one to move, that S can. Where S has the mover, these hold at every
//! n >= N:
//!
//! 1. *Move.* If S wins after some move, then S wins.
//! 2. *Closed.* If S wins a closed position, then S wins after one of its moves.
//!
//! In normal play a team is also never worse off for another member:
//!
//! 3. *Subset.* If S wins, then so does each set that contains S.
//!
//! That is false under misère, where a new member is one more seat that must not move last. The first two rules do not
//! mention how play ends, and so hold there too.
//!
//! The rules are clauses over finitely many facts. If they contradict "player 1 wins the start", then player 2 wins for
//! every n >= N. The contradiction comes from lines of play of different lengths that meet.
//!
//! In accelerated play a turn is taken in parts. After a move, its player is still to move, at a position of its own
//! such as `1^6 2 after 1+1->2`, and may repeat that move or end the turn. The same rules hold of these positions.
//!
//! | File | Its job |
//! |---|---|
//! | `certificate` | A proof as data, and its file |
//! | `check` | The checker, which alone can make a [`Proof`]. It uses nothing of `find/`. |
//! | `find/` | The search for the least N, and for a small proof |
//! | `prose`, `diagram`, `lean/` | A proof in words, as a diagram, and for Lean |

mod certificate;
mod check;
mod diagram;
mod find;
mod lean;
mod prose;
#[cfg(test)]
mod tests;

pub use certificate::{Certificate, Outcome, is_certificate};
pub use check::Proof;
pub use diagram::{Diagram, DiagramBox, DiagramLink, Shade};
pub use find::{Effort, Search};
pub use prose::{Paragraph, Typesetting};
