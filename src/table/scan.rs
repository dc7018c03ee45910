//! Every position of a table, in the table's order.

use super::block::Block;
use super::header::{ContestPlanes, Header};
use super::read::TableFile;
use crate::error::Result;
use crate::game::{Position, Rules};
use crate::run::Run;

/// The positions between two looks at the observer.
const REPORT_EVERY: usize = 1024;

/// One position of [`Solver::visit_positions`](crate::Solver::visit_positions). All but its counts is worked out only when asked
/// for, so a search for a few positions should test the counts first.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    counts: &'a [u32],
    rules: &'a Rules,
    block: &'a Block,
    at: usize,
    win: WinningBit,
}

/// Where the table says whether one seat's side wins with that seat to move.
#[derive(Clone, Copy)]
struct WinningBit {
    plane: usize,
    /// What the bit is where it does.
    value: u64,
}

impl WinningBit {
    fn of(header: &Header, seat: usize) -> Self {
        let side = header.subject.seating.side_of(seat);
        let is_in = |planes: &&ContestPlanes| planes.contest.side == side || planes.contest.rival == Some(side);
        let ContestPlanes { contest, first } = header.contests.iter().find(is_in).expect("every side has a contest");
        let wins_if_set = contest.winner(u32::MAX, seat) == Some(side);
        Self { plane: first + seat % contest.period, value: wins_if_set.into() }
    }
}

impl<'a> Entry<'a> {
    /// The count of each term in play, from the ones up.
    pub fn counts(&self) -> &'a [u32] {
        self.counts
    }

    /// The position that has those counts.
    pub fn position(&self) -> Position {
        self.rules.position(self.counts)
    }

    /// How many layers it lies below the start.
    pub fn layer(&self) -> u64 {
        self.rules.level(self.counts) as u64
    }

    /// Whether the side to move can force a win.
    pub fn mover_wins(&self) -> bool {
        self.block.get(self.win.plane, self.at, 1) == self.win.value
    }
}

/// Shows `visit` each position, with `seat` (from 0) to move.
pub fn scan(table: &TableFile, seat: usize, run: &Run, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<()> {
    let header = &table.header;
    let rules = header.rules();
    let win = WinningBit::of(header, seat);
    let mut counts = rules.ones();
    for number in 0..header.blocks() {
        let block = &table.block(number)?;
        for at in 0..block.len {
            if at % REPORT_EVERY == 0 {
                run.step("listing", header.positions_of(number).start + at as u64, Some(header.positions))?;
            }
            match &table.ranking {
                Some(ranking) => {
                    visit(Entry { counts: &counts, rules, block, at, win })?;
                    ranking.advance(&mut counts, 1);
                }
                None => {
                    let key = &block.keys[at * header.key_words()..][..header.key_words()];
                    visit(Entry { counts: key, rules, block, at, win })?;
                }
            }
        }
    }
    Ok(())
}
