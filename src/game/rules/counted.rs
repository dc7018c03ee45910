//! Kinds of move: which count toward the length of a game, and the list of those in play.

use serde::{Serialize, Serializer};
use strum::Display;

use crate::error::{Result, refuse};
use crate::game::notation::MAX_TOTAL;
use crate::game::notation::moves::taken_total;
use crate::game::{Game, Move, MoveVector, OrderedRules, Rules, Variant};

/// The refusal of an unknown move names so many real ones of about its size.
const MOVES_SUGGESTED: usize = 3;

pub const ONLY_MOVES_WHEN_ORDERED: &str = "in the ordered game all moves count; leave out `count`";

/// The moves that make up the length of a game. In accelerated play a turn counts once, however often it repeats its
/// move. It prints as [`Counted::parse`] reads it.
///
/// A move is a combine or a split by what it does in standard play. It keeps its kind when it is reversed, and when a
/// black hole takes what it gives. Where that makes a split and a combine the same move, neither kind can be counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Counted {
    /// All of them.
    #[default]
    Moves,
    /// The moves that give more than one piece. Value that a move loses counts as a piece.
    Splits,
    /// All others.
    Combines,
    /// One move of the game. Where n is too small for it, it is played 0 times.
    #[strum(transparent)]
    Only(Move),
}

impl Counted {
    /// Reads `moves`, `splits`, `combines`, or a move of `game` as [`Move::find`] reads it.
    ///
    /// ```
    /// use zeckon::{Counted, Game};
    ///
    /// assert_eq!(Counted::parse("2 + 2", &Game::fibonacci())?.to_string(), "2+2->1+3");
    /// # Ok::<(), zeckon::Error>(())
    /// ```
    pub fn parse(text: &str, game: &Game) -> Result<Self> {
        for kind in [Self::Moves, Self::Splits, Self::Combines] {
            if kind.to_string().eq_ignore_ascii_case(text.trim()) {
                return Ok(kind);
            }
        }
        if game.variant() == Variant::Ordered {
            refuse!("{ONLY_MOVES_WHEN_ORDERED}");
        }
        let Some(total @ 1..=MAX_TOTAL) = taken_total(text) else {
            refuse!(
                "'{text}' cannot be counted; write moves, splits, combines, or one move such as '2+2->1+3', \
                 with ->0 if it gives nothing"
            )
        };
        // A move is in play as soon as the total can pay for what it takes.
        let rules = Rules::at(game, total)?;
        let in_play: Vec<Move> = rules.moves.iter().map(|played| played.named(&rules.terms, 1)).collect();
        let named: Vec<&Move> = in_play.iter().filter(|&candidate| Move::find(text, [candidate]).is_ok()).collect();
        match named[..] {
            [only] => Ok(Self::Only(only.clone())),
            [] if in_play.is_empty() => refuse!("'{text}' is not a move of this game"),
            [] => {
                let nearest = &in_play[in_play.len().saturating_sub(MOVES_SUGGESTED)..];
                let names: Vec<String> = nearest.iter().map(Move::to_string).collect();
                refuse!("'{text}' is not a move of this game; its moves include {}", names.join(", "))
            }
            [one, other, ..] => refuse!("'{text}' could be '{one}' or '{other}'; write one of those"),
        }
    }
}

/// [`Counted`] as an engine reads it: a flag for each of [`Rules::moves`].
#[derive(Clone, Debug)]
pub struct CountedMoves(Vec<bool>);

impl CountedMoves {
    pub fn all(rules: &Rules) -> Self {
        Self(vec![true; rules.moves.len()])
    }

    /// For `rules` that are those of `game`.
    pub fn new(counted: &Counted, game: &Game, rules: &Rules) -> Result<Self> {
        Ok(match counted {
            Counted::Moves => Self::all(rules),
            Counted::Splits => Self(splits(game, rules)?),
            Counted::Combines => Self(splits(game, rules)?.into_iter().map(|is_split| !is_split).collect()),
            Counted::Only(only) => {
                // The move may have been taken from another game.
                Counted::parse(&only.to_string(), game)?;
                Self(rules.moves.iter().map(|played| played.named(&rules.terms, 1) == *only).collect())
            }
        })
    }

    /// What the move with this index adds to the length: 1 or 0.
    #[inline(always)]
    pub fn of(&self, played: usize) -> u32 {
        self.0[played].into()
    }

    pub fn is_all(&self) -> bool {
        !self.0.contains(&false)
    }
}

/// For each move, whether it comes from a split of the standard game.
fn splits(game: &Game, rules: &Rules) -> Result<Vec<bool>> {
    let standard = Rules::at(&game.clone().with_variant(Variant::Standard), rules.n.max(1))?;
    let is_split = |played: &MoveVector| {
        let Some(is_split) = gives_change(played, rules, &standard) else {
            let name = played.name(&rules.terms);
            refuse!("with this black hole, '{name}' is both a split and a combine; let `count` be all moves, or one")
        };
        Ok(is_split)
    };
    rules.moves.iter().map(is_split).collect()
}

