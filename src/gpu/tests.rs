//! Tests of the plumbing itself.

use super::{Access, Dispatch, Gpu, WORKGROUP, adapters, testing};
use crate::error::{Error, Result};

/// Each thread applies x -> 5x + 1 to its own number, `rounds` times. It reports 1 and the largest word.
const SPIN: &str = "
    struct Args { rounds: u32 }
    @group(0) @binding(2) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(WORKGROUP)
    fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
        let thread = begin_invocation(group, local);
        let has_work = thread < launch.threads;
        if has_work {
            var x = thread;
            for (var i = 0u; i < launch.args.rounds; i++) { x = x * 5u + 1u; }
            out[thread] = x;
        }
        report(local, u32(has_work), u32(has_work) * 0xffffffffu);
    }";

/// Runs [`SPIN`], and asserts that all it gives is right unless there is an error.
fn spin(gpu: &Gpu, threads: usize, rounds: u32) -> Result<()> {
    let pipeline = gpu.pipeline("spin", &[SPIN], &[Access::Write])?;
    let out = gpu.buffer(threads)?;
    let mut batch = gpu.batch()?;
    batch.dispatch(Dispatch { pipeline: &pipeline, threads, work: threads as u64, args: &rounds, buffers: &[&out] })?;
    assert_eq!(batch.finish()?, [threads as u64, threads as u64 * u64::from(u32::MAX)]);

    let mut words = vec![0; threads];
    gpu.read(&out, 0, &mut words)?;
    for (thread, word) in (0u32..).zip(words) {
        let expected = (0..rounds).fold(thread, |x, _| x.wrapping_mul(5).wrapping_add(1));
        assert_eq!(word, expected);
    }
    Ok(())
}

#[test]
fn more_workgroups_than_one_dimension_holds_all_run() {
    let Some(mut gpu) = testing::gpu() else { return };
    gpu.limits.first_work = 1 << 40;
    spin(&gpu, 65_536 * WORKGROUP as usize + 5, 1).unwrap();
}

#[test]
fn a_dispatch_that_is_cut_into_submissions_runs_each_thread_once() {
    let Some(mut gpu) = testing::fresh(None) else { return };
    gpu.limits.workgroups = 3;
    gpu.limits.first_work = 8 * WORKGROUP;
    spin(&gpu, 100 * WORKGROUP as usize - 7, 2).unwrap();
    assert!(testing::submissions(&gpu) > 100 / 8);
}

#[test]
fn a_read_that_was_dropped_is_an_error_and_never_zeros() {
    let Some(gpu) = testing::fresh(Some(testing::Fault::Drops(1))) else { return };
    let buffer = gpu.upload(&[1, 2, 3]).unwrap();
    assert!(matches!(gpu.read(&buffer, 0, &mut [0; 3]), Err(Error::Device(message)) if message.contains("not run")));
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_an_error_and_never_a_wrong_value() {
    let Some(gpu) = testing::gpu() else { return };
    spin(&gpu, 10, gpu.limits.iterations).unwrap();
    match spin(&gpu, 10, 100_000) {
        Err(Error::Device(message)) => assert!(message.contains("ran to their end"), "{message}"),
        other => other.unwrap(),
    }
}

#[test]
fn buffers_beyond_the_budget_are_refused() {
    let Some(mut gpu) = testing::gpu() else { return };
    gpu.limits.memory = 1 << 10;
    assert!(matches!(gpu.buffer(1 << 10), Err(Error::TooBig(message)) if message.contains("`gpu_memory`")));
}

#[test]
fn a_device_error_is_returned_and_does_not_panic() {
    let Some(_) = testing::gpu() else { return };
    // The error stays with a device, so this one is not shared.
    let gpu = Gpu::open(&adapters()[0], 1 << 20).unwrap();
    let buffer = gpu.buffer(64).unwrap();
    assert!(matches!(gpu.write(&buffer, buffer.words(), &[1]), Err(Error::Device(_))));
}

#[test]
fn scratch_that_must_grow_is_given_back_first() {
    let Some(_) = testing::gpu() else { return };
    let gpu = Gpu::open(&adapters()[0], 1 << 20).unwrap();
    let mut scratch = None;
    let lengths = [800, 1000, 1600].map(|words| gpu.reserve(&mut scratch, words).unwrap().words());
    assert_eq!(lengths, [1000, 1000, 2000]);
    assert_eq!(gpu.take_peak(), 4 * 2000);
}
