//! From a family, a variant and a start to [`Rules`]. What each variant means is said here.
//!
//! The standard game comes first: the terms up to the start's total n, the moves among them, and weights that every
//! move lowers. A variant then edits those three lists. Last, the drop of every move is computed afresh from the edited
//! lists, so a mistake in an edit is refused and never searched.

use super::family::{Family, FamilyMoves};
use super::monovariant;
use super::move_vector::{MoveVector, truncated, value};
use super::position::{Position, check_total, greedy};
use super::rules::{MAX_MOVES, Rules};
use super::variant::Variant;
use crate::error::{Result, refuse};

/// The position that play for `n` starts from, unless another is given.
pub fn usual_start(family: &Family, variant: Variant, n: u64) -> Result<Position> {
    check_total(n)?;
    match variant {
        Variant::Reversed => family.decomposition(n),
        Variant::Standard | Variant::Accelerated | Variant::BlackHole(_) => Ok(Position::new(&[1], &[n as u32])),
    }
}

/// The rules from `start`, where the last mover wins.
pub fn normal_play(family: &Family, variant: Variant, start: &Position) -> Result<Rules> {
    let n = start.total();
    let mut derivation = Derivation::standard(family, n)?;
    match variant {
        Variant::Standard | Variant::Accelerated => {}
        Variant::Reversed => derivation.reverse(n)?,
        Variant::BlackHole(hole) => derivation.open_black_hole(hole, start)?,
    }
    let Derivation { terms, moves, weights, complete } = derivation;
    let is_usual_start = n > 0 && *start == usual_start(family, variant, n)?;
    let drops = moves.iter().map(|played| monovariant::drop(&weights, played)).collect::<Result<_>>()?;
    Ok(Rules {
        n,
        start: start.counts(&terms)?,
        terms,
        moves,
        drops,
        weights,
        reversed: variant == Variant::Reversed,
        accelerated: variant == Variant::Accelerated,
        misere: false,
        complete: complete && is_usual_start,
    })
}

/// The lists that a variant edits.
struct Derivation {
    terms: Vec<u64>,
    moves: Vec<MoveVector>,
    weights: Vec<i64>,
    /// [`Rules::complete`], for the usual start.
    complete: bool,
}

impl Derivation {
    fn standard(family: &Family, n: u64) -> Result<Self> {
        let terms = family.terms(n)?;
        let FamilyMoves { moves, is_nacci } = family.moves(&terms, n);
        if moves.len() > MAX_MOVES {
            refuse!("these rules have {} moves at n = {n}; the most is {MAX_MOVES}", moves.len());
        }
        let weights = if is_nacci {
            monovariant::of_carries(&moves, terms.len())
        } else {
            monovariant::search(&moves, terms.len())?
        };
        Ok(Self { terms, moves, weights, complete: is_nacci })
    }

    /// Turns every move around, and the weights with them.
    fn reverse(&mut self, n: u64) -> Result<()> {
        self.check_reversible(n)?;
        for played in &mut self.moves {
            std::mem::swap(&mut played.take, &mut played.give);
        }
        for weight in &mut self.weights {
            *weight = -*weight;
        }
        Ok(())
    }

    fn check_reversible(&self, n: u64) -> Result<()> {
        let terms = &self.terms;
        if self.moves.iter().any(|played| value(terms, &played.take) != value(terms, &played.give)) {
            refuse!("rules that lose value cannot be reversed, since the total would grow without end");
        }
        let decomposition = greedy(terms, n);
        if let Some(legal) = self.moves.iter().find(|played| played.is_legal(&decomposition)) {
            let name = legal.name(terms);
            refuse!("these rules cannot be reversed: they do not end at the decomposition of {n}, which allows {name}");
        }
        Ok(())
    }

    /// Removes the terms from number `hole` up. Moves that take one go too, and the others no longer give any.
    fn open_black_hole(&mut self, hole: u32, start: &Position) -> Result<()> {
        if hole < 2 {
            refuse!("the black hole must be on S2 or a later term");
        }
        let kept = hole as usize - 1;
        let Some(&first_lost) = self.terms.get(kept) else {
            // No piece can grow that large, so the game is the standard one.
            return Ok(());
        };
        if let Some(heap) = start.heaps().find(|heap| heap.term >= first_lost) {
            refuse!("{} cannot be on the board: the black hole is on {first_lost}", heap.term);
        }
        self.moves.retain(|played| played.needs().all(|need| need.term < kept));
        monovariant::allow_loss(&mut self.weights, &self.terms, kept, &self.moves);
        self.moves = truncated(std::mem::take(&mut self.moves), kept);
        self.terms.truncate(kept);
        self.complete = false;
        Ok(())
    }
}
