//! A game for every n at once, which is what a proof is about: its moves, in play or not, and why play ends.
//!
//! Most games have infinitely many moves. So the first are listed, and [`Unlisted`] says what is known of the rest.
//!
//! # Why play ends
//!
//! The terms increase and no move gains value, so play from one start meets only finitely many positions. It ends if it
//! never meets one twice.
//! Give weights to the first few terms, or to none. Call a position *later* than another if it has
//!
//! 1. a smaller total; or else
//! 2. more pieces of the largest term without a weight in which the two differ; or else
//! 3. a smaller total weight.
//!
//! That is an order. So play ends if each move loses value, or *rises*, which is to raise the count of the largest term
//! that it changes, or lowers the weight and changes no other terms than those with weights. Every move of a (c,k) game
//! and every carry rises. The Quilt's last resort does not, and so that game needs weights on its first five terms.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::move_vector::{MoveVector, truncated, value};
use super::{MAX_MOVES, monovariant};
use crate::game::notation::{Position, phi};

const BERGMAN_PAPER: &str = "arXiv:2109.00117";

/// The terms and moves of a game whose start is n copies of one piece.
#[derive(Clone, Debug)]
pub struct GeneralRules {
    /// The first terms, from the smallest up.
    pub terms: Vec<u64>,
    /// The index of the term that play starts with. Its pieces are the *ones*.
    pub one: usize,
    pub moves: Vec<MoveVector>,
    pub unlisted: Unlisted,
    /// Whether a turn plays one move any number of times.
    pub accelerated: bool,
    pub has_black_hole: bool,
}

/// What is known of the moves that are not listed. Terms go by their indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unlisted {
    /// Each takes a piece of a term below this one, or of one from `takes_from` up.
    pub takes_below: usize,
    pub takes_from: usize,
    /// Each loses value, or else keeps it and rises at a term from this one up. None if that is not known.
    pub rises_from: Option<usize>,
}

impl Unlisted {
    /// Every move is listed.
    pub const NONE: Self = Self { takes_below: 0, takes_from: usize::MAX, rises_from: Some(usize::MAX) };

    /// The carries whose pieces add up to more than `limit`, and the defining sums that do.
    ///
    /// Such a move whose largest piece is Si takes less than 2 S(i+1), and makes a term above Si.
    pub fn carries_beyond(terms: &[u64], limit: u64) -> Self {
        let takes_from = terms.partition_point(|&term| term <= limit / 2).saturating_sub(1);
        Self { takes_below: 0, takes_from, rises_from: Some(takes_from) }
    }

    /// What is known of the moves of both.
    pub fn and(self, other: Self) -> Self {
        Self {
            takes_below: self.takes_below.max(other.takes_below),
            takes_from: self.takes_from.min(other.takes_from),
            rises_from: self.rises_from.zip(other.rises_from).map(|(own, theirs)| own.min(theirs)),
        }
    }

    /// Whether one of these moves may take a piece of `term`, and of none that is further from the ones.
    pub fn may_begin_at(self, term: usize) -> bool {
        !(self.takes_below..self.takes_from).contains(&term)
    }
}

/// Why play ends for every n.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    /// By the argument above, with these weights on the first terms.
    Weights(Vec<i64>),
    /// By the theorem of the Bergman game's paper.
    Cited,
    /// No reason is known.
    Assumed,
}

impl Ending {
    /// What a theorem must take for granted.
    pub fn assumption(&self) -> Option<String> {
        match self {
            Self::Weights(_) => None,
            Self::Cited => Some(format!("that play ends, as {BERGMAN_PAPER} proves")),
            Self::Assumed => Some("that play ends".into()),
        }
    }
}

impl GeneralRules {
    /// Removes the terms from the index `kept` up, as a black hole does.
    pub fn open_black_hole(&mut self, kept: usize) {
        self.has_black_hole = true;
        if self.terms.len() > kept {
            self.moves.retain(|played| played.needs().all(|need| need.term < kept));
            self.moves = truncated(std::mem::take(&mut self.moves), kept);
            self.terms.truncate(kept);
        }
        if self.unlisted.takes_from >= kept {
            self.unlisted = Unlisted::NONE;
        }
    }

    /// Whether the terms are labels of powers of φ, and so cannot be added up.
    pub fn has_labels(&self) -> bool {
        phi::exponent(self.terms[0]).is_some()
    }

    /// How the value that `played` gives compares with what it takes.
    fn gain(&self, played: &MoveVector) -> Ordering {
        value(&self.terms, &played.give).cmp(&value(&self.terms, &played.take))
    }

    /// Whether `ending` is a true reason. This takes no search.
    pub fn ends_by(&self, ending: &Ending) -> bool {
        let weights = match ending {
            Ending::Weights(weights) => weights,
            Ending::Cited => return self.has_labels(),
            Ending::Assumed => return true,
        };
        let leads_on = |played: &MoveVector| match (self.gain(played), played.changes().last()) {
            (Ordering::Less, _) => true,
            (Ordering::Equal, Some(top)) if top.term >= weights.len() => top.by > 0,
            (Ordering::Equal, Some(_)) => monovariant::drop(weights, played).is_ok(),
            _ => false,
        };
        self.unlisted.rises_from.is_some_and(|term| term >= weights.len()) && self.moves.iter().all(leads_on)
    }

    /// The best reason that is found.
    pub fn ending(&self) -> Ending {
        let mut candidates = self.weights().map(Ending::Weights).into_iter().chain([Ending::Cited]);
        candidates.find(|ending| self.ends_by(ending)).unwrap_or(Ending::Assumed)
    }

