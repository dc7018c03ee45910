//! Dispatches and copies that go to the device together, and the proof that they all ran.
//!
//! Each submission ends by adding a fresh number, its *nonce*, to a tally on the device. The nonce goes up with the
//! submission's uploads, and the tally comes back behind the words that a trip reads. So if an upload, a submission or
//! a read-back is lost, the sum is wrong.
//!
//! # The pace of submissions
//!
//! An operating system ends a submission that runs for some tenths of a second, and cards differ a hundredfold in
//! speed. So the first submissions are small, and the later ones are sized by how long the earlier ones took. *Work*
//! is counted in rough loads from memory.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::buffer::{Buffer, Limits, MappedBuffer, PendingRead, Span, StagingBuffer, bytes_of};
use super::connection::Connection;
use super::pipeline::{Pipeline, WORKGROUP};
use super::shader_structs::{BatchTally, Launch, TallySum};
use crate::error::Result;

const STAMP: &str = include_str!("../../shaders/stamp.wgsl");

/// The most dispatches in one submission.
const MAX_PENDING: usize = 64;
const LAUNCH_BYTES: u64 = size_of::<Launch>() as u64;
const TALLY_WORDS: usize = size_of::<BatchTally>() / size_of::<u32>();
/// With fewer threads than this, the index of every invocation fits 32 bits, those that pad the grid too.
const THREAD_LIMIT: usize = 1 << 31;

/// What a submission should take. The threads of a dispatch differ in their work, so some take several times as long.
const TARGET: Duration = Duration::from_millis(25);
/// How many times as large the submissions may become after one trip.
const MOST_GROWTH: u64 = 8;
/// How many times as small as the first they may become.
const MOST_SHRINKAGE: u64 = 64;

/// The workgroups of one dispatch. They are in rows, since a device runs only so many along one dimension.
#[derive(Clone, Copy)]
struct WorkgroupGrid {
    rows: u32,
    columns: u32,
}

impl WorkgroupGrid {
    /// The grid for `workgroups` > 0 that has the fewest rows, and then the fewest columns.
    fn covering(workgroups: u32, max_columns: u32) -> Self {
        let rows = workgroups.div_ceil(max_columns);
        Self { rows, columns: workgroups.div_ceil(rows) }
    }

    fn invocations(self) -> u64 {
        u64::from(self.rows) * u64::from(self.columns) * WORKGROUP
    }
}

/// One run of a shader.
pub struct Dispatch<'a, Args> {
    pub pipeline: &'a Pipeline,
    /// The invocations, which are fewer than 2^31. Its workgroups may run in any order, and in several submissions.
    pub threads: usize,
    /// About how many loads they make in all.
    pub work: u64,
    /// The twin of the shader's `Args`.
    pub args: &'a Args,
    pub buffers: &'a [&'a Buffer],
}

/// What a trip has brought back.
pub struct ReadBack {
    /// The sums, since the trip before, of the two numbers that the invocations passed to `report`.
    pub reported: [u64; 2],
    mapped: MappedBuffer,
}

impl ReadBack {
    /// The words that were loaded, in that order.
    pub fn words(&self) -> &[u32] {
        let words = self.mapped.words();
        &words[..words.len() - TALLY_WORDS]
    }
}

/// Work for a device, which runs in the order in which it is recorded.
///
/// A *trip* takes work there and results back. [`Batch::finish`] makes a whole one. A host that has something to do
/// meanwhile calls [`Batch::send`] and later [`Batch::receive`].
pub struct Batch {
    connection: Arc<Connection>,
    limits: Limits,
    stamp: Pipeline,
    pace: Pace,
    /// What is not yet submitted.
    encoder: wgpu::CommandEncoder,
    /// The parameters of the dispatches in the encoder. They go to `launches` as it is submitted.
    pending: Vec<Launch>,
    pending_work: u64,
    launches: wgpu::Buffer,
    /// A [`BatchTally`], which is never reset.
    tally: wgpu::Buffer,
    /// All that were asked for.
    invocations: u64,
    nonces: u32,
    /// The number of submissions since the last trip.
    submissions: usize,
    /// The reported sums in the tally when it was last read.
    last_sums: [u64; 2],
    /// What is loaded for the next trip, and the trip that is under way.
    staging: Option<StagingBuffer>,
    pending_read: Option<PendingRead>,
    /// A staging buffer that is free again, and the size of the largest.
    spare: Option<wgpu::Buffer>,
    largest_staging_bytes: u64,
}

