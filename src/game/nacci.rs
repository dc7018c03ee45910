//! The (c,k)-nacci games, all from one definition.
//!
//! S1 = 1, and S(i+1) is c times the sum of the k + 1 terms before it, plus 1 while there are not yet that many.
//! Two moves make S(i+1): the *combine* takes the right side of that recurrence, and the *carry* takes c + 1 of Si
//! and gives back the change. For i = 1 they are one move.

use super::Move;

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
pub fn moves(c: u32, k: u32, len: usize) -> Vec<Move> {
    let k = k as usize;
    let mut moves = Vec::new();
    for made in 1..len {
        let mut combine = Move { take: vec![0; len], give: vec![0; len] };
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

/// Whether these are the terms up to `n` and the moves of some (c,k) game, in any order.
pub fn is_nacci(given_terms: &[u64], given_moves: &[Move], n: u64) -> bool {
    let c = given_terms.get(1).map_or(n, |second| second - 1) as u32;
    (1..=given_terms.len() as u32).any(|k| {
        let moves = moves(c, k, given_terms.len());
        terms(c, k, n) == given_terms
            && moves.len() == given_moves.len()
            && moves.iter().all(|known| given_moves.contains(known))
    })
}