/// Whether a move of `rules` comes from a split of the `standard` game; `None` if it comes from a combine too.
fn gives_change(played: &MoveVector, rules: &Rules, standard: &Rules) -> Option<bool> {
    let (take, give) = if rules.reversed { (&played.give, &played.take) } else { (&played.take, &played.give) };
    // A black hole has cut off the larger terms, and left out the moves that take any.
    let is_its_origin = |origin: &&MoveVector| {
        let takes_no_more = origin.needs().all(|need| need.term < take.len());
        origin.take.starts_with(take) && takes_no_more && origin.give.starts_with(give)
    };
    let is_split = |origin: &MoveVector| {
        if standard.has_labels() { origin.is_split() } else { origin.is_split_on(&standard.terms) }
    };
    let mut kinds = standard.moves.iter().filter(is_its_origin).map(is_split);
    let kind = kinds.next().expect("a variant makes no new moves");
    kinds.all(|other| other == kind).then_some(kind)
}

/// One of [`Game::moves_in_play`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MoveInPlay {
    /// What it takes and gives.
    #[serde(rename = "move")]
    pub played: Move,
    /// Whether it is a split and no combine, as [`Counted`] tells them apart. A black hole can make one
    /// move of two, and so leave that open; and a swap of the ordered game is neither.
    #[serde(rename = "kind", serialize_with = "as_kind")]
    pub is_split: Option<bool>,
    /// Whether it is a last resort: legal only where no ordinary move is.
    #[serde(rename = "last_resort")]
    pub is_last_resort: bool,
}

fn as_kind<S: Serializer>(is_split: &Option<bool>, serializer: S) -> Result<S::Ok, S::Error> {
    is_split.map(|is_split| if is_split { "split" } else { "combine" }).serialize(serializer)
}

impl Game {
    /// Every move that a total of `n` can pay for, by the largest term that it takes or gives.
    ///
    /// ```
    /// let moves = zeckon::Game::recurrence(&[2, 1])?.moves_in_play(9)?;
    /// let names: Vec<String> = moves.iter().map(|rule| rule.played.to_string()).collect();
    /// assert_eq!(names, ["1+1+1->3", "1+3+3->7", "3+3+3->1+1+7"]);
    /// # Ok::<(), zeckon::Error>(())
    /// ```
    pub fn moves_in_play(&self, n: u64) -> Result<Vec<MoveInPlay>> {
        if self.variant() == Variant::Ordered {
            let rules = OrderedRules::new(self, &self.start(n)?)?;
            return Ok(rules.pairs().into_iter().map(|pair| of_pair(&rules, pair)).collect());
        }
        let rules = Rules::at(self, n)?;
        let standard = Rules::at(&self.clone().with_variant(Variant::Standard), n)?;
        let describe = |vector: &MoveVector| MoveInPlay {
            played: vector.named(&rules.terms, 1),
            is_split: gives_change(vector, &rules, &standard),
            is_last_resort: vector.is_last_resort,
        };
        Ok(rules.moves.iter().filter(|vector| rules.can_hold(&vector.take)).map(describe).collect())
    }
}

fn of_pair(rules: &OrderedRules, pair @ [left, right]: [u32; 2]) -> MoveInPlay {
    let is_swap = left > right;
    let is_split = rules.pair_move(left, right).is_some_and(|given| given.len() > 1);
    MoveInPlay { played: rules.named(pair), is_split: (!is_swap).then_some(is_split), is_last_resort: false }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_WAYS: &str = r#"
        terms = [1, 2]
        recurrence = [1, 1]
        lossy = true
        moves = ["2 S[2] -> S[1] + S[3]", "2 S[2] -> S[3]"]
    "#;

    fn counted_names(text: &str, game: &Game, n: u64) -> Vec<String> {
        let rules = Rules::at(game, n).unwrap();
        let counted = CountedMoves::new(&Counted::parse(text, game).unwrap(), game, &rules).unwrap();
        let chosen = (0..rules.moves.len()).filter(|&played| counted.of(played) == 1);
        chosen.map(|played| rules.moves[played].name(&rules.terms)).collect()
    }

    #[test]
    fn a_move_keeps_the_kind_that_it_has_in_standard_play() {
        let fibonacci = |variant| Game::fibonacci().with_variant(variant);
        assert_eq!(counted_names("splits", &fibonacci(Variant::Standard), 7), ["2+2->1+3", "3+3->1+5"]);
        assert_eq!(counted_names("Splits", &fibonacci(Variant::Reversed), 7), ["1+3->2+2", "1+5->3+3"]);
        assert_eq!(counted_names("splits", &fibonacci(Variant::BlackHole(4)), 7), ["2+2->1+3", "3+3->1"]);
        assert_eq!(counted_names("combines", &Game::tribonacci(), 6), ["1+1->2", "1+1+2->4", "2+2->4"]);
    }

    #[test]
    fn a_wrong_move_is_answered_with_right_ones() {
        let refusal = Counted::parse("2+2->1+3", &Game::fibonacci().with_variant(Variant::Reversed)).unwrap_err();
        assert!(refusal.to_string().contains("1+3->2+2"), "{refusal}");
    }

    #[test]
    fn a_move_is_named_whether_or_not_it_is_in_play() {
        let game = Game::fibonacci();
        assert_eq!(counted_names("8 5", &game, 13), ["5+8->13"]);
        assert!(counted_names("5+8->13", &game, 12).is_empty());
        for text in ["4+4", "2+2->4", "2+2 x2", "merges", "", "0"] {
            assert!(Counted::parse(text, &game).is_err(), "{text}");
        }
        let ambiguous = Counted::parse("2+2", &Game::from_rules(TWO_WAYS).unwrap()).unwrap_err().to_string();
        assert!(ambiguous.contains("could be"), "{ambiguous}");
    }
}
