//! The three shaders, specialised for one game, and the tables that they read.

use super::shader_structs::{BlockShift, WordsBefore};
use crate::engines::sweep::kernel::carry::running_parity;
use crate::engines::sweep::layout::{BlockSize, Board, Fold, ROW_MOVE, WORD_BYTES};
use crate::error::{Error, Result};
use crate::gpu::Access::{Read, Write};
use crate::gpu::{Buffer, Gpu, Pipeline, SwitchedBuffers, SwitchedFunction, buffer_switch, constant, constant_array};
use crate::text::size;

const JOBS: &str = include_str!("../../../../../shaders/sweep/jobs.wgsl");
const ROWS: &str = include_str!("../../../../../shaders/sweep/rows.wgsl");
const LINK: &str = include_str!("../../../../../shaders/sweep/link.wgsl");
const GATHER: &str = include_str!("../../../../../shaders/sweep/gather.wgsl");
const SETTLE: &str = include_str!("../../../../../shaders/sweep/settle.wgsl");
const CELLS: &str = include_str!("../../../../../shaders/sweep/cells.wgsl");
const GATHER_CELLS: &str = include_str!("../../../../../shaders/sweep/gather_cells.wgsl");
const SETTLE_CELLS: &str = include_str!("../../../../../shaders/sweep/settle_cells.wgsl");

/// The rows of a strip, as in `gather.wgsl`.
pub const STRIP_ROWS: usize = 8;
/// The words that `settle.wgsl` takes at once.
pub const SETTLED_WORDS: usize = 4;
/// The buffers that gathering binds besides pages.
pub const GATHER_TABLES: usize = 4;

/// Gathering binds its tables, the page that it writes, and at least one other page.
const LEAST_BUFFERS: usize = GATHER_TABLES + 2;

pub fn link_source(board: &Board) -> String {
    let terms = &board.geometry.names.terms;
    let grades = terms.iter().map(|term| format!("vec2({}, {})", term.value, term.level));
    [&constant("TERMS", terms.len()), &constant_array("high_terms", "vec2<i32>", grades), JOBS, LINK].concat()
}

/// Gathering binds `slots` pages.
pub fn gather_source(board: &Board, slots: usize) -> String {
    if let Some(fold) = &board.fold {
        let load = SwitchedFunction { signature: "fn load(slot: u32, at: u32) -> u32", body: "return BUFFER[at];" };
        return cell_source(board, &**fold) + &page_loader(slots, load) + GATHER_CELLS;
    }
    let four = |at: &str| format!("vec4(BUFFER[{at}.x], BUFFER[{at}.y], BUFFER[{at}.z], BUFFER[{at}.w])");
    let load = SwitchedFunction {
        signature: "fn load(slot: u32, upper: vec4<u32>, lower: vec4<u32>) -> Eight",
        body: &format!("return Eight({}, {});", four("upper"), four("lower")),
    };
    [&row_constants(board), &page_loader(slots, load), JOBS, ROWS, GATHER].concat()
}

/// What both stages of a fold share.
fn cell_source(board: &Board, fold: &dyn Fold) -> String {
    let fold = fold.shader().expect("only a fold that has a shader is planned for a GPU");
    [&row_constants(board), JOBS, &fold, CELLS].concat()
}

fn settle_source(board: &Board) -> String {
    if let Some(fold) = &board.fold {
        return cell_source(board, &**fold) + &inner_cells(board) + SETTLE_CELLS;
    }
    let first_parity = constant("FIRST_PARITY", running_parity(board.camp_changes[0][0]));
    [&row_constants(board), &first_parity, &inner_children(board), JOBS, ROWS, SETTLE].concat()
}

fn row_constants(board: &Board) -> String {
    // A term that is out of play stands as a number that depends on n. One number for all n spares compiling again.
    const OUT_OF_PLAY: usize = 1 << 24;
    let shape = &board.geometry.shape;
    let term = |value: usize| if value > board.geometry.top { OUT_OF_PLAY } else { value };
    let constants = [("S2", term(shape.s2)), ("S3", term(shape.s3)), ("S4", term(shape.s4)), ("PLANES", board.planes)];
    let is_pyramid = board.geometry.order.block == BlockSize::Pyramid;
    let flags = format!("const REVERSED = {};\nconst PYRAMIDS = {is_pyramid};\n", shape.reversed);
    constants.map(|(name, value)| constant(name, value)).concat() + &flags
}

/// Defines `load`, which reads the page in one slot. The page being written has slot 0.
fn page_loader(slots: usize, load: SwitchedFunction) -> String {
    // Bindings 0 and 1 are every shader's. The tables and the page being written follow.
    const FIRST_BINDING: usize = 2 + GATHER_TABLES + 1;
    let pages = SwitchedBuffers {
        name: "page",
        element: "u32",
        access: Read,
        bindings: FIRST_BINDING..FIRST_BINDING + slots - 1,
        own: Some("own_page"),
    };
    constant("SLOTS", slots) + &buffer_switch(&pages, &[load])
}

/// One expression for all steps within a block, so that their loads go out together and equal ones only once.
fn inner_children(board: &Board) -> String {
    let mut any = "vec4(0u)".to_owned();
    for step in board.geometry.steps.iter().filter(|step| !step.leaves_block()) {
        let BlockShift { column, row, s2, turn } = BlockShift::of(board, step);
        any += &format!(" | inner_child(job, row, words, BlockShift({column}, {row}, {s2}, {turn}u))");
    }
    format!("fn inner_children(job: GroupJob, row: Row, words: vec4<u32>) -> vec4<u32> {{ return {any}; }}\n")
}

