//! Whether a game is *complete*: from n ones it reaches every partition of n and nothing else, and it always ends at
//! the greedy decomposition. The counting formulas and the sweep rest on that.
//!
//! It follows from three things, which can be read off the list of moves.
//!
//! 1. Every move *builds*: it keeps the value, makes one piece that is larger than all else that it takes or gives,
//!    and gives no term that it takes. So play meets only partitions of n, and each move goes up in the order that
//!    compares the counts from the largest term down. The greedy decomposition is last in that order, and has no move.
//! 2. Every term above 1 is all that some move gives. Undoing such moves leads from any partition back to n ones, so
//!    every partition is reached.
//! 3. What any [carry](super::carries) takes, some move takes. A partition that is not greedy holds the pieces of a
//!    carry, so it has a move.

use strum::Display;

use super::carries::carries;
use super::move_vector::{MoveVector, value};

/// Why a game is not known to be complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Doubt {
    #[strum(to_string = "it does not begin at its usual start")]
    OtherStart,
    #[strum(to_string = "a black hole takes pieces away")]
    BlackHole,
    #[strum(to_string = "its terms are not whole numbers")]
    PowersOfPhi,
    #[strum(to_string = "it has a move of last resort")]
    LastResort,
    #[strum(to_string = "a move loses value")]
    LosesValue,
    #[strum(to_string = "a move gives back a term that it takes, or does not make one piece above all its others")]
    DoesNotBuild,
    #[strum(to_string = "no move gives just a {0}")]
    NoCombineInto(u64),
    #[strum(to_string = "it lacks a carry, and so can end before the greedy decomposition")]
    OtherEnds,
    #[strum(to_string = "its n is too large to count")]
    BeyondFormulas,
}

/// Why a game is not known to be complete, if it is not. `moves` are those that a total of `n` can pay for, on its
/// `terms`.
pub fn doubt_about(moves: &[MoveVector], terms: &[u64], n: u64) -> Option<Doubt> {
    if moves.iter().any(|played| played.is_last_resort) {
        return Some(Doubt::LastResort);
    }
    if moves.iter().any(|played| value(terms, &played.give) != value(terms, &played.take)) {
        return Some(Doubt::LosesValue);
    }
    if !moves.iter().all(builds) {
        return Some(Doubt::DoesNotBuild);
    }
    let has_combine = |term: usize| moves.iter().any(|played| !played.is_split() && played.give[term] == 1);
    if let Some(term) = (1..terms.len()).find(|&term| !has_combine(term)) {
        return Some(Doubt::NoCombineInto(terms[term]));
    }
    if !carries(terms, n).all(|carry| moves.iter().any(|played| played.take == carry.take)) {
        return Some(Doubt::OtherEnds);
    }
    None
}

fn builds(played: &MoveVector) -> bool {
    let gives_nothing_back = played.needs().all(|need| played.give[need.term] == 0);
    gives_nothing_back && played.give[played.top_term()] == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Game, Rules};

    #[test]
    fn each_way_to_fall_short_is_named() {
        let doubt = |moves: &str| {
            let text = format!("terms = [1, 2, 4]\nlossy = true\nmoves = ['2 S[1] -> S[2]', {moves}]");
            Rules::at(&Game::from_rules(&text).unwrap(), 7).unwrap().doubt
        };
        assert_eq!(doubt("'2 S[2] -> S[3]'"), None);
        assert_eq!(doubt("'2 S[2] -> S[3]', '4 S[1] -> S[3]'"), None);
        assert_eq!(doubt("'2 S[2] -> S[3] as a last resort'"), Some(Doubt::LastResort));
        assert_eq!(doubt("'3 S[2] -> S[3]'"), Some(Doubt::LosesValue));
        assert_eq!(doubt("'3 S[2] -> S[2] + S[3]'"), Some(Doubt::DoesNotBuild));
        assert_eq!(doubt("'4 S[1] -> 2 S[2]'"), Some(Doubt::DoesNotBuild));
        assert_eq!(doubt(""), Some(Doubt::NoCombineInto(4)));
        assert_eq!(doubt("'4 S[1] -> S[3]'"), Some(Doubt::OtherEnds));
    }
}
