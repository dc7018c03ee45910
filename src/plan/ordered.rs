//! Questions about the ordered game. Its own engine says who of two players wins from n ones, and the reference solver
//! answers the rest.

use std::time::Instant;

use super::admission::{Certainty, shortage_in_words, too_big};
use super::double_check::{Agreement, compare};
use super::engine::Engine;
use super::findings::{Findings, Inquest};
use super::question::check_seating;
use super::runner::{Cost, Runner};
use super::solve::Answer;
use super::wishes::Wishes;
use crate::error::{Result, refuse};
use crate::game::{Counted, Game, ONLY_MOVES_WHEN_ORDERED, OrderedRules, Position, Seating};
use crate::lengths::{Lengths, Method};
use crate::ordered::{OrderedTable, table_bytes};
use crate::reference::{Reference, ReferenceTask};
use crate::run::{Need, Run};
use crate::simulate::{Lineup, Sampling, Strategy, sample_lists};
use crate::strategy::Oracle;

const WORK: &str = "the ordered game";

/// A request about the ordered game that has been checked. The fields are as in [`Question`](super::Question).
#[derive(Clone)]
pub struct OrderedQuestion {
    pub game: Game,
    pub rules: OrderedRules,
    pub seating: Seating,
    pub first_seat: usize,
    pub wants: Wishes,
}

/// What a question about the ordered game can take memory for.
#[derive(Clone, Copy, PartialEq)]
pub enum OrderedJob {
    Table,
    Reference(ReferenceTask),
}

const SOLVING: OrderedJob = OrderedJob::Reference(ReferenceTask::Solving);

impl OrderedJob {
    /// For a game from ones.
    pub fn need(self, rules: &OrderedRules) -> Need {
        match self {
            Self::Table => Need { host: table_bytes(rules.size().approximate_positions()), kernel: 0.0 },
            Self::Reference(task) => Reference::need_of_lists(rules, task),
        }
    }

    fn engine(self) -> Engine {
        if self == Self::Table { Engine::Ordered } else { Engine::Reference }
    }
}

impl OrderedQuestion {
    /// Who wins, by any engine, if seat `to_move` (from 1) moves first.
    pub fn new(game: &Game, start: &Position, seating: &Seating, to_move: usize) -> Result<Self> {
        check_seating(game, seating, to_move)?;
        Ok(Self {
            game: game.clone(),
            rules: OrderedRules::new(game, start)?,
            seating: seating.clone(),
            first_seat: seating.seat(to_move)?,
            wants: Wishes::default(),
        })
    }

