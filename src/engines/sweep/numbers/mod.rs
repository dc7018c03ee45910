//! Small integers in the sweep: Grundy values, lengths of play, and who wins in accelerated play.
//!
//! [`folds`] says how each follows from the children. [`plain`] applies that a position at a time, and [`rows`] with
//! vectors.

mod folds;
mod plain;
mod rows;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use fearless_simd::Level;

use self::folds::Cell;
use super::layout::{CellBlock, Fold, cells_of_mut};
use crate::gpu::{constant, constant_array};

pub use folds::{NumberFold, Quantity};

impl NumberFold {
    pub fn shared(&self) -> Arc<dyn Fold> {
        Arc::new(self.clone())
    }

    fn solve_as<T: Cell>(&self, block: CellBlock, own: &mut [T], vectors: Option<Level>, counts: &mut [u64]) {
        match vectors {
            Some(level) if !block.has_end => rows::solve(self, block, own, level, counts),
            _ => plain::solve(self, block, own, counts),
        }
    }
}

impl Fold for NumberFold {
    fn name(&self) -> String {
        match &self.contest {
            Some(contest) => format!("{}{}", self.quantity, contest.side),
            None => format!("{}{}", self.quantity, self.bits as usize * self.planes),
        }
    }

    fn cell_bytes(&self) -> usize {
        self.bits as usize / 8
    }

    fn planes(&self) -> usize {
        self.planes
    }

    fn classes(&self) -> usize {
        self.classes
    }

    fn solve(&self, block: CellBlock, own: &mut [u32], vectors: Option<Level>, counts: &mut [u64]) {
        match self.bits {
            16 => self.solve_as::<u16>(block, cells_of_mut(own), vectors, counts),
            _ => self.solve_as::<u32>(block, own, vectors, counts),
        }
    }

    fn number(&self, cells: &[u32]) -> u32 {
        match self.bits {
            16 => self.number_of(self.quantity, &Vec::from_iter(cells.iter().copied().map(u16::cut))),
            _ => self.number_of(self.quantity, cells),
        }
    }

    fn shader(&self) -> Option<String> {
        let (period, changes) = self.contest.as_ref().map_or((1, 0), |contest| (contest.period, contest.changes));
        let constants = [
            ("QUANTITY", self.quantity as usize),
            ("CELL_BITS", self.bits as usize),
            ("PERIOD", period),
            ("CHANGES", changes as usize),
            ("CLASSES", self.classes),
        ];
        let end = constant_array("end_cells", "u32", self.end.iter().map(|cell| format!("{cell}u")));
        let folds = include_str!("../../../../shaders/sweep/folds.wgsl");
        Some(constants.map(|(name, value)| constant(name, value)).concat() + &end + folds)
    }
}
