//! The *sheets*, in which a thread holds parts of a tile's blocks transposed: a line for each word, a block to a lane.
//!
//! Sheet 0 has the tile's own blocks, and each source has another. A plane of a sheet is a ring, just long enough for
//! all that a chunk of rows reads in it. Columns grow towards the end of a block, and so do the laps of the ring, which
//! keeps small blocks in the fastest cache.

use std::ops::Range;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::engines::sweep::kernel::window::CacheLine;
use crate::engines::sweep::layout::{BlockSize, LINE_WORDS, Shape, leaves_row};
use crate::game::MoveVector;

const LINE_BYTES: u32 = size_of::<CacheLine>() as u32;

/// The columns of [`PlaceRuns`].
pub const RUNS: usize = 16;

/// How far apart the words in one sheet are that a row needs.
#[derive(Clone, Copy)]
struct Reach {
    /// Whole columns, and rows besides.
    columns: usize,
    rows: usize,
    /// The most that a step adds to the value of a row or a column.
    value: usize,
}

/// How long the rings of a game's sheets must be. It needs no geometry, so sizing uses it too.
pub struct RingSizes<'a> {
    pub shape: &'a Shape,
    pub block: BlockSize,
    pub n: usize,
    pub planes: usize,
    /// The words of one plane by which a chunk may move on in each sheet.
    pub chunk_words: usize,
    /// By step: the sheet that has its children, unless it is aligned.
    pub sheet_of_step: Vec<Option<usize>>,
    /// By sheet.
    reaches: Vec<Reach>,
}

impl<'a> RingSizes<'a> {
    /// A chunk has about `chunk_words` of a single plane. With more planes it is shorter, though not in proportion,
    /// since each plane of it has a fixed cost.
    pub fn new(
        moves: &[MoveVector],
        shape: &'a Shape,
        block: BlockSize,
        n: usize,
        planes: usize,
        chunk_words: usize,
    ) -> Self {
        /// The least and the greatest change to the value of a column, among the steps into one block.
        struct Changes {
            name: Vec<i64>,
            columns: Range<isize>,
        }

        let high = block.low_terms()..moves.first().map_or(0, |played| played.take.len());
        let mut sheets = vec![Changes { name: vec![0; high.len()], columns: 0..0 }];
        let mut sheet_of_step = Vec::new();
        let mut value = 0;
        for played in moves.iter().filter(|played| leaves_row(played)) {
            if block.aligns(played) {
                sheet_of_step.push(None);
                continue;
            }
            let name: Vec<i64> = high.clone().map(|term| played.change(term)).collect();
            let column = shape.column_change(played);
            value = column.unsigned_abs().max(shape.row_change(played).unsigned_abs()).max(value);
            let sheet = sheets.iter().position(|sheet| sheet.name == name).unwrap_or(sheets.len());
            match sheets.get_mut(sheet) {
                Some(Changes { columns, .. }) => *columns = columns.start.min(column)..columns.end.max(column),
                None => sheets.push(Changes { name, columns: column..column }),
            }
            sheet_of_step.push(Some(sheet));
        }
        // Two steps may shift a row in opposite ways, and one of them may lead beyond the end of its column.
        let rows = 3 * value / shape.s3 + 3;
        let reach = |sheet: &Changes| Reach { columns: sheet.columns.len() / shape.s4, rows, value };
        let reaches = sheets.iter().map(reach).collect();
        Self { shape, block, n, planes, chunk_words: chunk_words.div_ceil(planes.isqrt()), sheet_of_step, reaches }
    }

    /// The lines of a plane of the largest block.
    fn block_lines(&self) -> usize {
        self.shape.plane_words[self.n].div_ceil(LINE_WORDS)
    }

    /// The lines of a block that a ring must hold, near the end of a block of this `r`.
    fn lap_lines(&self, reach: Reach, r: usize) -> usize {
        let largest = self.n.min(r + reach.value);
        let for_a_row = reach.columns * self.shape.column_words[largest] + reach.rows * self.shape.row_words(largest);
        // Each end of the range may lie within a line.
        (for_a_row + self.chunk_words).div_ceil(LINE_WORDS) + 2
    }

