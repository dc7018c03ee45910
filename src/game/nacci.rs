//! The (c,k)-nacci games, all from one definition.
//!
//! S1 = 1, and S(i+1) is c times the sum of the k + 1 terms before it, plus 1 while there are not yet that many.
//! Two moves make S(i+1): the *combine* takes the right side of that recurrence, and the *carry* takes c + 1 of Si
//! and gives back the change. For i = 1 they are one move.

use super::{MoveVector, value};

/// The terms up to `n`.
pub fn terms(c: u32, k: u32, n: u64) -> Vec<u64> {
    let mut terms = vec![1];
    loop {
        let sum: u64 = terms.iter().rev().take(k as usize + 1).sum();
        let next = u64::from(c) * sum + u64::from(terms.len() <= k as usize);
        if next > n {
            return terms;
        }
        terms.push(next);
    }
}

/// The moves among the first `len` terms, by the term they make, the combine before the carry.
pub fn moves(c: u32, k: u32, len: usize) -> Vec<MoveVector> {
    let k = k as usize;
    let mut moves = Vec::new();
    for made in 1..len {
        let mut combine = MoveVector { take: vec![0; len], give: vec![0; len] };
        combine.give[made] = 1;
        let mut carry = combine.clone();
        combine.take[made.saturating_sub(k + 1)..made].fill(c);
        combine.take[0] += u32::from(made <= k);
        moves.push(combine);
        if made > 1 {
            carry.take[made - 1] = c + 1;
            if made == k + 1 {
                carry.give[0] = 1;
            } else if made > k + 1 {
                carry.give[made - k - 2] = c;
            }
            moves.push(carry);
        }
    }
    moves
}

/// The moves of the (c,k) game that has these terms up to `n` and, among those that n can pay for, these moves.
pub fn recognise(given_terms: &[u64], given_moves: &[MoveVector], n: u64) -> Option<Vec<MoveVector>> {
    let c = given_terms.get(1).map_or(n, |second| second - 1) as u32;
    let same_terms = (1..=given_terms.len() as u32).filter(|&k| terms(c, k, n) == given_terms);
    same_terms.map(|k| moves(c, k, given_terms.len())).find(|moves| {
        let affordable = || moves.iter().filter(|m| value(given_terms, &m.take) <= u128::from(n));
        affordable().count() == given_moves.len() && affordable().all(|m| given_moves.contains(m))
    })
}