/// As [`inner_children`], for the cells of a fold. The move within a row is among them.
fn inner_cells(board: &Board) -> String {
    let geometry = &*board.geometry;
    let along = BlockShift { column: 0, row: 0, s2: if geometry.shape.reversed { -1 } else { 1 }, turn: 0 };
    let steps =
        geometry.inner_steps.iter().map(|&index| (ROW_MOVE + 1 + index, BlockShift::of(board, &geometry.steps[index])));
    let mut joined = "0u".to_owned();
    for (played, BlockShift { column, row, s2, .. }) in steps.chain([(ROW_MOVE, along)]) {
        joined =
            format!("join({joined}, inner_cell(own, spot, plane, {played}u, BlockShift({column}, {row}, {s2}, 0u)))");
    }
    format!("fn inner_cells(own: OwnBlock, spot: Spot, plane: u32) -> u32 {{ return {joined}; }}\n")
}

/// By value. The top row of a strip's children may lie beyond n, though its others do not.
fn starts(board: &Board) -> Vec<WordsBefore> {
    let shape = &board.geometry.shape;
    if board.fold.is_some() {
        let before = |value| WordsBefore {
            row: shape.row_cells(value).start as u32,
            column: shape.column_cells(value).start as u32,
        };
        return (0..=board.n).map(before).collect();
    }
    let greatest_rise = board.geometry.steps.iter().map(|step| step.row_change).max().unwrap_or(0).max(0) as usize;
    let mut starts: Vec<WordsBefore> = Vec::new();
    for value in 0..=board.n + greatest_rise {
        let row = value.checked_sub(shape.s3).map_or(0, |before| starts[before].row + shape.row_words(before) as u32);
        starts.push(WordsBefore { row, column: shape.column_span(value.min(board.n)).start as u32 });
    }
    starts
}

pub struct Stages {
    pub link: Pipeline,
    pub gather: Pipeline,
    pub settle: Pipeline,
    /// The pages that one pass of gathering reads, with the one that it writes.
    pub slots: usize,
    pub ranges: Buffer,
    pub ways: Buffer,
    pub name_changes: Buffer,
    pub starts: Buffer,
    /// What settling binds last: the parities along a row of bits, or two words for each class of a fold to count in.
    pub for_settling: Buffer,
}

impl Stages {
    pub fn new(board: &Board, gpu: &Gpu, slots: usize) -> Result<Self> {
        let geometry = &*board.geometry;
        let gather_access = [vec![Read, Read, Write, Read, Read], vec![Read; slots - 1]].concat();

        let name_changes = geometry.steps.iter().flat_map(|step| &step.name_change);
        let name_changes: Vec<i32> = name_changes.map(|&change| change as i32).collect();
        let mut parities = Vec::new();
        for word in 0..board.planes {
            let changes = |plane: &Vec<u32>| plane.get(word).copied().unwrap_or(0);
            parities.extend(board.camp_changes.iter().map(changes).map(running_parity));
        }
        let (for_settling, its_access) = match &board.fold {
            Some(fold) => (vec![0; 2 * fold.classes().max(1)], Write),
            None => (parities, Read),
        };
        Ok(Self {
            link: gpu.pipeline("sweep link", &[&link_source(board)], &[Read, Read, Write, Read, Read, Read])?,
            gather: gpu.pipeline("sweep gather", &[&gather_source(board, slots)], &gather_access)?,
            settle: gpu.pipeline("sweep settle", &[&settle_source(board)], &[Read, Read, Write, its_access])?,
            slots,
            ranges: gpu.upload(bytemuck::cast_slice(&geometry.names.ranges))?,
            ways: gpu.upload(&geometry.names.ways)?,
            name_changes: gpu.upload(bytemuck::cast_slice(&name_changes))?,
            starts: gpu.upload(bytemuck::cast_slice(&starts(board)))?,
            for_settling: gpu.upload(&for_settling)?,
        })
    }
}

/// What a GPU must be able to bind for a sweep, however much memory it has.
#[derive(Clone, Copy, Debug)]
pub struct Bindings {
    /// The most words in one buffer.
    pub words: usize,
    /// The most buffers.
    pub buffers: usize,
}

impl Bindings {
    /// The bindings of the best cards, for sizing a sweep when none is open.
    pub const WIDEST: Self = Self { words: i32::MAX as usize / WORD_BYTES, buffers: usize::MAX };

    /// The bindings of an open device.
    pub fn of(gpu: &Gpu) -> Self {
        Self { words: gpu.binding_words(), buffers: gpu.limits.buffers }
    }

    /// Fails unless the shaders can run with a buffer of `largest_bytes`.
    pub(in crate::engines::sweep) fn check(self, largest_bytes: f64) -> Result<()> {
        if self.buffers < LEAST_BUFFERS {
            return Err(Error::Device(format!(
                "a sweep binds {LEAST_BUFFERS} buffers at once, and this GPU only {}; use `device = cpu`",
                self.buffers
            )));
        }
        let limit = (WORD_BYTES * self.words) as f64;
        if largest_bytes > limit {
            return Err(Error::TooBig(format!(
                "a sweep of this game needs one buffer of {}, and this GPU binds at most {}; \
                 use `device = cpu`",
                size(largest_bytes),
                size(limit)
            )));
        }
        Ok(())
    }
}
