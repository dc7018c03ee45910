//! The device that tests run on, and checks of shaders that need no device.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::adapters::{AdapterInfo, NVIDIA, adapters};
use super::buffer::Limits;
use super::connection::{Connection, DriverFault};
use super::device::Gpu;
use super::pipeline::COMMON;

/// The first adapter under wgpu's default limits. Without one, tests fail if `ZECKON_REQUIRE_GPU` or `CI` is set.
pub fn gpu() -> Option<Gpu> {
    static SHARED: OnceLock<Option<Gpu>> = OnceLock::new();
    let gpu = SHARED.get_or_init(open_first_adapter).clone();
    let is_required = ["ZECKON_REQUIRE_GPU", "CI"].iter().any(|name| std::env::var_os(name).is_some());
    assert!(gpu.is_some() || !is_required, "the GPU tests are required, and there is no adapter");
    gpu
}

fn open_first_adapter() -> Option<Gpu> {
    const MEMORY: u64 = 1 << 32;
    let adapters = adapters();
    let Some(first) = adapters.first() else {
        // Written directly, because the test harness hides `eprintln!`.
        let warning = b"\nNO GPU ADAPTER: THE GPU TESTS DID NOT RUN. tests/run.sh installs one.\n";
        std::io::stderr().write_all(warning).unwrap();
        return None;
    };
    Some(Gpu::with_limits(first, MEMORY, wgpu::Limits::default()).unwrap())
}

/// The same device, with limits so small that a game of a few hundred positions is split in every way.
pub fn cramped(binding: u64) -> Option<Gpu> {
    let mut gpu = gpu()?;
    gpu.limits = Limits { binding, workgroups: 3, iterations: 400, first_work: 1 << 12, ..gpu.limits };
    Some(gpu)
}

/// A way in which a driver goes wrong.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// It takes the first text, wherever a shader has it, for the second.
    Miscompiles(&'static str, &'static str),
    CompilesNothing,
    /// It reports the submission with this number, from 1, as done without running it.
    Drops(u64),
    /// It loses the device at that submission.
    Dies(u64),
    /// It has memory for so many bytes in all.
    RunsOut(u64),
}

/// Makes a device show a [`Fault`].
#[derive(Default)]
pub struct FaultInjector {
    fault: OnceLock<Fault>,
    submissions: AtomicU64,
    bytes: AtomicU64,
}

impl FaultInjector {
    pub(super) fn compiling(&self, connection: &Connection, source: String) -> String {
        match self.fault.get() {
            Some(Fault::Miscompiles(right, wrong)) => return source.replace(right, wrong),
            Some(Fault::CompilesNothing) => {
                connection.first_fault.get_or_init(|| DriverFault::Other("it cannot compile".into()));
            }
            _ => {}
        }
        source
    }

    pub(super) fn submitting(&self, connection: &Connection, encoder: wgpu::CommandEncoder) -> wgpu::CommandEncoder {
        let number = self.submissions.fetch_add(1, Relaxed) + 1;
        match self.fault.get() {
            Some(&Fault::Drops(at)) if at == number => return connection.encoder(),
            Some(&Fault::Dies(at)) if at == number => {
                connection.first_fault.get_or_init(|| DriverFault::Other("it was lost".into()));
            }
            _ => {}
        }
        encoder
    }

    pub(super) fn allocating(&self, connection: &Connection, bytes: u64) {
        let total = self.bytes.fetch_add(bytes, Relaxed) + bytes;
        if matches!(self.fault.get(), Some(&Fault::RunsOut(most)) if total > most) {
            connection.first_fault.get_or_init(|| DriverFault::OutOfMemory);
        }
    }
}

/// A device of its own, with a `fault` or without.
pub fn fresh(fault: Option<Fault>) -> Option<Gpu> {
    gpu()?;
    let gpu = open_first_adapter()?;
    if let Some(fault) = fault {
        gpu.connection.injector.fault.set(fault).unwrap();
    }
    Some(gpu)
}

/// How many submissions `gpu` has had.
pub fn submissions(gpu: &Gpu) -> u64 {
    gpu.connection.injector.submissions.load(Relaxed)
}

/// The description of one of several like cards.
pub fn mock_card(number: usize) -> AdapterInfo {
    AdapterInfo {
        index: number,
        name: "card".into(),
        backend: "vulkan".into(),
        driver: "driver".into(),
        binding: 1 << 31,
        vendor: NVIDIA,
        bus_address: Some(format!("0000:{number:02x}:00.0")),
        uuid: Some(format!("{number:08x}{:024x}", 0)),
        ..AdapterInfo::default()
    }
}

/// Leaves `gpu` as it is after the driver has refused an allocation.
pub fn run_out_of_memory(gpu: &Gpu) {
    gpu.connection.first_fault.get_or_init(|| DriverFault::OutOfMemory);
}

fn parse(name: &str, source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)))
}

/// Every shader that a test compiles must also translate for Vulkan, Metal and DX12, and begin with a barrier.
pub fn translate(name: &str, source: &str) {
    let first_statement = source.rsplit("fn main(").next().unwrap().lines().nth(1).unwrap();
    assert!(first_statement.contains("= begin_invocation("), "{name} begins with {first_statement}");
    let module = parse(name, source);
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    let info = validator.validate(&module).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));

    spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    let metal = msl::Options { lang_version: (2, 1), ..Default::default() };
    msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
    let mut text = String::new();
    hlsl::Writer::new(&mut text, &Default::default(), &Default::default()).write(&module, &info, None).unwrap();
}

/// The offset of each field of a structure in a shader, and then its size.
pub fn shader_layout(source: &str, structure: &str) -> Vec<(String, usize)> {
    let module = parse(structure, &[COMMON, source].concat());
    let found = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(structure));
    let Some((_, naga::Type { inner: naga::TypeInner::Struct { members, span }, .. })) = found else {
        panic!("the shader has no structure {structure}")
    };
    let fields = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    fields.chain([("size".into(), *span as usize)]).collect()
}

/// Asserts that a Rust structure has the fields, offsets and size of the one of that name in a shader.
///
/// No two Rust types have one name, so a shader calls its arguments by the name of their twin and adds
/// `alias Args = ThatName;`.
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
