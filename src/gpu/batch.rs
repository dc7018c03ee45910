//! Dispatches and copies that go to the device together, and the proof that they all ran.

use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::buffer::{Buffer, bytes_of};
use super::device::Gpu;
use super::pipeline::Pipeline;
use super::transfer::ReadBack;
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

/// Work for a device, which runs in the order in which it is recorded.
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

    /// Hands what is recorded to the device, and does not wait.
    pub fn submit(&mut self) -> Result<()> {
        let encoder = self.take_encoder();
        self.gpu.connection.queue.submit([encoder.finish()]);
        self.gpu.check()
    }

    /// Waits for everything, and checks that every invocation ran to its end. Returns the sums, since the last call,
    /// of the two numbers that they passed to `report`.
    pub fn finish(&mut self) -> Result<[u64; 2]> {
        let tally = self.submit_and_read_tally()?;
        let finished = tally.finished.value();
        if finished != self.invocations {
            let why = format!("only {finished} of {} invocations ran to their end", self.invocations);
            return Err(self.gpu.failed(why));
        }
        let sums = tally.reported.map(TallySum::value);
        let gains = std::array::from_fn(|which| sums[which] - self.last_sums[which]);
        self.last_sums = sums;
        Ok(gains)
    }

    fn submit_and_read_tally(&mut self) -> Result<BatchTally> {
        let encoder = self.take_encoder();
        let mut read_back = ReadBack::new(&self.gpu.connection, encoder, TALLY_WORDS)?;
        read_back.add(&self.tally, 0, TALLY_WORDS);
        let mut tally = [BatchTally::zeroed()];
        read_back.finish(bytemuck::cast_slice_mut(&mut tally))?;
        Ok(tally[0])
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
