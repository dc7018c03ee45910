//! The four loops in which the kernel spends its time. Each is inlined into a caller that is compiled for the widest
//! vectors that this CPU has.
//!
//! # Transposing
//!
//! A square of 8 by 8 words is transposed in registers, as four squares of side 4. They are loaded in pairs side by
//! side, so that no word has to leave its half of a register. Write the place of a word in a small square as the bits
//! of its row and then of its column. Interleaving each row of the upper half with the same row of the lower rotates
//! these bits by one, so two rounds swap row and column.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u32x4, u32x8, u32x16};

use super::plan::SPLIT_SLOTS;
use super::program::InstructionRun;
use super::sheets::{Ring, Sheets};
use super::tiles::{Lane, Lookahead, SolvedBlocks};
use crate::engines::prefetch::to_first_level;
use crate::engines::sweep::kernel::carry::settle;
use crate::engines::sweep::kernel::window::{CacheLine, LANES, end_streaming};
use crate::engines::sweep::layout::LINE_WORDS;

/// The lines that are ORed together in registers.
const UNROLLED: usize = 4;
/// How many instructions ahead one is asked for.
const INSTRUCTION_LEAD: usize = 32;
/// How many lines before it is loaded a line is asked for.
const LOAD_LEAD: usize = 2;

/// The side of a square that is transposed in registers.
pub const SIDE: usize = LINE_WORDS / 2;

/// Sets `out` to the OR of the `children`, from the line `first` of their `plane` on.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, children: &[SolvedBlocks], plane: usize, first: usize, out: &mut [CacheLine]) {
    let zero = u32x16::splat(simd, 0);
    let (runs, rest) = out.as_chunks_mut::<UNROLLED>();
    for (at, run) in (first..).step_by(UNROLLED).zip(&mut *runs) {
        let mut any = [zero; UNROLLED];
        for child in children {
            let lines = child.plane(plane).get(at..).unwrap_or_default();
            match lines.first_chunk::<UNROLLED>() {
                Some(lines) => (0..UNROLLED).for_each(|line| any[line] |= lines[line].load(simd)),
                None => {
                    (0..UNROLLED).for_each(|line| any[line] |= lines.get(line).unwrap_or(&CacheLine::ZERO).load(simd))
                }
            }
        }
        for (line, any) in run.iter_mut().zip(any) {
            line.store(any);
        }
    }
    for (at, line) in (first + UNROLLED * runs.len()..).zip(rest) {
        let mut any = zero;
        for child in children {
            any |= child.plane(plane).get(at).unwrap_or(&CacheLine::ZERO).load(simd);
        }
        line.store(any);
    }
}

/// Transposes `lines` of 8 or 16 `blocks` into a ring. They begin at the line `first`, and count as zeros where they
/// end.
#[inline(always)]
pub fn load<S: Simd>(
    simd: S,
    blocks: &[&[CacheLine]],
    first: usize,
    lines: Range<usize>,
    sheets: &mut Sheets,
    ring: Ring,
    ahead: &mut Lookahead,
) {
    for (half, blocks) in blocks.as_chunks::<SIDE>().0.iter().enumerate() {
        let longest = blocks.iter().map(|block| block.len()).max().unwrap_or(0);
        let end = (first + longest).clamp(lines.start, lines.end);
        let mut request = ahead.requests(2 * (end - lines.start));
        for line in lines.start..end {
            let square = sheets.square(ring, line);
            let mut from = [&CacheLine::ZERO; SIDE];
            for (from, block) in from.iter_mut().zip(blocks) {
                *from = block.get(line - first).unwrap_or(&CacheLine::ZERO);
                to_first_level(std::ptr::from_ref(*from).wrapping_add(LOAD_LEAD));
            }
            for part in 0..LINE_WORDS / SIDE {
                request();
                let words = transpose(simd, from, part);
                for word in 0..SIDE {
                    words[word].store_array(square[part * SIDE + word].half_mut(half));
                }
            }
        }
        for line in end..lines.end {
            sheets.square(ring, line).iter_mut().for_each(|word| word.half_mut(half).fill(0));
        }
    }
}

/// One plane of the blocks of a tile.
pub struct Target<'a, 'w> {
    pub blocks: &'a mut [Lane<'w>],
    pub plane: usize,
    pub past_caches: bool,
}

