//! A way from the start of a game to a given position, found by taking moves back.
//!
//! In a complete game every position but the start has a parent, so any move that can be taken back will do. In other
//! games that may lead nowhere, and the search turns back.

use std::collections::HashSet;

use super::move_vector::MoveVector;
use super::rules::Rules;

/// The search gives up after so many positions from which it had to turn back.
const MOST_DEAD_ENDS: usize = 2000;

/// The indices of single moves that lead from the start to `target`, if such a line is found.
pub fn line_to(rules: &Rules, target: &[u32]) -> Option<Vec<usize>> {
    let undoing = |played: &MoveVector| MoveVector::new(played.give.clone(), played.take.clone());
    let undoings: Vec<MoveVector> = rules.moves.iter().map(undoing).collect();
    let may_follow_start = |counts: &[u32]| rules.level(counts) >= 0 && rules.can_hold(counts);

    let mut dead_ends = HashSet::new();
    let mut taken_back = Vec::new();
    let mut here = target.to_vec();
    while here != rules.start {
        let mut parents = undoings.iter().enumerate().filter_map(|(played, back)| Some((played, back.play(&here)?)));
        let is_promising = |(played, parent): &(usize, Vec<u32>)| {
            may_follow_start(parent) && rules.is_legal(*played, parent) && !dead_ends.contains(parent)
        };
        if let Some((played, parent)) = parents.find(is_promising) {
            taken_back.push(played);
            here = parent;
        } else if dead_ends.len() < MOST_DEAD_ENDS {
            let child = rules.moves[taken_back.pop()?].play(&here).expect("the move was just taken back");
            dead_ends.insert(std::mem::replace(&mut here, child));
        } else {
            return None;
        }
    }
    taken_back.reverse();
    Some(taken_back)
}
