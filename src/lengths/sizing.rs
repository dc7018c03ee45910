//! The memory that a method takes, as a function of its [`Peaks`].
//!
//! [`need`] applies these formulas to a forecast, and the running job applies them to its survey. They rise with every
//! peak, and no peak of the survey exceeds the forecast's. So a job that is admitted has room for a pass of one
//! channel.

use super::forecast::{self, Forecast};
use super::grain::LengthsGrain;
use super::nodes::nodes_per_position;
use super::options::Method;
use super::pass::{CellSize, Paging, kept_bytes, list_bytes, page_bytes, planning_bytes, slots};
use super::peaks::Peaks;
use super::survey::Survey;
use crate::error::Result;
use crate::game::Rules;
use crate::gpu::Gpu;
use crate::run::{Need, Run};

/// Primes in one pass on the CPU. More would share the planning further, and be lost together in a crash.
const CPU_CHANNELS: f64 = 8.0;
/// A pass of fewer bytes than this takes more primes all the same.
const SMALL_PASS_BYTES: f64 = 64e6;
/// The allocator's headers and gaps, and the scratch space of the threads. They were measured at under 2%.
const HOST_ROOM: f64 = 1.04;
/// A driver hands out memory in large blocks, so a GPU's channels leave this much room.
const DEVICE_ROOM: f64 = 1.1;

/// The least that a complete game runs in.
pub fn need(forecast: &Forecast, seats: usize, method: Method, on_gpu: bool) -> Result<Need> {
    let rules = forecast.rules;
    let Some(cell) = cell_size(method) else {
        let extent = forecast.extent(on_gpu)?;
        let peaks = forecast::coarse(rules, &extent);
        let nodes = peaks.window_nodes + nodes_in_gaps(rules, &peaks);
        let host = HOST_ROOM * survey_bytes(nodes, seats) + extent.host_bytes;
        return Ok(Need { host, kernel: extent.kernel_bytes });
    };
    let peaks = forecast.close()?;
    Ok(PassSize::new(&peaks, seats, cell, LengthsGrain::DEFAULT).with_one_channel(on_gpu))
}

/// Refuses a complete game whose window takes more buffers than `gpu` binds at once.
pub fn check_bindings(gpu: &Gpu, rules: &Rules, method: Method) -> Result<()> {
    if let Some(cell) = cell_size(method)
        && rules.complete
    {
        let peaks = Forecast::new(rules).close()?;
        slots(gpu, Paging::new(&peaks, LengthsGrain::DEFAULT), cell)?;
    }
    Ok(())
}

/// `None` for the method that makes no pass.
fn cell_size(method: Method) -> Option<CellSize> {
    match method {
        Method::Exact => Some(CellSize::RESIDUE),
        Method::Float => Some(CellSize::FLOAT),
        Method::Moments => None,
    }
}

/// Apart from the stream.
fn survey_bytes(nodes: f64, seats: usize) -> f64 {
    nodes * Survey::node_bytes(seats) as f64
}

/// The last chunk of a layer is short, but may be put where a full one has been freed. The rest of that is then lost.
fn nodes_in_gaps(rules: &Rules, peaks: &Peaks) -> f64 {
    let chunk_nodes = LengthsGrain::DEFAULT.chunk_positions() * nodes_per_position(rules);
    peaks.window_layers * peaks.layer_nodes.min(chunk_nodes as f64)
}

/// The memory of a pass.
pub struct PassSize {
    pub paging: Paging,
    /// Host bytes that do not depend on the channels.
    fixed_bytes: f64,
    /// Further such bytes where a GPU adds.
    gpu_lists: Need,
    channel_bytes: f64,
}

impl PassSize {
    pub fn new(peaks: &Peaks, seats: usize, cell: CellSize, grain: LengthsGrain) -> Self {
        let paging = Paging::new(peaks, grain);
        let plan_bytes = kept_bytes(peaks.window_nodes) + planning_bytes(peaks.layer_nodes, peaks.layer_edges);
        Self {
            paging,
            // The allocator may not have given back what the survey held.
            fixed_bytes: peaks.stream_bytes + plan_bytes + survey_bytes(peaks.window_nodes, seats),
            gpu_lists: list_bytes(peaks, grain),
            channel_bytes: HOST_ROOM * paging.pages * page_bytes(paging, cell) as f64,
        }
    }

    fn with_one_channel(&self, on_gpu: bool) -> Need {
        let lists = if on_gpu { self.gpu_lists } else { Need::default() };
        Need { host: self.fixed_bytes + lists.host, kernel: self.channel_bytes + lists.kernel }
    }

    /// Fails if the host has no room for one channel. On a GPU, the device's own budget refuses one that does not fit.
    /// Returns the host bytes that are left.
    pub fn reserve_one_channel(&self, gpu: Option<&Gpu>, run: &Run) -> Result<u64> {
        let need = self.with_one_channel(gpu.is_some());
        let bytes = if cells_are_on_host(gpu) { need.host + need.kernel } else { need.host } as u64;
        run.hold(bytes)?;
        Ok(run.memory - bytes)
    }

    /// How many channels one pass is to have, beside `result_bytes`; an error if not even one fits.
    pub fn channels(&self, result_bytes: u64, gpu: Option<&Gpu>, run: &Run) -> Result<usize> {
        let spare_bytes = self.reserve_one_channel(gpu, run)?.saturating_sub(result_bytes) as f64;
        let mut channels = match gpu {
            Some(gpu) => (gpu.limits.memory as f64 - self.gpu_lists.kernel) / (DEVICE_ROOM * self.channel_bytes),
            None => CPU_CHANNELS.max(SMALL_PASS_BYTES / self.channel_bytes),
        };
        if cells_are_on_host(gpu) {
            channels = channels.min(1.0 + spare_bytes / self.channel_bytes);
        }
        Ok((channels as usize).max(1))
    }
}

fn cells_are_on_host(gpu: Option<&Gpu>) -> bool {
    gpu.is_none_or(|gpu| gpu.info.shares_memory)
}
