//! A *walk* lists the words of a column, so that the inner loops need not know about rows.
//!
//! Columns whose values differ by a multiple of S3 begin alike, and so share a walk.

use std::ops::Range;

use super::sheet::Frame;
use super::square::Placement;
use crate::sweep::layout::Shape;

/// The most walks that are kept. With a greater S3, some are listed again and again.
const MOST_WALKS: usize = 32;
/// The most bytes of the kept walks, unless a single one has more.
const MOST_BYTES: usize = 1 << 22;

/// What settling needs to know about a word.
#[derive(Clone, Copy)]
pub struct Stop {
    pub place: u32,
    /// The value of its row, and its index there.
    pub row: u32,
    pub word: u32,
    pub unused: u32,
    /// 1 if the word settled just before it is of its row, and else 0.
    pub carries: u32,
}

/// The start of a column, up to some row.
#[derive(Clone, Copy)]
struct ColumnPrefix {
    words: usize,
    guards: usize,
}

#[derive(Default)]
struct Walk {
    /// The value of the first row.
    first_row: usize,
    /// The place of each word, in the order of a block.
    places: Vec<u32>,
    /// By rising row and falling word. Standard play settles them in this order, and reversed play in the opposite.
    stops: Vec<Stop>,
    /// The places after a row that a column with another first row may have used: the next row is the first to have
    /// that word.
    guards: Vec<u32>,
    /// By the number of rows.
    extents: Vec<ColumnPrefix>,
}

/// The part of a walk that one column has.
#[derive(Clone, Copy)]
pub struct Course<'w> {
    pub column: usize,
    pub first_row: usize,
    pub placement: Placement<'w>,
    pub stops: &'w [Stop],
    pub guards: &'w [u32],
    /// By the number of rows, from none to all.
    extents: &'w [ColumnPrefix],
}

impl Course<'_> {
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.extents.len() - 1
    }

    /// The words of its last row.
    #[inline(always)]
    pub fn longest_row(&self) -> usize {
        self.stops_of(self.rows() - 1..self.rows()).len()
    }

    #[inline(always)]
    pub fn stops_of(&self, rows: Range<usize>) -> &[Stop] {
        &self.stops[self.extents[rows.start].words..self.extents[rows.end].words]
    }
}

impl Walk {
    fn bytes(shape: &Shape, n: usize) -> usize {
        const PER_WORD: usize = size_of::<u32>() + size_of::<Stop>();
        // These lists may have grown to twice what they hold.
        let guards = 2 * size_of::<u32>() * shape.row_words(n);
        let extents = 2 * size_of::<ColumnPrefix>() * (n / shape.s3 + 2);
        PER_WORD * shape.column_words[n] + guards + extents
    }

    #[cold]
    fn list(&mut self, shape: &Shape, frame: Frame, first_row: usize, rows: usize) {
        if self.first_row != first_row || self.extents.is_empty() {
            self.first_row = first_row;
            self.places.clear();
            self.stops.clear();
            self.guards.clear();
            self.extents.clear();
            self.extents.push(ColumnPrefix { words: 0, guards: 0 });
        }
        let all_words = shape.column_words[first_row + (rows - 1) * shape.s3];
        self.places.reserve_exact(all_words - self.places.len());
        self.stops.reserve_exact(all_words - self.stops.len());
        for index in self.extents.len() - 1..rows {
            let row = first_row + index * shape.s3;
            let words = shape.row_words(row);
            let place = |word: usize| frame.place(word, index);
            let unused_in_last = shape.unused_bits(row, words - 1);
            self.places.extend((0..words).map(place));
            self.stops.extend((0..words).rev().map(|word| Stop {
                place: place(word),
                row: row as u32,
                word: word as u32,
                unused: if word == words - 1 { unused_in_last } else { 0 },
                carries: (word != if shape.reversed { 0 } else { words - 1 }).into(),
            }));
            let greatest_at_index = (index + 1) * shape.s3 - 1;
            let most_words = shape.row_words(greatest_at_index).min(frame.words);
            self.guards.extend((words..most_words).map(place));
            self.extents.push(ColumnPrefix { words: self.places.len(), guards: self.guards.len() });
        }
    }
}

pub struct Walks {
    frame: Frame,
    kept: Vec<Walk>,
}

impl Walks {
    pub fn new(shape: &Shape, n: usize, frame: Frame) -> Self {
        Self { frame, kept: std::iter::repeat_with(Walk::default).take(Self::count(shape, n)).collect() }
    }

    fn count(shape: &Shape, n: usize) -> usize {
        (MOST_BYTES / Walk::bytes(shape, n)).clamp(1, MOST_WALKS.min(shape.s3))
    }

    /// The most that they can take, with columns of value up to n.
    pub fn bytes(shape: &Shape, n: usize) -> usize {
        Self::count(shape, n) * Walk::bytes(shape, n)
    }

    #[inline(always)]
    pub fn course(&mut self, shape: &Shape, column: usize) -> Course<'_> {
        let rows = (column as u32 / shape.s3 as u32) as usize + 1;
        let first_row = column - (rows - 1) * shape.s3;
        let index = if first_row < self.kept.len() { first_row } else { first_row % self.kept.len() };
        let walk = &mut self.kept[index];
        if walk.first_row != first_row || walk.extents.len() <= rows {
            walk.list(shape, self.frame, first_row, rows);
        }
        let ColumnPrefix { words, guards } = walk.extents[rows];
        Course {
            column,
            first_row,
            placement: Placement {
                start: shape.column_span(column).start,
                places: &walk.places[..words],
                is_descending: shape.reversed,
            },
            stops: &walk.stops[..words],
            guards: &walk.guards[..guards],
            extents: &walk.extents[..=rows],
        }
    }
}
