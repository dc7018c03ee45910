//! The moves of a game at one total, as a list for people.

use serde::{Serialize, Serializer};

use super::counted::gives_change;
use super::definition::Game;
use super::move_vector::MoveVector;
use super::named_move::Move;
use super::ordered::OrderedRules;
use super::rules::Rules;
use super::variant::Variant;
use crate::error::Result;

/// One of [`Game::moves_in_play`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MoveInPlay {
    /// What it takes and gives.
    #[serde(rename = "move")]
    pub played: Move,
    /// Whether it is a split and no combine, as [`Counted`](crate::Counted) tells them apart. A black hole can make one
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

fn of_pair(rules: &OrderedRules, pair: [u32; 2]) -> MoveInPlay {
    let [left, right] = pair;
    let is_swap = left > right;
    let is_split = rules.pair_move(left, right).is_some_and(|given| given.len() > 1);
    MoveInPlay { played: rules.named(pair), is_split: (!is_swap).then_some(is_split), is_last_resort: false }
}
