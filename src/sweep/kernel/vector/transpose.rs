//! Transposes a square of 8 by 8 words in registers.
//!
//! The square is four squares of side 4. They are loaded in pairs side by side, so that no word has to leave its half
//! of a register. Write the place of a word in a small square as the bits of its row and then of its column.
//! Interleaving each row of the upper half with the same row of the lower rotates these bits by one, so two rounds swap
//! row and column.

use fearless_simd::{prelude::*, u32x4, u32x8};

use super::line::{CacheLine, LINE_WORDS};

pub const SIDE: usize = LINE_WORDS / 2;

/// Word w of this `half` of `lines[l]` becomes word l of the result's vector w.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, lines: [&CacheLine; SIDE], half: usize) -> [u32x8<S>; SIDE] {
    let mut rows = [lines[0].half(half); SIDE];
    for (row, line) in rows.iter_mut().zip(lines) {
        *row = line.half(half);
    }
    let [a, b, c, d] = transpose_half::<S, 0>(simd, rows);
    let [e, f, g, h] = transpose_half::<S, 4>(simd, rows);
    [a, b, c, d, e, f, g, h]
}

/// Transposes four words of every row, from the `FIRST` on.
#[inline(always)]
fn transpose_half<S: Simd, const FIRST: usize>(simd: S, rows: [&[u32; SIDE]; SIDE]) -> [u32x8<S>; 4] {
    interleave_rows(interleave_rows([
        side_by_side::<S, FIRST>(simd, rows[0], rows[4]),
        side_by_side::<S, FIRST>(simd, rows[1], rows[5]),
        side_by_side::<S, FIRST>(simd, rows[2], rows[6]),
        side_by_side::<S, FIRST>(simd, rows[3], rows[7]),
    ]))
}

#[inline(always)]
fn side_by_side<S: Simd, const FIRST: usize>(simd: S, left: &[u32; SIDE], right: &[u32; SIDE]) -> u32x8<S> {
    u32x4::from_slice(simd, &left[FIRST..][..4]).combine(u32x4::from_slice(simd, &right[FIRST..][..4]))
}

#[inline(always)]
fn interleave_rows<S: Simd>(rows: [u32x8<S>; 4]) -> [u32x8<S>; 4] {
    let (first, second) = interleave_in_halves(rows[0], rows[2]);
    let (third, fourth) = interleave_in_halves(rows[1], rows[3]);
    [first, second, third, fourth]
}

/// Interleaves each half of one vector with the same half of another. AVX2 does both at once.
#[inline(always)]
fn interleave_in_halves<S: Simd>(upper: u32x8<S>, lower: u32x8<S>) -> (u32x8<S>, u32x8<S>) {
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

    #[test]
    fn every_word_reaches_its_mirror_place() {
        let lines: [CacheLine; SIDE] = from_fn(|lane| CacheLine(from_fn(|word| (100 * lane + word) as u32)));
        for (level, half) in levels().into_iter().flat_map(|level| [(level, 0), (level, 1)]) {
            let found = dispatch!(level, simd => transpose(simd, lines.each_ref(), half).map(|words| words.to_array()));
            assert_eq!(found, from_fn(|word| from_fn(|lane| lines[lane].half(half)[word])), "{level:?}");
        }
    }
}
