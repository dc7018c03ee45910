//! WGSL that picks one of several bound buffers at run time.
//!
//! A table may be larger than one binding, and portable WGSL has no arrays of buffers. So each buffer is declared by
//! itself and has a number, its *slot*, and a function that needs one has a copy of its body for each, under a switch.

use std::ops::Range;

use super::pipeline::Access;

/// The word that stands for the chosen buffer in the body of a [`SwitchedFunction`].
const PLACEHOLDER: &str = "BUFFER";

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
            batch
                .dispatch(Dispatch {
                    pipeline: &pipeline,
                    threads: 3,
                    work: 3,
                    args: &3u32,
                    buffers: &buffers.each_ref(),
                })
                .unwrap();
            batch.finish().unwrap();

            let mut found = [[0; 2]; 3];
            for (buffer, words) in buffers.iter().zip(&mut found) {
                gpu.read(buffer, 0, words).unwrap();
            }
            assert_eq!(found, [[10, 12], [11, 10], [12, 11]]);
        }
    }
}
