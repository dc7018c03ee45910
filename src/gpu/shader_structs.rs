//! The structures that the host shares with `shaders/common.wgsl`.

use bytemuck::{Pod, Zeroable};

/// The value of [`Launch::probe`].
const PROBE: u32 = 3;

/// As many as bring a [`Launch`] to 256 bytes, which every back end accepts as the offset of a uniform.
const MAX_ARGUMENTS: usize = 60;

/// The parameters of one dispatch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Launch {
    /// The invocations that have work. The grid is rounded up to whole rows of workgroups.
    threads: u32,
    /// The workgroups in one row of the grid.
    columns: u32,
    /// The rounds of a loop that shows whether loops still run. It comes from here so that no compiler can unroll it.
    probe: u32,
    /// The number of its first invocation, where it is one part of a large dispatch.
    first_thread: u32,
    /// The shader's own `Args`, and then zeros.
    args: [u32; MAX_ARGUMENTS],
}

impl Launch {
    pub fn new(threads: u32, first_thread: u32, columns: u32, arguments: &[u32]) -> Self {
        assert!(arguments.len() <= MAX_ARGUMENTS, "a shader's arguments fit one launch");
        let mut args = [0; MAX_ARGUMENTS];
        args[..arguments.len()].copy_from_slice(arguments);
        Self { threads, columns, probe: PROBE, first_thread, args }
    }
}

/// A 64-bit sum, in the words that a shader can add to atomically.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TallySum {
    low: u32,
    high: u32,
}

impl TallySum {
    pub fn value(self) -> u64 {
        u64::from(self.high) << 32 | u64::from(self.low)
    }
}

/// What all invocations of a batch have reported.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BatchTally {
    /// The invocations that ran to their end.
    pub finished: TallySum,
    /// The sums of the two numbers that they passed to `report`.
    pub reported: [TallySum; 2],
    /// The sum of the nonces of the submissions that ran, modulo 2^32.
    pub nonces: u32,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::pipeline::{COMMON, WORKGROUP, constant};
    use crate::gpu::testing::assert_twin;

    #[test]
    fn every_field_is_where_the_shaders_have_it() {
        let longest_args = format!("struct Args {{ words: array<vec4<u32>, {}> }}", MAX_ARGUMENTS / 4);
        assert_twin!(&longest_args, Launch { threads, columns, probe, first_thread, args });
        assert_twin!(&longest_args, TallySum { low, high });
        assert_twin!(&longest_args, BatchTally { finished, reported, nonces });
        assert_eq!(size_of::<Launch>(), 256);
    }

    #[test]
    fn the_shaders_have_the_constants_of_the_host() {
        assert!(COMMON.contains(constant("WORKGROUP", WORKGROUP).trim()));
        assert!(COMMON.contains(constant("LOOP_PROBE", PROBE).trim()));
    }
}