impl Batch {
    pub(super) fn new(connection: &Arc<Connection>, limits: Limits) -> Result<Self> {
        let launches_bytes = MAX_PENDING as u64 * LAUNCH_BYTES;
        // Some back ends round the size of a structure up to whole vectors.
        let tally_bytes = bytes_of(TALLY_WORDS.next_multiple_of(4));
        Ok(Self {
            connection: connection.clone(),
            limits,
            stamp: connection.pipeline("stamp", &[STAMP], &[])?,
            pace: Pace::new(limits.first_work),
            encoder: connection.encoder(),
            pending: Vec::new(),
            pending_work: 0,
            launches: connection.raw_buffer(launches_bytes, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?,
            tally: connection.raw_buffer(tally_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?,
            invocations: 0,
            nonces: 0,
            submissions: 0,
            last_sums: [0; 2],
            staging: None,
            pending_read: None,
            spare: None,
            largest_staging_bytes: 0,
        })
    }

    /// The work that one submission should have, at the pace that was measured last.
    pub fn submission_work(&self) -> u64 {
        self.pace.allowed
    }

    /// How many submissions there were since the last trip.
    pub fn submissions(&self) -> usize {
        self.submissions
    }

    /// Records a dispatch, in as many submissions as keep each of them short.
    pub fn dispatch<Args: Pod>(&mut self, dispatch: Dispatch<Args>) -> Result<()> {
        let Dispatch { pipeline, threads, work, args, buffers } = dispatch;
        if threads >= THREAD_LIMIT {
            return Err(self.connection.failed("a dispatch has too many invocations"));
        }
        let workgroups = (threads as u64).div_ceil(WORKGROUP);
        let mut done = 0;
        while done < workgroups {
            let work_per_workgroup = work.div_ceil(workgroups).max(1);
            let mut part = (self.pace.allowed / work_per_workgroup).clamp(1, workgroups - done);
            let row = u64::from(self.limits.workgroups);
            if part > row && done + part < workgroups {
                // Workgroups that pad the grid would do work of the next part.
                part -= part % row;
            }
            let is_full = self.pending_work > 0 && self.pending_work + part * work_per_workgroup > self.pace.allowed;
            if is_full || self.pending.len() + 1 == MAX_PENDING {
                self.submit()?;
            }
            let grid = WorkgroupGrid::covering(part as u32, self.limits.workgroups);
            let args = bytemuck::cast_slice(std::slice::from_ref(args));
            let launch = Launch::new(threads as u32, (done * WORKGROUP) as u32, grid.columns, args);
            self.record(pipeline, grid, launch, buffers);
            self.pending_work += part * work_per_workgroup;
            done += part;
        }
        Ok(())
    }

    fn record(&mut self, pipeline: &Pipeline, grid: WorkgroupGrid, launch: Launch, buffers: &[&Buffer]) {
        let bindings = self.bind(pipeline, self.pending.len(), buffers);
        self.pending.push(launch);
        self.invocations += grid.invocations();

        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(grid.columns, grid.rows, 1);
    }

    /// Binds the launch with the index `launch`, the tally, and then the shader's own `buffers`.
    fn bind(&self, pipeline: &Pipeline, launch: usize, buffers: &[&Buffer]) -> wgpu::BindGroup {
        let launch = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.launches,
            offset: launch as u64 * LAUNCH_BYTES,
            size: wgpu::BufferSize::new(LAUNCH_BYTES),
        });
        let common = [launch, self.tally.as_entire_binding()];
        let own = buffers.iter().map(|buffer| buffer.raw.as_entire_binding());
        let numbered = (0..).zip(common.into_iter().chain(own));
        let entries: Vec<_> = numbered.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        self.connection.device.create_bind_group(&descriptor)
    }

    /// Copies `words` between two buffers; offsets are in words too.
    pub fn copy(&mut self, from: &Buffer, from_at: usize, to: &Buffer, to_at: usize, words: usize) {
        self.encoder.copy_buffer_to_buffer(&from.raw, bytes_of(from_at), &to.raw, bytes_of(to_at), bytes_of(words));
    }

    /// Sets the first `words` of a buffer to 0.
    pub fn clear(&mut self, buffer: &Buffer, words: usize) {
        self.encoder.clear_buffer(&buffer.raw, 0, Some(bytes_of(words)));
    }

    /// Hands what is recorded to the device, and does not wait.
    pub fn submit(&mut self) -> Result<()> {
        self.record_stamp();
        self.hand_over()
    }

    fn record_stamp(&mut self) {
        // Each `RandomState` has new keys. A nonce of 0 would leave no trace.
        let nonce = (RandomState::new().hash_one(()) as u32).max(1);
        self.nonces = self.nonces.wrapping_add(nonce);
        let grid = WorkgroupGrid { rows: 1, columns: 1 };
        self.record(&self.stamp.clone(), grid, Launch::new(1, 0, grid.columns, &[nonce]), &[]);
    }

    fn hand_over(&mut self) -> Result<()> {
        let connection = &self.connection;
        connection.queue.write_buffer(&self.launches, 0, bytemuck::cast_slice(&self.pending));
        self.pending.clear();
        self.pace.note_submission(std::mem::take(&mut self.pending_work));
        self.submissions += 1;
        connection.submit(std::mem::replace(&mut self.encoder, connection.encoder()))
    }

