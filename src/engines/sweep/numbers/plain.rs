//! A fold as plainly as it can be put: one position and one move at a time. A GPU's work is checked against this, and
//! the tests hold the other kernels to it.

use super::folds::{Cell, NumberFold};
use crate::engines::sweep::layout::{CellBlock, ROW_MOVE};

pub fn solve<T: Cell>(fold: &NumberFold, block: CellBlock, own: &mut [T], counts: &mut [u64]) {
    let shape = &block.geometry.shape;
    let plane_cells = own.len() / fold.planes;
    let mut links = Vec::new();
    let mut cells = vec![T::ZERO; fold.planes];
    for column in block.columns() {
        block.link(column, fold.planes, plane_cells, &mut links);
        for row in block.rows(column) {
            let start = shape.column_cells(column).start + shape.row_cells(row).start;
            let len = shape.row_positions(row);
            for solved in 0..len {
                let j = if shape.reversed { solved } else { len - 1 - solved };
                let mut has_move = false;
                cells.fill(T::ZERO);
                let mut join = |played: usize, source: &[T], plane_cells: usize, at: usize| {
                    has_move = true;
                    for (plane, cell) in cells.iter_mut().enumerate() {
                        let mask = T::cut(fold.masks[played * fold.planes + plane]);
                        *cell = fold.quantity.join(*cell, source[plane * plane_cells + at] & mask);
                    }
                };
                if solved > 0 {
                    join(ROW_MOVE, own, plane_cells, if shape.reversed { start + j - 1 } else { start + j + 1 });
                }
                for link in &links {
                    let place =
                        |mut children: std::ops::Range<usize>| children.nth(j.checked_add_signed(link.s2_change)?);
                    if let Some(at) = link.row(shape, row).and_then(place) {
                        join(link.played, link.source.unwrap_or(own), link.plane_cells, at);
                    }
                }

                if has_move {
                    fold.settle(fold.quantity, &mut cells);
                } else {
                    cells.iter_mut().zip(&fold.end).for_each(|(cell, &end)| *cell = T::cut(end));
                }
                fold.count(fold.quantity, &cells, j, counts);
                for (plane, &cell) in cells.iter().enumerate() {
                    own[plane * plane_cells + start + j] = cell;
                }
            }
        }
    }
}
