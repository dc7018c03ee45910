//! A proof as boxes and lines, for a picture.

use std::collections::{BTreeMap, BTreeSet};

use super::certificate::{Claim, Fact, Reason};
use super::check::Proof;
use crate::game::{Move, with_superscripts};

/// The positions of a proof, and the moves that it uses. Each claim about a team has boxes of its own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diagram {
    /// The positions.
    pub boxes: Vec<DiagramBox>,
    /// The moves.
    pub links: Vec<DiagramLink>,
}

/// A position, and what the argument makes of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiagramBox {
    /// Such as `1ⁿ⁻⁴ 2²`. With more than two seats, the sets that win it follow, each after a bar.
    pub label: String,
    /// It is lower than that of each position with a move to it, unless play can cycle.
    pub row: usize,
    /// What follows from the supposition that is refuted.
    pub shade: Shade,
}

/// What an argument finds of a position, once it has supposed the opposite of its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shade {
    /// A set of seats with the mover wins it.
    Winning,
    /// Only sets without the mover are found to.
    Losing,
    /// It is decided only within a case, or is only passed on the way.
    Open,
    /// Some seats win it, and so do the others.
    Contradiction,
}

/// A move between two boxes, which go by their indices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DiagramLink {
    /// Where it is played.
    pub from: usize,
    /// Where it leads.
    pub to: usize,
    /// `None` for the end of an accelerated turn.
    pub played: Option<Move>,
    /// Whether the argument takes all the moves of that position.
    pub is_of_closed: bool,
}

impl Proof {
    /// The opening, coloured by the argument.
    pub fn diagram(&self) -> Diagram {
        let mut diagram = Diagram::default();
        for claim in &self.certificate.claims {
            self.add_claim(claim, &mut diagram);
        }
        // Each pass moves boxes below their parents. Without a cycle, a line has fewer moves than there are boxes.
        for _ in 0..diagram.boxes.len() {
            for link in &diagram.links {
                let below = diagram.boxes[link.from].row + 1;
                diagram.boxes[link.to].row = diagram.boxes[link.to].row.max(below);
            }
        }
        diagram
    }

    fn add_claim(&self, claim: &Claim, diagram: &mut Diagram) {
        // By position, the facts that hold outside any case.
        let mut facts = BTreeMap::from([(0, vec![self.denial(claim)])]);
        let mut moves = BTreeSet::new();
        let mut closed = BTreeSet::new();
        for part in &claim.parts {
            for &(fact, reason) in &part.steps {
                facts.entry(fact.position).or_default().extend(part.suppose.is_empty().then_some(fact));
                match reason {
                    Reason::Move(parent, child) => _ = moves.insert((parent.position, child)),
                    Reason::Closed(parent) => {
                        closed.insert(parent.position);
                        moves.extend(self.nodes[parent.position].links.iter().map(|link| (parent.position, link.to)));
                    }
                    Reason::Subset(..) | Reason::Case(_) => {}
                }
            }
        }
        for position in moves.iter().flat_map(|&(from, to)| [from, to]) {
            facts.entry(position).or_default();
        }

        let boxes = BTreeMap::from_iter(facts.keys().copied().zip(diagram.boxes.len()..));
        diagram.boxes.extend(facts.iter().map(|(&position, facts)| self.box_of(position, facts)));
        for (from, to) in moves {
            let played = self.move_between(from, to);
            let is_of_closed = closed.contains(&from);
            diagram.links.push(DiagramLink { from: boxes[&from], to: boxes[&to], played, is_of_closed });
        }
    }

    fn box_of(&self, position: usize, facts: &[Fact]) -> DiagramBox {
        let mut label = with_superscripts(&self.general(position));
        if let Some(played) = self.repeating(position) {
            label += &format!(" after {played}");
        }
        if !self.seating.is_two_players() {
            label.extend(facts.iter().map(|&fact| format!(" | {}", self.seat_numbers(fact).join(","))));
        }
        let shade = if facts.iter().any(|&fact| facts.contains(&self.opposite(fact))) {
            Shade::Contradiction
        } else if facts.iter().any(|fact| fact.seats & 1 == 1) {
            Shade::Winning
        } else if facts.is_empty() {
            Shade::Open
        } else {
            Shade::Losing
        };
        DiagramBox { label, row: 0, shade }
    }
}
