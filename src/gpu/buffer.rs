//! Buffers of 32-bit words, paid for out of a budget, and copies to and from them.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use wgpu::BufferUsages;

use super::{Gpu, Usage, panics};
use crate::run::size;
use crate::{Error, Result};

/// Words moved at once. Staging more can exhaust memory inside the driver, which loses the device.
const TRANSFER: usize = 4 << 20;

pub struct Buffer {
    pub(super) raw: wgpu::Buffer,
    usage: Arc<Usage>,
}

impl Buffer {
    pub fn words(&self) -> usize {
        self.raw.size() as usize / 4
    }
}

/// Some consecutive words of a buffer.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub buffer: &'a Buffer,
    pub at: usize,
    pub words: usize,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.usage.now.fetch_sub(self.raw.size(), Relaxed);
    }
}

impl Gpu {
    /// The most words in one buffer.
    pub fn binding_words(&self) -> usize {
        self.limits.binding as usize / 4
    }

    /// A zeroed buffer. The budget is ours to keep, since some drivers grant what they cannot back.
    pub fn buffer(&self, words: usize) -> Result<Buffer> {
        let bytes = (4 * words as u64).max(256).next_multiple_of(16);
        let total = self.usage.now.load(Relaxed) + bytes;
        if total > self.limits.memory {
            return Err(Error::TooBig(format!(
                "the job needs at least {} on the GPU; {} is allowed; raise --gpu-memory or use --device cpu",
                size(total as f64),
                size(self.limits.memory as f64)
            )));
        }
        if bytes > self.device.limits().max_storage_buffer_binding_size {
            let (bytes, name) = (size(bytes as f64), &self.info.name);
            return Err(Error::TooBig(format!(
                "the job needs one buffer of {bytes}, more than {name} binds; use --device cpu"
            )));
        }
        let raw = self.raw_buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)?;
        self.usage.peak.fetch_max(self.usage.now.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        Ok(Buffer { raw, usage: self.usage.clone() })
    }

    pub(super) fn raw_buffer(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        let raw =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.check()?;
        Ok(raw)
    }

    /// Makes `scratch` hold at least `words`, with room to grow. Its contents may be lost.
    pub fn reserve<'a>(&self, scratch: &'a mut Option<Buffer>, words: usize) -> Result<&'a Buffer> {
        match scratch.take().filter(|buffer| buffer.words() >= words) {
            Some(buffer) => Ok(scratch.insert(buffer)),
            None => Ok(scratch.insert(self.buffer((words + words / 4).min(self.binding_words()).max(words))?)),
        }
    }

    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let buffer = self.buffer(words.len())?;
        self.write(&buffer, 0, words)?;
        Ok(buffer)
    }

    /// Writes `words` from word `at` on, before any batch that is submitted later runs.
    pub fn write(&self, buffer: &Buffer, at: usize, words: &[u32]) -> Result<()> {
        for (index, chunk) in words.chunks(TRANSFER).enumerate() {
            self.queue.write_buffer(&buffer.raw, 4 * (at + index * TRANSFER) as u64, bytemuck::cast_slice(chunk));
            if words.len() > TRANSFER {
                self.queue.submit([]);
                self.wait()?;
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
        let mut spans = spans.iter().copied();
        let mut unread: Option<Span> = None;
        for trip in words.chunks_mut(TRANSFER) {
            let mut sources = Vec::new();
            let mut room = trip.len();
            while room > 0 {
                let span = unread.take().or_else(|| spans.next()).expect("the spans fill the words");
                let taken = span.words.min(room);
                sources.push((&span.buffer.raw, span.at..span.at + taken));
                if taken < span.words {
                    unread = Some(Span { at: span.at + taken, words: span.words - taken, ..span });
                }
                room -= taken;
            }
            self.submit_and_read(self.device.create_command_encoder(&Default::default()), &sources, trip)?;
        }
        Ok(())
    }

    /// Runs what `encoder` holds, and then fills `words` with those of the `sources`.
    pub(super) fn submit_and_read(
        &self,
        mut encoder: wgpu::CommandEncoder,
        sources: &[(&wgpu::Buffer, Range<usize>)],
        words: &mut [u32],
    ) -> Result<()> {
        let staging = self.raw_buffer(4 * words.len() as u64, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        let mut staged = 0;
        for (buffer, range) in sources {
            let bytes = 4 * range.len() as u64;
            encoder.copy_buffer_to_buffer(buffer, 4 * range.start as u64, &staging, staged, bytes);
            staged += bytes;
        }
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        mapped.recv().map_err(|error| self.failed(error))?.map_err(|error| self.failed(error))?;
        let view = staging.get_mapped_range(..).map_err(|error| self.failed(error))?;
        bytemuck::cast_slice_mut(words).copy_from_slice(&view);
        Ok(())
    }

    pub(super) fn wait(&self) -> Result<()> {
        let polled = panics::quietly(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        self.check()?;
        polled.ok_or_else(|| self.failed("it was lost"))?.map(drop).map_err(|error| self.failed(error))
    }
}
