//! Buffers that the host can read, kept from one trip to the next.

use std::sync::mpsc;

use wgpu::BufferUsages;

use super::buffer::bytes_of;
use super::connection::Connection;
use crate::error::Result;

/// The least that a staging buffer holds, which is all that most trips need.
const LEAST_WORDS: usize = 1 << 10;

/// A staging buffer that is being filled.
pub struct Cargo {
    buffer: wgpu::Buffer,
    words: usize,
}

impl Cargo {
    /// With room for `words`, in the `spare` buffer if that has it. One that is outgrown may be so again, so the buffer
    /// that replaces it has a quarter more.
    pub fn new(connection: &Connection, spare: Option<wgpu::Buffer>, words: usize) -> Result<Self> {
        let new_buffer = |words: usize| {
            let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
            connection.raw_buffer(bytes_of(words.max(LEAST_WORDS)), usage)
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
    pub fn set_out(self) -> Voyage {
        let (sender, mapped) = mpsc::channel();
        self.buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
            // Nobody listens if the wait has failed.
            let _ = sender.send(outcome);
        });
        Voyage { cargo: self, mapped }
    }
}

/// A [`Cargo`] on its way to the host.
pub struct Voyage {
    cargo: Cargo,
    mapped: mpsc::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
}

impl Voyage {
    /// Waits for the device.
    pub fn land(self, connection: &Connection) -> Result<Landed> {
        connection.wait()?;
        let mapped = self.mapped.recv().map_err(|error| connection.failed(error))?;
        mapped.map_err(|error| connection.failed(error))?;
        let view = self.cargo.buffer.get_mapped_range(..).map_err(|error| connection.failed(error))?;
        Ok(Landed { view, cargo: self.cargo })
    }
}

/// A [`Cargo`] that the host can read.
pub struct Landed {
    view: wgpu::BufferView,
    cargo: Cargo,
}

impl Landed {
    pub fn words(&self) -> &[u32] {
        &bytemuck::cast_slice(&self.view)[..self.cargo.words]
    }

    /// Its buffer, for another cargo.
    pub fn unload(self) -> wgpu::Buffer {
        drop(self.view);
        self.cargo.buffer.unmap();
        self.cargo.buffer
    }
}
