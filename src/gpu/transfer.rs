//! Copies between the host and a device.
//!
//! They pass through a *staging* buffer that both can reach, a bounded number of words on each *trip*.

use std::sync::Arc;

use super::batch::Batch;
use super::buffer::{Buffer, Span, bytes_of};
use super::connection::Connection;
use super::limits::Limits;
use crate::error::Result;

/// Staging more can exhaust memory inside the driver, which loses the device.
const TRIP_WORDS: usize = 4 << 20;

/// Writes `words` from word `at` on, before any batch that is submitted later runs.
pub fn write(connection: &Arc<Connection>, limits: Limits, buffer: &Buffer, at: usize, words: &[u32]) -> Result<()> {
    for (number, trip) in words.chunks(TRIP_WORDS).enumerate() {
        let offset = bytes_of(at + number * TRIP_WORDS);
        connection.queue.write_buffer(&buffer.raw, offset, bytemuck::cast_slice(trip));
        if words.len() > TRIP_WORDS {
            // wgpu frees what it has staged only once that is submitted and done.
            Batch::new(connection, limits)?.finish()?;
        }
    }
    connection.check()
}

/// Fills `words` with the spans in turn, in as few trips as their size allows.
pub fn read(batch: &mut Batch, spans: &[Span], words: &mut [u32]) -> Result<()> {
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
        batch.send()?;
        let read_back = batch.receive()?;
        trip.copy_from_slice(read_back.words());
        batch.recycle(read_back);
    }
    Ok(())
}
