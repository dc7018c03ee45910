//! What one thread does with a tile: takes its program a chunk at a time, and moves each chunk through the stages.

use std::ops::Range;

use fearless_simd::{dispatch, u32x8, u32x16};

use super::plan::RowName;
use super::program::{Chunk, InstructionRun, Programs};
use super::sheets::Sheets;
use super::stages::{self, SIDE, Target};
use super::tiles::{Lane, Lanes, Lookahead};
use crate::engines::sweep::kernel::interface::ChunkSizes;
use crate::engines::sweep::kernel::window::{CacheLine, LANES};
use crate::engines::sweep::layout::{BoardMember, LINE_WORDS, Shape};

/// The sizes of *spans*: the lines of a plane that are gathered at once.
#[derive(Clone, Copy)]
pub struct Spans {
    lines: usize,
    /// From one lane's span to the next. It is odd, so that the same line of all lanes fits a cache.
    stride: usize,
    planes: usize,
}

impl Spans {
    pub fn new(shape: &Shape, n: usize, planes: usize, chunk_sizes: ChunkSizes) -> Self {
        let lines = chunk_sizes.span_lines.div_ceil(planes.isqrt()).min(shape.stored_plane_words(n) / LINE_WORDS);
        Self { lines, stride: lines | 1, planes }
    }

    /// The lines of one span of every plane and lane.
    pub fn all_lines(self) -> usize {
        self.planes * LANES * self.stride
    }
}

/// What all threads of a sweep do alike.
pub struct Routine<'a> {
    pub programs: Programs<'a>,
    pub spans: Spans,
    /// Whether the window is too large for the caches. Children are then fetched ahead, and results stored past them.
    pub is_window_large: bool,
}

/// The tile that a thread will solve next. It is taken as late as can be, since another thread may be free sooner.
pub trait NextTile<'w> {
    /// Takes it, unless that has been done. There are no blocks if no tile was left.
    fn take(&mut self) -> &mut Lanes<'w>;
}

/// A thread's scratch memory, which it keeps from layer to layer.
pub struct Worker {
    sheets: Vec<u32>,
    gathered: Vec<CacheLine>,
    chunk: Chunk,
    ends: Vec<Range<usize>>,
    upper_ends: Vec<Range<usize>>,
    children: Vec<Range<usize>>,
    loaded: Vec<usize>,
    ahead: Lookahead,
}

impl Worker {
    pub fn new(routine: &Routine) -> Self {
        Self {
            sheets: routine.programs.layout.allocate(),
            gathered: bytemuck::zeroed_vec(routine.spans.all_lines()),
            chunk: Chunk::default(),
            ends: Vec::new(),
            upper_ends: Vec::new(),
            children: Vec::new(),
            loaded: Vec::new(),
            ahead: Lookahead::default(),
        }
    }

    /// Solves the blocks in `lanes`. Near their end it takes the `next` tile, to fetch its first children.
    pub fn solve<'w>(&mut self, routine: &Routine, lanes: &mut Lanes<'w>, next: &mut dyn NextTile<'w>) {
        let programs = &routine.programs;
        let shape = &programs.plan.board.geometry.shape;
        let r = lanes.blocks[0].r;
        let words = shape.plane_words[r];
        let first_edge = |words: usize| if shape.reversed { words.div_ceil(LINE_WORDS) } else { 0 };
        programs.find_needs(RowName { column: r, value: r }, &mut self.ends, &mut self.children);
        self.upper_ends.clear();
        if let Some(&Lane { r, .. }) = lanes.blocks.get(SIDE) {
            programs.find_needs(RowName { column: r, value: r }, &mut self.upper_ends, &mut self.children);
        }
        self.loaded.clear();
        self.loaded.push(first_edge(words));
        self.loaded.extend(self.ends[1..].iter().map(|need| first_edge(need.end)));
        let mut limits = [0; LANES];
        for (limit, lane) in limits.iter_mut().zip(&lanes.blocks) {
            *limit = shape.plane_words[lane.r] as u32;
        }
        let mut tile = OpenTile {
            routine,
            lanes,
            limits,
            words,
            ends: &self.ends,
            upper_ends: &self.upper_ends,
            sheets: programs.layout.sheets(&mut self.sheets),
            gathered: &mut self.gathered,
            span: None,
            ahead: &mut self.ahead,
            next,
            loaded: &mut self.loaded,
            stored: first_edge(words),
        };

