//! The size of each layer of a game.

use serde::Serialize;

use crate::device::Device;
use crate::engines::layers::{FedLayer, Stream};
use crate::error::{Result, refuse};
use crate::solver::{
    CheckedRequest, Engine, Job, Plan, Request, Runner, Solver, admit, naming_largest, on_best_device,
};
use crate::text::fields::Text;

/// One layer of [`Solver::layers`](crate::Solver::layers).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LayerSize {
    /// How far below the start it lies.
    pub layer: u64,
    /// The positions in the layer.
    #[serde(with = "Text")]
    pub positions: u64,
    /// The legal moves, summed over them. In accelerated play only single moves count.
    #[serde(with = "Text")]
    pub moves: u64,
}

fn plan<'a>(runner: Runner<'a>, request: &CheckedRequest) -> Result<Plan<'a>> {
    request.rules()?;
    if !matches!(request.engine, Engine::Auto | Engine::Graph) {
        refuse!("only the graph engine has layers; leave out `engine`");
    }
    // Layers that were shown cannot be taken back, so only a GPU that is named makes them.
    let device = if runner.device == Device::Auto { Device::Cpu } else { runner.device };
    on_best_device(Runner { device, ..runner }, None, |runner, gpu| admit(runner, request, Job::Layers, gpu))
}

impl Solver {
    /// Shows `visit` the size of each layer, from the start on.
    pub fn layers(&self, request: &Request, mut visit: impl FnMut(LayerSize) -> Result<()> + Send) -> Result<()> {
        let runner = self.runner();
        let request = &request.check()?;
        let gpu = naming_largest(runner, request, plan)?.gpu;
        let run = runner.run(gpu);
        self.pool.install(|| {
            let mut stream = Stream::new(request.rules()?, gpu)?;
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
}
