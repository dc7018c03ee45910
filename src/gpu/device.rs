//! An open device: the budget of its memory, and copies between it and the host.
//!
//! Copies pass through a *staging* buffer that both can reach, a bounded number of words on each *trip*.

use std::fmt::Display;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::adapters::{Adapter, AdapterInfo};
use super::batch::Batch;
use super::buffer::{Buffer, BufferLedger, Limits, Span, bytes_of};
use super::connection::{self, Connection};
use super::pipeline::{Access, Pipeline};
use crate::error::{Error, Result};
use crate::text::{needed_size, size};

/// [`Gpu::reserve`] makes a buffer so many times as large as is asked, so that it need not soon be made again.
pub const SCRATCH_ROOM: f64 = 1.25;

/// Even an empty array must be bound to a buffer that could hold one element.
pub const MIN_BUFFER_BYTES: u64 = 256;
/// A buffer may be read as an array of `vec4<u32>`.
const VECTOR_BYTES: u64 = 16;

/// The most words on one trip. Staging more can exhaust memory inside the driver, which loses the device.
const TRIP_WORDS: usize = 4 << 20;

/// An open device. Clones share it, with its buffers and pipelines, but each has limits of its own.
#[derive(Clone)]
pub struct Gpu {
    pub info: AdapterInfo,
    pub limits: Limits,
    pub(super) connection: Arc<Connection>,
    ledger: Arc<BufferLedger>,
}

impl Gpu {
    /// Opens `adapter` with the best limits it has, and `memory` bytes to spend.
    pub fn open(adapter: &Adapter, memory: u64) -> Result<Self> {
        Self::with_limits(adapter, memory, adapter.handle.limits())
    }

    pub(super) fn with_limits(adapter: &Adapter, memory: u64, limits: wgpu::Limits) -> Result<Self> {
        Ok(Self {
            info: adapter.info.clone(),
            limits: Limits::new(&limits, memory),
            connection: Arc::new(Connection::open(adapter, limits)?),
            ledger: Arc::default(),
        })
    }

    /// Gives back the memory of a device that has failed, though something may still refer to it.
    pub fn close(&self) {
        self.connection.pipelines.lock().clear();
        // wgpu panics if another job is still reading from it. That job fails at its next trip all the same.
        connection::quietly(|| self.connection.device.destroy());
        // The wait frees the memory. Its error is the failure that is known already.
        let _ = self.connection.wait();
    }

    /// Fails if the device has reported anything.
    pub fn check(&self) -> Result<()> {
        self.connection.check()
    }

    /// The error that says that this device has failed, and `why`.
    pub fn failed(&self, why: impl Display) -> Error {
        self.connection.failed(why)
    }

    /// The most bytes held since this was last called.
    pub fn take_peak(&self) -> u64 {
        self.ledger.take_peak()
    }

    /// The bytes of host memory that the buffers take.
    pub fn host_bytes(&self) -> u64 {
        if self.info.shares_memory { self.ledger.held() } else { 0 }
    }

    /// The most words in one buffer.
    pub fn binding_words(&self) -> usize {
        self.limits.binding as usize / size_of::<u32>()
    }

    /// A zeroed buffer.
    pub fn buffer(&self, words: usize) -> Result<Buffer> {
        let bytes = bytes_of(words).max(MIN_BUFFER_BYTES).next_multiple_of(VECTOR_BYTES);
        self.check_room(bytes)?;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let raw = self.connection.raw_buffer(bytes, usage)?;
        Ok(Buffer::new(raw, self.ledger.clone()))
    }

    /// Fails if a buffer of `bytes` may not be made. The budget is ours to keep: some drivers grant what they cannot
    /// back.
    fn check_room(&self, bytes: u64) -> Result<()> {
        let total = self.ledger.held() + bytes;
        if total > self.limits.memory {
            return Err(Error::TooBig(format!(
                "the job needs at least {} on the GPU; {} is allowed; raise `gpu_memory` or use `device = cpu`",
                needed_size(total as f64),
                size(self.limits.memory as f64)
            )));
        }
        if bytes > self.connection.device.limits().max_storage_buffer_binding_size {
            return Err(Error::TooBig(format!(
                "the job needs one buffer of {}, more than {} binds; use `device = cpu`",
                size(bytes as f64),
                self.info.name
            )));
        }
        Ok(())
    }

    /// Makes `scratch` hold at least `words`, with room to grow. Its contents may be lost.
    pub fn reserve<'a>(&self, scratch: &'a mut Option<Buffer>, words: usize) -> Result<&'a Buffer> {
        // One that is too small goes first, so that the two are never held together.
        if let Some(buffer) = scratch.take()
            && buffer.words() >= words
        {
            return Ok(scratch.insert(buffer));
        }
        let with_room = ((words as f64 * SCRATCH_ROOM) as usize).min(self.binding_words());
        Ok(scratch.insert(self.buffer(with_room.max(words))?))
    }

    /// A buffer that starts with `words`.
    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let buffer = self.buffer(words.len())?;
        self.write(&buffer, 0, words)?;
        Ok(buffer)
    }

    /// Writes `words` from word `at` on, before any batch that is submitted later runs.
    pub fn write(&self, buffer: &Buffer, at: usize, words: &[u32]) -> Result<()> {
        for (number, trip) in words.chunks(TRIP_WORDS).enumerate() {
            let offset = bytes_of(at + number * TRIP_WORDS);
            self.connection.queue.write_buffer(&buffer.raw, offset, bytemuck::cast_slice(trip));
            if words.len() > TRIP_WORDS {
                // wgpu frees what it has staged only once that is submitted and done.
                self.batch()?.finish()?;
            }
        }
        self.check()
    }

    /// Fills `words` from word `at` on.
    pub fn read(&self, buffer: &Buffer, at: usize, words: &mut [u32]) -> Result<()> {
        self.read_spans(&[Span { buffer, at, words: words.len() }], words)
    }

    /// Fills `words` with the spans in turn, in as few trips to the device as their size allows.
    pub fn read_spans(&self, spans: &[Span], words: &mut [u32]) -> Result<()> {
        let mut batch = self.batch()?;
        let mut spans = spans.iter().copied();
        // The end of a span for which the trip before had no room.
        let mut left_over: Option<Span> = None;
        for trip in words.chunks_mut(TRIP_WORDS) {
            let mut room = trip.len();
            while room > 0 {
                let span = left_over.take().or_else(|| spans.next()).expect("the spans fill the words");
                let taken = span.words.min(room);
                room -= taken;
                batch.load(&[Span { words: taken, ..span }], room)?;
                if taken < span.words {
                    left_over = Some(Span { at: span.at + taken, words: span.words - taken, ..span });
                }
            }
            batch.finish_with(|loaded| trip.copy_from_slice(loaded))?;
        }
        Ok(())
    }

    /// Compiles the concatenation of `parts`, whose own buffers are bound from 2 up with the given access.
    pub fn pipeline(&self, name: &str, parts: &[&str], buffers: &[Access]) -> Result<Pipeline> {
        self.connection.pipeline(name, parts, buffers)
    }

    /// An empty list of work.
    pub fn batch(&self) -> Result<Batch> {
        Batch::new(&self.connection, self.limits)
    }

    /// Waits for all work, which also frees the buffers that were dropped.
    pub fn wait(&self) -> Result<()> {
        self.connection.wait()
    }
}
