//! Shaders: the WGSL that they share, the constants that specialise them, and their compiling.
//!
//! # Picking a buffer at run time
//!
//! A table may be larger than one binding, and portable WGSL has no arrays of buffers. So each buffer is declared by
//! itself and has a number, its *slot*, and a function that needs one has a copy of its body for each, under a switch.

use std::fmt::Display;
use std::ops::Range;

use wgpu::BufferBindingType;

/// The start of every shader.
pub(super) const COMMON: &str = include_str!("../../shaders/common.wgsl");

/// 64-bit arithmetic, for the shaders that want it.
pub const WIDE: &str = include_str!("../../shaders/wide.wgsl");

/// Invocations in a workgroup, as in `shaders/common.wgsl`.
pub const WORKGROUP: u64 = 256;

/// The word that stands for the chosen buffer in the body of a [`SwitchedFunction`].
const PLACEHOLDER: &str = "BUFFER";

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

pub(super) fn compile(device: &wgpu::Device, name: &str, source: &str, buffers: &[Access]) -> Pipeline {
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

/// A WGSL declaration of a `u32` constant.
pub fn constant(name: &str, value: impl Display) -> String {
    format!("const {name} = {value}u;\n")
}

/// A WGSL declaration of an array of `element`, padded to the one element that WGSL requires.
pub fn constant_array<T: Display>(name: &str, element: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    let array = format!("array<{element}, {}>", values.len().max(1));
    // A private variable, because not every back end can index a constant at run time.
    format!("var<private> {name}: {array} = {array}({});\n", values.join(", "))
}

/// The buffers to pick among. There must be at least one.
pub struct SwitchedBuffers<'a> {
    /// Each is declared under this name, followed by `_` and its slot.
    pub name: &'a str,
    /// The WGSL type of their elements.
    pub element: &'a str,
    pub access: Access,
    /// Their bindings, in the order of their slots.
    pub bindings: Range<usize>,
    /// A buffer that the shader declares itself. If there is one it has slot 0, and the others follow from 1.
    pub own: Option<&'a str>,
}

/// A WGSL function that works on the buffer in one slot.
pub struct SwitchedFunction<'a> {
    /// Such as `fn load(slot: u32, at: u32) -> u32`. One parameter must be `slot: u32`.
    pub signature: &'a str,
    /// Such as `return BUFFER[at];`. The switch is around all of it, so several loads in it can go out together.
    pub body: &'a str,
}

/// Declares `buffers` and defines `functions` over them. A slot beyond the last counts as slot 0.
pub fn buffer_switch(buffers: &SwitchedBuffers, functions: &[SwitchedFunction]) -> String {
    let element = buffers.element;
    let access = match buffers.access {
        Access::Read => "read",
        Access::Write => "read_write",
    };
    let mut source = String::new();
    let mut names = Vec::from_iter(buffers.own.map(str::to_owned));
    for binding in buffers.bindings.clone() {
        let name = format!("{}_{}", buffers.name, names.len());
        source += &format!("@group(0) @binding({binding}) var<storage, {access}> {name}: array<{element}>;\n");
        names.push(name);
    }
    for function in functions {
        source += &definition(function, &names);
    }
    source
}

/// `function` in WGSL, given the name of the buffer in each slot.
fn definition(function: &SwitchedFunction, names: &[String]) -> String {
    let body_for = |slot: usize| function.body.replace(PLACEHOLDER, &names[slot]);
    let mut cases = String::new();
    for slot in 1..names.len() {
        cases += &format!("case {slot}u {{ {} }}\n", body_for(slot));
    }
    cases += &format!("default {{ {} }}\n", body_for(0));
    format!("{} {{ switch slot {{\n{cases}}} }}\n", function.signature)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{Dispatch, testing};

    /// Thread s copies word 0 of the buffer in slot s to word 1 of the buffer in the next slot.
    const PASS_ON: &str = "
        struct Args { slots: u32 }
        @compute @workgroup_size(WORKGROUP)
        fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
            let slot = begin_invocation(group, local);
            if slot < launch.threads {
                store((slot + 1u) % launch.args.slots, 1u, load(slot, 0u));
            }
            report(local, 0u, 0u);
        }";
    const OWN: &str = "@group(0) @binding(2) var<storage, read_write> own: array<u32>;";
    const FUNCTIONS: [SwitchedFunction; 2] = [
        SwitchedFunction { signature: "fn load(slot: u32, at: u32) -> u32", body: "return BUFFER[at];" },
        SwitchedFunction { signature: "fn store(slot: u32, at: u32, word: u32)", body: "BUFFER[at] = word;" },
    ];

    #[test]
    fn each_slot_reaches_its_own_buffer() {
        let Some(gpu) = testing::gpu() else { return };
        for (own, declaration, bindings) in [(None, "", 2..5), (Some("own"), OWN, 3..5)] {
            let switched = SwitchedBuffers { name: "page", element: "u32", access: Access::Write, bindings, own };
            let switch = buffer_switch(&switched, &FUNCTIONS);
            let pipeline = gpu.pipeline("pass on", &[declaration, &switch, PASS_ON], &[Access::Write; 3]).unwrap();
            let buffers = [10, 11, 12].map(|word| gpu.upload(&[word, 0]).unwrap());

            let mut batch = gpu.batch().unwrap();
            let bound = &buffers.each_ref();
            batch.dispatch(Dispatch { pipeline: &pipeline, threads: 3, work: 3, args: &3u32, buffers: bound }).unwrap();
            batch.finish().unwrap();

            let mut found = [[0; 2]; 3];
            for (buffer, words) in buffers.iter().zip(&mut found) {
                gpu.read(buffer, 0, words).unwrap();
            }
            assert_eq!(found, [[10, 12], [11, 10], [12, 11]]);
        }
    }
}
