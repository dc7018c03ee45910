//! A question about a game.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::error::refuse;
use crate::game::{Game, Position, Rules, Seating};
use crate::{Error, Result};

/// A way to search a game. All give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest that can answer.
    #[default]
    Auto,
    /// Expands the game graph and propagates values back over it. It answers every question.
    Graph,
    /// Holds one bit a position. It finds who wins a (c,k) game, standard or reversed, from its usual start.
    Sweep,
    /// The plain, slow solver that the others are tested against.
    Reference,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["auto", "graph", "sweep", "reference"][*self as usize])
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = |engine: &Self| engine.to_string().eq_ignore_ascii_case(text.trim());
        match [Self::Auto, Self::Graph, Self::Sweep, Self::Reference].into_iter().find(named) {
            Some(engine) => Ok(engine),
            None => refuse!("'{text}' is not an engine; write auto, graph, sweep or reference"),
        }
    }
}

/// A game, a start and a seating. Make one with [`Request::new`] or [`Request::from_position`], then set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// What is played.
    pub game: Game,
    /// Where play starts.
    pub start: Position,
    /// Who plays; by default two players.
    pub seating: Seating,
    /// The seat that moves first, from 1.
    pub to_move: usize,
    /// How to search.
    pub engine: Engine,
    /// For `solve`: also find the [`Stats`](crate::Stats).
    pub stats: bool,
    /// For `solve`: solve again by the most different route that fits, and fail if the two disagree. A table
    /// that is saved is read back and proved.
    pub double_check: bool,
    /// For `solve`: write the [`Table`](crate::Table) here.
    pub save: Option<PathBuf>,
}

impl Request {
    /// The game on `n`, from its usual start.
    pub fn new(game: Game, n: u64) -> Result<Self> {
        let start = game.start(n)?;
        Ok(Self::from_position(game, start))
    }

    /// The game from `start`.
    pub fn from_position(game: Game, start: Position) -> Self {
        let (seating, engine) = Default::default();
        Self { game, start, seating, to_move: 1, engine, stats: false, double_check: false, save: None }
    }

    /// Checks the request, and makes its rules.
    pub(crate) fn rules(&self) -> Result<Rules> {
        self.seating.seat(self.to_move)?;
        if self.game.is_misere() && self.seating.sides().len() > 2 {
            refuse!("misère play needs exactly two sides, and the seating {} has more", self.seating);
        }
        Rules::new(&self.game, &self.start)
    }

    /// The name of its files in a checkpoint.
    #[doc(hidden)]
    pub fn key(&self) -> String {
        format!("{}-{}", self.start.total(), self.seating)
    }
}
