//! Shaders, each compiled once for a device.

use std::collections::HashMap;

use parking_lot::{Mutex, MutexGuard};
use wgpu::BufferBindingType;

use crate::error::Result;

/// What a shader may do with a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// It may read too.
    Write,
}

/// A compiled shader.
#[derive(Clone)]
pub struct Pipeline {
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
}

/// The pipelines of one device, by their source.
#[derive(Default)]
pub(super) struct PipelineCache(Mutex<HashMap<String, Pipeline>>);

impl PipelineCache {
    /// The pipeline of `source`. One that fails its `check` is not kept.
    pub fn get_or_compile(
        &self,
        device: &wgpu::Device,
        name: &str,
        source: String,
        buffers: &[Access],
        check: impl Fn() -> Result<()>,
    ) -> Result<Pipeline> {
        let mut compiled = self.lock();
        if let Some(pipeline) = compiled.get(&source) {
            return Ok(pipeline.clone());
        }
        #[cfg(test)]
        super::testing::translate(name, &source);

        let pipeline = compile(device, name, &source, buffers);
        check()?;
        compiled.insert(source, pipeline.clone());
        Ok(pipeline)
    }

    pub fn clear(&self) {
        self.lock().clear();
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Pipeline>> {
        self.0.lock()
    }
}

fn compile(device: &wgpu::Device, name: &str, source: &str, buffers: &[Access]) -> Pipeline {
    let layout = bindings_layout(device, name, buffers);
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(name),
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(name),
        layout: Some(&pipeline_layout),
        module: &shader_module(device, name, source),
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    Pipeline { raw, layout }
}

/// The launch and the tally of `shaders/common.wgsl`, and then the shader's own `buffers`.
fn bindings_layout(device: &wgpu::Device, name: &str, buffers: &[Access]) -> wgpu::BindGroupLayout {
    let storage = |access: &Access| BufferBindingType::Storage { read_only: *access == Access::Read };
    let mut kinds = vec![BufferBindingType::Uniform, storage(&Access::Write)];
    kinds.extend(buffers.iter().map(storage));

    let mut entries = Vec::new();
    for (binding, kind) in (0..).zip(kinds) {
        entries.push(wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty: kind, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        });
    }
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(name), entries: &entries })
}

fn shader_module(device: &wgpu::Device, name: &str, source: &str) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(name), source: wgpu::ShaderSource::Wgsl(source.into()) };
    // By default every loop also counts down from 2^64, in case it never ends, which costs a tenth of a sweep.
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the shaders are this crate's own, and each of their loops counts to a bound or narrows a range.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
