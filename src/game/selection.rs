//! Which positions of a game are to be listed.

use std::fmt;
use std::str::FromStr;

use strum::{Display, VariantArray, VariantNames};

use super::condition::{Condition, Quantity, Relation, term_named};
use super::phi;
use super::rules::Rules;
use crate::error::{Error, Result, choice, refuse};

/// Each condition is tested at every step of a walk.
const MOST_CONDITIONS: usize = 100;

/// A kind of position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum PositionKind {
    /// The side to move cannot force a win.
    Losing,
    /// The side to move can force a win.
    Winning,
    /// No move is left.
    Terminal,
}

impl FromStr for PositionKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choice(text, "a kind of position")
    }
}

/// The plane of two counts other than s1, written `s2,s3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    across: usize,
    up: usize,
}

/// Some positions of a game, and what is wanted of each. Start from `Selection::default()`, which is all of them, and
/// set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// All must hold, and there may be 100. The count of a term that is out of play is 0.
    pub conditions: Vec<Condition>,
    /// Keep one kind alone.
    pub only: Option<PositionKind>,
    /// Keep one plane. Its two counts are free, the others are as the conditions fix them or else 0, and s1 takes
    /// what is left of n.
    pub slice: Option<Slice>,
    /// Also find [`Entry::grundy`](crate::Entry::grundy), which takes the graph engine.
    pub grundy: bool,
    /// Also find [`Entry::moves_to_end`](crate::Entry::moves_to_end), which takes the graph engine.
    pub depth: bool,
    /// The counts that a condition such as `s4..=0` runs over, if they are more than the game has: in a list over
    /// several n, those of the largest.
    pub listed_counts: usize,
}

impl Slice {
    /// The index in [`Entry::counts`](crate::Entry::counts) of the first of its counts.
    pub fn across(self) -> usize {
        self.across
    }

    /// That of the second.
    pub fn up(self) -> usize {
        self.up
    }
}

impl FromStr for Slice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let terms: Vec<_> = text.to_lowercase().split(',').map(|name| term_named(name.trim())).collect();
        let [Some(across), Some(up)] = terms[..] else {
            refuse!("'{text}' is not a plane; name two counts, such as s2,s3");
        };
        if across == up {
            refuse!("'{text}' names one count twice; a plane needs two, such as s2,s3");
        }
        if across == 0 || up == 0 {
            refuse!("s1 cannot be an axis, since it takes what the other counts leave; name two others, such as s2,s3");
        }
        Ok(Self { across, up })
    }
}

impl fmt::Display for Slice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", Quantity::Count(self.across), Quantity::Count(self.up))
    }
}

impl Selection {
    /// Refuses a selection that a search of a game with these `terms` would.
    pub fn check_terms(&self, terms: &[u64]) -> Result<()> {
        self.written_out(terms).map(drop)
    }

    /// A note on a count that it names beyond those of these `terms`, which may be a slip.
    pub(crate) fn remark(&self, terms: &[u64]) -> Option<String> {
        let counts = self.listed_counts.max(terms.len());
        let named = self.conditions.iter().flat_map(Condition::named_terms);
        let axes = self.slice.iter().flat_map(|slice| [slice.across, slice.up]);
        let lacking = named.chain(axes).find(|&term| term >= counts)?;
        Some(format!("{} is always 0, since this game has only the counts s1 to s{counts}", Quantity::Count(lacking)))
    }

    pub(crate) fn wants_values(&self) -> bool {
        self.grundy || self.depth
    }

    /// All that it says of the counts of a position under `rules`, as conditions without `..`.
    pub(super) fn conditions_in(&self, rules: &Rules) -> Result<Vec<Condition>> {
        let mut conditions = self.written_out(&rules.terms)?;
        if self.slice.is_some() {
            conditions.push(Condition::new(Quantity::Total, Relation::Equal, rules.n));
        }
        if self.only == Some(PositionKind::Terminal) {
            conditions.extend(bounds_at_an_end(rules));
        }
        Ok(conditions)
    }

    /// Its conditions, with those that keep the other counts of a slice at 0.
    fn written_out(&self, terms: &[u64]) -> Result<Vec<Condition>> {
        if self.conditions.len() > MOST_CONDITIONS {
            refuse!("`where` may have at most {MOST_CONDITIONS} conditions, not {}", self.conditions.len());
        }
        let counts = self.listed_counts.max(terms.len());
        let mut conditions: Vec<_> = self.conditions.iter().flat_map(|given| given.written_out(counts)).collect();
        let Some(slice) = self.slice else { return Ok(conditions) };
        if terms.iter().any(|&term| phi::exponent(term).is_some()) {
            refuse!("the Bergman game has no planes, since its smallest term cannot take what the others leave of n");
        }
        for term in (1..terms.len()).filter(|term| ![slice.across, slice.up].contains(term)) {
            if conditions.iter().any(|condition| condition.fixes(term)) {
                continue;
            }
            let count = Quantity::Count(term);
            if let Some(loose) = conditions.iter().find(|condition| condition.named_terms().any(|named| named == term))
            {
                refuse!(
                    "the plane {slice} needs one value of {count}, and {loose} gives none; write such as {count}=1"
                );
            }
            conditions.push(Condition::new(count, Relation::Equal, 0));
        }
        Ok(conditions)
    }
}

/// Where no move is left, each move that takes only one term lacks the pieces. That rules out nearly all positions.
fn bounds_at_an_end(rules: &Rules) -> Vec<Condition> {
    let mut bounds = Vec::new();
    for played in &rules.moves {
        if let [need] = Vec::from_iter(played.needs())[..] {
            bounds.push(Condition::new(Quantity::Count(need.term), Relation::Below, need.count.into()));
        }
    }
    bounds
}