    /// By line of a block, how many lines into a ring its square lies. A lap ends once it is long enough for all lines
    /// of the next.
    fn offsets(&self, reach: Reach) -> Vec<u32> {
        let modulus = self.shape.class_modulus(self.block);
        // The largest r whose last column, or in a single column whose last row, begins at or before this line.
        let r_at = |line: usize| {
            let ends_before =
                self.shape.plane_words[..=self.n].partition_point(|&words| words < (line + 1) * LINE_WORDS);
            ends_before + modulus
        };
        let mut offsets = Vec::with_capacity(self.block_lines());
        let mut line = 0;
        while line < self.block_lines() {
            let mut lap = 1;
            // Columns only grow, so the most is needed where the next lap would end if it were as long.
            while let needed = self.lap_lines(reach, r_at(line + 2 * lap))
                && lap < needed
            {
                lap = needed;
            }
            lap = lap.min(self.block_lines() - line);
            offsets.extend((0..lap).map(|line| (line * LINE_WORDS) as u32));
            line += lap;
        }
        offsets
    }

    fn ring_lines(&self, reach: Reach) -> usize {
        LINE_WORDS * self.lap_lines(reach, self.n).min(self.block_lines())
    }

    /// The bytes of one thread's sheets, with a line for [`SheetPlace::ZERO`].
    pub fn sheet_bytes(&self) -> usize {
        let plane_lines: usize = self.reaches.iter().map(|&reach| self.ring_lines(reach)).sum();
        (1 + self.planes * plane_lines) * size_of::<CacheLine>()
    }

    /// The bytes of a [`SheetLayout`].
    pub fn layout_bytes(&self) -> usize {
        self.reaches.len() * self.block_lines() * size_of::<u32>()
    }
}

/// A line of the sheets, by its offset in bytes. Only this file makes one, from the rings of a layout.
#[derive(Clone, Copy, PartialEq)]
pub struct SheetPlace(u32);

impl SheetPlace {
    /// A line that is never written. It stands for every word that does not exist.
    pub const ZERO: Self = Self(0);

    /// The same word in another plane. The distance must be from this word's own ring.
    #[inline(always)]
    pub fn moved(self, by: PlaneDistance) -> Self {
        if self == Self::ZERO { self } else { Self(self.0.wrapping_add(by.0)) }
    }
}

/// The bytes from one ring of a sheet to another, modulo 2^32.
#[derive(Clone, Copy)]
pub struct PlaneDistance(u32);

/// Where the words of one plane of a sheet are.
#[derive(Clone, Copy)]
pub struct Ring<'a> {
    /// The ring's first line.
    start: u32,
    offsets: &'a [u32],
}

impl Ring<'_> {
    /// How many lines into its lap a word lies.
    #[inline(always)]
    fn depth(self, word: usize) -> usize {
        self.offsets[word / LINE_WORDS] as usize + word % LINE_WORDS
    }

    #[inline(always)]
    fn line(self, word: usize) -> usize {
        self.start as usize + self.depth(word)
    }
}

/// For each column of a table, a run of consecutive words of some ring, and [`SheetPlace::ZERO`] around it.
///
/// A run may cross the end of one lap. Its line in row i of the table is then i more than one of two numbers, so a
/// whole row is a few vector instructions.
#[derive(Clone, Copy)]
pub struct PlaceRuns {
    /// The rows at which each run begins, enters its last lap, and ends.
    begins: [i32; RUNS],
    wraps: [i32; RUNS],
    ends: [i32; RUNS],
    /// Each run's line less the row, before and after the wrap.
    before: [i32; RUNS],
    after: [i32; RUNS],
}

impl PlaceRuns {
    pub const EMPTY: Self =
        Self { begins: [0; RUNS], wraps: [0; RUNS], ends: [0; RUNS], before: [0; RUNS], after: [0; RUNS] };

    /// Puts `words` of a `ring` in a `column`, from the row `begin` on. Rows before 0 are never asked for.
    #[inline(always)]
    pub fn set(&mut self, column: usize, ring: Ring, words: Range<usize>, begin: i32) {
        let end = begin + words.len() as i32;
        self.begins[column] = begin;
        self.ends[column] = end;
        if words.is_empty() {
            return;
        }
        let in_last_lap = 1 + ring.depth(words.end - 1);
        let wrap = end - in_last_lap as i32;
        self.wraps[column] = wrap;
        self.after[column] = ring.start as i32 - wrap;
        if wrap > begin {
            let depth = ring.depth(words.start);
            assert_eq!(
                ring.depth(words.end - 1 - in_last_lap) + 1,
                depth + (wrap - begin) as usize,
                "a lap is longer than a row"
            );
            self.before[column] = (ring.start as usize + depth) as i32 - begin;
        }
    }

    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, row: usize) -> [SheetPlace; RUNS] {
        let load = |columns| i32x16::load_array_ref(simd, columns);
        let row = i32x16::splat(simd, row as i32);
        let lines = row + row.simd_lt(load(&self.wraps)).select(load(&self.before), load(&self.after));
        let is_in_run = row.simd_ge(load(&self.begins)) & row.simd_lt(load(&self.ends));
        let bytes = is_in_run.select(lines << LINE_BYTES.ilog2(), i32x16::splat(simd, 0));
        bytes.to_array().map(|bytes| SheetPlace(bytes as u32))
    }
}

