//! Buffers of 32-bit words with the count of their memory, those that the host can read, and how much a device is asked
//! to do at once.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use wgpu::BufferUsages;

use super::connection::Connection;
use crate::error::Result;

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

/// The least that a staging buffer holds, which is all that most trips need.
const LEAST_STAGING_WORDS: usize = 1 << 10;

/// The size of some `words`, or the offset after them, as wgpu counts.
pub(super) fn bytes_of(words: usize) -> u64 {
    (size_of::<u32>() * words) as u64
}

/// The bytes in all buffers of one device.
#[derive(Default)]
pub(super) struct BufferLedger {
    held: AtomicU64,
    peak: AtomicU64,
}

impl BufferLedger {
    pub fn held(&self) -> u64 {
        self.held.load(Relaxed)
    }

    /// The most that was held since this was last called.
    pub fn take_peak(&self) -> u64 {
        self.peak.swap(self.held(), Relaxed)
    }
}

/// Words in the memory of a device. They count against its budget until this is dropped.
pub struct Buffer {
    pub(super) raw: wgpu::Buffer,
    ledger: Arc<BufferLedger>,
}

impl Buffer {
    pub(super) fn new(raw: wgpu::Buffer, ledger: Arc<BufferLedger>) -> Self {
        let before = ledger.held.fetch_add(raw.size(), Relaxed);
        ledger.peak.fetch_max(before + raw.size(), Relaxed);
        Self { raw, ledger }
    }

    /// The buffer's length, which may be a little more than was asked for.
    pub fn words(&self) -> usize {
        self.raw.size() as usize / size_of::<u32>()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.ledger.held.fetch_sub(self.raw.size(), Relaxed);
    }
}

/// Some consecutive words of a buffer.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub buffer: &'a Buffer,
    /// The first of them.
    pub at: usize,
    /// How many they are.
    pub words: usize,
}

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
    /// Work in the first submissions of a batch, before its [pace](super::batch) is known.
    pub first_work: u64,
    /// Bytes in all buffers together.
    pub memory: u64,
}

impl Limits {
    /// The limits of a device that has `granted` these, with `memory` bytes to spend.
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

/// A staging buffer that is being filled.
pub struct StagingBuffer {
    buffer: wgpu::Buffer,
    words: usize,
}

impl StagingBuffer {
    /// With room for `words`, in the `spare` buffer if that has it. One that is outgrown may be so again, so the buffer
    /// that replaces it has a quarter more.
    pub fn new(connection: &Connection, spare: Option<wgpu::Buffer>, words: usize) -> Result<Self> {
        let new_buffer = |words: usize| {
            let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
            connection.raw_buffer(bytes_of(words.max(LEAST_STAGING_WORDS)), usage)
        };
        let buffer = match spare {
            Some(spare) if spare.size() >= bytes_of(words) => spare,
            Some(outgrown) => {
                drop(outgrown);
                new_buffer(words + words / 4)?
            }
            None => new_buffer(words)?,
        };
        Ok(Self { buffer, words: 0 })
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.size()
    }

    /// Records that it takes along some `words` of `source`, from word `at` on.
    pub fn add(&mut self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer, at: usize, words: usize) {
        encoder.copy_buffer_to_buffer(source, bytes_of(at), &self.buffer, bytes_of(self.words), bytes_of(words));
        self.words += words;
    }

    /// Call it once all that fills it is submitted.
    pub fn start_reading(self) -> PendingRead {
        let (sender, mapped) = mpsc::channel();
        self.buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
            // Nobody listens if the wait has failed.
            let _ = sender.send(outcome);
        });
        PendingRead { staging: self, mapped }
    }
}

/// A [`StagingBuffer`] on its way to the host.
pub struct PendingRead {
    staging: StagingBuffer,
    mapped: mpsc::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
}

impl PendingRead {
    /// Waits for the device.
    pub fn wait(self, connection: &Connection) -> Result<MappedBuffer> {
        connection.wait()?;
        let mapped = self.mapped.recv().map_err(|error| connection.failed(error))?;
        mapped.map_err(|error| connection.failed(error))?;
        let view = self.staging.buffer.get_mapped_range(..).map_err(|error| connection.failed(error))?;
        Ok(MappedBuffer { view, staging: self.staging })
    }
}

/// A [`StagingBuffer`] that the host can read.
pub struct MappedBuffer {
    view: wgpu::BufferView,
    staging: StagingBuffer,
}

impl MappedBuffer {
    pub fn words(&self) -> &[u32] {
        &bytemuck::cast_slice(&self.view)[..self.staging.words]
    }

    /// Gives the buffer back, for another trip.
    pub fn into_buffer(self) -> wgpu::Buffer {
        drop(self.view);
        self.staging.buffer.unmap();
        self.staging.buffer
    }
}
