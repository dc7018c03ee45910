//! The *program* of a class of blocks: an instruction for each word, which says where its children are in the sheets.
//!
//! All that depends on the shape of a block is worked out here, so the loop that follows the instructions has no
//! branches. A smaller block of a class is the beginning of a larger one, so one program serves them all. Its beginning
//! is kept, since most tiles need no more. A thread writes the rest anew for each tile that does.

use std::array::from_fn;
use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::plan::{RowName, SPLIT_SLOTS, ShiftedStep, StepPlan, WHOLE_SLOTS};
use super::sheets::{PlaceRuns, PlaneDistance, RUNS, SheetLayout, SheetPlace};
use crate::engines::sweep::kernel::carry::{known_bits, running_parity};
use crate::engines::sweep::layout::{BlockSize, Shape, WORD_BITS};

/// Two neighbouring words, of which one is shifted left and the other right.
pub type WordPair = [SheetPlace; 2];

const FIRST_PAIR: usize = 1 + WHOLE_SLOTS;
const PLACES: usize = FIRST_PAIR + 2 * SPLIT_SLOTS;

/// How to solve one word of one plane. Any place that a step does not need is [`SheetPlace::ZERO`].
#[derive(Clone, Copy)]
pub struct Instruction {
    /// First the word itself, which holds the OR of the aligned children and then the result; then the slots for whole
    /// words; and then a [`WordPair`] for each of the others.
    pub places: [SheetPlace; PLACES],
    /// The word's place in its plane. Smaller blocks end before it.
    pub word: u32,
    /// 1 if the instruction before solves the word to which the move inside the row leads, and else 0.
    pub carries: u32,
    /// The bits of no position, and the rest of what [`settle`](crate::engines::sweep::kernel::carry::settle) takes.
    pub unused: u32,
    pub known: u32,
    pub parity: u32,
}

impl Instruction {
    #[inline(always)]
    pub fn own(&self) -> SheetPlace {
        self.places[0]
    }

    /// The word itself, and the whole words of its children.
    #[inline(always)]
    pub fn whole_words(&self) -> &[SheetPlace] {
        &self.places[..FIRST_PAIR]
    }

    #[inline(always)]
    pub fn pairs(&self) -> &[WordPair] {
        self.places[FIRST_PAIR..].as_chunks().0
    }
}

/// Consecutive rows that are solved between two turns of loading and storing.
#[derive(Clone, Default)]
pub struct Chunk {
    /// Their words in a plane.
    pub words: Range<usize>,
    /// By sheet: the words that they read.
    pub needs: Vec<Range<usize>>,
    /// In the order of solving.
    pub instructions: Vec<Instruction>,
    /// By instruction: the children by the steps that have no slot.
    pub further: Vec<WordPair>,
}

/// Some instructions of a [`Chunk`], with what they need besides.
#[derive(Clone, Copy)]
pub struct InstructionRun<'a> {
    pub instructions: &'a [Instruction],
    pub further: &'a [WordPair],
    pub shifts: &'a [[u32; 2]],
}

/// The rows at the end of a block, in the order of solving.
pub struct Rows<'a> {
    shape: &'a Shape,
    next: Option<RowName>,
    last: RowName,
}

impl Rows<'_> {
    fn advance(&mut self) {
        let Shape { s3, s4, reversed, .. } = *self.shape;
        let after = |RowName { column, value }| match reversed {
            false if value < column => RowName { column, value: value + s3 },
            false => RowName { column: column + s4, value: (column + s4) % s3 },
            true if value >= s3 => RowName { column, value: value - s3 },
            true => RowName { column: column - s4, value: column - s4 },
        };
        self.next = self.next.filter(|&row| row != self.last).map(after);
    }
}

/// How the instructions of a plane differ from those of plane 0.
struct PlaneChange {
    /// How far each place moves. The steps are in the same slots as [`Programs::write_row`] gives them.
    places: [PlaneDistance; PLACES],
    further: Vec<PlaneDistance>,
    /// By word of a row: the running parity of the changes of camp.
    parities: Vec<u32>,
}

impl PlaneChange {
    fn new(plan: &StepPlan, layout: &SheetLayout, plane: usize) -> Self {
        let board = plan.board;
        let distance = |step: &ShiftedStep| layout.distance(step.sheet, step.turn, (plane + step.turn) % board.planes);
        let (whole, split) = plan.shifted.split_at(plan.whole_steps);
        let mut places = [layout.distance(0, 0, plane); PLACES];
        for (place, step) in places[1..].iter_mut().zip(whole) {
            *place = distance(step);
        }
        for (pair, step) in places[FIRST_PAIR..].chunks_mut(2).zip(split) {
            pair.fill(distance(step));
        }
        Self {
            places,
            further: split.iter().skip(SPLIT_SLOTS).map(distance).collect(),
            parities: board.camp_changes[plane].iter().copied().map(running_parity).collect(),
        }
    }

