//! Integer weights on the terms such that every move lowers the total weight.
//!
//! Positions of one total weight form a *layer*. No move stays inside a layer, so a layer can be solved in parallel,
//! and the smaller the drops, the fewer layers a pass must hold. However the weights were found, [`drop`] checks them
//! in exact arithmetic.
//!
//! # Why play would not end
//!
//! A *cycle* is some moves that, each played some number of times, change nothing. By Farkas' lemma one exists exactly
//! when no monovariant does. A linear program proposes one, but in floating point it also takes a tiny change for none.
//! So only a cycle that is confirmed in integers is reported.

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, Variable};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::move_vector::MoveVector;
use super::recurrence::Nacci;
use crate::error::{Error, Result};

/// Drops, and the weights that a search finds, stay below this. So 2^24 of the largest drops add up within 64 bits.
const LIMIT: u64 = 1 << 40;

/// How much `played` lowers the total weight.
pub fn drop(weights: &[i64], played: &MoveVector) -> Result<u64> {
    match u64::try_from(-rise(weights, played)) {
        Ok(fall @ 1..LIMIT) => Ok(fall),
        _ => Err(no_monovariant()),
    }
}

/// How much `played` raises the total weight of the first terms, which are those that have `weights`.
fn rise(weights: &[i64], played: &MoveVector) -> i128 {
    let weighed = played.changes().take_while(|change| change.term < weights.len());
    weighed.map(|change| i128::from(weights[change.term]) * i128::from(change.by)).sum()
}

fn no_monovariant() -> Error {
    Error::Request("no monovariant with small enough weights was found for these rules at this n".into())
}

/// For the `moves` of a (c,k) game: S1 weighs 0, and each later term so much that the carry into it drops exactly 1.
///
/// Then the combine into S(i+1) drops exactly i. For let Si weigh -u(i), with u(i) = 0 for i <= 1. The carry into
/// S(i+1) and the combine, whose drop is d(i), say that
///
/// ```text
/// 1    = u(i+1) - (c + 1) u(i) + c u(i-k-1)
/// d(i) = u(i+1) - c (u(i) + ... + u(i-k))
/// ```
///
/// These hold for small i too, where the moves differ only in pieces of S1. So d(i) - d(i-1) is the right side of the
/// first line, which is 1; and d(1) = 1, since that combine is the carry.
pub fn of_carries(moves: &[MoveVector], term_count: usize) -> Vec<i64> {
    let mut weights = vec![0];
    for made in 1..term_count {
        let carry = &moves[Nacci::carry_index(made)];
        let rise_below = rise(&weights, carry) as i64;
        weights.push(-1 - rise_below);
    }
    weights
}

/// For any complete game, as in [`of_carries`]: S1 weighs 0, and each later term as much as the moves that make it
/// allow. That is what lets its layers be counted. Only where such weights grow too large are others sought.
pub fn of_complete_game(moves: &[MoveVector], term_count: usize) -> Result<Vec<i64>> {
    term_by_term(moves, term_count).map_or_else(|| search(moves, term_count), Ok)
}

/// Cuts `weights` to the first `kept` terms, such that `moves` still drop when the pieces above those vanish.
///
/// No move gains value, so adding λ times its value to the weight of each term, for λ >= 0, lessens no drop. Take the
/// least λ at which each piece that vanishes weighs at least 0. Then its vanishing lessens no drop either.
pub fn allow_loss(weights: &mut Vec<i64>, terms: &[u64], kept: usize, moves: &[MoveVector]) {
    let mut lambda = 0;
    for lost in kept..terms.len() {
        if weights[lost] < 0 && moves.iter().any(|played| played.give[lost] > 0) {
            lambda = lambda.max(weights[lost].unsigned_abs().div_ceil(terms[lost]));
        }
    }
    weights.truncate(kept);
    for (weight, term) in weights.iter_mut().zip(terms) {
        *weight += (lambda * term) as i64;
    }
}

/// What the linear program minimises: the sum of the drops and the sum of the absolute weights, each at its price.
#[derive(Clone, Copy)]
struct Objective {
    per_drop: f64,
    per_weight: f64,
}

