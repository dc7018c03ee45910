//! Integer weights on the terms such that every move lowers the total weight.
//!
//! Positions of one total weight form a *layer*. No move stays inside a layer, so a layer can be solved in parallel,
//! and the smaller the drops, the fewer layers a pass must hold. However the weights were found, [`drop`] checks them
//! in exact arithmetic.

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, Variable};

use super::Move;
use crate::{Error, Result};

/// How much `m` lowers the total weight.
pub fn drop(weights: &[i64], m: &Move) -> Result<u64> {
    let fall: i128 = (0..m.take.len()).map(|i| -i128::from(weights[i]) * i128::from(m.change(i))).sum();
    // Levels add up drops over a whole game, and must stay within 64 bits.
    u64::try_from(fall).ok().filter(|fall| (1..1 << 40).contains(fall)).ok_or_else(no_monovariant)
}

fn no_monovariant() -> Error {
    Error::Request("no monovariant with small enough weights was found for these rules at this n".into())
}

/// For a (c,k) game: w(1) = 0, and the carry into each later term lowers the total by exactly 1.
pub fn of_carries(moves: &[Move], len: usize) -> Vec<i64> {
    let mut weights = vec![0; len];
    for made in 1..len {
        let carry = &moves[2 * made - 2];
        weights[made] = -1 - (0..made).map(|i| weights[i] * carry.change(i)).sum::<i64>();
    }
    weights
}

/// Adds the least multiple of the value that makes each vanishing piece, from term `kept` up, weigh at least 0.
pub fn allow_loss(weights: &mut Vec<i64>, terms: &[u64], kept: usize, moves: &[Move]) {
    let lost = (kept..terms.len()).filter(|&i| moves.iter().any(|m| m.give[i] > 0));
    let lambda = lost.map(|i| weights[i].min(0).unsigned_abs().div_ceil(terms[i])).max().unwrap_or(0);
    weights.truncate(kept);
    for (weight, term) in weights.iter_mut().zip(terms) {
        *weight += (lambda * term) as i64;
    }
}

/// For any rules: solves the linear program, then scales its solution until rounding keeps it valid.
pub fn search(moves: &[Move], len: usize) -> Result<Vec<i64>> {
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
    Err(no_monovariant())
}

/// Moves that, each played some number of times, change nothing. By Farkas' lemma they exist exactly when no
/// monovariant does.
pub fn cancelling(moves: &[Move], len: usize) -> Option<Vec<usize>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    // The rising cost picks the cycle on the smallest terms.
    let times: Vec<Variable> = (0..moves.len()).map(|m| problem.add_var(m as f64, (0.0, 1.0))).collect();
    problem.add_constraint(times.iter().map(|&t| (t, 1.0)).collect::<Vec<_>>(), ComparisonOp::Eq, 1.0);
    for i in 0..len {
        let change = times.iter().zip(moves).map(|(&t, m)| (t, m.change(i) as f64)).filter(|&(_, by)| by != 0.0);
        problem.add_constraint(change.collect::<Vec<_>>(), ComparisonOp::Eq, 0.0);
    }
    let solution = solve(&problem)?;
    Some((0..moves.len()).filter(|&m| solution[times[m]] > 1e-9).collect())
}

fn solve(problem: &Problem) -> Option<Solution> {
    problem.solve().ok()?.into_solution().ok()
}