    /// The instruction for this `word` of a row, from that in plane 0.
    #[inline(always)]
    fn apply(&self, first: Instruction, word: usize) -> Instruction {
        Instruction {
            places: from_fn(|index| first.places[index].moved(self.places[index])),
            known: known_bits(self.parities[word], first.unused),
            parity: self.parities[word],
            ..first
        }
    }
}

pub struct Programs<'a> {
    pub plan: StepPlan<'a>,
    pub layout: SheetLayout,
    pub level: Level,
    /// For each step with two words, how far they are shifted.
    pub shifts: Vec<[u32; 2]>,
    chunk_words: usize,
    modulus: usize,
    /// The programs of blocks with a smaller r than this are kept, by class.
    first_unkept: usize,
    kept: Vec<OnceLock<Vec<Chunk>>>,
    planes: Vec<PlaneChange>,
}

impl<'a> Programs<'a> {
    /// It keeps at most `kept_words` instructions.
    pub fn new(plan: StepPlan<'a>, layout: SheetLayout, level: Level, chunk_words: usize, kept_words: usize) -> Self {
        let board = plan.board;
        let shape = &board.geometry.shape;
        let modulus = shape.class_modulus(board.geometry.order.block);
        let classes = modulus.min(board.n + 1);
        let is_kept = |&words: &usize| words * board.planes * classes <= kept_words;
        let first_unkept = shape.plane_words[..=board.n].partition_point(is_kept);

        let shifts_of = |shifted: &ShiftedStep| {
            let rest = (WORD_BITS as u32 - shifted.bits) % WORD_BITS as u32;
            if shape.reversed { [rest, shifted.bits] } else { [shifted.bits, rest] }
        };
        let mut shifts: Vec<_> = plan.shifted[plan.whole_steps..].iter().map(shifts_of).collect();
        shifts.resize(SPLIT_SLOTS + plan.further_steps(), [0; 2]);
        Self {
            planes: (0..board.planes).map(|plane| PlaneChange::new(&plan, &layout, plane)).collect(),
            layout,
            level,
            shifts,
            chunk_words,
            modulus,
            first_unkept,
            kept: (0..classes.min(first_unkept)).map(|_| OnceLock::new()).collect(),
            plan,
        }
    }

    /// The kept chunks of the class of `r`, which may go beyond its block, and the rows of the block that they lack.
    pub fn of(&self, r: usize) -> (&[Chunk], Rows<'a>) {
        let class = r % self.modulus;
        let Some(kept) = self.kept.get(class) else { return (&[], self.rows(class, r)) };
        let last_kept = class + (self.first_unkept - 1 - class) / self.modulus * self.modulus;
        let chunks = kept.get_or_init(|| {
            let mut rows = self.rows(class, last_kept);
            let mut chunk = Chunk::default();
            std::iter::from_fn(|| self.write(&mut rows, &mut chunk).then(|| chunk.clone())).collect()
        });
        (chunks, self.rows(last_kept + self.modulus, r))
    }

