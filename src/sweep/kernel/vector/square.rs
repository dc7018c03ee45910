//! Carries columns between 16 blocks and a sheet, a *square* of 16 lines at a time.
//!
//! A column seldom begins or ends with a line. So the square that it shares with the next column is kept.

use std::ops::{Deref, Range};

use fearless_simd::prelude::*;

use super::line::{CacheLine, LANES, LINE_WORDS};
use super::sheet::View;
use super::transpose::transpose;

/// One line of 16 blocks, transposed.
#[derive(Clone)]
pub struct Square {
    words: [CacheLine; LINE_WORDS],
    /// Which line of their plane it is.
    line: Option<usize>,
}

/// The lines that have any of these words.
#[inline(always)]
pub fn lines_of(words: &Range<usize>) -> Range<usize> {
    words.start / LINE_WORDS..words.end.div_ceil(LINE_WORDS)
}

/// A column within one plane of its blocks.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    /// Its first word, and the place of each in a sheet.
    pub start: usize,
    pub places: &'a [u32],
    /// Whether the next column lies before it, and not after.
    pub is_descending: bool,
}

/// The words of a column that lie in one line of its plane.
struct LinePart<'a> {
    line: usize,
    /// Within that line.
    words: Range<usize>,
    places: &'a [u32],
}

impl<'a> Placement<'a> {
    /// Its part of each line that it touches, in the direction of play.
    #[inline(always)]
    fn lines(self) -> impl Iterator<Item = LinePart<'a>> {
        let end = self.start + self.places.len();
        let lines = lines_of(&(self.start..end));
        (0..lines.len()).map(
            #[inline(always)]
            move |turn| {
                let line = if self.is_descending { lines.end - 1 - turn } else { lines.start + turn };
                let first = line * LINE_WORDS;
                let words = first.max(self.start)..end.min(first + LINE_WORDS);
                let places = &self.places[words.start - self.start..words.end - self.start];
                LinePart { line, words: words.start - first..words.end - first, places }
            },
        )
    }
}

impl Square {
    pub const EMPTY: Self = Self { words: [CacheLine::ZERO; LINE_WORDS], line: None };

    pub fn forget(&mut self) {
        self.line = None;
    }

    /// Copies a column of `planes` to `sheet`. A plane that is too short to have it gives zeros.
    #[inline(always)]
    pub fn read<S: Simd>(
        &mut self,
        simd: S,
        planes: &[impl Deref<Target = [CacheLine]>; LANES],
        column: Placement,
        sheet: View,
    ) {
        for LinePart { line, words, places } in column.lines() {
            let of_lane = |lane: usize| planes[lane].get(line).unwrap_or(&CacheLine::ZERO);
            if let Ok(places) = <&[u32; LINE_WORDS]>::try_from(places) {
                transpose(
                    simd,
                    of_lane,
                    #[inline(always)]
                    |word, line| sheet.set(places[word], line),
                );
                continue;
            }
            if self.line != Some(line) {
                self.line = Some(line);
                transpose(simd, of_lane, |word, line| self.words[word] = line);
            }
            for (&word, &place) in self.words[words].iter().zip(places) {
                sheet.set(place, word);
            }
        }
    }

    /// Copies a column from `sheet` to those of `planes` that have it. The rest of a line that it shares waits for the
    /// next column, or for [`Self::flush`].
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, sheet: View, column: Placement, planes: &mut [&mut [CacheLine]; LANES]) {
        for LinePart { line, words, places } in column.lines() {
            if let Ok(places) = <&[u32; LINE_WORDS]>::try_from(places) {
                transpose(
                    simd,
                    #[inline(always)]
                    |word| sheet.cell(places[word]),
                    #[inline(always)]
                    |lane, words| put(planes[lane], line, words),
                );
                continue;
            }
            if self.line != Some(line) {
                self.flush(simd, planes);
                self.line = Some(line);
                // What no column writes is padding.
                self.words = [CacheLine::ZERO; LINE_WORDS];
            }
            for (word, &place) in self.words[words].iter_mut().zip(places) {
                *word = sheet.get(place);
            }
        }
    }

    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, simd: S, planes: &mut [&mut [CacheLine]; LANES]) {
        if let Some(line) = self.line.take() {
            transpose(
                simd,
                |word| &self.words[word],
                #[inline(always)]
                |lane, words| put(planes[lane], line, words),
            );
        }
    }
}

#[inline(always)]
fn put(plane: &mut [CacheLine], line: usize, words: CacheLine) {
    if let Some(own) = plane.get_mut(line) {
        *own = words;
    }
}
