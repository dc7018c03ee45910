//! Dispatches and copies that go to the device together, and the proof that they all ran.

use wgpu::BufferUsages;

use super::{Buffer, Gpu, Pipeline, WORKGROUP};
use crate::Result;

/// Words of one dispatch's parameters: the 256 bytes that every back end accepts as a uniform offset.
const SLOT: usize = 64;
const SLOTS: usize = 64;
/// Words of the `Launch` structure before the shader's own arguments.
const HEADER: usize = 4;

/// The two sums that shaders may pass to `report`.
pub type Tally = [u64; 2];

pub struct Batch {
    gpu: Gpu,
    encoder: wgpu::CommandEncoder,
    launches: wgpu::Buffer,
    /// The parameters of the dispatches not yet submitted.
    pending: Vec<u32>,
    tally: wgpu::Buffer,
    invocations: u64,
    sums: Tally,
}

impl Batch {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            encoder: gpu.device.create_command_encoder(&Default::default()),
            launches: gpu.raw_buffer(4 * (SLOT * SLOTS) as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?,
            pending: Vec::new(),
            tally: gpu.raw_buffer(32, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?,
            invocations: 0,
            sums: [0; 2],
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
        let groups = (threads as u64).div_ceil(WORKGROUP);
        if groups == 0 {
            return Ok(());
        }
        if threads >= 1 << 31 {
            return Err(self.gpu.failed("a dispatch has too many invocations"));
        }
        if self.pending.len() == SLOT * SLOTS {
            self.submit()?;
        }
        let rows = groups.div_ceil(self.gpu.limits.workgroups.into());
        let columns = groups.div_ceil(rows);
        self.invocations += rows * columns * WORKGROUP;
        let offset = self.pending.len();
        self.pending.extend([threads as u32, columns as u32, 3, 0]);
        self.pending.extend(arguments);
        assert!(HEADER + arguments.len() <= SLOT, "a shader's arguments fit one slot");
        self.pending.resize(offset + SLOT, 0);

        let size = wgpu::BufferSize::new(4 * SLOT as u64);
        let launch = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.launches,
            offset: 4 * offset as u64,
            size,
        });
        let resources = [launch, self.tally.as_entire_binding()].into_iter();
        let resources = resources.chain(buffers.iter().map(|buffer| buffer.raw.as_entire_binding()));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let bindings = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.layout,
            entries: &entries,
        });
        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(columns as u32, rows as u32, 1);
        Ok(())
    }

    /// Copies `words` between two buffers; offsets are in words too.
    pub fn copy(&mut self, from: &Buffer, from_at: usize, to: &Buffer, to_at: usize, words: usize) {
        self.encoder.copy_buffer_to_buffer(&from.raw, 4 * from_at as u64, &to.raw, 4 * to_at as u64, 4 * words as u64);
    }

    fn take_encoder(&mut self) -> wgpu::CommandEncoder {
        if !self.pending.is_empty() {
            self.gpu.queue.write_buffer(&self.launches, 0, bytemuck::cast_slice(&self.pending));
            self.pending.clear();
        }
        std::mem::replace(&mut self.encoder, self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// Hands what is recorded to the device, and does not wait.
    pub fn submit(&mut self) -> Result<()> {
        let encoder = self.take_encoder();
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()
    }

    /// Waits for everything, checks that every invocation ran to its end, and returns the sums since the last call.
    pub fn finish(&mut self) -> Result<Tally> {
        let (encoder, mut words) = (self.take_encoder(), [0; 6]);
        self.gpu.submit_and_read(encoder, &[(&self.tally, 0..words.len())], &mut words)?;
        let [finished, first, second] = [0, 2, 4].map(|at| u64::from(words[at]) | u64::from(words[at + 1]) << 32);
        if finished != self.invocations {
            return Err(self
                .gpu
                .failed(format!("only {finished} of {} invocations ran to their end", self.invocations)));
        }
        let before = std::mem::replace(&mut self.sums, [first, second]);
        Ok([first - before[0], second - before[1]])
    }
}
