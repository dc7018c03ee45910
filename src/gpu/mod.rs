//! Devices, buffers, dispatch and read-back. Nothing here knows of games.
//!
//! A GPU can fail without a word: a driver may cut loops short, ignore an oversized dispatch, or have its work killed
//! by a watchdog. So every invocation reports that it finished (`shaders/common.wgsl`), and [`Batch`] compares that
//! count with what it asked for before any result is believed.

mod adapters;
mod batch;
mod buffer;
mod cards;
mod panics;
mod pipeline;
mod switch;
#[cfg(test)]
pub mod testing;
mod vulkan;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub use adapters::{Adapter, AdapterInfo, adapters, missing_driver};
pub use batch::Batch;
pub use buffer::{Buffer, Span};
pub use cards::{VISIBLE_CARDS, visible_cards};
pub use pipeline::{Access, Pipeline, constant, constant_array};
pub use switch::{SwitchedBuffers, SwitchedFunction, buffer_switch};

use crate::{Error, Result};

/// 64-bit arithmetic, for the shaders that want it.
pub const WIDE: &str = include_str!("../../shaders/wide.wgsl");

/// Invocations in a workgroup, as in `shaders/common.wgsl`.
pub const WORKGROUP: u64 = 256;

/// What one dispatch may use. Tests shrink these so that small games cross every boundary.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes in one storage binding.
    pub binding: u64,
    /// Storage buffers in one dispatch, besides the tally.
    pub buffers: usize,
    /// Workgroups along one dimension.
    pub workgroups: u32,
    /// Loop iterations in one invocation. Lavapipe stops at 65,535, and short work keeps watchdogs quiet.
    pub iterations: u32,
    /// Bytes in all buffers together.
    pub memory: u64,
}

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub info: AdapterInfo,
    pub limits: Limits,
    device: wgpu::Device,
    queue: wgpu::Queue,
    failure: Arc<Mutex<Option<Failure>>>,
    usage: Arc<Usage>,
    pipelines: Arc<Mutex<HashMap<String, Pipeline>>>,
}

enum Failure {
    OutOfMemory,
    Other(String),
}

#[derive(Default)]
struct Usage {
    now: AtomicU64,
    peak: AtomicU64,
}

impl Gpu {
    /// Opens `adapter` with the best limits it has, and `memory` bytes to spend.
    pub fn open(adapter: &Adapter, memory: u64) -> Result<Self> {
        Self::with_limits(adapter, memory, adapter.handle.limits())
    }

    fn with_limits(adapter: &Adapter, memory: u64, limits: wgpu::Limits) -> Result<Self> {
        let request = wgpu::DeviceDescriptor { required_limits: limits.clone(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&request)).map_err(|error| {
            Error::Device(format!("{} could not be opened ({error}); use --device cpu", adapter.info.name))
        })?;
        let failure = Arc::new(Mutex::new(None));
        let record = |slot: &Mutex<Option<Failure>>, failure| {
            slot.lock().expect("nothing panics while holding the lock").get_or_insert(failure);
        };
        let slot = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| match error {
            wgpu::Error::OutOfMemory { .. } => record(&slot, Failure::OutOfMemory),
            other => record(&slot, Failure::Other(other.to_string())),
        }));
        let slot = failure.clone();
        device.set_device_lost_callback(move |_, why| record(&slot, Failure::Other(format!("it was lost: {why}"))));
        let limits = Limits {
            // Below 2 GiB, byte offsets fit the signed 32 bits that some shader compilers use.
            binding: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min((1 << 31) - 1) & !255,
            buffers: limits.max_storage_buffers_per_shader_stage.clamp(1, 24) as usize - 1,
            workgroups: limits.max_compute_workgroups_per_dimension.min(65_535),
            iterations: 40_000,
            memory,
        };
        let (usage, pipelines) = Default::default();
        Ok(Self { info: adapter.info.clone(), limits, device, queue, failure, usage, pipelines })
    }

    /// Gives back the memory of a device that has failed, though something may still refer to it.
    pub fn close(&self) {
        self.pipelines.lock().expect("nothing panics while holding the lock").clear();
        self.device.destroy();
        let _ = self.wait();
    }

    /// The most bytes held since this was last called.
    pub fn take_peak(&self) -> u64 {
        self.usage.peak.swap(self.usage.now.load(Relaxed), Relaxed)
    }

    /// The bytes of host memory that the buffers take.
    pub fn host_bytes(&self) -> u64 {
        if self.info.shares_memory { self.usage.now.load(Relaxed) } else { 0 }
    }

    /// Fails if the device has reported anything.
    pub fn check(&self) -> Result<()> {
        match &*self.failure.lock().expect("nothing panics while holding the lock") {
            None => Ok(()),
            Some(Failure::OutOfMemory) => Err(Error::TooBig(format!(
                "{} ran out of memory; lower --gpu-memory or use --device cpu",
                self.info.name
            ))),
            Some(Failure::Other(why)) => Err(self.failed(why)),
        }
    }

    pub fn failed(&self, why: impl std::fmt::Display) -> Error {
        Error::Device(format!("{} failed: {why}; --device cpu avoids it", self.info.name))
    }
}
