//! The three rules as clauses over some positions of an opening, and the SAT solver that tries them.
//!
//! A variable stands for a fact whose seats have the mover, and its negation for the fact about the other seats.

use std::collections::BTreeSet;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};

use super::opening::Opening;
use crate::error::{Error, Result};
use crate::game::{Seating, Side};
use crate::proof::certificate::{Fact, Reason};
use crate::run::Run;

/// What a solver takes for each variable, clause and literal, with room for its lists to double.
const VARIABLE_BYTES: usize = 256;
const CLAUSE_BYTES: usize = 96;
const LITERAL_BYTES: usize = 16;

/// The sets of seats that facts are about: each team, seen from each seat, and all the others.
pub struct Teams {
    seating: Seating,
    /// Those that have the mover, in rising order.
    sets: Vec<u32>,
    /// The pairs of a set and a larger one. Of two that say the same, one is left out.
    subsets: Vec<(u32, u32)>,
}

impl Teams {
    pub fn new(seating: &Seating, misere: bool) -> Self {
        let mut teams = Self { seating: seating.clone(), sets: Vec::new(), subsets: Vec::new() };
        let mut all = BTreeSet::new();
        for side in seating.sides() {
            let mut set = teams.seats_of(side);
            for _ in 0..seating.len() {
                all.extend([set, teams.others(set)]);
                set = teams.turned(set);
            }
        }
        teams.sets = all.iter().copied().filter(|set| set & 1 == 1).collect();
        for &smaller in &all {
            for &larger in &all {
                if !misere && smaller != larger && smaller & larger == smaller && smaller < teams.others(larger) {
                    teams.subsets.push((smaller, larger));
                }
            }
        }
        teams
    }

    pub fn facts_per_position(&self) -> usize {
        self.sets.len()
    }

    fn seats_of(&self, side: Side) -> u32 {
        self.seating.seats().iter().rev().fold(0, |set, &seated| 2 * set + u32::from(seated == side))
    }

    fn others(&self, set: u32) -> u32 {
        (1 << self.seating.len()) - 1 - set
    }

    /// `set` as the next seat sees it.
    fn turned(&self, set: u32) -> u32 {
        set / 2 + set % 2 * (1 << (self.seating.len() - 1))
    }
}

/// That `side` can force a win from the start, or that it cannot.
#[derive(Clone, Copy, PartialEq)]
pub struct Verdict {
    pub side: Side,
    pub wins: bool,
}

pub struct Formula<'a> {
    pub opening: &'a Opening,
    pub teams: &'a Teams,
    /// The positions that it may use, in rising order. The start is the first.
    pub positions: &'a [usize],
}

impl Formula<'_> {
    pub fn variables(&self) -> usize {
        self.positions.len() * self.teams.sets.len()
    }

    /// None if the position is not among those that it may use.
    fn literal(&self, fact: Fact) -> Option<Lit> {
        let has_mover = fact.seats & 1 == 1;
        let set = if has_mover { fact.seats } else { self.teams.others(fact.seats) };
        let set = self.teams.sets.binary_search(&set).expect("the sets are closed under turning");
        let is_whole = self.positions.len() == self.opening.nodes.len();
        let place = if is_whole { fact.position } else { self.positions.binary_search(&fact.position).ok()? };
        Some(Lit::new(Var::unsafe_from_idx((place * self.teams.sets.len() + set) as u32), has_mover))
    }

    pub fn fact(&self, literal: Lit) -> Fact {
        let variable = literal.var().idx() as usize;
        let set = self.teams.sets[variable % self.teams.sets.len()];
        let seats = if literal.sign() { set } else { self.teams.others(set) };
        Fact { position: self.positions[variable / self.teams.sets.len()], seats }
    }

    /// The literal that `verdict` says is false.
    pub fn denial(&self, verdict: Verdict) -> Lit {
        let wins =
            self.literal(Fact { position: 0, seats: self.teams.seats_of(verdict.side) }).expect("it has the start");
        if verdict.wins { !wins } else { wins }
    }

    /// Hands each clause to `visit`, and stops at its first error.
    pub fn visit_clauses(&self, mut visit: impl FnMut(Reason, &[Lit]) -> Result<()>) -> Result<()> {
        let own = |fact| self.literal(fact).expect("the position is its own");
        let mut some_move_wins = Vec::new();
        for &position in self.positions {
            let node = &self.opening.nodes[position];
            for &seats in &self.teams.sets {
                let fact = Fact { position, seats };
                let wins = own(fact);
                some_move_wins.clear();
                some_move_wins.push(!wins);
                for child in node.children.iter().map(|&child| child as usize) {
                    let seats = if self.opening.begins_turn(child) { self.teams.turned(seats) } else { seats };
                    if let Some(wins_after) = self.literal(Fact { position: child, seats }) {
                        visit(Reason::Move(fact, child), &[!wins_after, wins])?;
                        some_move_wins.push(wins_after);
                    }
                }
                if node.is_closed && some_move_wins.len() > node.children.len() {
                    visit(Reason::Closed(fact), &some_move_wins)?;
                }
            }
            for &(seats, larger) in &self.teams.subsets {
                let fact = Fact { position, seats };
                visit(Reason::Subset(fact, larger), &[!own(fact), own(Fact { position, seats: larger })])?;
            }
        }
        Ok(())
    }
}

