//! Ways to play with the same terms: their names, and what each does to the [`Rules`].
//!
//! The standard game comes first: the terms up to the start's total n, the moves among them, and weights that every
//! move lowers. A variant then edits those three lists. Last, the drop of every move is computed afresh from the edited
//! lists, so a mistake in an edit is refused and never searched.

use std::fmt;
use std::str::FromStr;

use super::completeness::Doubt;
use super::family::{Family, FamilyRules};
use super::general::GeneralRules;
use super::move_vector::{MoveVector, truncated, value};
use super::{Rules, monovariant};
use crate::error::{Error, Result, refuse};
use crate::game::notation::{Position, check_total, greedy};

pub const NOT_FOR_THE_ORDERED_GAME: &str = "the ordered game can only be solved, estimated, analysed, played, \
    simulated, and have its lengths counted; it has no tables, lists of positions, graphs, censuses or tests of a \
    strategy, so leave out `variant`";

/// A way to play a [`Game`](crate::Game).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variant {
    /// From n ones, one move a turn.
    #[default]
    Standard,
    /// From the decomposition of n, with every move played backwards.
    Reversed,
    /// A turn plays one move any number of times.
    Accelerated,
    /// A piece that would land on this term (counted from 1) or above is removed.
    BlackHole(u32),
    /// The pieces stand in a list, and a move takes two neighbours. Only the Fibonacci game has this variant.
    Ordered,
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("standard"),
            Self::Reversed => f.write_str("reversed"),
            Self::Accelerated => f.write_str("accelerated"),
            Self::Ordered => f.write_str("ordered"),
            Self::BlackHole(term) => write!(f, "black-hole:S{term}"),
        }
    }
}

impl FromStr for Variant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim().to_lowercase();
        if let Some(hole) = plain.strip_prefix("black-hole:") {
            if let Ok(number) = hole.parse::<u32>() {
                refuse!(
                    "'{text}' could mean term number {number} or the term of value {number}; \
                     write black-hole:S{number} for the first, or S and that term's number for the second"
                );
            }
            if let Some(number) = hole.strip_prefix('s')
                && let Ok(term) = number.parse()
            {
                return Ok(Self::BlackHole(term));
            }
        }
        match plain.as_str() {
            "standard" => Ok(Self::Standard),
            "reversed" => Ok(Self::Reversed),
            "accelerated" => Ok(Self::Accelerated),
            "ordered" => Ok(Self::Ordered),
            _ => refuse!("'{text}' is not a variant; write standard, reversed, accelerated, ordered or black-hole:S4"),
        }
    }
}

/// The position that play for `n` starts from, unless another is given.
pub fn usual_start(family: &Family, variant: Variant, n: u64) -> Result<Position> {
    check_total(n)?;
    match variant {
        Variant::Reversed => family.decomposition(n),
        Variant::Standard | Variant::Accelerated | Variant::BlackHole(_) | Variant::Ordered => family.ones(n),
    }
}

/// The rules from `start`, where the last mover wins.
pub fn normal_play(family: &Family, variant: Variant, start: &Position) -> Result<Rules> {
    let n = start.total();
    if *family == Family::Bergman && variant != Variant::Standard {
        refuse!("the Bergman game has no variant {variant}; leave out `variant`");
    }
    let mut lists = family.rules(n)?;
    match variant {
        Variant::Standard => {}
        Variant::Accelerated => check_no_last_resort(&lists.terms, &lists.moves, variant)?,
        Variant::Reversed => lists.reverse(n)?,
        Variant::BlackHole(hole) => lists.open_black_hole(hole, start)?,
        // Whatever can answer it has asked for its own rules, so this is all else.
        Variant::Ordered => refuse!("{NOT_FOR_THE_ORDERED_GAME}"),
    }
    let FamilyRules { terms, moves, weights, mut doubt } = lists;
    if n == 0 || *start != usual_start(family, variant, n)? {
        doubt.get_or_insert(Doubt::OtherStart);
    }
    let drops = moves.iter().map(|played| monovariant::drop(&weights, played)).collect::<Result<_>>()?;
    let rules = Rules {
        n,
        start: start.counts(&terms)?,
        terms,
        moves,
        drops,
        weights,
        reversed: variant == Variant::Reversed,
        accelerated: variant == Variant::Accelerated,
        misere: false,
        doubt,
    };
    rules.check_edge(&rules.start)?;
    Ok(rules)
}

