//! One request over many n or seatings, in shards, with a checkpoint.

use std::path::PathBuf;
use std::time::Duration;

use super::totals::Totals;
use crate::error::{Result, refuse};
use crate::game::{Position, Seating};
use crate::solver::request::Request;
use crate::store::{Shard, name_for};

/// A long job: one request for each n and each seating. Make one with [`Series::new`], set fields, and hand it to
/// [`Solver::series`](crate::Solver::series) with a [`Query`](crate::Query).
///
/// ```
/// use zeckon::{Game, Options, Progression, Request, Series, SolveQuery, Solver, Totals};
///
/// let totals = Totals::new(vec![Progression::closed(2, 6, 1)?])?;
/// let series = Series::new(Request::new(Game::fibonacci(), 2)?, Some(totals));
/// let mut winners = Vec::new();
/// Solver::new(Options::default())?.series(&series, SolveQuery)?.run(|_, solution| {
///     winners.extend(solution.winner.map(|side| side.number()));
///     Ok(())
/// })?;
/// assert_eq!(winners, [1, 2, 2, 2, 2]);
/// # Ok::<(), zeckon::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Series {
    /// What all requests have in common. In the name of its table, `{n}` stands for n.
    pub request: Request,
    /// The values of n. Without them, there is only the start of [`Series::request`].
    pub totals: Option<Totals>,
    /// Each start is taken with each of these; if there are none, with the seating of [`Series::request`].
    pub seatings: Vec<Seating>,
    /// Answer only one of several parts of about equal work. The parts may share a checkpoint.
    pub shard: Option<Shard>,
    /// Save progress in this directory, and resume from it. It serves any n and seatings of one question.
    pub checkpoint: Option<PathBuf>,
    /// The time between saves; by default often enough, at under 5% of the run.
    pub checkpoint_every: Option<Duration>,
    /// The caller's own files. A directory that holds any others is not made a checkpoint.
    pub outputs: Vec<PathBuf>,
}

impl Series {
    /// `request` for each of `totals`, or alone.
    pub fn new(request: Request, totals: Option<Totals>) -> Self {
        Self {
            request,
            totals,
            seatings: Vec::new(),
            shard: None,
            checkpoint: None,
            checkpoint_every: None,
            outputs: Vec::new(),
        }
    }

    /// Whether it has no end.
    pub fn is_open(&self) -> bool {
        self.totals.as_ref().is_some_and(Totals::is_open)
    }

    /// About how many results this shard will have, if it has an end.
    pub fn expected_results(&self) -> Option<u64> {
        let starts = self.totals.as_ref().map_or(Some(1), Totals::len)?;
        let shards = self.shard.map_or(1, Shard::count) as u64;
        Some(starts.div_ceil(shards).saturating_mul(self.all_seatings().len() as u64))
    }

    /// Whether all its requests start at one position.
    pub fn has_one_start(&self) -> bool {
        self.totals.as_ref().is_none_or(|totals| totals.iter().nth(1).is_none())
    }

    /// Whether it is just one request.
    pub fn is_single(&self) -> bool {
        self.has_one_start() && self.seatings.len() <= 1
    }

    fn all_seatings(&self) -> &[Seating] {
        if self.seatings.is_empty() { std::slice::from_ref(&self.request.seating) } else { &self.seatings }
    }

    /// Refuses settings that do not go together.
    pub fn check(&self) -> Result<()> {
        for seating in &self.seatings {
            self.request.check_seating(seating)?;
        }
        if self.shard.is_some() && self.totals.is_none() {
            refuse!("`shard` splits a range of n, and `from` is one position");
        }
        let Some(table) = &self.request.save else { return Ok(()) };
        if self.seatings.len() > 1 {
            refuse!("`save` writes the table of one seating; name one");
        }
        if self.checkpoint.is_some() {
            refuse!("`save` needs every layer from one unbroken run; leave out `checkpoint`");
        }
        if !self.has_one_start() && name_for(table, 1) == *table {
            refuse!("with several n, the name after `save` needs {{n}}, as in 'table-{{n}}.zkt'");
        }
        Ok(())
    }

    /// The requests of this shard, in order.
    pub fn requests(&self) -> Result<impl Iterator<Item = Request>> {
        let game = &self.request.game;
        let starts: Box<dyn Iterator<Item = Position>> = match (&self.totals, self.shard) {
            (None, _) => Box::new(std::iter::once(self.request.start.clone())),
            (Some(totals), Some(shard)) if shard.count() > 1 => {
                Box::new(totals.shard(game, shard)?.map_while(|n| game.start(n).ok()))
            }
            (Some(totals), _) => Box::new(totals.iter().map_while(|n| game.start(n).ok())),
        };
        Ok(starts.flat_map(move |start| self.all_seatings().iter().map(move |seating| self.one(&start, seating))))
    }

    /// A number that tells its n and seatings from those of another series. It is the same for all its shards.
    pub(super) fn fingerprint(&self) -> u32 {
        let starts = self.totals.as_ref().map_or(self.request.start.to_string(), Totals::to_string);
        let seatings: Vec<String> = self.all_seatings().iter().map(Seating::to_string).collect();
        crc32fast::hash(format!("{starts};{}", seatings.join(",")).as_bytes())
    }

    /// The request that needs most: the largest n that this shard is sure to ask for, or 1 if it has none, with the
    /// costliest seating.
    pub fn largest(&self) -> Result<Request> {
        let game = &self.request.game;
        let mut start = self.request.start.clone();
        if let Some(totals) = &self.totals {
            // Every shard refuses an n that the game does not have.
            start = game.start(totals.largest())?;
            if let Some(shard) = self.shard.filter(|shard| shard.count() > 1) {
                start = game.start(totals.largest_in(game, shard)?.unwrap_or(1))?;
            }
        }
        let seating = self.all_seatings().iter().max_by_key(|seating| seating.widest_contest().period);
        Ok(self.one(&start, seating.expect("there is a seating")))
    }

    fn one(&self, start: &Position, seating: &Seating) -> Request {
        Request {
            start: start.clone(),
            seating: seating.clone(),
            save: self.request.save.as_deref().map(|table| name_for(table, start.total())),
            ..self.request.clone()
        }
    }
}
