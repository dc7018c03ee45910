//! From the lemmas of a SAT solver to the steps of a proof.
//!
//! A step is *forced* where all but one literal of a clause are false. Each lemma is replayed as a case: suppose that
//! all its literals are false, and take forced steps until a clause has no literal left. Once that happens outside any
//! case, the proof is read backward from there, and keeps only the steps and cases that it uses.

use batsat::Lit;

use super::formula::Formula;
use crate::error::{Error, Result};
use crate::proof::certificate::{Part, Reason};
use crate::run::Run;

/// What is kept of each variable, clause, literal and step of a case, with room for the lists to double.
const VARIABLE_BYTES: usize = 192;
const CLAUSE_BYTES: usize = 192;
const LITERAL_BYTES: usize = 8;
const STEP_BYTES: usize = 96;

struct Clause {
    /// Unless it is true, or about to force a step, its first two literals are not false.
    literals: Vec<Lit>,
    reason: Reason,
}

/// A literal that is true, and the index of the clause that forced it. One that is only supposed has none.
#[derive(Clone, Copy)]
struct Step {
    literal: Lit,
    clause: Option<usize>,
}

struct Case {
    /// How many steps were taken outside any case before it.
    steps_before: usize,
    /// What it supposes comes first.
    steps: Vec<Step>,
}

struct Replay {
    clauses: Vec<Clause>,
    /// By literal, the clauses that have it among their first two.
    watching: Vec<Vec<usize>>,
    /// By literal.
    is_true: Vec<bool>,
    steps: Vec<Step>,
    /// How many of the steps have forced all that they can.
    followed: usize,
    cases: Vec<Case>,
    /// By variable, whether a later step rests on it, while steps are read backward.
    is_needed: Vec<bool>,
}

/// The parts of a proof that `formula` contradicts `supposed`, by way of `lemmas`.
pub fn parts(formula: &Formula, supposed: Lit, lemmas: &[Vec<Lit>], run: &Run) -> Result<Vec<Part>> {
    let bytes_of = |clause: &[Lit]| CLAUSE_BYTES + LITERAL_BYTES * clause.len();
    let mut bytes = VARIABLE_BYTES * formula.variables() + lemmas.iter().map(|it| 2 * bytes_of(it)).sum::<usize>();
    let mut hold_more = |more: usize| {
        bytes += more;
        run.hold(formula.opening.bytes + bytes as u64)?;
        run.tick("writing out the proof", 0, None)
    };
    hold_more(0)?;
    let mut replay = Replay::new(formula.variables());
    formula.visit_clauses(|reason, literals| {
        replay.add(literals.to_vec(), reason);
        hold_more(bytes_of(literals))
    })?;
    replay.take(Step { literal: supposed, clause: None });

    let mut lemmas = lemmas.iter();
    loop {
        if let Some(last) = replay.follow() {
            return Ok(replay.used_parts(last, formula));
        }
        let Some(lemma) = lemmas.next() else {
            return Err(Error::Mismatch("the SAT solver's lemmas lead to no contradiction".into()));
        };
        hold_more(STEP_BYTES * replay.try_case(lemma))?;
    }
}

impl Replay {
    fn new(variables: usize) -> Self {
        Self {
            clauses: Vec::new(),
            watching: vec![Vec::new(); 2 * variables],
            is_true: vec![false; 2 * variables],
            steps: Vec::new(),
            followed: 0,
            cases: Vec::new(),
            is_needed: vec![false; variables],
        }
    }

    fn holds(&self, literal: Lit) -> bool {
        self.is_true[literal.idx() as usize]
    }

    fn take(&mut self, step: Step) {
        self.is_true[step.literal.idx() as usize] = true;
        self.steps.push(step);
    }

    /// None of `literals` may be known yet.
    fn add(&mut self, literals: Vec<Lit>, reason: Reason) {
        let index = self.clauses.len();
        if let [only] = literals[..] {
            self.take(Step { literal: only, clause: Some(index) });
        } else {
            for literal in &literals[..2] {
                self.watching[literal.idx() as usize].push(index);
            }
        }
        self.clauses.push(Clause { literals, reason });
    }

    /// Takes forced steps, until there are none or one contradicts an earlier one. It returns that one.
    fn follow(&mut self) -> Option<Step> {
        while let Some(step) = self.steps.get(self.followed) {
            let falsified = !step.literal;
            self.followed += 1;
            let mut contradiction = None;
            let mut watching = std::mem::take(&mut self.watching[falsified.idx() as usize]);
            watching.retain(|&index| {
                if contradiction.is_some() {
                    return true;
                }
                let Some(other) = self.forced_by(index, falsified) else { return false };
                let step = Step { literal: other, clause: Some(index) };
                if self.holds(!other) {
                    contradiction = Some(step);
                } else if !self.holds(other) {
                    self.take(step);
                }
                true
            });
            self.watching[falsified.idx() as usize] = watching;
            if contradiction.is_some() {
                return contradiction;
            }
        }
        None
    }

