//! Moves that, each played some number of times, change nothing.
//!
//! By Farkas' lemma such a *cycle* exists exactly when no monovariant does. A linear program proposes one, but in
//! floating point it also takes a tiny change for none. So only a cycle that is confirmed in integers is reported.

use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::monovariant::optimum;
use super::move_vector::MoveVector;

/// The indices of some `moves` that make a cycle. Earlier moves are preferred. None proves nothing.
pub fn find(mut moves: &[MoveVector], term_count: usize) -> Option<Vec<usize>> {
    while let Some(candidates) = proposed(moves, term_count) {
        if let Some(cycle) = confirmed(moves, &candidates, term_count) {
            return Some(cycle);
        }
        // The rounding error grows with the terms, and may hide a true cycle among the earlier moves.
        moves = &moves[..moves.len() * 3 / 4];
    }
    None
}

/// The moves that have a share in a mixture which changes no count. A share costs the index of its move.
fn proposed(moves: &[MoveVector], term_count: usize) -> Option<Vec<usize>> {
    if moves.is_empty() {
        return None;
    }
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let shares: Vec<Variable> = (0..moves.len()).map(|index| problem.add_var(index as f64, (0.0, 1.0))).collect();
    let sum_of_shares: Vec<_> = shares.iter().map(|&share| (share, 1.0)).collect();
    problem.add_constraint(sum_of_shares, ComparisonOp::Eq, 1.0);
    for term in 0..term_count {
        let mut change = Vec::new();
        for (&share, played) in shares.iter().zip(moves) {
            if played.change(term) != 0 {
                change.push((share, played.change(term) as f64));
            }
        }
        problem.add_constraint(change, ComparisonOp::Eq, 0.0);
    }
    let solution = optimum(&problem)?;
    Some((0..moves.len()).filter(|&index| solution[shares[index]] > 0.0).collect())
}

/// Some moves played together: how often each, which may be negative, and what that does to each term.
struct Combination {
    times: Vec<BigInt>,
    change: Vec<BigInt>,
}

impl Combination {
    /// Whether it, or its negative, plays no move backwards.
    fn has_one_sign(&self) -> bool {
        !(self.times.iter().any(BigInt::is_positive) && self.times.iter().any(BigInt::is_negative))
    }

    /// Takes away the multiple of `other` that leaves `term` unchanged.
    fn eliminate(&mut self, term: usize, other: &Self) {
        let own_factor = other.change[term].clone();
        let other_factor = self.change[term].clone();
        let mut divisor = BigInt::ZERO;
        for (own, theirs) in self.entries().zip(other.times.iter().chain(&other.change)) {
            *own = &*own * &own_factor - theirs * &other_factor;
            divisor = divisor.gcd(own);
        }
        // Without this the numbers would double in length with each step.
        for own in self.entries() {
            *own /= &divisor;
        }
    }

    fn entries(&mut self) -> impl Iterator<Item = &mut BigInt> {
        self.times.iter_mut().chain(&mut self.change)
    }
}

/// A combination that changes `term`, and so serves to clear that term from later ones.
struct Pivot {
    term: usize,
    combination: Combination,
}

/// Gaussian elimination among the `candidates`. A combination that changes nothing is a cycle if its times are all of
/// one sign.
fn confirmed(moves: &[MoveVector], candidates: &[usize], term_count: usize) -> Option<Vec<usize>> {
    let mut pivots: Vec<Pivot> = Vec::new();
    for &index in candidates {
        let mut combination = Combination {
            times: candidates.iter().map(|&other| BigInt::from(other == index)).collect(),
            change: (0..term_count).map(|term| moves[index].change(term).into()).collect(),
        };
        for pivot in &pivots {
            combination.eliminate(pivot.term, &pivot.combination);
        }
        if let Some(term) = combination.change.iter().position(|by| !by.is_zero()) {
            pivots.push(Pivot { term, combination });
        } else if combination.has_one_sign() {
            let played = candidates.iter().zip(&combination.times).filter(|(_, times)| !times.is_zero());
            return Some(played.map(|(&index, _)| index).collect());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_moves_that_cancel_when_played_forward_are_confirmed() {
        let vector = |take: [u32; 3], give: [u32; 3]| MoveVector::new(take.to_vec(), give.to_vec());
        let moves = [
            vector([2, 0, 0], [0, 1, 0]),
            vector([0, 2, 0], [0, 0, 1]),
            vector([4, 0, 0], [0, 0, 1]),
            vector([0, 0, 1], [4, 0, 0]),
        ];
        assert_eq!(confirmed(&moves, &[0, 1, 3], 3), Some(vec![0, 1, 3]));
        assert_eq!(confirmed(&moves, &[0, 1, 2], 3), None);
        assert_eq!(confirmed(&moves, &[0, 3], 3), None);
    }
}
