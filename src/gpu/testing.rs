//! The device that tests run on, and tests of the plumbing itself.

use std::io::Write;
use std::sync::OnceLock;

use super::adapters::NVIDIA;
use super::{Access, AdapterInfo, Batch, Failure, Gpu, Limits, adapters};
use crate::Error;

/// The first adapter under wgpu's default limits. Without one, tests fail if `ZECKON_REQUIRE_GPU` or `CI` is set.
pub fn gpu() -> Option<Gpu> {
    static SHARED: OnceLock<Option<Gpu>> = OnceLock::new();
    let open = || {
        let gpu =
            adapters().first().map(|adapter| Gpu::with_limits(adapter, 1 << 32, wgpu::Limits::default()).unwrap());
        if gpu.is_none() {
            // Written directly, because the test harness hides `eprintln!`.
            std::io::stderr()
                .write_all(b"\nNO GPU ADAPTER: THE GPU TESTS DID NOT RUN. tests/run.sh installs one.\n")
                .unwrap();
        }
        gpu
    };
    let gpu = SHARED.get_or_init(open).clone();
    let required = ["ZECKON_REQUIRE_GPU", "CI"].iter().any(|name| std::env::var_os(name).is_some());
    assert!(gpu.is_some() || !required, "the GPU tests are required, and there is no adapter");
    gpu
}

/// The same device, with limits so small that a game of a few hundred positions is split in every way.
pub fn cramped(binding: u64) -> Option<Gpu> {
    gpu().map(|gpu| Gpu { limits: Limits { binding, workgroups: 3, iterations: 400, ..gpu.limits }, ..gpu })
}

/// The description of one of several like cards.
pub fn mock_card(number: usize) -> AdapterInfo {
    AdapterInfo {
        index: number,
        name: "card".into(),
        backend: "vulkan".into(),
        driver: "driver".into(),
        software: false,
        shares_memory: false,
        binding: 1 << 31,
        memory: None,
        free_memory: None,
        vendor: NVIDIA,
        bus_address: Some(format!("0000:{number:02x}:00.0")),
        uuid: Some(format!("{number:08x}{:024x}", 0)),
    }
}

/// Leaves `gpu` as it is after the driver has refused an allocation.
pub fn run_out_of_memory(gpu: &Gpu) {
    *gpu.failure.lock().unwrap() = Some(Failure::OutOfMemory);
}

/// Every shader that a test compiles must also translate for Vulkan, Metal and DX12.
pub fn translate(name: &str, source: &str) {
    use naga::back::{hlsl, msl, spv};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    msl::write_string(
        &module,
        &info,
        &msl::Options { lang_version: (2, 1), ..Default::default() },
        &Default::default(),
    )
    .unwrap();
    hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
        .write(&module, &info, None)
        .unwrap();
}

/// The offset of each field of a structure in a shader, and then its size.
pub fn shader_layout(source: &str, structure: &str) -> Vec<(String, usize)> {
    let module = naga::front::wgsl::parse_str(&[super::pipeline::COMMON, source].concat()).unwrap();
    let (_, found) = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(structure)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{structure} is no structure") };
    let fields = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    fields.chain([("size".into(), *span as usize)]).collect()
}

/// Asserts that a Rust structure has the fields, offsets and size of the one of that name in a shader.
macro_rules! assert_twin {
    ($source:expr, $structure:ident { $($field:ident),+ }) => {
        assert_eq!(
            $crate::gpu::testing::shader_layout($source, stringify!($structure)),
            [
                $((stringify!($field).to_owned(), std::mem::offset_of!($structure, $field)),)+
                ("size".to_owned(), size_of::<$structure>()),
            ]
        )
    };
}
pub(crate) use assert_twin;

const SPIN: &str = "
    struct Args { rounds: u32 }
    @group(0) @binding(2) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(WORKGROUP)
    fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
        let thread = thread_index(group, local);
        let active_one = u32(thread < launch.threads);
        if thread < launch.threads {
            var x = thread;
            for (var i = 0u; i < launch.args.rounds; i++) { x = x * 5u + 1u; }
            out[thread] = x;
        }
        report(local, active_one, active_one * 0xffffffffu);
    }";

fn spin(gpu: &Gpu, threads: u32, rounds: u32) -> crate::Result<()> {
    let (out, mut batch) = (gpu.buffer(threads as usize)?, Batch::new(gpu)?);
    batch.dispatch(&gpu.pipeline("spin", &[SPIN], &[Access::Write])?, threads as usize, &[rounds], &[&out])?;
    assert_eq!(batch.finish()?, [u64::from(threads), u64::from(threads) * 0xffff_ffff]);
    let mut words = vec![0; threads as usize];
    gpu.read(&out, 0, &mut words)?;
    assert!(
        (0..).zip(words).all(|(x, word)| word == (0..rounds).fold(x, |x: u32, _| x.wrapping_mul(5).wrapping_add(1)))
    );
    Ok(())
}

#[test]
fn more_workgroups_than_one_dimension_holds_all_run() {
    let Some(gpu) = gpu() else { return };
    spin(&gpu, 65_536 * 256 + 5, 1).unwrap();
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_an_error_and_never_a_wrong_value() {
    let Some(gpu) = gpu() else { return };
    spin(&gpu, 10, gpu.limits.iterations).unwrap();
    match spin(&gpu, 10, 100_000) {
        Err(Error::Device(message)) => assert!(message.contains("ran to their end"), "{message}"),
        other => other.unwrap(),
    }
}

#[test]
fn buffers_beyond_the_budget_are_refused() {
    let Some(mut gpu) = gpu() else { return };
    gpu.limits.memory = 1 << 10;
    assert!(matches!(gpu.buffer(1 << 10), Err(Error::TooBig(message)) if message.contains("--gpu-memory")));
}

#[test]
fn a_device_error_is_returned_and_does_not_panic() {
    let Some(_) = gpu() else { return };
    let own = Gpu::open(&adapters()[0], 1 << 20).unwrap();
    assert!(matches!(own.write(&own.buffer(64).unwrap(), 64, &[1]), Err(Error::Device(_))));
}
