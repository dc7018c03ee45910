//! How much a device is asked to do at once.

/// Below 2 GiB, byte offsets fit the signed 32 bits that some shader compilers use.
const MAX_BINDING: u64 = i32::MAX as u64;
/// The size of a binding is rounded down to a multiple of this, so that rounding a buffer up does not pass it.
const BINDING_UNIT: u64 = 256;
/// Each buffer is another case in a shader's switch, and some devices allow a million.
const MAX_STORAGE_BUFFERS: u32 = 24;
/// What every API allows along one dimension.
const MAX_WORKGROUPS: u32 = 65_535;
/// Lavapipe ends loops after 65,535 iterations, and short work keeps watchdogs quiet.
const MAX_ITERATIONS: u32 = 40_000;
/// A hundredth of a second on a weak integrated GPU.
const FIRST_WORK: u64 = 1 << 24;

/// What one dispatch may use. Tests shrink these so that small games cross every boundary.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes in one storage binding.
    pub binding: u64,
    /// Storage buffers in one dispatch, besides the tally.
    pub buffers: usize,
    /// Workgroups along one dimension.
    pub workgroups: u32,
    /// Loop iterations in one invocation.
    pub iterations: u32,
    /// Work in the first submissions of a batch, before its [pace](super::pace) is known.
    pub first_work: u64,
    /// Bytes in all buffers together.
    pub memory: u64,
}

impl Limits {
    /// Those of a device that has `granted` these, with `memory` bytes to spend.
    pub(super) fn new(granted: &wgpu::Limits, memory: u64) -> Self {
        let binding = granted.max_storage_buffer_binding_size.min(granted.max_buffer_size).min(MAX_BINDING);
        let buffers_with_tally = granted.max_storage_buffers_per_shader_stage.clamp(1, MAX_STORAGE_BUFFERS);
        Self {
            binding: binding - binding % BINDING_UNIT,
            buffers: buffers_with_tally as usize - 1,
            workgroups: granted.max_compute_workgroups_per_dimension.min(MAX_WORKGROUPS),
            iterations: MAX_ITERATIONS,
            first_work: FIRST_WORK,
            memory,
        }
    }
}