        let (kept, mut rows) = programs.of(r);
        let is_in_block = |chunk: &Chunk| chunk.words.start < words;
        if !shape.reversed {
            kept.iter().take_while(|chunk| is_in_block(chunk)).for_each(|chunk| tile.solve(chunk));
        }
        while programs.write(&mut rows, &mut self.chunk) {
            tile.solve(&self.chunk);
        }
        if shape.reversed {
            kept[kept.partition_point(|chunk| !is_in_block(chunk))..].iter().for_each(|chunk| tile.solve(chunk));
        }
    }
}

/// A tile that is being solved.
struct OpenTile<'a, 'w> {
    routine: &'a Routine<'a>,
    lanes: &'a mut Lanes<'w>,
    /// The words of a plane in each lane, and in the first, which has most.
    limits: [u32; LANES],
    words: usize,
    /// By sheet: what the last row of the first lane needs.
    ends: &'a [Range<usize>],
    /// The same for the first lane of the upper half, if that has a block.
    upper_ends: &'a [Range<usize>],
    sheets: Sheets<'a>,
    /// By plane and lane: the OR of the aligned children, for the `span` of lines with this number.
    gathered: &'a mut [CacheLine],
    span: Option<usize>,
    ahead: &'a mut Lookahead,
    next: &'a mut dyn NextTile<'w>,
    /// How far each sheet is loaded and the blocks are stored: the lines before, or in reversed play from there on.
    loaded: &'a mut [usize],
    stored: usize,
}

/// Moves an `edge` to the far side of `lines`, and returns those of them that it passes.
fn advance(edge: &mut usize, lines: Range<usize>, reversed: bool) -> Range<usize> {
    let before = *edge;
    *edge = if reversed { before.min(lines.start) } else { before.max(lines.end) };
    if reversed { lines.start..before.min(lines.end) } else { before.max(lines.start)..lines.end }
}

impl OpenTile<'_, '_> {
    /// The chunk may go beyond the blocks.
    fn solve(&mut self, chunk: &Chunk) {
        let board = self.routine.programs.plan.board;
        let reversed = board.geometry.shape.reversed;
        // The upper half of the lanes has the smaller blocks, and rests where they need nothing: after their last
        // chunk, or in reversed play before their first. So they never read what was skipped.
        let is_needed = |(need, end): (&Range<usize>, &Range<usize>)| need.start < end.end.next_multiple_of(LINE_WORDS);
        let width = if chunk.needs.iter().zip(self.upper_ends).any(is_needed) { LANES } else { SIDE };
        for (sheet, need) in chunk.needs.iter().enumerate() {
            let lines = need.start / LINE_WORDS..need.end.min(self.ends[sheet].end).div_ceil(LINE_WORDS);
            let lines = advance(&mut self.loaded[sheet], lines, reversed);
            match sheet.checked_sub(1) {
                _ if lines.is_empty() => {}
                Some(source) => self.load_source(source, lines, width),
                None => self.load_own(chunk, lines, width),
            }
        }

        let end = chunk.words.end.min(self.words);
        let len = (end - chunk.words.start) * board.planes;
        let first = if reversed { chunk.instructions.len() - len } else { 0 };
        self.follow(chunk, first..first + len, width);

        // A line is stored once all its words are solved.
        let lines = match reversed {
            true => chunk.words.start.div_ceil(LINE_WORDS)..usize::MAX,
            false if end == self.words => 0..end.div_ceil(LINE_WORDS),
            false => 0..end / LINE_WORDS,
        };
        let lines = advance(&mut self.stored, lines, reversed);
        self.store(lines);
    }

    fn load_source(&mut self, source: usize, lines: Range<usize>, width: usize) {
        let programs @ &Programs { level, .. } = &self.routine.programs;
        for plane in 0..programs.plan.board.planes {
            let blocks = self.lanes.sources[source].map(|block| block.plane(plane));
            let ring = programs.layout.ring(1 + source, plane);
            let Self { sheets, ahead, .. } = self;
            dispatch!(level, simd => stages::load(simd, &blocks[..width], 0, lines.clone(), sheets, ring, ahead));
        }
    }

    /// Loads the OR of the aligned children.
    fn load_own(&mut self, chunk: &Chunk, lines: Range<usize>, width: usize) {
        let &Routine { ref programs, spans, .. } = self.routine;
        let board = programs.plan.board;
        let level = programs.level;
        let numbers = lines.start / spans.lines..lines.end.div_ceil(spans.lines);
        for done in 0..numbers.len() {
            let span = if board.geometry.shape.reversed { numbers.end - 1 - done } else { numbers.start + done };
            let first = span * spans.lines;
            if self.span.replace(span) != Some(span) {
                self.ahead.finish();
                self.gather(first);
                self.look_beyond(chunk, span);
            }
            let lines = lines.start.max(first)..lines.end.min(first + spans.lines);
            for (plane, gathered) in self.gathered.chunks(LANES * spans.stride).enumerate() {
                let own: [_; LANES] = std::array::from_fn(|lane| &gathered[lane * spans.stride..][..spans.lines]);
                let ring = programs.layout.ring(0, plane);
                let Self { sheets, ahead, .. } = self;
                dispatch!(level, simd => stages::load(simd, &own[..width], first, lines.clone(), sheets, ring, ahead));
            }
        }
        // No instruction clears the words beyond the largest block, which are stored as padding or read as children.
        if lines.end * LINE_WORDS >= self.words {
            let beyond = self.words..self.ends[0].end.max(lines.end * LINE_WORDS);
            for plane in 0..board.planes {
                self.sheets.clear(programs.layout.ring(0, plane), beyond.clone());
            }
        }
    }

