//! The options that say what a solver may use.

use clap::Args;
use zeckon::{Device, Engine, Options, Result, Solver};

use super::quantity;
use crate::cli::context::Context;
use crate::cli::errors::refusal;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Resources")]
pub struct ResourceArgs {
    /// auto (the faster of a hardware GPU and the CPU), cpu, gpu, gpu:INDEX or gpu:software
    #[arg(long, default_value_t)]
    pub device: Device,

    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,

    /// Host memory, such as 8G or 512MB [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = quantity::bytes)]
    pub memory: Option<u64>,

    /// GPU memory [default: most of what is free on the card under Vulkan, else 4G]
    #[arg(long, value_name = "SIZE", value_parser = quantity::bytes)]
    pub gpu_memory: Option<u64>,
}

impl ResourceArgs {
    pub fn solver(&self, context: &Context) -> Result<Solver> {
        let mut options = Options::default();
        options.device = self.device;
        options.threads = self.threads;
        options.memory = self.memory;
        options.gpu_memory = self.gpu_memory;
        options.neighbours = context.neighbours.clone();
        Ok(Solver::in_cluster(options, &context.cluster)?.with_observer(context.console.clone()))
    }
}

/// The resources of a command that searches.
#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub struct SearchArgs {
    /// auto (the fastest that can answer), graph, sweep, ordered or reference
    #[arg(long, default_value_t)]
    pub engine: Engine,

    #[command(flatten)]
    resources: ResourceArgs,
}

impl SearchArgs {
    pub fn solver(&self, context: &Context) -> Result<Solver> {
        self.resources.solver(context)
    }

    /// For a command that reads its answers from a table: no option is passed over in silence.
    pub fn check_unused(&self) -> Result<()> {
        let ResourceArgs { device, gpu_memory, .. } = self.resources;
        if self.engine != Engine::Auto || !matches!(device, Device::Auto | Device::Cpu) || gpu_memory.is_some() {
            return refusal(
                "a table is read by no engine or GPU; leave out --table, or --engine, --device and --gpu-memory",
            );
        }
        Ok(())
    }
}
