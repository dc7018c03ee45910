//! Fetches the children of the next span from memory while a thread works on the present one.
//!
//! A core takes about as long to fetch its children as to do all the rest, and can wait for only so many lines at once.
//! So the requests are listed in advance, and every stage makes a few of them now and then.

use std::ops::Range;

use super::line::CacheLine;
use super::links::SolvedBlocks;
use crate::prefetch::to_second_level;

/// The lines that are asked for together.
const PIECE: usize = 4;

#[derive(Default)]
pub struct Lookahead {
    /// The address of each piece's first line.
    pieces: Vec<usize>,
    done: usize,
}

impl Lookahead {
    /// About the most bytes for a list of so many `lines`.
    pub fn bytes(lines: usize) -> usize {
        2 * size_of::<usize>() * lines.div_ceil(PIECE)
    }

    /// Asks for all that is left, and forgets it.
    pub fn finish(&mut self) {
        self.pieces[self.done..].iter().for_each(fetch);
        self.pieces.clear();
        self.done = 0;
    }

    /// Lists these `lines` of every plane of the `children`.
    #[inline]
    pub fn list(&mut self, children: &[SolvedBlocks], planes: usize, lines: Range<usize>) {
        for child in children.iter().filter(|child| lines.start < child.plane_lines) {
            let pieces = (lines.end.min(child.plane_lines) - lines.start).div_ceil(PIECE);
            for plane in 0..planes {
                let first = child.plane(plane)[lines.start..].as_ptr();
                self.pieces.extend((0..pieces).map(|piece| first.wrapping_add(PIECE * piece).addr()));
            }
        }
    }

    /// Something to call so many `times`, which asks for the next piece each time.
    #[inline(always)]
    pub fn requests(&mut self, times: usize) -> impl FnMut() {
        let first = self.done;
        self.done = self.pieces.len().min(first + times);
        let mut pieces = self.pieces[first..self.done].iter();
        move || pieces.next().into_iter().for_each(fetch)
    }
}

#[inline(always)]
fn fetch(&piece: &usize) {
    for line in 0..PIECE {
        to_second_level(std::ptr::without_provenance::<CacheLine>(piece).wrapping_add(line));
    }
}
