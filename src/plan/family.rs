//! Small questions that differ only in n, which one sweep answers together.

use std::time::Instant;

use super::engine::Engine;
use super::findings::Findings;
use super::follow::{moves_of, sweep_job};
use super::question::Question;
use super::route::{by_sweep, engine_for};
use super::runner::{Cost, Runner};
use super::solve::Answer;
use crate::error::{Error, Result};
use crate::game::size::GameSize;
use crate::graph::ContestOutcome;

/// More members fill the lanes no better.
const MOST_MEMBERS: usize = 24;
/// The most bits that a family solves. That takes under a second, during which nothing is shown or saved.
const MOST_BITS: f64 = 1e9;

/// Sorts [small](super::is_small) questions into families, by their indices, in the order of their first members.
/// A question that needs more than a plain sweep stays alone.
pub fn families(runner: Runner, questions: &[&Question]) -> Vec<Vec<usize>> {
    let bits = Vec::from_iter(questions.iter().map(|question| bits_of(question)));
    let mut families: Vec<Vec<usize>> = Vec::new();
    for (index, &question) in questions.iter().enumerate() {
        let takes_it = |family: &&mut Vec<usize>| {
            let last = questions[family[family.len() - 1]];
            family.len() < MOST_MEMBERS
                && follows(question, last)
                && family.iter().map(|&member| bits[member]).sum::<f64>() + bits[index] <= MOST_BITS
                && is_plain_sweep(runner, question)
                && is_plain_sweep(runner, last)
        };
        match families.iter_mut().rfind(takes_it) {
            Some(family) => family.push(index),
            None => families.push(vec![index]),
        }
    }
    families
}

/// The bits in all planes of all contests.
fn bits_of(question: &Question) -> f64 {
    let planes: usize = question.seating().contests().iter().map(|contest| contest.period).sum();
    question.positions.map_or(f64::INFINITY, |positions| positions * planes as f64)
}

fn is_plain_sweep(runner: Runner, question: &Question) -> bool {
    !question.wants.double_check && matches!(engine_for(runner.machine, question), Ok(Engine::Sweep))
}

/// Whether `question` is the same as `earlier` at a larger n, with the same terms.
fn follows(question: &Question, earlier: &Question) -> bool {
    question.seating() == earlier.seating()
        && question.rules().n > earlier.rules().n
        && question.rules().terms == earlier.rules().terms
        && question.subject.game == earlier.subject.game
}

/// Answers one of the [`families`], unless its members must go alone: if there is just one, or too little memory.
pub fn solve_family(runner: Runner, family: &[&Question]) -> Result<Option<Vec<Answer>>> {
    if family.len() == 1 {
        return Ok(None);
    }
    match sweep_together(runner, family) {
        Err(Error::TooBig(_)) => Ok(None),
        answers => answers,
    }
}

/// None if memory would force a slow order. The members share the time by their positions.
fn sweep_together(runner: Runner, family: &[&Question]) -> Result<Option<Vec<Answer>>> {
    let largest = family[family.len() - 1];
    let route = by_sweep(runner, largest, None)?;
    if route.memory_for_speed.is_some() {
        return Ok(None);
    }
    let began = Instant::now();
    let run = runner.run(None);
    let sizes: Vec<GameSize> = family.iter().map(|question| GameSize::of(question.rules())).collect::<Result<_>>()?;
    let job = sweep_job(runner, largest, route, sizes[sizes.len() - 1], &run)?;
    let members =
        Vec::from_iter(family.iter().zip(&sizes).map(|(question, size)| (question.rules(), size.positions.as_u64())));

    // By contest and member. A contest is played for all, once some member needs it.
    let mut totals = Vec::new();
    let mut found = Vec::new();
    for (member, question) in family.iter().enumerate() {
        let mut played = 0;
        let findings = Findings::of_contests(question, false, |contest| {
            if played == totals.len() {
                totals.push(job.solve_together(&members, contest, &run)?);
            }
            let own = totals[played][member];
            played += 1;
            Ok(ContestOutcome { start: own.start, set_bits: own.set_bits })
        })?;
        let moves = moves_of(question, sizes[member])?;
        found.push(Findings { positions: members[member].1, moves, terminal_positions: 1, ..findings });
    }

    let cost = Cost::since(began, &run, None);
    let positions: u64 = found.iter().map(|findings| findings.positions).sum();
    let answer = |findings: Findings| {
        let cost = cost.share(findings.positions as f64 / positions as f64);
        Answer::new(findings, largest.seating(), Engine::Sweep, cost)
    };
    Ok(Some(found.into_iter().map(answer).collect()))
}