    /// Gathers the span that begins at the line `first`.
    fn gather(&mut self, first: usize) {
        let &Routine { ref programs, spans, .. } = self.routine;
        let board = programs.plan.board;
        for (plane, gathered) in self.gathered.chunks_mut(LANES * spans.stride).enumerate() {
            let turned = (plane + 1) % board.planes;
            for (lane, out) in self.lanes.blocks.iter().zip(gathered.chunks_mut(spans.stride)) {
                let out = &mut out[..lane.plane_lines.saturating_sub(first).min(spans.lines)];
                if out.is_empty() {
                    break;
                }
                let children = &self.lanes.aligned[lane.aligned.clone()];
                dispatch!(programs.level, simd => stages::gather(simd, children, turned, first, out));
                let BoardMember { end, end_bits, .. } = &board.members[lane.member];
                if lane.has_end
                    && let Some(line) = out.get_mut((end.word / LINE_WORDS).wrapping_sub(first))
                {
                    line.0[end.word % LINE_WORDS] |= end_bits[plane];
                }
            }
        }
    }

    /// Lists the children of the span that follows this one, in this tile or else in the next.
    fn look_beyond(&mut self, chunk: &Chunk, span: usize) {
        let &Routine { ref programs, spans, is_window_large, .. } = self.routine;
        if !is_window_large {
            return;
        }
        let board = programs.plan.board;
        let reversed = board.geometry.shape.reversed;
        let last_span = |lanes: &Lanes| lanes.blocks.first().map_or(0, |lane| (lane.plane_lines - 1) / spans.lines);
        let in_this_tile = if reversed { span.checked_sub(1) } else { Some(span + 1) };
        let in_this_tile = in_this_tile.filter(|&next| next <= last_span(self.lanes));
        let (lanes, next) = match in_this_tile {
            Some(next) => (&*self.lanes, next),
            None => {
                let lanes = &*self.next.take();
                (lanes, if reversed { last_span(lanes) } else { 0 })
            }
        };
        let first = next * spans.lines;
        // A source is read some columns before or after the blocks' own words.
        let front = |need: &Range<usize>| (if reversed { need.start } else { need.end }) / LINE_WORDS;
        for (source, need) in lanes.sources.iter().zip(&chunk.needs[1..]) {
            let first = match in_this_tile {
                Some(_) => (first + front(need)).saturating_sub(front(&chunk.needs[0])),
                None => first,
            };
            self.ahead.list(&source[..lanes.blocks.len()], board.planes, first..first + spans.lines);
        }
        self.ahead.list(&lanes.aligned, board.planes, first..first + spans.lines);
    }

    fn follow(&mut self, chunk: &Chunk, range: Range<usize>, width: usize) {
        let programs = &self.routine.programs;
        let further = &chunk.further[range.start * programs.plan.further_steps()..];
        let run = InstructionRun { instructions: &chunk.instructions[range], further, shifts: &programs.shifts };
        let Self { limits, sheets, ahead, .. } = self;
        // SAFETY: the chunk and the sheets are both of the layout of these programs.
        unsafe {
            if width > SIDE {
                dispatch!(programs.level, simd => stages::follow::<_, u32x16<_>>(simd, run, limits, sheets, ahead))
            } else {
                dispatch!(programs.level, simd => stages::follow::<_, u32x8<_>>(simd, run, limits, sheets, ahead))
            }
        };
    }

    fn store(&mut self, lines: Range<usize>) {
        let &Routine { ref programs, is_window_large, .. } = self.routine;
        let Self { sheets, lanes, ahead, .. } = self;
        for plane in 0..programs.plan.board.planes {
            let ring = programs.layout.ring(0, plane);
            let target = Target { blocks: &mut lanes.blocks, plane, past_caches: is_window_large };
            dispatch!(programs.level, simd => stages::store(simd, sheets, ring, lines.clone(), target, ahead));
        }
    }
}