    /// What keeps the game's own engine from finding the winner, if anything does.
    pub fn table_obstacle(&self) -> Option<&'static str> {
        if !self.seating.is_two_players() {
            Some("more than two seats")
        } else if !self.rules.starts_from_ones() {
            Some("`from`")
        } else {
            None
        }
    }

    /// Refuses what no job of this game can do.
    fn check(&self, runner: Runner) -> Result<()> {
        runner.require_cpu(WORK)?;
        runner.machine.require_alone(WORK)?;
        if self.wants.table {
            refuse!("the ordered game has no tables; leave out `save`");
        }
        if self.wants.counted != Counted::Moves {
            refuse!("{ONLY_MOVES_WHEN_ORDERED}");
        }
        if matches!(self.wants.engine, Engine::Graph | Engine::Sweep) {
            refuse!("the {} engine cannot answer the ordered game; leave out `engine`", self.wants.engine);
        }
        Ok(())
    }

    /// Refuses a game from ones that does not fit. Any other is stopped if it outgrows the limit.
    fn admit(&self, runner: Runner, job: OrderedJob) -> Result<()> {
        self.check(runner)?;
        let sizer = runner.sizer(None);
        if self.rules.starts_from_ones()
            && let Some(shortage) = sizer.shortage(job.need(&self.rules))
        {
            let fits =
                |n| Ok(sizer.shortage(job.need(&OrderedRules::new(&self.game, &self.game.start(n)?)?)).is_none());
            let reason = shortage_in_words(self.rules.n, shortage, Certainty::About);
            return Err(too_big(&reason, self.rules.n, fits));
        }
        Ok(())
    }

    /// As `admit`, for more than the winner, which only the reference solver finds.
    fn admit_reference(&self, runner: Runner, task: ReferenceTask) -> Result<()> {
        if self.wants.engine == Engine::Ordered {
            refuse!("the ordered engine finds only winners; leave out `engine`");
        }
        self.admit(runner, OrderedJob::Reference(task))
    }

    /// The job that finds the winner, and the one that checks it if that is wanted.
    fn solving_jobs(&self, runner: Runner) -> Result<(OrderedJob, Option<OrderedJob>)> {
        let obstacle = if self.wants.stats { Some("`stats`") } else { self.table_obstacle() };
        let first = match (self.wants.engine, obstacle) {
            (Engine::Ordered, Some(obstacle)) => {
                refuse!("the ordered engine cannot answer {obstacle}; use `engine = reference`")
            }
            (Engine::Reference, _) | (_, Some(_)) => SOLVING,
            _ => OrderedJob::Table,
        };
        if !self.wants.double_check {
            self.admit(runner, first)?;
            return Ok((first, None));
        }
        if let Some(obstacle) = self.table_obstacle() {
            refuse!("only the reference solver answers the ordered game with {obstacle}; leave out `double_check`");
        }
        // It needs the more of the two.
        self.admit(runner, SOLVING)?;
        Ok((first, Some(if first == SOLVING { OrderedJob::Table } else { SOLVING })))
    }

    pub fn admit_solve(&self, runner: Runner) -> Result<()> {
        self.solving_jobs(runner).map(drop)
    }

    pub fn solve(&self, runner: Runner) -> Result<Answer> {
        let (first, second) = self.solving_jobs(runner)?;
        let run = runner.run(None);
        let began = Instant::now();
        let findings = self.find(first, &run)?;
        let mut answer = Answer::new(findings, &self.seating, first.engine(), Cost::since(began, &run, None));
        if let Some(second) = second {
            let found_again = self.find(second, &runner.run(None))?;
            let first_route = format!("{} on cpu", first.engine());
            let route = format!("{} on cpu", second.engine());
            // The ordered engine takes its one end from the rules, but the reference solver counts them.
            let unchecked = compare(self.rules.n, (&first_route, &answer.findings), (&route, &found_again))?;
            answer.note(Agreement { route, unchecked });
        }
        Ok(answer)
    }

    fn find(&self, job: OrderedJob, run: &Run) -> Result<Findings> {
        if job != OrderedJob::Table {
            let inquest = Inquest {
                seating: &self.seating,
                first_seat: self.first_seat,
                wants_stats: self.wants.stats,
                wants_every_contest: false,
            };
            return inquest.ask_reference(&self.rules, run);
        }
        let table = OrderedTable::solve(&self.rules, run)?;
        let winning_seat = (self.first_seat + usize::from(table.is_lost(0))) % 2;
        Ok(Findings {
            winner: Some(self.seating.side_of(winning_seat)),
            positions: table.positions,
            moves: table.moves,
            terminal_positions: 1,
            set_bits: vec![table.losing_positions],
            stats: None,
        })
    }

    pub fn admit_lengths(&self, runner: Runner, method: Method) -> Result<()> {
        if method != Method::Exact {
            refuse!(
                "the lengths of the ordered game come from the reference solver, which has only `method = exact` and \
                 `measure = games`; simulate gives those of random play"
            );
        }
        self.admit_reference(runner, ReferenceTask::CountingGames)
    }

    pub fn lengths(&self, runner: Runner, method: Method) -> Result<(Lengths, Cost)> {
        self.admit_lengths(runner, method)?;
        let run = &runner.run(None);
        let began = Instant::now();
        let counts = Reference::explore(&self.rules, run)?.games_by_turns(run)?;
        Ok((Lengths::from_counts(counts, self.seating.len()), Cost::since(began, run, None)))
    }

    pub fn simulate(&self, runner: Runner, strategies: &[Strategy], sampling: Sampling) -> Result<(Lengths, Cost)> {
        self.check(runner)?;
        // This refuses all but random play.
        Lineup::new(&self.game, &self.seating, self.first_seat + 1, strategies)?;
        let run = &runner.run(None);
        let began = Instant::now();
        let counts = runner.machine.pool.install(|| sample_lists(&self.rules, sampling, run))?;
        Ok((Lengths::from_sample(counts, self.seating.len()), Cost::since(began, run, None)))
    }

    /// It knows the start, and all that follows it.
    pub fn oracle(&self, runner: Runner) -> Result<Oracle> {
        self.admit_reference(runner, ReferenceTask::Solving)?;
        Oracle::of_lists(&self.rules, &self.seating, &runner.run(None))
    }
}
