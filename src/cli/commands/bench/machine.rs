//! The machine under test: what it is, and its devices, started.

use std::time::Instant;

use fearless_simd::Level;
use sysinfo::{CpuRefreshKind, System};
use zeckon::internal::{AdapterInfo, adapters, size, start_device, threads, visible_cards};
use zeckon::{Device, Result, Solver};

use crate::cli::Context;
use crate::cli::args::Resources;

/// A device that is ready to be timed.
pub struct Contender {
    pub solver: Solver,
    /// None for the CPU.
    pub adapter: Option<AdapterInfo>,
    pub setup_seconds: f64,
}

impl Contender {
    fn start(context: &Context, resources: &Resources, device: Device) -> Result<Self> {
        let began = Instant::now();
        let solver = Resources { device, ..resources.clone() }.solver(context)?;
        let adapter = if device == Device::Cpu { None } else { Some(start_device(&solver)?) };
        Ok(Self { solver, adapter, setup_seconds: began.elapsed().as_secs_f64() })
    }

    pub fn is_software(&self) -> bool {
        self.adapter.as_ref().is_some_and(|adapter| adapter.software)
    }
}

pub struct Machine {
    pub cpu: Contender,
    pub gpu: Option<Contender>,
    pub cpu_name: String,
    pub threads: usize,
    pub simd: &'static str,
    pub os: String,
    /// All of the host's memory, if the system tells.
    pub memory_bytes: Option<u64>,
}

impl Machine {
    pub fn open(context: &Context, resources: &Resources) -> Result<Self> {
        let cpu = Contender::start(context, resources, Device::Cpu)?;
        let gpu = match resources.device {
            Device::Cpu => None,
            Device::Auto => best_device().map(|device| Contender::start(context, resources, device)).transpose()?,
            device => Some(Contender::start(context, resources, device)?),
        };
        Ok(Self {
            threads: threads(&cpu.solver),
            cpu,
            gpu,
            cpu_name: cpu_name().unwrap_or("unknown CPU".into()),
            simd: simd_name(Level::new()),
            os: os_name(),
            memory_bytes: memory_bytes(),
        })
    }

    /// The CPU, and then the GPU if there is one.
    pub fn contenders(&self) -> impl Iterator<Item = &Contender> {
        [&self.cpu].into_iter().chain(&self.gpu)
    }

    pub fn has_software_driver(&self) -> bool {
        self.gpu.as_ref().is_some_and(Contender::is_software)
    }

    pub fn describe_cpu(&self) -> String {
        let plural = if self.threads == 1 { "" } else { "s" };
        format!("CPU: {}, {} thread{plural}, {}", self.cpu_name, self.threads, self.simd)
    }

    pub fn describe_gpu(&self) -> Option<String> {
        let adapter = self.gpu.as_ref()?.adapter.as_ref()?;
        let kind = if adapter.software { "Software driver, NOT A GPU" } else { "GPU" };
        Some(format!("{kind}: {}, {}", adapter.name, adapter.driver))
    }

    pub fn describe_host(&self) -> String {
        match self.memory_bytes {
            Some(bytes) => format!("{}, {} of memory", self.os, size(bytes as f64)),
            None => self.os.clone(),
        }
    }
}

/// A card if this process may take one, and else a software driver.
fn best_device() -> Option<Device> {
    let adapters = adapters();
    if !visible_cards(&adapters).is_empty() {
        return Some(Device::Gpu);
    }
    adapters.iter().any(|adapter| adapter.info.software).then_some(Device::Software)
}

fn cpu_name() -> Option<String> {
    let mut system = System::new().ok()?;
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    let name = system.cpus().first()?.brand().trim();
    if name.is_empty() { None } else { Some(name.to_owned()) }
}

fn memory_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
}

fn os_name() -> String {
    let name = System::long_os_version().unwrap_or(std::env::consts::OS.into());
    format!("{name} on {}", std::env::consts::ARCH)
}

/// The names are part of the records, so they are not left to the library's `Debug`.
fn simd_name(level: Level) -> &'static str {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => "AVX2",
        #[cfg(target_arch = "x86_64")]
        Level::Sse4_2(_) => "SSE4.2",
        #[cfg(target_arch = "x86_64")]
        Level::Sse2(_) => "SSE2",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "NEON",
        _ => "scalar",
    }
}
