//! Solved games that are kept, so that many positions of one total cost one search.
//!
//! The first position of a total is solved from itself, which near the end of a game is far cheaper than the whole. For
//! a later one that does not follow from it, the whole game of that total is solved.

use std::collections::VecDeque;
use std::sync::Arc;

use super::engine::Engine;
use super::perfect_play::{oracle, shared_graph, small_graph};
use super::question::Question;
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::game::{Game, Seating};
use crate::strategy::{Oracle, Situation};

/// Beyond so many bytes, or half the memory, the games that were used longest ago are dropped.
const MOST_KEPT_BYTES: u64 = 1 << 30;

/// What the questions that can share a solution have in common.
#[derive(PartialEq)]
struct ShelfMark {
    game: Game,
    seating: Seating,
    engine: Engine,
    n: u64,
}

struct Shelved {
    mark: ShelfMark,
    oracle: Arc<Oracle>,
    /// Whether the whole game has been solved, or has been found too large.
    has_tried_whole: bool,
}

/// The game that was used last is at the back.
#[derive(Default)]
pub struct Shelf(VecDeque<Shelved>);

impl Shelf {
    /// The start of `question`.
    pub fn situation(&mut self, runner: Runner, question: &Question) -> Result<Situation> {
        loop {
            match self.find_or_solve(runner, question) {
                Err(Error::TooBig(_)) if !self.0.is_empty() => self.0.clear(),
                outcome => {
                    self.trim(MOST_KEPT_BYTES.min(runner.sizer(None).room() / 2));
                    return outcome;
                }
            }
        }
    }

    fn find_or_solve(&mut self, runner: Runner, question: &Question) -> Result<Situation> {
        let subject = &question.subject;
        let mark = ShelfMark {
            game: subject.game.clone(),
            seating: subject.seating.clone(),
            engine: question.engine,
            n: subject.rules.n,
        };
        let look_up = |oracle: &Arc<Oracle>| Situation::find(oracle, subject.rules.start.clone(), question.first_seat);
        let of_start = |oracle: &Arc<Oracle>| Situation::new(oracle, &subject.start, question.first_seat + 1);

        let Some(place) = self.0.iter().position(|shelved| shelved.mark == mark) else {
            let oracle = Arc::new(oracle(self.beside(runner), question)?);
            self.0.push_back(Shelved { mark, oracle: oracle.clone(), has_tried_whole: false });
            return of_start(&oracle);
        };
        let mut shelved = self.0.remove(place).expect("it was just found");
        if !shelved.has_tried_whole && look_up(&shelved.oracle)?.is_none() {
            shelved.has_tried_whole = true;
            let runner = Runner { held_bytes: self.bytes() + shelved.oracle.bytes(), ..runner };
            if let Some(whole) = shared_graph(runner, question)? {
                shelved.oracle = Arc::new(whole);
            }
        }
        let kept = shelved.oracle.clone();
        self.0.push_back(shelved);

        // A graph knows more than a table, so it is worth making one where that is quick.
        if kept.is_table()
            && let Some(small) = small_graph(self.beside(runner), question)?
        {
            return of_start(&Arc::new(small));
        }
        if let Some(situation) = look_up(&kept)? {
            return Ok(situation);
        }
        let own = Arc::new(oracle(self.beside(runner), question)?);
        if own.is_table() {
            self.0.back_mut().expect("it was just put back").oracle = own.clone();
        }
        of_start(&own)
    }

    fn bytes(&self) -> u64 {
        self.0.iter().map(|shelved| shelved.oracle.bytes()).sum()
    }

    fn beside<'a>(&self, runner: Runner<'a>) -> Runner<'a> {
        Runner { held_bytes: self.bytes(), ..runner }
    }

    fn trim(&mut self, most_bytes: u64) {
        while self.0.len() > 1 && self.bytes() > most_bytes {
            self.0.pop_front();
        }
    }
}
