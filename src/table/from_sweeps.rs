//! A table from the values that sweeps have left in their scratch files.

use super::block::Block;
use super::header::{Header, Subject};
use super::write::{self, OpenFile};
use crate::error::Result;
use crate::game::rank::Ranking;
use crate::run::Run;
use crate::sweep::SolvedGame;

/// `solved` has the values of each contest.
pub fn build(subject: &Subject, solved: &[SolvedGame], output: OpenFile, run: &Run) -> Result<()> {
    let ranking = Ranking::new(&subject.rules)?;
    let header = Header::new(subject, ranking.positions());
    write::write(output, &header, run, |number| {
        let mut block = Block::new(header.block_len(number), header.planes());
        for (game, planes) in solved.iter().zip(&header.contests) {
            let set = |seat, at, bits| block.set(planes.first + seat, at, bits);
            game.values(&ranking, header.positions_of(number), set)?;
        }
        Ok(block)
    })
}