/// These make the thinnest window of layers.
const LEAST_DROPS: Objective = Objective { per_drop: 1.0, per_weight: 0.0 };
/// These serve where the weights of the least drops grow too large to round.
const LEAST_WEIGHTS: Objective = Objective { per_drop: 0.0, per_weight: 1.0 };

/// For any rules: real weights from a linear program, made whole; or failing that, weights chosen term by term.
pub fn search(moves: &[MoveVector], term_count: usize) -> Result<Vec<i64>> {
    for objective in [LEAST_DROPS, LEAST_WEIGHTS] {
        if let Some(real) = real_weights(moves, term_count, objective)
            && let Some(weights) = rounded(&real, moves)
        {
            return Ok(weights);
        }
    }
    term_by_term(moves, term_count).ok_or_else(no_monovariant)
}

/// A weight in the linear program is `plus - minus`, both at least 0. Where their sum is least, it is the absolute
/// weight.
struct WeightParts {
    plus: Variable,
    minus: Variable,
}

/// The best weights at which every move drops at least 1.
fn real_weights(moves: &[MoveVector], term_count: usize, objective: Objective) -> Option<Vec<f64>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let mut parts = Vec::new();
    for term in 0..term_count {
        let total_change: f64 = moves.iter().map(|played| played.change(term) as f64).sum();
        let cost = -objective.per_drop * total_change;
        let plus = problem.add_var(cost + objective.per_weight, (0.0, f64::INFINITY));
        let minus = problem.add_var(-cost + objective.per_weight, (0.0, f64::INFINITY));
        parts.push(WeightParts { plus, minus });
    }
    for played in moves {
        let mut fall = Vec::new();
        for change in played.changes() {
            fall.push((parts[change.term].plus, -change.by as f64));
            fall.push((parts[change.term].minus, change.by as f64));
        }
        problem.add_constraint(fall, ComparisonOp::Ge, 1.0);
    }
    let solution = optimum(&problem)?;
    Some(parts.iter().map(|weight| solution[weight.plus] - solution[weight.minus]).collect())
}

/// Scales `real` weights until rounding leaves them a monovariant: by small factors first, then by powers of 2.
fn rounded(real: &[f64], moves: &[MoveVector]) -> Option<Vec<i64>> {
    let scales = (1..16).chain((4..31).map(|power| 1 << power));
    let scaled = |scale: i32| Vec::from_iter(real.iter().map(|weight| (weight * f64::from(scale)).round() as i64));
    scales.map(scaled).find(|weights| is_monovariant(weights, moves))
}

/// In integers, for rules that are too finely balanced for the linear program. Each term gets the greatest weight at
/// which every move whose largest change is to make that term still drops. This serves wherever each move makes a
/// larger piece than it takes, unless the weights grow too large.
fn term_by_term(moves: &[MoveVector], term_count: usize) -> Option<Vec<i64>> {
    let mut weights = Vec::new();
    for term in 0..term_count {
        let makes_it = |played: &&MoveVector| played.changes().last().is_some_and(|top| top.term == term && top.by > 0);
        let greatest_weight =
            |played: &MoveVector| (-1 - rise(&weights, played)).div_euclid(played.change(term).into());
        let weight = moves.iter().filter(makes_it).map(greatest_weight).min().unwrap_or(0);
        if weight.unsigned_abs() >= u128::from(LIMIT) {
            return None;
        }
        weights.push(weight as i64);
    }
    is_monovariant(&weights, moves).then_some(weights)
}

fn is_monovariant(weights: &[i64], moves: &[MoveVector]) -> bool {
    weights.iter().all(|weight| weight.unsigned_abs() < LIMIT)
        && moves.iter().all(|played| drop(weights, played).is_ok())
}

/// The best solution of a linear program, if the solver finds one.
fn optimum(problem: &Problem) -> Option<Solution> {
    problem.solve().ok()?.into_solution().ok()
}

/// The indices of some `moves` that make a cycle. Earlier moves are preferred. None proves nothing.
pub fn find_cycle(mut moves: &[MoveVector], term_count: usize) -> Option<Vec<usize>> {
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
        let changes = shares.iter().zip(moves).map(|(&share, played)| (share, played.change(term) as f64));
        let change: Vec<_> = changes.filter(|&(_, by)| by != 0.0).collect();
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