    /// The one literal that is left to the clause `index`, now that one of its first two is `falsified`. If it has a
    /// further literal that is not false, that takes the place of this one instead.
    fn forced_by(&mut self, index: usize, falsified: Lit) -> Option<Lit> {
        let literals = &mut self.clauses[index].literals;
        if literals[0] == falsified {
            literals.swap(0, 1);
        }
        let Some(open) = (2..literals.len()).find(|&place| !self.is_true[(!literals[place]).idx() as usize]) else {
            return Some(literals[0]);
        };
        literals.swap(1, open);
        self.watching[literals[1].idx() as usize].push(index);
        None
    }

    /// Supposes `lemma` false. If that ends in a contradiction it keeps the case, and returns the number of its steps.
    fn try_case(&mut self, lemma: &[Lit]) -> usize {
        if lemma.iter().any(|&literal| self.holds(literal)) {
            return 0;
        }
        let steps_before = self.steps.len();
        for &literal in lemma {
            if !self.holds(!literal) {
                self.take(Step { literal: !literal, clause: None });
            }
        }
        let contradiction = self.follow();
        let taken = self.steps.split_off(steps_before);
        self.followed = steps_before;
        for step in &taken {
            self.is_true[step.literal.idx() as usize] = false;
        }
        let Some(last) = contradiction else { return 0 };

        self.need_premises(last);
        let mut steps = Vec::from_iter(taken.into_iter().rev().filter(|&step| self.keeps(step)));
        steps.reverse();
        steps.sort_by_key(|step| step.clause.is_some());
        steps.push(last);
        let supposed = steps.iter().take_while(|step| step.clause.is_none());
        self.add(supposed.map(|step| !step.literal).collect(), Reason::Case(self.cases.len()));
        self.cases.push(Case { steps_before, steps });
        self.cases[self.cases.len() - 1].steps.len()
    }

    fn need_premises(&mut self, step: Step) {
        for literal in step.clause.map_or(&[][..], |index| &self.clauses[index].literals) {
            self.is_needed[literal.var().idx() as usize] = true;
        }
    }

    /// Whether a later step rests on `step`. If so, what that rests on is needed in its place.
    fn keeps(&mut self, step: Step) -> bool {
        let variable = step.literal.var().idx() as usize;
        let is_needed = self.is_needed[variable];
        if is_needed {
            self.need_premises(step);
        }
        self.is_needed[variable] = false;
        is_needed
    }

    /// The steps and cases on which the contradiction `last` rests.
    fn used_parts(mut self, last: Step, formula: &Formula) -> Vec<Part> {
        self.is_needed.fill(false);
        self.need_premises(last);
        let mut cases = std::mem::take(&mut self.cases);
        let mut is_used = vec![false; cases.len()];
        let mut backward = vec![vec![last]];
        self.use_cases_of(&[last], &mut is_used);
        for (place, step) in std::mem::take(&mut self.steps).into_iter().enumerate().rev() {
            while let Some(case) = cases.pop_if(|case| case.steps_before > place) {
                if is_used[cases.len()] {
                    case.steps.iter().for_each(|&step| self.need_premises(step));
                    self.use_cases_of(&case.steps, &mut is_used);
                    backward.push(case.steps);
                }
            }
            if step.clause.is_some() && self.keeps(step) {
                self.use_cases_of(&[step], &mut is_used);
                backward.push(vec![step]);
            }
        }

        let used_cases = Vec::from_iter((0..is_used.len()).filter(|&case| is_used[case]));
        let mut parts: Vec<Part> = Vec::new();
        for steps in backward.into_iter().rev() {
            let mut part = Part { suppose: Vec::new(), steps: Vec::new() };
            for Step { literal, clause } in steps {
                let fact = formula.fact(literal);
                match clause.map(|index| self.clauses[index].reason) {
                    None => part.suppose.push(fact),
                    Some(Reason::Case(case)) => {
                        part.steps.push((fact, Reason::Case(used_cases.partition_point(|&used| used < case))));
                    }
                    Some(rule) => part.steps.push((fact, rule)),
                }
            }
            match parts.last_mut() {
                Some(before) if before.suppose.is_empty() && part.suppose.is_empty() => before.steps.extend(part.steps),
                _ => parts.push(part),
            }
        }
        parts
    }

    fn use_cases_of(&self, steps: &[Step], is_used: &mut [bool]) {
        for index in steps.iter().filter_map(|step| step.clause) {
            if let Reason::Case(case) = self.clauses[index].reason {
                is_used[case] = true;
            }
        }
    }
}