/// The rules for every total from `n` up, or why more ones would make another game of it.
pub fn for_every_n(family: &Family, variant: Variant, n: u64) -> Result<GeneralRules> {
    let mut rules = family.general_rules(n)?;
    let obstacle = match variant {
        Variant::Reversed => "reversed play starts from the decomposition of n, which is another position at each n",
        Variant::Ordered => "in the ordered game more ones give more places to move",
        Variant::Standard | Variant::Accelerated | Variant::BlackHole(_) => {
            // What is wrong with the variant at every n is refused here.
            normal_play(family, variant, &family.ones(1)?)?;
            if let Variant::BlackHole(hole) = variant {
                rules.open_black_hole(hole as usize - 1);
            }
            if variant == Variant::Accelerated {
                check_no_last_resort(&rules.terms, &rules.moves, variant)?;
                rules.accelerated = true;
            }
            return Ok(rules);
        }
    };
    refuse!("a proof for every n needs an opening that more ones do not change, but {obstacle}; leave out `variant`")
}

/// No source says whether a last resort may be repeated, or taken back.
fn check_no_last_resort(terms: &[u64], moves: &[MoveVector], variant: Variant) -> Result<()> {
    if let Some(last_resort) = moves.iter().find(|played| played.is_last_resort) {
        let name = last_resort.name(terms);
        refuse!("these rules cannot be {variant}, since {name} is a last resort; leave out `variant`");
    }
    Ok(())
}

/// The edits that variants make.
impl FamilyRules {
    /// Turns every move around, and the weights with them.
    fn reverse(&mut self, n: u64) -> Result<()> {
        self.check_reversible(n)?;
        for played in &mut self.moves {
            std::mem::swap(&mut played.take, &mut played.give);
        }
        for weight in &mut self.weights {
            *weight = -*weight;
        }
        Ok(())
    }

    fn check_reversible(&self, n: u64) -> Result<()> {
        check_no_last_resort(&self.terms, &self.moves, Variant::Reversed)?;
        let terms = &self.terms;
        if self.moves.iter().any(|played| value(terms, &played.take) != value(terms, &played.give)) {
            refuse!(
                "rules that lose value cannot be reversed, since the total would grow without end; leave out `variant`"
            );
        }
        let decomposition = greedy(terms, n);
        if let Some(legal) = self.moves.iter().find(|played| played.finds_pieces(&decomposition)) {
            let name = legal.name(terms);
            refuse!(
                "these rules cannot be reversed: they do not end at the decomposition of {n}, which allows {name}; \
                 leave out `variant`"
            );
        }
        Ok(())
    }

    /// Removes the terms from number `hole` up. Moves that take one go too, and the others no longer give any.
    fn open_black_hole(&mut self, hole: u32, start: &Position) -> Result<()> {
        if hole < 2 {
            refuse!("the black hole must be on S2 or a later term, as in `variant = black-hole:S4`");
        }
        let kept = hole as usize - 1;
        let Some(&first_lost) = self.terms.get(kept) else {
            // No piece can grow that large, so the game is the standard one.
            return Ok(());
        };
        if let Some(heap) = start.heaps().find(|heap| heap.term >= first_lost) {
            refuse!("{} cannot be on the board: the black hole is on {first_lost}; move it with `variant`", heap.term);
        }
        self.moves.retain(|played| played.needs().all(|need| need.term < kept));
        monovariant::allow_loss(&mut self.weights, &self.terms, kept, &self.moves);
        self.moves = truncated(std::mem::take(&mut self.moves), kept);
        self.terms.truncate(kept);
        self.doubt = Some(Doubt::BlackHole);
        Ok(())
    }
}
