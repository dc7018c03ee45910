//! From the sweep's layout to the order of partition rank, in which tables are stored.

use super::{Board, Group};
use crate::Result;
use crate::game::rank::Ranking;

/// Calls `emit(seat, offset, bits)` with runs of G(seat) that cover the `len` positions from rank `first` on.
/// `read(group, word, words)` supplies part of a group.
pub fn unpack(
    board: &Board,
    ranking: &Ranking,
    (first, len): (u64, usize),
    mut read: impl FnMut(Group, usize, &mut [u32]) -> Result<()>,
    mut emit: impl FnMut(usize, usize, u64),
) -> Result<()> {
    let (shape, planes) = (&board.geometry.shape, board.planes);
    // The counts j of a word that leave each remainder.
    let every: Vec<u32> = (0..planes).map(|phase| (phase..32).step_by(planes).map(|j| 1 << j).sum()).collect();
    let (mut counts, mut words) = (ranking.unrank(first), Vec::new());
    // Back to the first position of the block, where the low terms are all ones.
    let r = board.locate(&counts).group.r;
    counts.iter_mut().take(shape.low).enumerate().for_each(|(i, count)| *count = if i == 0 { r as u32 } else { 0 });
    let mut at = ranking.rank(&counts) as i64 - first as i64;
    loop {
        let spot = board.locate(&counts);
        words.resize(board.block_words(spot.group), 0);
        read(spot.group, spot.block * words.len(), &mut words)?;
        for column in (0..=spot.group.r).rev().step_by(shape.s4) {
            for row in (0..=column).rev().step_by(shape.s3) {
                let (start, positions) =
                    (shape.column_start(column) + shape.rows[row].start, (row / shape.s2 + 1) as i64);
                let wanted = (-at).max(0)..positions.min(len as i64 - at);
                for w in if wanted.is_empty() { 0..0 } else { wanted.start / 32..(wanted.end + 31) / 32 } {
                    let (low, high) = (wanted.start.max(32 * w), wanted.end.min(32 * w + 32));
                    for seat in 0..planes {
                        let part = |phase: usize| {
                            let word = words[board.plane(seat, 32 * w as usize + phase) * (words.len() / planes)
                                + start
                                + w as usize];
                            every[phase] & if shape.reversed { word } else { word.reverse_bits() }
                        };
                        let bits = u64::from((0..planes).map(part).sum::<u32>()) >> (low - 32 * w);
                        emit(seat, (at + low) as usize, bits & ((1 << (high - low)) - 1));
                    }
                }
                at += positions;
            }
        }
        if at >= len as i64 || !ranking.advance(&mut counts, shape.low) {
            return Ok(());
        }
    }
}