    /// Weights for the terms up to the last at which a move fails to rise.
    fn weights(&self) -> Option<Vec<i64>> {
        self.unlisted.rises_from?;
        let keeping_value = || self.moves.iter().filter(|played| self.gain(played).is_eq());
        let tops = keeping_value().filter_map(|played| played.changes().last());
        let Some(last) = tops.filter(|top| top.by < 0).map(|top| top.term).max() else { return Some(Vec::new()) };
        let among_them = keeping_value().filter(|played| played.changes().all(|change| change.term <= last));
        let moves = truncated(among_them.cloned().collect(), last + 1);
        if moves.len() > MAX_MOVES {
            return None;
        }
        monovariant::search(&moves, last + 1).ok()
    }

    /// `ending` as words that follow "play ends because", unless it is only assumed.
    pub fn reason_of(&self, ending: &Ending) -> Option<String> {
        let weights = match ending {
            Ending::Weights(weights) => weights,
            Ending::Cited => return Some(format!("{BERGMAN_PAPER} proves that it does")),
            Ending::Assumed => return None,
        };
        let loses = self.has_black_hole || self.moves.iter().any(|played| self.gain(played).is_lt());
        let mut words = format!(
            "each move {}raises the count of the largest term that it changes",
            if loses { "loses value or " } else { "" }
        );
        if !weights.is_empty() {
            let weighed = self.terms.iter().zip(weights);
            let list =
                Vec::from_iter(weighed.map(|(&term, weight)| format!("{} weighs {weight}", Position::term_name(term))));
            words += &format!(", or else changes only these terms and lowers their weight: {}", list.join(", "));
        }
        Some(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Game, Variant};

    fn rules_of(text: &str) -> GeneralRules {
        GeneralRules::new(&text.parse().or_else(|_| Game::from_rules(text)).unwrap(), 20).unwrap()
    }

    const FIBONACCI_TERMS: &str = "terms = [1, 2]\nrecurrence = [1, 1]\n";

    #[test]
    fn the_games_that_are_built_in_end_for_every_n() {
        for game in ["1,1", "7,3", "recurrence:1,0,0,1", "recurrence:2,1", "nonconstant"] {
            assert_eq!(rules_of(game).ending(), Ending::Weights(Vec::new()), "{game}");
        }
        assert!(matches!(rules_of("quilt").ending(), Ending::Weights(weights) if weights.len() == 5));
        assert!(!rules_of("quilt").ends_by(&Ending::Weights(Vec::new())));
        assert_eq!(rules_of("bergman").ending(), Ending::Cited);
        assert!(!rules_of("bergman").ends_by(&Ending::Weights(Vec::new())) && !rules_of("1,1").ends_by(&Ending::Cited));
        for hole in [4, 20] {
            let reason = Game::fibonacci().with_variant(Variant::BlackHole(hole)).why_play_ends().unwrap();
            assert!(reason.unwrap().contains("loses value"));
        }
    }

    #[test]
    fn a_pattern_ends_play_only_if_that_is_known_of_all_its_moves() {
        let ending = |rest: &str| rules_of(&format!("{FIBONACCI_TERMS}{rest}")).ending();
        assert_eq!(ending("moves = ['S[i] + S[i+1] -> S[i+2] for i >= 1']"), Ending::Weights(Vec::new()));
        assert_eq!(ending("carries = true"), Ending::Weights(Vec::new()));
        // These two do end, but the first 64 terms cannot show it.
        assert_eq!(ending("moves = ['S[i+2] -> S[i] + S[i+1] for i >= 1']"), Ending::Assumed);
        assert_eq!(ending("lossy = true\nmoves = ['2 S[i] -> S[i+1] for i >= 1']"), Ending::Assumed);
        // This one gains value from i = 101 on.
        let gaining = "terms = [1, 2, 4]\nrecurrence = [3, -3, 1]\nlossy = true\n\
            moves = ['S[i] + 100 S[1] -> S[i+1] for i >= 1']";
        assert_eq!(rules_of(gaining).ending(), Ending::Assumed);
    }

    #[test]
    fn play_is_not_taken_to_end_if_later_terms_may_fall() {
        let rules = |terms: &str, recurrence: &str| {
            let moves = "['2 S[i] -> S[1] + S[i-1] + S[i+1] for i >= 6']";
            rules_of(&format!("terms = [1, 2, 3, 5, {terms}]\nrecurrence = [{recurrence}]\nmoves = {moves}"))
        };
        // The terms fall from the 105th on.
        assert_eq!(rules("100, 199, 297", "3, -3, 1").ending(), Ending::Assumed);
        let carries = |rest: &str| rules_of(&format!("carries = true\n{rest}"));
        assert!(carries("terms = [1, 100, 198]\nrecurrence = [3, -3, 1]").unlisted.may_begin_at(0));
        assert_eq!(carries("terms = [1, 3]\nrecurrence = [3, -1]").ending(), Ending::Weights(Vec::new()));
    }

    #[test]
    fn a_move_that_is_not_listed_is_allowed_for() {
        let counting = "terms = [1, 2]\nrecurrence = [2, -1]\n";
        // The move of i = 5 is not listed, and takes the term with the index 4.
        let unlisted = rules_of(&format!("{counting}moves = ['S[i] + 60 S[1] -> S[i+60] for i >= 1']")).unlisted;
        assert!(unlisted.may_begin_at(4) && !unlisted.may_begin_at(3));
        assert!(rules_of(&format!("{counting}moves = ['i S[1] -> S[i] for i >= 2']")).unlisted.may_begin_at(0));
        assert!(rules_of("terms = [1, 2000000000]\ncarries = true").unlisted.may_begin_at(0));
        assert!(!rules_of("terms = [1, 3]\ncarries = true").unlisted.may_begin_at(1));
        // With c = 50 no move is in play at n = 20, but the first is listed.
        assert_eq!(rules_of("50,1").moves[0].take[0], 51);
    }
}
