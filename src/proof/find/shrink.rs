//! A small proof, from an opening that is known to have one.
//!
//! The first proof that a solver finds wanders. So the solver is given only the positions of that proof, again and
//! again while it finds one with fewer. If few are left, they are *thinned*: each is taken away in turn, the farthest
//! from the start first. The solver's order of facts is shuffled each time, and the smallest proof is kept.

use std::collections::BTreeSet;

use super::formula::{Formula, Sat, Teams, Verdict};
use super::opening::Opening;
use super::steps;
use crate::error::{Error, Result};
use crate::proof::certificate::{Claim, Fact, Part, Reason};
use crate::run::Run;

/// Nobody will read a proof with more variables, so its positions are not tried one by one.
const MOST_VARIABLES_TO_THIN: usize = 400;
/// Fresh starts, and then shuffles of the smallest proof, are each tried until their variables add up to this.
const VARIABLES_TO_TRY: usize = 2000;
const MOST_TRIES: usize = 16;
/// If so many fresh starts all come to the first one's positions, no more are made.
const STARTS_TO_AGREE: usize = 2;
/// A solver that needs more conflicts on part of the opening is given up.
const MOST_CONFLICTS: u64 = 200_000;

/// The claims of a certificate, about positions of the opening.
pub struct Draft {
    /// In rising order. Each but the start is a child of an earlier one.
    pub positions: Vec<usize>,
    pub claims: Vec<Claim>,
}

impl Draft {
    /// Smaller is better.
    fn size(&self) -> [usize; 3] {
        [self.positions.len(), self.suppositions(), self.parts().map(|part| part.steps.len()).sum()]
    }

    fn suppositions(&self) -> usize {
        self.parts().map(|part| part.suppose.len()).sum()
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.claims.iter().flat_map(|claim| &claim.parts)
    }

    /// Hands `visit` every index of a position in the claims.
    fn visit_positions(&mut self, mut visit: impl FnMut(&mut usize)) {
        for part in self.claims.iter_mut().flat_map(|claim| &mut claim.parts) {
            part.suppose.iter_mut().for_each(|fact| visit(&mut fact.position));
            for (fact, reason) in &mut part.steps {
                visit(&mut fact.position);
                if let Reason::Move(Fact { position, .. }, _)
                | Reason::Closed(Fact { position, .. })
                | Reason::Subset(Fact { position, .. }, _) = reason
                {
                    visit(position);
                }
                if let Reason::Move(_, child) = reason {
                    visit(child);
                }
            }
        }
    }

    /// The claims, with each position numbered by its place in the draft.
    pub fn renumbered_claims(mut self) -> Vec<Claim> {
        let positions = std::mem::take(&mut self.positions);
        self.visit_positions(|position| *position = positions.partition_point(|earlier| earlier < position));
        self.claims
    }
}

pub struct Shrinker<'a> {
    pub opening: Opening,
    pub teams: &'a Teams,
    pub verdicts: Vec<Verdict>,
    pub run: &'a Run<'a>,
    /// The number of attempts so far.
    pub seed: u32,
    /// The sets of positions that have been thinned. Fresh starts often come back to one.
    pub thinned: Vec<Vec<usize>>,
}

impl Shrinker<'_> {
    /// Any proof of the verdicts.
    pub fn first(&mut self) -> Result<Draft> {
        let found = self.attempt(&Vec::from_iter(0..self.opening.nodes.len()), u64::MAX)?;
        found.ok_or_else(|| Error::Mismatch("the SAT solver does not repeat its answer".into()))
    }

    pub fn smallest(&mut self) -> Result<Draft> {
        let tries = |positions: usize| (VARIABLES_TO_TRY / positions / self.teams.facts_per_position()).min(MOST_TRIES);
        let mut best = self.shrunk()?;
        for start in 0..tries(self.opening.nodes.len()) {
            if start == STARTS_TO_AGREE && self.thinned.len() == 1 {
                break;
            }
            best = std::cmp::min_by_key(best, self.shrunk()?, Draft::size);
        }
        // Shuffles are to save cases.
        for _ in 0..if best.suppositions() > 0 { tries(best.positions.len()) } else { 0 } {
            let positions = best.positions.clone();
            self.improve(&mut best, &positions)?;
        }
        Ok(best)
    }

    fn shrunk(&mut self) -> Result<Draft> {
        let mut draft = self.first()?;
        loop {
            let before = draft.positions.clone();
            self.improve(&mut draft, &before)?;
            // Another round is worth its time if this one took away more than a twentieth.
            if 20 * draft.positions.len() >= 19 * before.len() {
                break;
            }
        }
        let is_small = draft.positions.len() * self.teams.facts_per_position() <= MOST_VARIABLES_TO_THIN;
        if is_small && !self.thinned.contains(&draft.positions) {
            self.thinned.push(draft.positions.clone());
            let candidates = draft.positions[1..].to_vec();
            for left_out in candidates.into_iter().rev() {
                let rest = Vec::from_iter(draft.positions.iter().copied().filter(|&position| position != left_out));
                if rest.len() < draft.positions.len() {
                    self.improve(&mut draft, &rest)?;
                }
            }
        }
        Ok(draft)
    }

    /// Replaces `draft` with a proof among `positions`, if it finds a smaller one.
    fn improve(&mut self, draft: &mut Draft, positions: &[usize]) -> Result<()> {
        if let Some(found) = self.attempt(positions, MOST_CONFLICTS)?
            && found.size() < draft.size()
        {
            *draft = found;
        }
        Ok(())
    }

    fn attempt(&mut self, positions: &[usize], most_conflicts: u64) -> Result<Option<Draft>> {
        let formula = Formula { opening: &self.opening, teams: self.teams, positions };
        let seed = self.seed;
        self.seed += 1;
        let mut draft = Draft { positions: Vec::new(), claims: Vec::new() };
        for &verdict in &self.verdicts {
            let denial = formula.denial(verdict);
            let sat = Sat::new(&formula, seed, most_conflicts, self.run)?;
            let Some(lemmas) = sat.lemmas_against(denial)? else { return Ok(None) };
            let parts = steps::parts(&formula, denial, &lemmas, self.run)?;
            draft.claims.push(Claim { team: verdict.side.letter(), wins: verdict.wins, parts });
        }
        let mut used = BTreeSet::from([0]);
        draft.visit_positions(|position| _ = used.insert(*position));
        draft.positions = self.with_ways_to(used);
        Ok(Some(draft))
    }

    /// Adds the positions by which play reaches any that is no child of an earlier one.
    fn with_ways_to(&self, used: BTreeSet<usize>) -> Vec<usize> {
        let nodes = &self.opening.nodes;
        let mut kept = BTreeSet::new();
        let mut reached = BTreeSet::from([0]);
        for position in used {
            let mut way = vec![position];
            while !reached.contains(&way[way.len() - 1]) {
                way.push(nodes[way[way.len() - 1]].parent);
            }
            for position in way {
                kept.insert(position);
                reached
                    .extend(nodes[position].children.iter().map(|&child| child as usize).filter(|&it| it > position));
            }
        }
        Vec::from_iter(kept)
    }
}