    /// The rows that the blocks from `least` to `r` add to the one before.
    fn rows(&self, least: usize, r: usize) -> Rows<'a> {
        let geometry = &*self.plan.board.geometry;
        let shape = &geometry.shape;
        let first = match geometry.order.block {
            BlockSize::Pyramid => RowName { column: least, value: least % shape.s3 },
            BlockSize::Column => RowName { column: r, value: least },
        };
        let end = RowName { column: r, value: r };
        let [next, last] = if shape.reversed { [end, first] } else { [first, end] };
        Rows { shape, next: (least <= r).then_some(next), last }
    }

    /// Sets `needs` to the words that a row reads in each sheet, and `children` to those of each shifted step.
    #[inline]
    pub fn find_needs(&self, row: RowName, needs: &mut Vec<Range<usize>>, children: &mut Vec<Range<usize>>) {
        const NOTHING: Range<usize> = Range { start: usize::MAX, end: 0 };
        needs.clear();
        needs.push(self.plan.words_of(row));
        needs.resize(1 + self.plan.sources.len(), NOTHING);
        children.clear();
        for shifted in &self.plan.shifted {
            let words = self.plan.child_words(row, shifted);
            widen(&mut needs[shifted.sheet], &words);
            children.push(words);
        }
    }

    /// Makes `chunk` of the next `rows`, unless there are none.
    pub fn write(&self, rows: &mut Rows, chunk: &mut Chunk) -> bool {
        dispatch!(self.level, simd => self.write_with(simd, rows, chunk))
    }

    #[inline(always)]
    fn write_with<S: Simd>(&self, simd: S, rows: &mut Rows, chunk: &mut Chunk) -> bool {
        let Some(first) = rows.next else { return false };
        let mut children = Vec::with_capacity(self.plan.shifted.len());
        self.find_needs(first, &mut chunk.needs, &mut children);
        let mut needs = chunk.needs.clone();
        let room: Vec<usize> = needs.iter().map(|need| need.len() + self.chunk_words).collect();
        chunk.words = self.plan.words_of(first);
        chunk.instructions.clear();
        chunk.further.clear();
        let mut further = vec![PlaceRuns::EMPTY; self.plan.further_steps().div_ceil(RUNS / 2)];
        while let Some(row) = rows.next {
            self.find_needs(row, &mut needs, &mut children);
            for (need, earlier) in needs.iter_mut().zip(&chunk.needs) {
                widen(need, earlier);
            }
            if needs.iter().zip(&room).any(|(need, &room)| need.len() > room) {
                break;
            }
            std::mem::swap(&mut chunk.needs, &mut needs);
            widen(&mut chunk.words, &self.plan.words_of(row));
            let first = chunk.instructions.len();
            self.write_row(simd, row, &children, &mut further, chunk);
            self.add_planes(first, chunk);
            rows.advance();
        }
        true
    }

    /// Adds the other planes of the last row, whose instructions begin at `first`.
    #[inline(always)]
    fn add_planes(&self, first: usize, chunk: &mut Chunk) {
        let words = chunk.instructions.len() - first;
        let reversed = self.plan.board.geometry.shape.reversed;
        for change in &self.planes[1..] {
            for done in 0..words {
                let word = if reversed { done } else { words - 1 - done };
                chunk.instructions.push(change.apply(chunk.instructions[first + done], word));
                for (index, &distance) in ((first + done) * change.further.len()..).zip(&change.further) {
                    chunk.further.push(chunk.further[index].map(|place| place.moved(distance)));
                }
            }
        }
    }

    /// Adds the instructions for plane 0 of a row, whose `children` by each shifted step are these words. `further` is
    /// scratch.
    #[inline(always)]
    fn write_row<S: Simd>(
        &self,
        simd: S,
        row: RowName,
        children: &[Range<usize>],
        further: &mut [PlaceRuns],
        chunk: &mut Chunk,
    ) {
        let plan = &self.plan;
        let shape = &plan.board.geometry.shape;
        let words = plan.words_of(row);
        let mut runs = PlaceRuns::EMPTY;
        runs.set(0, self.layout.ring(0, 0), words.clone(), 0);
        for (index, (shifted, child)) in plan.shifted.iter().zip(children).enumerate() {
            let ring = self.layout.ring(shifted.sheet, shifted.turn);
            // The word that has the child of a word's first count, and the word after it.
            for beyond in 0..1 + usize::from(shifted.bits > 0) {
                let begin = -(shifted.words as i32 + beyond as i32);
                let side = beyond ^ usize::from(shape.reversed);
                match index.checked_sub(plan.whole_steps) {
                    None => runs.set(1 + index, ring, child.clone(), begin),
                    Some(slot @ ..SPLIT_SLOTS) => runs.set(FIRST_PAIR + 2 * slot + side, ring, child.clone(), begin),
                    Some(slot) => {
                        let column = 2 * (slot - SPLIT_SLOTS) + side;
                        further[column / RUNS].set(column % RUNS, ring, child.clone(), begin);
                    }
                }
            }
        }

        // The move inside the row must lead to a word that is solved already.
        let last = words.len() - 1;
        let in_last = shape.unused_bits(row.value, last);
        let parities = &self.planes[0].parities[..=last];
        let word_at = |done: usize| if shape.reversed { done } else { last - done };
        chunk.instructions.extend((0..words.len()).map(
            #[inline(always)]
            move |done| {
                let word = word_at(done);
                let unused = if word == last { in_last } else { 0 };
                Instruction {
                    places: *runs.row(simd, word).first_chunk().expect("there is a run for each place"),
                    word: (words.start + word) as u32,
                    carries: u32::from(done > 0),
                    unused,
                    known: known_bits(parities[word], unused),
                    parity: parities[word],
                }
            },
        ));
        if further.is_empty() {
            return;
        }
        for done in 0..words.len() {
            let end = chunk.further.len() + plan.further_steps();
            for runs in &*further {
                chunk.further.extend_from_slice(runs.row(simd, word_at(done)).as_chunks().0);
            }
            chunk.further.truncate(end);
        }
    }
}

#[inline]
fn widen(range: &mut Range<usize>, other: &Range<usize>) {
    *range = range.start.min(other.start)..range.end.max(other.end);
}
