//! Transposes a square of 16 lines in registers.
//!
//! Write the place of a word in a square as the bits of its row and then of its column. Interleaving each row of the
//! upper half with the same row of the lower rotates these bits by one. So log2(side) rounds swap row and column.

use std::cell::Cell;

use fearless_simd::{prelude::*, u32x4, u32x8, u32x16};

use super::line::{CacheLine, LANES};

/// The words in a *quarter* of a line, which is the narrowest register.
const QUARTER_WORDS: usize = 4;

/// A reference to a line of the window, or of a sheet.
pub trait LineRef: Copy {
    fn line(self) -> CacheLine;
}

impl LineRef for &CacheLine {
    #[inline(always)]
    fn line(self) -> CacheLine {
        *self
    }
}

impl LineRef for &Cell<CacheLine> {
    #[inline(always)]
    fn line(self) -> CacheLine {
        self.get()
    }
}

/// Word w of the line `from(l)` becomes word l of the line that `to(w, ·)` is given.
#[inline(always)]
pub fn transpose<S: Simd, L: LineRef>(simd: S, from: impl Fn(usize) -> L, mut to: impl FnMut(usize, CacheLine)) {
    if S::u32s::LEN == LANES {
        return transpose_whole(simd, from, to);
    }
    let mut lines = [from(0); LANES];
    for (lane, line) in lines.iter_mut().enumerate().skip(1) {
        *line = from(lane);
    }
    // Written out, since the compiler would keep a loop, and copy every line to index it.
    transpose_quarter::<S, 0>(simd, &lines, &mut to);
    transpose_quarter::<S, 1>(simd, &lines, &mut to);
    transpose_quarter::<S, 2>(simd, &lines, &mut to);
    transpose_quarter::<S, 3>(simd, &lines, &mut to);
}

/// For a CPU whose registers hold the whole square.
#[inline(always)]
fn transpose_whole<S: Simd, L: LineRef>(simd: S, from: impl Fn(usize) -> L, mut to: impl FnMut(usize, CacheLine)) {
    let mut rows = [u32x16::splat(simd, 0); LANES];
    for (lane, row) in rows.iter_mut().enumerate() {
        *row = from(lane).line().load(simd);
    }
    for _ in 0..LANES.ilog2() {
        let before = rows;
        for index in 0..LANES / 2 {
            (rows[2 * index], rows[2 * index + 1]) = before[index].interleave(before[index + LANES / 2]);
        }
    }
    for (word, &row) in rows.iter().enumerate() {
        to(word, CacheLine::from(row));
    }
}

/// Transposes one quarter of every line. These are four squares of side 4, which are loaded side by side, so that no
/// word has to leave its quarter of a register.
#[inline(always)]
fn transpose_quarter<S: Simd, const QUARTER: usize>(
    simd: S,
    lines: &[impl LineRef; LANES],
    to: &mut impl FnMut(usize, CacheLine),
) {
    let row_0 = side_by_side::<S, QUARTER>(simd, lines, 0);
    let row_1 = side_by_side::<S, QUARTER>(simd, lines, 1);
    let row_2 = side_by_side::<S, QUARTER>(simd, lines, 2);
    let row_3 = side_by_side::<S, QUARTER>(simd, lines, 3);
    let columns = interleave_rows(interleave_rows([row_0, row_1, row_2, row_3]));
    let first_word = QUARTER * QUARTER_WORDS;
    to(first_word, CacheLine::from(columns[0]));
    to(first_word + 1, CacheLine::from(columns[1]));
    to(first_word + 2, CacheLine::from(columns[2]));
    to(first_word + 3, CacheLine::from(columns[3]));
}

/// The same row of each of the four small squares.
#[inline(always)]
fn side_by_side<S: Simd, const QUARTER: usize>(simd: S, lines: &[impl LineRef; LANES], row: usize) -> u32x16<S> {
    let first = quarter_of::<S, QUARTER>(simd, lines[row]);
    let second = quarter_of::<S, QUARTER>(simd, lines[row + QUARTER_WORDS]);
    let third = quarter_of::<S, QUARTER>(simd, lines[row + 2 * QUARTER_WORDS]);
    let fourth = quarter_of::<S, QUARTER>(simd, lines[row + 3 * QUARTER_WORDS]);
    first.combine(second).combine(third.combine(fourth))
}

#[inline(always)]
fn quarter_of<S: Simd, const QUARTER: usize>(simd: S, line: impl LineRef) -> u32x4<S> {
    u32x4::from_slice(simd, &line.line().0[QUARTER * QUARTER_WORDS..][..QUARTER_WORDS])
}

/// One round, for four small squares at once.
#[inline(always)]
fn interleave_rows<S: Simd>(rows: [u32x16<S>; 4]) -> [u32x16<S>; 4] {
    let (first, second) = interleave_in_line(rows[0], rows[2]);
    let (third, fourth) = interleave_in_line(rows[1], rows[3]);
    [first, second, third, fourth]
}

/// Interleaves each quarter of one line with the same quarter of another.
#[inline(always)]
fn interleave_in_line<S: Simd>(upper: u32x16<S>, lower: u32x16<S>) -> (u32x16<S>, u32x16<S>) {
    let (upper_left, upper_right) = upper.split();
    let (lower_left, lower_right) = lower.split();
    let left = interleave_in_half(upper_left, lower_left);
    let right = interleave_in_half(upper_right, lower_right);
    (left.0.combine(right.0), left.1.combine(right.1))
}

/// The same for half a line. AVX2 does both its quarters at once.
#[inline(always)]
fn interleave_in_half<S: Simd>(upper: u32x8<S>, lower: u32x8<S>) -> (u32x8<S>, u32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = upper.simd.level().as_avx2() {
        let (first, second) = avx2::unpack(token, upper.into(), lower.into());
        return (first.simd_into(upper.simd), second.simd_into(upper.simd));
    }
    let (upper_left, upper_right) = upper.split();
    let (lower_left, lower_right) = lower.split();
    let left = upper_left.interleave(lower_left);
    let right = upper_right.interleave(lower_right);
    (left.0.combine(right.0), left.1.combine(right.1))
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{_mm256_unpackhi_epi32, _mm256_unpacklo_epi32};

    use bytemuck::cast;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn unpack(_token: Avx2, upper: [u32; 8], lower: [u32; 8]) -> ([u32; 8], [u32; 8]) {
            let first = _mm256_unpacklo_epi32(cast(upper), cast(lower));
            let second = _mm256_unpackhi_epi32(cast(upper), cast(lower));
            (cast(first), cast(second))
        }
    );
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use fearless_simd::dispatch;

    use super::*;
    use crate::sweep::tests::levels;

    /// The method for the widest registers runs on any CPU, so it is tested also where it would not be chosen.
    #[test]
    fn every_word_reaches_its_mirror_place() {
        let lines: [CacheLine; LANES] = from_fn(|lane| CacheLine(from_fn(|word| (100 * lane + word) as u32)));
        let line = |lane: usize| &lines[lane];
        let expected: [[u32; LANES]; LANES] = from_fn(|word| from_fn(|lane| line(lane).0[word]));
        for level in levels() {
            let mut chosen = [[0; LANES]; LANES];
            dispatch!(level, simd => transpose(simd, line, |word, line| chosen[word] = line.0));
            assert_eq!(chosen, expected, "{level:?}");

            let mut whole = [[0; LANES]; LANES];
            dispatch!(level, simd => transpose_whole(simd, line, |word, line| whole[word] = line.0));
            assert_eq!(whole, expected, "{level:?}");
        }
    }
}
