//! What a sweep can carry in place of bits.

use fearless_simd::Level;

use super::cells::CellBlock;

/// A value for each position that follows from those of its children.
pub trait Fold: Send + Sync {
    /// It tells the sweeps of one job apart in a checkpoint.
    fn name(&self) -> String;

    /// The size of a cell: 2, or a multiple of 4.
    fn cell_bytes(&self) -> usize;

    /// How many cells a position has.
    fn planes(&self) -> usize {
        1
    }

    /// Into how many classes the positions are counted. With none, they are not.
    fn classes(&self) -> usize {
        0
    }

    /// Writes the planes of `block` to `own`, and counts its positions. A class has two counts in turn, so that
    /// neighbours need not wait for each other. Without the `vectors` of a CPU, it does all this as plainly as it can.
    fn solve(&self, block: CellBlock, own: &mut [u32], vectors: Option<Level>, counts: &mut [u64]);

    /// What the cells of a position stand for, if that is a number. Each is given as whole words.
    fn number(&self, _cells: &[u32]) -> u32 {
        0
    }

    /// What `shaders/sweep/cells.wgsl` must be told of it; none if it has no kernel on a GPU.
    fn shader(&self) -> Option<String> {
        None
    }
}
