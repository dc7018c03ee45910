//! Dispatches and copies that go to the device together, and the proof that they all ran.

use wgpu::BufferUsages;

use super::buffer::{Buffer, Span, bytes_of};
use super::device::Gpu;
use super::pipeline::Pipeline;
use super::staging::{Cargo, Landed, Voyage};
use super::twins::{BatchTally, Launch, TallySum};
use super::wgsl::WORKGROUP;
use crate::error::Result;

/// The most dispatches in one submission.
const MAX_PENDING: usize = 64;
const LAUNCH_BYTES: u64 = size_of::<Launch>() as u64;
const TALLY_WORDS: usize = size_of::<BatchTally>() / size_of::<u32>();
/// With fewer threads than this, the index of every invocation fits 32 bits, those that pad the grid too.
const THREAD_LIMIT: usize = 1 << 31;

/// The workgroups of one dispatch. They are in rows, since a device runs only so many along one dimension.
#[derive(Clone, Copy)]
struct WorkgroupGrid {
    rows: u32,
    columns: u32,
}

impl WorkgroupGrid {
    /// The grid for `threads` > 0 that has the fewest rows, and then the fewest columns.
    fn covering(threads: u32, max_columns: u32) -> Self {
        let workgroups = threads.div_ceil(WORKGROUP as u32);
        let rows = workgroups.div_ceil(max_columns);
        Self { rows, columns: workgroups.div_ceil(rows) }
    }

    fn invocations(self) -> u64 {
        u64::from(self.rows) * u64::from(self.columns) * WORKGROUP
    }
}

/// What a trip has brought back.
pub struct ReadBack {
    /// The sums, since the trip before, of the two numbers that the invocations passed to `report`.
    pub reported: [u64; 2],
    landed: Landed,
}

impl ReadBack {
    /// Those that were loaded, in that order.
    pub fn words(&self) -> &[u32] {
        let words = self.landed.words();
        &words[..words.len() - TALLY_WORDS]
    }
}

/// Work for a device, which runs in the order in which it is recorded.
///
/// A *trip* takes work there and results back. [`Batch::finish`] makes a whole one. A host that has something to do
/// meanwhile calls [`Batch::send`] and later [`Batch::receive`].
pub struct Batch {
    gpu: Gpu,
    /// What is not yet submitted.
    encoder: wgpu::CommandEncoder,
    /// The parameters of the dispatches in the encoder. They go to `launches` as it is submitted.
    pending: Vec<Launch>,
    launches: wgpu::Buffer,
    /// A [`BatchTally`], which is never reset.
    tally: wgpu::Buffer,
    /// All that were asked for.
    invocations: u64,
    /// The reported sums in the tally when it was last read.
    last_sums: [u64; 2],
    /// What is loaded for the next trip, and the trip that is under way.
    cargo: Option<Cargo>,
    voyage: Option<Voyage>,
    /// A staging buffer that is free again, and the size of the largest.
    spare: Option<wgpu::Buffer>,
    largest_cargo_bytes: u64,
}

impl Batch {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let connection = &gpu.connection;
        let launches_bytes = MAX_PENDING as u64 * LAUNCH_BYTES;
        // Some back ends round the size of a structure up to whole vectors.
        let tally_bytes = bytes_of(TALLY_WORDS.next_multiple_of(4));
        Ok(Self {
            gpu: gpu.clone(),
            encoder: connection.encoder(),
            pending: Vec::new(),
            launches: connection.raw_buffer(launches_bytes, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?,
            tally: connection.raw_buffer(tally_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?,
            invocations: 0,
            last_sums: [0; 2],
            cargo: None,
            voyage: None,
            spare: None,
            largest_cargo_bytes: 0,
        })
    }

    /// Runs `threads` invocations, fewer than 2^31, that read `arguments` as their `Args` structure.
    pub fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        threads: usize,
        arguments: &[u32],
        buffers: &[&Buffer],
    ) -> Result<()> {
        if threads == 0 {
            return Ok(());
        }
        if threads >= THREAD_LIMIT {
            return Err(self.gpu.failed("a dispatch has too many invocations"));
        }
        if self.pending.len() == MAX_PENDING {
            self.submit()?;
        }
        let grid = WorkgroupGrid::covering(threads as u32, self.gpu.limits.workgroups);
        let bindings = self.bind(pipeline, self.pending.len(), buffers);
        self.pending.push(Launch::new(threads as u32, grid.columns, arguments));
        self.invocations += grid.invocations();

        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(grid.columns, grid.rows, 1);
        Ok(())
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
        self.gpu.connection.device.create_bind_group(&descriptor)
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
        let encoder = self.take_encoder();
        self.gpu.connection.queue.submit([encoder.finish()]);
        self.gpu.check()
    }

