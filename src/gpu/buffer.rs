//! Buffers of 32-bit words, and the count of the memory that they take.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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

    fn add(&self, bytes: u64) {
        let before = self.held.fetch_add(bytes, Relaxed);
        self.peak.fetch_max(before + bytes, Relaxed);
    }

    fn remove(&self, bytes: u64) {
        self.held.fetch_sub(bytes, Relaxed);
    }
}

/// Words in the memory of a device. They count against its budget until this is dropped.
pub struct Buffer {
    pub(super) raw: wgpu::Buffer,
    ledger: Arc<BufferLedger>,
}

impl Buffer {
    pub(super) fn new(raw: wgpu::Buffer, ledger: Arc<BufferLedger>) -> Self {
        ledger.add(raw.size());
        Self { raw, ledger }
    }

    /// Its length, which may be a little more than was asked for.
    pub fn words(&self) -> usize {
        self.raw.size() as usize / size_of::<u32>()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.ledger.remove(self.raw.size());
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
