//! Colours a (c,k) game so that every move changes the colour, and asks how often a reply that restores it wins.

use crate::losing::{LosingPositions, PackedMove};

const COLOURS: u64 = 3;

/// Replies of one kind, over all moves from all losing positions.
#[derive(Clone, Copy, Default)]
pub struct Replies {
    all: u64,
    winning: u64,
}

impl Replies {
    pub fn percent(self) -> f64 {
        100.0 * self.winning as f64 / self.all as f64
    }
}

/// How much a move changes the sum of the `weights` of the pieces, modulo 3.
fn colour_change(played: &PackedMove, weights: &[u64]) -> u64 {
    let colour = |counts: &[u64]| counts.iter().zip(weights).map(|(count, weight)| count * weight).sum::<u64>();
    (colour(&played.given) % COLOURS + COLOURS - colour(&played.taken) % COLOURS) % COLOURS
}

/// The ones weigh 0. Each later term takes the least weight with which the moves that make it change the colour.
pub fn weights(game: &LosingPositions) -> Vec<u64> {
    let mut weights = vec![0];
    for term in 1..game.terms.len() {
        let makes_it = |played: &&PackedMove| played.given.iter().rposition(|&count| count > 0) == Some(term);
        weights.push(0);
        while game.moves.iter().filter(makes_it).any(|played| colour_change(played, &weights) == 0) {
            weights[term] += 1;
            assert!(weights[term] < COLOURS, "two moves rule out at most two weights");
        }
    }
    weights
}

/// The replies that restore the colour, and the others.
pub fn count_replies(game: &LosingPositions, weights: &[u64]) -> [Replies; 2] {
    let mut replies = [Replies::default(); 2];
    for first in &game.moves {
        for reply in &game.moves {
            let restores = (colour_change(first, weights) + colour_change(reply, weights)).is_multiple_of(COLOURS);
            let kind = &mut replies[usize::from(!restores)];
            // Two fixed moves keep the order of the positions, so one pass through the list finds all results.
            let mut later = game.keys.iter().peekable();
            for after in game.keys.iter().filter_map(|&key| reply.play(first.play(key)?)) {
                while later.next_if(|&&key| key < after).is_some() {}
                kind.all += 1;
                kind.winning += u64::from(later.peek() == Some(&&after));
            }
        }
    }
    replies
}