    /// Has the next trip bring back `spans`, as they are at this point. The first call for a trip must say how many
    /// `later_words` the others will load.
    pub fn load(&mut self, spans: &[Span], later_words: usize) -> Result<()> {
        let words: usize = spans.iter().map(|span| span.words).sum();
        let mut cargo = self.take_cargo(words + later_words)?;
        for span in spans {
            cargo.add(&mut self.encoder, &span.buffer.raw, span.at, span.words);
        }
        self.cargo = Some(cargo);
        Ok(())
    }

    /// That of the next trip; if it has none yet, one with room for `words`.
    fn take_cargo(&mut self, words: usize) -> Result<Cargo> {
        if let Some(cargo) = self.cargo.take() {
            return Ok(cargo);
        }
        let cargo = Cargo::new(&self.gpu.connection, self.spare.take(), words + TALLY_WORDS)?;
        self.largest_cargo_bytes = self.largest_cargo_bytes.max(cargo.bytes());
        Ok(cargo)
    }

    /// Starts a trip, and does not wait. The one before must have been received.
    pub fn send(&mut self) -> Result<()> {
        let mut cargo = self.take_cargo(0)?;
        cargo.add(&mut self.encoder, &self.tally, 0, TALLY_WORDS);
        self.submit()?;
        self.voyage = Some(cargo.set_out());
        Ok(())
    }

    /// Waits for the trip that was sent, and checks that every invocation ran to its end.
    pub fn receive(&mut self) -> Result<ReadBack> {
        let landed = self.voyage.take().expect("a trip was sent").land(&self.gpu.connection)?;
        let words = landed.words();
        let tally: BatchTally = bytemuck::cast_slice(&words[words.len() - TALLY_WORDS..])[0];
        let finished = tally.finished.value();
        if finished != self.invocations {
            let why = format!("only {finished} of {} invocations ran to their end", self.invocations);
            return Err(self.gpu.failed(why));
        }
        let sums = tally.reported.map(TallySum::value);
        let reported = std::array::from_fn(|which| sums[which] - self.last_sums[which]);
        self.last_sums = sums;
        Ok(ReadBack { reported, landed })
    }

    /// Keeps the staging buffer of `read_back` for a later trip.
    pub fn recycle(&mut self, read_back: ReadBack) {
        self.spare = Some(read_back.landed.unload());
    }

    /// The host memory of its staging buffers, of which two are in use at once.
    pub fn staging_bytes(&self) -> u64 {
        2 * self.largest_cargo_bytes
    }

    /// Makes a whole trip, and returns what was [`reported`](ReadBack::reported).
    pub fn finish(&mut self) -> Result<[u64; 2]> {
        self.send()?;
        let read_back = self.receive()?;
        let reported = read_back.reported;
        self.recycle(read_back);
        Ok(reported)
    }

    /// What is recorded, which must be submitted next, since its launches are on their way.
    fn take_encoder(&mut self) -> wgpu::CommandEncoder {
        let connection = &self.gpu.connection;
        if !self.pending.is_empty() {
            connection.queue.write_buffer(&self.launches, 0, bytemuck::cast_slice(&self.pending));
            self.pending.clear();
        }
        std::mem::replace(&mut self.encoder, connection.encoder())
    }
}
