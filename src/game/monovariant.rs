//! Integer weights on the terms such that every move lowers the total weight.
//!
//! Positions of one total weight form a *layer*. No move stays inside a layer, so a layer can be solved in parallel,
//! and the smaller the drops, the fewer layers a pass must hold. However the weights were found, [`drop`] checks them
//! in exact arithmetic.

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, Variable};

use super::MoveVector;
use crate::{Error, Result};

/// How much `m` lowers the total weight.
pub fn drop(weights: &[i64], m: &MoveVector) -> Result<u64> {
    let fall: i128 = (0..m.take.len()).map(|i| -i128::from(weights[i]) * i128::from(m.change(i))).sum();
    // Levels add up drops over a whole game, and must stay within 64 bits.
    u64::try_from(fall).ok().filter(|fall| (1..1 << 40).contains(fall)).ok_or_else(no_monovariant)
}

fn no_monovariant() -> Error {
    Error::Request("no monovariant with small enough weights was found for these rules at this n".into())
}

/// For a (c,k) game: w(1) = 0, and the carry into each later term lowers the total by exactly 1.
pub fn of_carries(moves: &[MoveVector], len: usize) -> Vec<i64> {
    let mut weights = vec![0; len];
    for made in 1..len {
        let carry = &moves[2 * made - 2];
        weights[made] = -1 - (0..made).map(|i| weights[i] * carry.change(i)).sum::<i64>();
    }
    weights
}

/// Adds the least multiple of the value that makes each vanishing piece, from term `kept` up, weigh at least 0.
pub fn allow_loss(weights: &mut Vec<i64>, terms: &[u64], kept: usize, moves: &[MoveVector]) {
    let lost = (kept..terms.len()).filter(|&i| moves.iter().any(|m| m.give[i] > 0));
    let lambda = lost.map(|i| weights[i].min(0).unsigned_abs().div_ceil(terms[i])).max().unwrap_or(0);
    weights.truncate(kept);
    for (weight, term) in weights.iter_mut().zip(terms) {
        *weight += (lambda * term) as i64;
    }
}

/// For any rules: solves the linear program, then scales its solution until rounding keeps it valid.
pub fn search(moves: &[MoveVector], len: usize) -> Result<Vec<i64>> {
    // Least drops make the best window; least weights are the fallback where those grow too large to round.
    for (per_drop, per_weight) in [(1.0, 0.0), (0.0, 1.0)] {
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let mut half = |cost: f64| problem.add_var(cost + per_weight, (0.0, f64::INFINITY));
        let halves: Vec<(Variable, Variable)> = (0..len)
            .map(|i| -per_drop * moves.iter().map(|m| m.change(i) as f64).sum::<f64>())
            .map(|cost| (half(cost), half(-cost)))
            .collect();
        for m in moves {
            let changed = halves.iter().enumerate().filter(|&(i, _)| m.change(i) != 0);
            let fall =
                changed.flat_map(|(i, &(plus, minus))| [(plus, -m.change(i) as f64), (minus, m.change(i) as f64)]);
            problem.add_constraint(fall.collect::<Vec<_>>(), ComparisonOp::Ge, 1.0);
        }
        let Some(solution) = solve(&problem) else { continue };
        let real: Vec<f64> = halves.iter().map(|&(plus, minus)| solution[plus] - solution[minus]).collect();
        for scale in (1..16).chain((4..31).map(|power| 1 << power)) {
            let weights: Vec<i64> = real.iter().map(|w| (w * f64::from(scale)).round() as i64).collect();
            if weights.iter().all(|w| w.unsigned_abs() < 1 << 40) && moves.iter().all(|m| drop(&weights, m).is_ok()) {
                return Ok(weights);
            }
        }
    }
    term_by_term(moves, len).ok_or_else(no_monovariant)
}

/// In integers, for rules that are too finely balanced for the linear program. Each term gets the greatest weight at
/// which every move whose largest change is to make that term still drops. This serves wherever each move makes a
/// larger piece than it takes, unless the weights grow too large.
fn term_by_term(moves: &[MoveVector], len: usize) -> Option<Vec<i64>> {
    let mut weights: Vec<i64> = Vec::new();
    for term in 0..len {
        let makes_it = |m: &&MoveVector| m.change(term) > 0 && (term + 1..len).all(|larger| m.change(larger) == 0);
        let greatest_weight = |m: &MoveVector| {
            let rise_below: i128 = (0..term).map(|i| i128::from(weights[i]) * i128::from(m.change(i))).sum();
            (-1 - rise_below).div_euclid(m.change(term).into())
        };
        let weight = moves.iter().filter(makes_it).map(greatest_weight).min().unwrap_or(0);
        weights.push(i64::try_from(weight).ok().filter(|weight| weight.unsigned_abs() < 1 << 40)?);
    }
    moves.iter().all(|m| drop(&weights, m).is_ok()).then_some(weights)
}

pub fn solve(problem: &Problem) -> Option<Solution> {
    problem.solve().ok()?.into_solution().ok()
}