/// Transposes `lines` of a ring back into those blocks that have them. Counts their bits.
#[inline(always)]
pub fn store<S: Simd>(
    simd: S,
    sheets: &mut Sheets,
    ring: Ring,
    lines: Range<usize>,
    Target { blocks, plane, past_caches }: Target,
    ahead: &mut Lookahead,
) {
    for (half, blocks) in blocks.chunks_mut(SIDE).enumerate() {
        let mut planes: [&mut [CacheLine]; SIDE] = Default::default();
        for (lines, block) in planes.iter_mut().zip(&mut *blocks) {
            *lines = block.plane_mut(plane);
        }
        let mut set_bits = u32x8::splat(simd, 0);
        // The first block is the largest.
        let lines = lines.start..lines.end.min(planes[0].len());
        let mut request = ahead.requests(2 * lines.len());
        for line in lines {
            let square = sheets.square(ring, line);
            set_bits += count_ones(simd, square, half);
            request();
            let first = transpose(simd, std::array::from_fn(|word| &square[word]), half);
            request();
            let second = transpose(simd, std::array::from_fn(|word| &square[SIDE + word]), half);
            for lane in 0..SIDE {
                let Some(to) = planes[lane].get_mut(line) else { break };
                let words = first[lane].combine(second[lane]);
                if past_caches {
                    // SAFETY: each line is stored once, and streaming ends below.
                    unsafe { to.stream(words) };
                } else {
                    to.store(words);
                }
            }
        }
        for (block, bits) in blocks.iter_mut().zip(set_bits.to_array()) {
            block.set_bits += u64::from(bits);
        }
    }
    if past_caches {
        end_streaming();
    }
}

/// The bits set in each lane of one `half` of a square. They are added up by bytes, none of which can pass 128.
#[inline(always)]
fn count_ones<S: Simd>(simd: S, square: &[CacheLine; LINE_WORDS], half: usize) -> u32x8<S> {
    let mut by_byte = u8x32::splat(simd, 0);
    for line in square {
        by_byte += u32x8::load_array_ref(simd, line.half(half)).to_bytes().count_ones();
    }
    let bytes: u32x8<S> = by_byte.bitcast();
    let pairs = (bytes & 0x00ff_00ff) + (bytes >> 8 & 0x00ff_00ff);
    (pairs & 0xffff) + (pairs >> 16)
}

/// Follows a run of instructions in the first `V::LEN` lanes, each of which has only the words below its entry of
/// `limits`.
///
/// # Safety
/// The run of instructions and the sheets must be of one layout.
#[inline(always)]
pub unsafe fn follow<S: Simd, V: SimdInt<S, Element = u32>>(
    simd: S,
    InstructionRun { instructions, further, shifts }: InstructionRun,
    limits: &[u32; LANES],
    sheets: &mut Sheets,
    ahead: &mut Lookahead,
) {
    let (slot_shifts, further_shifts) = shifts.split_first_chunk::<SPLIT_SLOTS>().expect("every slot has a shift");
    let slot_shifts = slot_shifts.map(|pair| pair.map(|by| by % u32::BITS));
    // AVX2 compares only signed numbers.
    let limits = V::from_slice(simd, &limits[..V::LEN]).cast_signed();
    let zero = V::splat(simd, 0);
    let mut further = further.iter();
    let mut g = zero;
    let mut request = ahead.requests(instructions.len());
    for instruction in instructions {
        request();
        to_first_level(std::ptr::from_ref(instruction).wrapping_add(INSTRUCTION_LEAD));
        to_first_level(further.as_slice().as_ptr().wrapping_add(INSTRUCTION_LEAD * further_shifts.len()));
        // SAFETY: the condition is the caller's.
        let load = |place| unsafe { sheets.load::<S, V>(simd, place) };
        let mut stops = V::splat(simd, instruction.unused);
        for &place in instruction.whole_words() {
            stops |= load(place);
        }
        for (by, pair) in further_shifts.iter().zip(&mut further) {
            stops |= load(pair[0]) << by[0] | load(pair[1]) >> by[1];
        }
        for (by, pair) in slot_shifts.iter().zip(instruction.pairs()) {
            stops |= load(pair[0]) << by[0] | load(pair[1]) >> by[1];
        }
        stops |= g >> (u32::BITS - 1) & instruction.carries;
        g = settle(stops, V::splat(simd, instruction.known), V::splat(simd, instruction.parity));
        let is_in_block = limits.simd_gt(V::splat(simd, instruction.word).cast_signed());
        // SAFETY: the condition is the caller's.
        unsafe { sheets.store(instruction.own(), is_in_block.select(g, zero)) };
    }
}

/// Word w of this `half` of `lines[l]` becomes word l of the result's vector w.
#[inline(always)]
fn transpose<S: Simd>(simd: S, lines: [&CacheLine; SIDE], half: usize) -> [u32x8<S>; SIDE] {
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
    use crate::engines::sweep::tests::levels;

    #[test]
    fn every_word_reaches_its_mirror_place() {
        let lines: [CacheLine; SIDE] = from_fn(|lane| CacheLine(from_fn(|word| (100 * lane + word) as u32)));
        for (level, half) in levels().into_iter().flat_map(|level| [(level, 0), (level, 1)]) {
            let found = dispatch!(level, simd => transpose(simd, lines.each_ref(), half).map(|words| words.to_array()));
            assert_eq!(found, from_fn(|word| from_fn(|lane| lines[lane].half(half)[word])), "{level:?}");
        }
    }
}
