//! The size of each layer of a game.

use super::admission::{admit, naming_largest};
use super::engine::Engine;
use super::placement::on_best_device;
use super::question::Question;
use super::runner::Runner;
use super::sizing::Job;
use crate::device::Device;
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use crate::layers::{FedLayer, Stream};

/// One layer of [`Solver::layers`](crate::Solver::layers).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerSize {
    /// How far below the start it lies.
    pub layer: u64,
    /// Its positions.
    pub positions: u64,
    /// The legal moves, summed over them. In accelerated play only single moves count.
    pub moves: u64,
}

/// The GPU that [`layers`] would run on, if it can run.
fn admit_listing<'a>(runner: Runner<'a>, question: &Question) -> Result<Option<&'a Gpu>> {
    if !matches!(question.wants.engine, Engine::Auto | Engine::Graph) {
        refuse!("only the graph engine has layers; leave out `engine`");
    }
    // Layers that were shown cannot be taken back, so only a GPU that is named makes them.
    let device = if runner.device == Device::Auto { Device::Cpu } else { runner.device };
    on_best_device(Runner { device, ..runner }, None, |runner, gpu| {
        admit(runner.sizer(gpu), question, Job::Layers)?;
        Ok(gpu)
    })
}

pub fn layers(
    runner: Runner,
    question: &Question,
    mut visit: impl FnMut(LayerSize) -> Result<()> + Send,
) -> Result<()> {
    let gpu = naming_largest(runner, question, admit_listing)?;
    let run = runner.run(gpu);
    runner.machine.pool.install(|| {
        let mut stream = Stream::new(question.rules(), gpu)?;
        let mut earlier_moves = 0;
        while let Some(FedLayer { layer, .. }) = stream.advance(&run)? {
            run.step("expanding", stream.positions, stream.expected())?;
            run.hold(stream.bytes())?;
            visit(LayerSize {
                layer: layer.level,
                positions: layer.len() as u64,
                moves: stream.edges - earlier_moves,
            })?;
            earlier_moves = stream.edges;
        }
        Ok(())
    })
}
