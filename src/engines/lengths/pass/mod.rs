//! A pass: one walk that pushes whole histograms forward.
//!
//! A node keeps one *cell* for each length in its *band*, from its shortest to its longest way in. Its band is the sum
//! of its parents' bands, each shifted to its place:
//!
//! ```text
//! length       7  8  9  10 11
//! parent       1  4  2            by a move that counts
//! parent                3  5      by one that does not
//! the node        1  4  5  5
//! ```
//!
//! A pass has one or more *channels*: one for each prime, or one of floats. Where a band lies and which bands it sums
//! do not depend on the channel. So the [`planner`] gives the bands places in [`pages`], and writes all sums down as a
//! [`script`], some layers at a time. A kernel performs that in every channel, on the [`cpu`] or on a [`gpu`], while
//! the planner goes on. Where memory allows, [`Passes`] keeps the script, and later passes need no planning.

mod cpu;
mod gpu;
mod pages;
mod planner;
mod script;
mod shader_structs;

use self::gpu::GpuBands;
use self::planner::Planner;
use self::script::{BandKernel, ScriptPart};
use super::floats;
use super::view::WeighedGame;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::run::Run;

pub use gpu::{list_bytes, slots};
pub use pages::Paging;
pub use planner::kept_bytes;
pub use script::{CellKind, CellSize, script_bytes};

/// What all passes over one game share. The caller has reserved their memory.
pub struct Passes<'a> {
    pub game: WeighedGame<'a>,
    pub paging: Paging,
    pub part_bytes: usize,
    /// Where the bands are added.
    pub gpu: Option<&'a Gpu>,
    /// The edges of the whole game, by which progress is told.
    pub edges: u64,
    /// If the script is to be kept: all its parts, or none before the first pass.
    pub script: Option<Vec<ScriptPart>>,
}

impl Passes<'_> {
    /// Makes one pass. Returns the cells of the complete games, by channel and by length from 0 to the longest.
    pub fn histograms(&mut self, kind: CellKind, stage: &str, run: &Run) -> Result<Vec<Vec<u64>>> {
        let mut kernel = self.kernel(kind)?;
        let all_edges = self.edges;
        let mut edges_done = 0;
        let mut perform = |part: &ScriptPart| {
            run.step(stage, edges_done, Some(all_edges))?;
            edges_done += part.layers.iter().map(|layer| layer.parents.len() as u64).sum::<u64>();
            run.timed("add", || kernel.perform(part, run))
        };
        match &self.script {
            Some(parts) if !parts.is_empty() => parts.iter().try_for_each(perform)?,
            _ => self.plan_beside(&mut perform, run)?,
        }
        Ok(kernel.finish().into_iter().map(|games| games.cells).collect())
    }

    fn kernel(&self, kind: CellKind) -> Result<Box<dyn BandKernel>> {
        // The one way into the start has the weight 1, before it is shared out.
        let start_cell = match kind {
            CellKind::Residues(_) => 1,
            CellKind::Floats => floats::one_over(self.game.start_divisor()),
        };
        Ok(match self.gpu {
            Some(gpu) => Box::new(GpuBands::new(gpu, kind, start_cell, self.paging, self.game.chunk_sizes)?),
            None => cpu::kernel(kind, start_cell, self.paging),
        })
    }

    /// Writes each part of the script while `perform` is at the one before.
    fn plan_beside(&mut self, perform: &mut (impl FnMut(&ScriptPart) -> Result<()> + Send), run: &Run) -> Result<()> {
        let mut planner = Planner::new(self.game, self.paging, self.part_bytes, run)?;
        let mut kept = Vec::new();
        let mut next = planner.next_part(run)?;
        while let Some(part) = next {
            let (performed, planned) = rayon::join(|| perform(&part), || planner.next_part(run));
            performed?;
            next = planned?;
            if self.script.is_some() {
                kept.push(part);
            }
        }
        if let Some(script) = &mut self.script {
            *script = kept;
        }
        Ok(())
    }
}