    /// Has the next trip bring back `spans`, as they are at this point. The first call for a trip must say how many
    /// `later_words` the others will load.
    pub fn load(&mut self, spans: &[Span], later_words: usize) -> Result<()> {
        let words: usize = spans.iter().map(|span| span.words).sum();
        let mut staging = self.take_staging(words + later_words)?;
        for span in spans {
            staging.add(&mut self.encoder, &span.buffer.raw, span.at, span.words);
        }
        self.staging = Some(staging);
        Ok(())
    }

    /// The staging buffer of the next trip; if it has none yet, one with room for `words`.
    fn take_staging(&mut self, words: usize) -> Result<StagingBuffer> {
        if let Some(staging) = self.staging.take() {
            return Ok(staging);
        }
        let staging = StagingBuffer::new(&self.connection, self.spare.take(), words + TALLY_WORDS)?;
        self.largest_staging_bytes = self.largest_staging_bytes.max(staging.bytes());
        Ok(staging)
    }

    /// Starts a trip, and does not wait. The one before must have been received.
    pub fn send(&mut self) -> Result<()> {
        let mut staging = self.take_staging(0)?;
        self.record_stamp();
        staging.add(&mut self.encoder, &self.tally, 0, TALLY_WORDS);
        self.hand_over()?;
        self.pending_read = Some(staging.start_reading());
        Ok(())
    }

    /// Waits for the trip that was sent, and checks that every submission ran, and every invocation to its end.
    pub fn receive(&mut self) -> Result<ReadBack> {
        let mapped = self.pending_read.take().expect("a trip was sent").wait(&self.connection)?;
        let words = mapped.words();
        let tally: BatchTally = bytemuck::cast_slice(&words[words.len() - TALLY_WORDS..])[0];
        if tally.nonces != self.nonces {
            return Err(self.connection.failed("it reported work as done that it had not run"));
        }
        self.pace.note_end();
        self.submissions = 0;
        let finished = tally.finished.value();
        if finished != self.invocations {
            let why = format!("only {finished} of {} invocations ran to their end", self.invocations);
            return Err(self.connection.failed(why));
        }
        let sums = tally.reported.map(TallySum::value);
        let reported = std::array::from_fn(|which| sums[which].wrapping_sub(self.last_sums[which]));
        self.last_sums = sums;
        Ok(ReadBack { reported, mapped })
    }

    /// Keeps the staging buffer of `read_back` for a later trip.
    pub fn recycle(&mut self, read_back: ReadBack) {
        self.spare = Some(read_back.mapped.into_buffer());
    }

    /// The host memory of its staging buffers, of which two are in use at once.
    pub fn staging_bytes(&self) -> u64 {
        2 * self.largest_staging_bytes
    }

    /// Makes a whole trip, and returns what was [`reported`](ReadBack::reported).
    pub fn finish(&mut self) -> Result<[u64; 2]> {
        self.finish_with(|_| {})
    }

    /// As [`Self::finish`], and shows `visit` the words that were loaded.
    pub(super) fn finish_with(&mut self, visit: impl FnOnce(&[u32])) -> Result<[u64; 2]> {
        self.send()?;
        let read_back = self.receive()?;
        visit(read_back.words());
        let reported = read_back.reported;
        self.recycle(read_back);
        Ok(reported)
    }
}

/// The size of submissions, as learnt from the time that they take.
struct Pace {
    /// The work that a submission may have.
    allowed: u64,
    least: u64,
    /// What was submitted since the last trip ended, and when the first of it was.
    submitted: u64,
    began: Option<Instant>,
}

impl Pace {
    fn new(first: u64) -> Self {
        Self { allowed: first, least: first.div_ceil(MOST_SHRINKAGE), submitted: 0, began: None }
    }

    fn note_submission(&mut self, work: u64) {
        self.began.get_or_insert_with(Instant::now);
        self.submitted += work;
    }

    /// Call it when all that was submitted has run.
    fn note_end(&mut self) {
        let work = std::mem::take(&mut self.submitted);
        if let Some(began) = self.began.take() {
            self.learn(work, began.elapsed());
        }
    }

    /// The device may have been idle for part of the `time`, which errs on the safe side.
    fn learn(&mut self, work: u64, time: Duration) {
        let in_target = (work as f64 * TARGET.div_duration_f64(time)) as u64;
        // A quick trip with little work shows only what a trip costs.
        let least = if time <= TARGET { self.allowed } else { self.least };
        self.allowed = in_target.clamp(least, MOST_GROWTH * self.allowed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_come_to_take_the_target_time_on_any_card() {
        for work_per_second in [2e7, 1e9, 1e12] {
            let mut pace = Pace::new(1 << 24);
            let time = |work: u64| Duration::from_secs_f64(work as f64 / work_per_second);
            for _ in 0..6 {
                pace.learn(8 * pace.allowed, time(8 * pace.allowed));
            }
            assert!(time(pace.allowed).abs_diff(TARGET) < TARGET / 100, "{work_per_second}");

            let allowed = pace.allowed;
            pace.learn(1, TARGET / 2);
            assert_eq!(pace.allowed, allowed);
        }
    }
}
