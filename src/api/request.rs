//! A question about a game.

use std::path::PathBuf;

use crate::error::{Result, refuse};
use crate::game::size::{GameSize, MAX_COUNTED};
use crate::game::{Counted, Game, Position, Seating, Variant};
use crate::plan::{self, Engine, OrderedQuestion, Question, Wishes};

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
    /// For `lengths` and `simulate`: the moves that make up the length of a game.
    pub counted: Counted,
}

/// The size of a game, by formula. The numbers are in decimal, since they may pass 2^128.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The positions that play can reach.
    pub positions: String,
    /// The legal moves, summed over those positions.
    pub moves: String,
}

impl Count {
    /// The largest n that is counted.
    pub const MAX_N: u64 = MAX_COUNTED;
}

impl Request {
    /// The game on `n`, from its usual start.
    pub fn new(game: Game, n: u64) -> Result<Self> {
        let start = game.start(n)?;
        Ok(Self::from_position(game, start))
    }

    /// The game from `start`.
    pub fn from_position(game: Game, start: Position) -> Self {
        Self {
            game,
            start,
            seating: Seating::default(),
            to_move: 1,
            engine: Engine::Auto,
            stats: false,
            double_check: false,
            save: None,
            counted: Counted::Moves,
        }
    }

    /// The terms in play, from 1 up. Counts of pieces come in this order.
    pub fn terms(&self) -> Result<Vec<u64>> {
        if let Some(question) = self.ordered_question()? {
            return Ok(question.rules.terms);
        }
        Ok(self.question()?.subject.rules.terms)
    }

    /// The positions and moves, if a formula gives them: in a game that is sure to reach every partition of n.
    /// An n over [`Count::MAX_N`] is an error.
    pub fn count(&self) -> Result<Option<Count>> {
        if let Some(OrderedQuestion { rules, .. }) = self.ordered_question()? {
            let game_size = rules.starts_from_ones().then(|| rules.size());
            return Ok(game_size.map(|game_size| Count {
                positions: game_size.positions.to_string(),
                moves: game_size.moves.to_string(),
            }));
        }
        let rules = self.question()?.subject.rules;
        if !rules.is_complete() && rules.n <= MAX_COUNTED {
            return Ok(None);
        }
        let game_size = GameSize::of(&rules)?;
        Ok(Some(Count { positions: game_size.positions.to_string(), moves: game_size.moves.to_string() }))
    }

    /// The positions of [`Request::count`] as a float, or `None` wherever that has no answer.
    pub fn approximate_positions(&self) -> Result<Option<f64>> {
        if let Some(OrderedQuestion { rules, .. }) = self.ordered_question()? {
            return Ok(rules.starts_from_ones().then(|| rules.size().approximate_positions()));
        }
        Ok(self.question()?.positions)
    }

    /// The name of its result in a checkpoint.
    #[doc(hidden)]
    pub fn key(&self) -> String {
        plan::key(&self.start, &self.seating)
    }

    /// The same request at another n.
    pub(crate) fn at(&self, n: u64) -> Result<Self> {
        Ok(Self { start: self.game.start(n)?, ..self.clone() })
    }

    /// As [`Request::question`], if the game is the ordered one.
    pub(crate) fn ordered_question(&self) -> Result<Option<OrderedQuestion>> {
        if self.game.variant() != Variant::Ordered {
            return Ok(None);
        }
        let question = OrderedQuestion::new(&self.game, &self.start, &self.seating, self.to_move)?;
        Ok(Some(OrderedQuestion { wants: self.wishes(), ..question }))
    }

    /// Checks the request, and makes its rules. It refuses the ordered game.
    pub(crate) fn question(&self) -> Result<Question> {
        let question = Question::new(&self.game, &self.start, &self.seating, self.to_move)?;
        if self.engine == Engine::Ordered {
            refuse!("the ordered engine answers only `variant = ordered`; leave out `engine`");
        }
        Ok(Question { wants: self.wishes(), ..question })
    }

    fn wishes(&self) -> Wishes {
        Wishes {
            engine: self.engine,
            counted: self.counted.clone(),
            stats: self.stats,
            table: self.save.is_some(),
            double_check: self.double_check,
        }
    }
}
