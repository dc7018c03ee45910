//! Shaders, specialised by constants and compiled once.

use std::fmt::Display;

use super::Gpu;
use crate::Result;

pub(super) const COMMON: &str = include_str!("../../shaders/common.wgsl");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone)]
pub struct Pipeline {
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
}

/// A WGSL declaration of a `u32` constant.
pub fn constant(name: &str, value: impl Display) -> String {
    format!("const {name} = {value}u;\n")
}

/// A WGSL declaration of an array of `element`, padded to the one element that WGSL requires.
pub fn constant_array<T: Display>(name: &str, element: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    // A private variable, because not every back end can index a constant at run time.
    let kind = format!("array<{element}, {}>", values.len().max(1));
    format!("var<private> {name}: {kind} = {kind}({});\n", values.join(", "))
}

impl Gpu {
    /// Compiles the concatenation of `parts`, whose own buffers are bound from 2 up with the given access.
    pub fn pipeline(&self, name: &str, parts: &[&str], buffers: &[Access]) -> Result<Pipeline> {
        let source = [&[COMMON], parts].concat().join("\n");
        let mut compiled = self.pipelines.lock().expect("nothing panics while holding the lock");
        if let Some(pipeline) = compiled.get(&source) {
            return Ok(pipeline.clone());
        }
        #[cfg(test)]
        super::testing::translate(name, &source);

        let storage = |access: &Access| wgpu::BufferBindingType::Storage { read_only: *access == Access::Read };
        let kinds =
            [wgpu::BufferBindingType::Uniform, storage(&Access::Write)].into_iter().chain(buffers.iter().map(storage));
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let (label, device) = (Some(name), &self.device);
        let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let bind_group_layouts = &[Some(&layout)];
        let wgsl = wgpu::ShaderSource::Wgsl(source.as_str().into());
        // By default every loop also counts down from 2^64, in case it never ends, which costs a tenth of a sweep.
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the shaders are this crate's own, and each of their loops counts to a bound or narrows a range.
        let module = unsafe {
            device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source: wgsl }, checks)
        };
        let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts,
                immediate_size: 0,
            })),
            module: &module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        self.check()?;
        Ok(compiled.entry(source).or_insert(Pipeline { raw, layout }).clone())
    }
}