/// Keeps a solver within its memory and its effort, and stops it when the user does.
struct Watch<'a> {
    run: &'a Run<'a>,
    stage: String,
    bytes: u64,
    conflicts: u64,
    most_conflicts: u64,
    /// The clauses that it has learnt, if they are wanted.
    lemmas: Option<Vec<Vec<Lit>>>,
    error: Option<Error>,
}

impl Watch<'_> {
    fn count(&mut self, clause: &[Lit]) -> Result<()> {
        self.bytes += (CLAUSE_BYTES + LITERAL_BYTES * clause.len()) as u64;
        self.run.hold(self.bytes)?;
        self.run.tick(&self.stage, self.conflicts, None)
    }
}

impl Callbacks for Watch<'_> {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if !matches!(kind, ClauseKind::Learnt) {
            return;
        }
        self.conflicts += 1;
        if let Some(lemmas) = &mut self.lemmas {
            lemmas.push(clause.to_vec());
        }
        if let Err(error) = self.count(clause) {
            self.error = Some(error);
        }
    }

    fn stop(&self) -> bool {
        self.error.is_some() || self.conflicts > self.most_conflicts || self.run.observer.cancelled()
    }
}

/// A SAT solver that holds a formula.
pub struct Sat<'a>(Solver<Watch<'a>>);

impl<'a> Sat<'a> {
    /// It gives up after `most_conflicts`. A `seed` other than 0 shuffles the order in which it tries facts.
    pub fn new(formula: &Formula, seed: u32, most_conflicts: u64, run: &'a Run<'a>) -> Result<Self> {
        let stage = format!("seeking a proof from n = {}", formula.opening.total);
        let bytes = formula.opening.bytes + (VARIABLE_BYTES * formula.variables()) as u64;
        run.hold(bytes)?;
        let watch = Watch { run, stage, bytes, conflicts: 0, most_conflicts, lemmas: None, error: None };
        let usual = SolverOpts::default();
        let options =
            SolverOpts { rnd_init_act: seed > 0, random_seed: usual.random_seed + 7919.0 * f64::from(seed), ..usual };
        let mut solver = Solver::new(options, watch);
        solver.var_of_int(formula.variables() as u32 - 1);
        let mut literals = Vec::new();
        formula.visit_clauses(|_, clause| {
            clause.clone_into(&mut literals);
            solver.add_clause_reuse(&mut literals);
            solver.cb_mut().count(clause)
        })?;
        Ok(Self(solver))
    }

    /// Whether the clauses contradict `supposed`. None if it gives up.
    pub fn refutes(&mut self, supposed: &[Lit]) -> Result<Option<bool>> {
        let answer = self.0.solve_limited(supposed);
        let watch = self.0.cb_mut();
        match watch.error.take() {
            Some(error) => Err(error),
            None if watch.run.observer.cancelled() => Err(Error::Cancelled),
            None => Ok((answer != lbool::UNDEF).then_some(answer == lbool::FALSE)),
        }
    }

    /// If the clauses contradict `supposed`: clauses that lead there, each by forced steps from those before.
    pub fn lemmas_against(mut self, supposed: Lit) -> Result<Option<Vec<Vec<Lit>>>> {
        self.0.cb_mut().lemmas = Some(Vec::new());
        self.0.add_clause_reuse(&mut vec![supposed]);
        if self.refutes(&[])? != Some(true) {
            return Ok(None);
        }
        Ok(self.0.cb_mut().lemmas.take())
    }
}
