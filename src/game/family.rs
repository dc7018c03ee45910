//! Where a game's terms and moves come from, before any variant.

use std::sync::Arc;

use super::move_vector::MoveVector;
use super::nacci::Nacci;
use super::position::{MAX_TOTAL, Position, check_total, greedy};
use super::rule_file::RuleFile;
use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Family {
    Nacci(Nacci),
    File(Arc<RuleFile>),
}

/// The moves of a family at one total.
pub struct FamilyMoves {
    pub moves: Vec<MoveVector>,
    /// Whether they are those of a (c,k) game, in its order.
    pub is_nacci: bool,
}

impl Family {
    /// The terms up to `n`. The empty board still has a count of ones.
    pub fn terms(&self, n: u64) -> Result<Vec<u64>> {
        let n = n.max(1);
        check_total(n)?;
        match self {
            Self::Nacci(nacci) => Ok(nacci.terms(n)),
            Self::File(file) => file.terms(n),
        }
    }

    /// The first terms, as far as any position can reach.
    pub fn known_terms(&self) -> Vec<u64> {
        match self {
            Self::Nacci(nacci) => nacci.terms(MAX_TOTAL),
            Self::File(file) => file.known_terms(),
        }
    }

    pub fn decomposition(&self, n: u64) -> Result<Position> {
        let terms = self.terms(n)?;
        Ok(Position::new(&terms, &greedy(&terms, n)))
    }

    /// The moves among `terms`, which are those up to `n`. A rule file that spells out a (c,k) game counts as that
    /// game, and so gains its monovariant and its formulas.
    pub fn moves(&self, terms: &[u64], n: u64) -> FamilyMoves {
        let nacci = match self {
            Self::Nacci(nacci) => *nacci,
            Self::File(file) => {
                let moves = file.moves(terms, n);
                let Some(nacci) = Nacci::recognise(terms, &moves, n) else {
                    return FamilyMoves { moves, is_nacci: false };
                };
                nacci
            }
        };
        FamilyMoves { moves: nacci.moves(terms.len()), is_nacci: true }
    }
}
