//! Copies between the host and a device.
//!
//! They pass through a *staging* buffer that both can reach, a bounded number of words on each *trip*.

use std::sync::mpsc;

use wgpu::BufferUsages;

use super::buffer::{Buffer, Span, bytes_of};
use super::connection::Connection;
use crate::error::Result;

/// Staging more can exhaust memory inside the driver, which loses the device.
const TRIP_WORDS: usize = 4 << 20;

/// Writes `words` from word `at` on, before any batch that is submitted later runs.
pub fn write(connection: &Connection, buffer: &Buffer, at: usize, words: &[u32]) -> Result<()> {
    for (number, trip) in words.chunks(TRIP_WORDS).enumerate() {
        let offset = bytes_of(at + number * TRIP_WORDS);
        connection.queue.write_buffer(&buffer.raw, offset, bytemuck::cast_slice(trip));
        if words.len() > TRIP_WORDS {
            // wgpu frees what it has staged only once that is submitted and done.
            connection.queue.submit([]);
            connection.wait()?;
        }
    }
    connection.check()
}

/// Fills `words` with the spans in turn, in as few trips as their size allows.
pub fn read(connection: &Connection, spans: &[Span], words: &mut [u32]) -> Result<()> {
    let mut spans = spans.iter().copied();
    // The end of a span for which the trip before had no room.
    let mut left_over: Option<Span> = None;
    for trip in words.chunks_mut(TRIP_WORDS) {
        let mut read_back = ReadBack::new(connection, connection.encoder(), trip.len())?;
        while read_back.room() > 0 {
            let span = left_over.take().or_else(|| spans.next()).expect("the spans fill the words");
            let taken = span.words.min(read_back.room());
            read_back.add(&span.buffer.raw, span.at, taken);
            if taken < span.words {
                left_over = Some(Span { at: span.at + taken, words: span.words - taken, ..span });
            }
        }
        read_back.finish(trip)?;
    }
    Ok(())
}

/// One trip from the device to the host.
pub struct ReadBack<'a> {
    connection: &'a Connection,
    encoder: wgpu::CommandEncoder,
    staging: wgpu::Buffer,
    words: usize,
    staged_words: usize,
}

impl<'a> ReadBack<'a> {
    /// A trip with room for `words`, which sets out after the commands in `encoder` have run.
    pub fn new(connection: &'a Connection, encoder: wgpu::CommandEncoder, words: usize) -> Result<Self> {
        let staging = connection.raw_buffer(bytes_of(words), BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        Ok(Self { connection, encoder, staging, words, staged_words: 0 })
    }

    fn room(&self) -> usize {
        self.words - self.staged_words
    }

    /// Takes along some `words` of `source`, from word `at` on.
    pub fn add(&mut self, source: &wgpu::Buffer, at: usize, words: usize) {
        let staged = bytes_of(self.staged_words);
        self.encoder.copy_buffer_to_buffer(source, bytes_of(at), &self.staging, staged, bytes_of(words));
        self.staged_words += words;
    }

    /// Submits it all, waits, and fills `words` with what was added.
    pub fn finish(self, words: &mut [u32]) -> Result<()> {
        let Self { connection, encoder, staging, .. } = self;
        connection.queue.submit([encoder.finish()]);

        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| {
            // Nobody listens if the wait has failed.
            let _ = sender.send(outcome);
        });
        connection.wait()?;
        let mapped = receiver.recv().map_err(|error| connection.failed(error))?;
        mapped.map_err(|error| connection.failed(error))?;

        let view = staging.get_mapped_range(..).map_err(|error| connection.failed(error))?;
        bytemuck::cast_slice_mut(words).copy_from_slice(&view);
        Ok(())
    }
}
