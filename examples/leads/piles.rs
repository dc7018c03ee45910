//! How large a pile of one term other than 1 the loser can force, whichever winning strategy the winner follows.

use crate::losing::{Key, LosingPositions, largest_pile};

/// The loser moves from the losing positions, and picks the move that forces most. The winner must reply with a move to
/// another of them, and picks the one that allows least. `None` if the first player wins.
pub fn forced_pile(game: &LosingPositions) -> Option<u64> {
    // Every move leads to a later key.
    let mut forced = vec![0; game.keys.len()];
    for (index, &key) in game.keys.iter().enumerate().rev() {
        let after_best_reply = |middle: Key| {
            let replies = game.moves.iter().filter_map(|reply| game.keys.binary_search(&reply.play(middle)?).ok());
            let least = replies.map(|after| forced[after]).min().expect("the winner has a winning reply");
            largest_pile(middle).max(least)
        };
        let middles = game.moves.iter().filter_map(|played| played.play(key));
        forced[index] = middles.map(after_best_reply).fold(largest_pile(key), u64::max);
    }
    let start_is_losing = largest_pile(game.keys[0]) == 0;
    start_is_losing.then_some(forced[0])
}
