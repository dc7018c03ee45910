//! The four loops in which the kernel spends its time. Each is inlined into a caller that is compiled for the widest
//! vectors that this CPU has.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x32, u32x8, u32x16};

use super::lanes::Lane;
use super::line::{CacheLine, LANES, LINE_WORDS, end_streaming};
use super::links::SolvedBlocks;
use super::lookahead::Lookahead;
use super::plan::SPLIT_SLOTS;
use super::program::Passage;
use super::sheets::{Ring, Sheets};
use super::transpose::{SIDE, transpose};
use crate::prefetch::to_first_level;
use crate::sweep::kernel::carry::settle;

/// The lines that are ORed together in registers.
const UNROLLED: usize = 4;
/// How many instructions ahead one is asked for.
const INSTRUCTION_LEAD: usize = 32;
/// How many lines before it is loaded a line is asked for.
const LOAD_LEAD: usize = 2;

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

/// Follows a passage in the first `V::LEN` lanes, each of which has only the words below its entry of `limits`.
///
/// # Safety
/// The passage and the sheets must be of one layout.
#[inline(always)]
pub unsafe fn follow<S: Simd, V: SimdInt<S, Element = u32>>(
    simd: S,
    Passage { instructions, further, shifts }: Passage,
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