/// The rings of one sheet, which differ only in their starts.
struct SheetRings {
    /// By plane.
    starts: Vec<u32>,
    offsets: Vec<u32>,
}

/// Where every word is in the sheets of a sweep.
pub struct SheetLayout {
    sheets: Vec<SheetRings>,
    lines: usize,
}

impl SheetLayout {
    /// None if a [`SheetPlace`] could not name every line, or a signed lane every word.
    pub fn new(sizes: &RingSizes) -> Option<Self> {
        u32::try_from(sizes.sheet_bytes()).ok()?;
        i32::try_from(sizes.shape.plane_words[sizes.n]).ok()?;
        let mut sheets = Vec::new();
        let mut lines = 1;
        for &reach in &sizes.reaches {
            let offsets = sizes.offsets(reach);
            let ring_lines = sizes.ring_lines(reach);
            assert!(offsets.iter().all(|&offset| offset as usize + LINE_WORDS <= ring_lines));
            let start = |plane: usize| (lines + plane * ring_lines) as u32;
            sheets.push(SheetRings { starts: (0..sizes.planes).map(start).collect(), offsets });
            lines += sizes.planes * ring_lines;
        }
        Some(Self { sheets, lines })
    }

    #[inline(always)]
    pub fn ring(&self, sheet: usize, plane: usize) -> Ring<'_> {
        let SheetRings { starts, offsets } = &self.sheets[sheet];
        Ring { start: starts[plane], offsets }
    }

    pub fn distance(&self, sheet: usize, from_plane: usize, to_plane: usize) -> PlaneDistance {
        let starts = &self.sheets[sheet].starts;
        PlaneDistance(starts[to_plane].wrapping_sub(starts[from_plane]).wrapping_mul(LINE_BYTES))
    }

    /// Room for one thread's sheets. Zeroed words, unlike zeroed lines, take no memory until they are written.
    pub fn allocate(&self) -> Vec<u32> {
        vec![0; (self.lines + 1) * LINE_WORDS]
    }

    /// The sheets in such `room`.
    pub fn sheets<'s>(&self, room: &'s mut [u32]) -> Sheets<'s> {
        Sheets(&mut bytemuck::pod_align_to_mut(room).1[..self.lines])
    }
}

pub struct Sheets<'s>(&'s mut [CacheLine]);

impl Sheets<'_> {
    /// The lines of the 16 words that make up one `line` of a block.
    #[inline(always)]
    pub fn square(&mut self, ring: Ring, line: usize) -> &mut [CacheLine; LINE_WORDS] {
        self.0[ring.line(line * LINE_WORDS)..].first_chunk_mut().expect("a ring is whole squares")
    }

    pub fn clear(&mut self, ring: Ring, words: Range<usize>) {
        for word in words {
            self.0[ring.line(word)] = CacheLine::ZERO;
        }
    }

    /// The first lanes of a line.
    ///
    /// # Safety
    /// The place and the sheets must be of one layout, and the place moved only as [`SheetPlace::moved`] allows.
    #[inline(always)]
    pub unsafe fn load<S: Simd, V: SimdInt<S, Element = u32>>(&self, simd: S, place: SheetPlace) -> V {
        debug_assert!(((place.0 / LINE_BYTES) as usize) < self.0.len());
        // SAFETY: a run stays within its ring, the rings of a sheet are equally long, and these sheets have them all.
        V::from_slice(simd, &unsafe { &*self.0.as_ptr().byte_add(place.0 as usize) }.0[..V::LEN])
    }

    /// # Safety
    /// As for [`Self::load`].
    #[inline(always)]
    pub unsafe fn store<S: Simd, V: SimdInt<S, Element = u32>>(&mut self, place: SheetPlace, lanes: V) {
        debug_assert!(((place.0 / LINE_BYTES) as usize) < self.0.len());
        // SAFETY: as for a load.
        lanes.store_slice(&mut unsafe { &mut *self.0.as_mut_ptr().byte_add(place.0 as usize) }.0[..V::LEN]);
    }
}
