//! What a solver may use.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, refuse};
use crate::text::named;

/// Where the kernels run. A choice other than `Auto` is never changed: if it cannot be met, that is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A hardware GPU where the job is big enough to gain and fits; otherwise the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// A hardware GPU; of NVIDIA's, one that `CUDA_VISIBLE_DEVICES` names if that is set.
    Gpu,
    /// The adapter with this index in [`Devices::adapters`](crate::Devices::adapters).
    Adapter(usize),
    /// A software driver, which runs the shaders on the CPU. It is for testing, not for speed.
    Software,
}

impl Device {
    pub(crate) fn allows_cpu(self) -> bool {
        matches!(self, Self::Auto | Self::Cpu)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => f.pad("auto"),
            Self::Cpu => f.pad("cpu"),
            Self::Gpu => f.pad("gpu"),
            Self::Adapter(index) => f.pad(&format!("gpu:{index}")),
            Self::Software => f.pad("gpu:software"),
        }
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim().to_lowercase();
        if let Some(Ok(index)) = plain.strip_prefix("gpu:").map(str::parse) {
            return Ok(Self::Adapter(index));
        }
        match named(text, [Self::Auto, Self::Cpu, Self::Gpu, Self::Software]) {
            Some(device) => Ok(device),
            None => refuse!("'{text}' is not a device; write auto, cpu, gpu, gpu:INDEX or gpu:software"),
        }
    }
}

/// The resources of a [`Solver`](crate::Solver). Start from `Options::default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where the kernels run.
    pub device: Device,
    /// CPU threads; by default one for each core. No more than four for each core are started.
    pub threads: Option<usize>,
    /// Bytes of host memory; by default most of what is free, within the limits of the container and the process.
    pub memory: Option<u64>,
    /// Bytes of GPU memory; by default most of what is free on the card under Vulkan, and 4 GiB elsewhere.
    pub gpu_memory: Option<u64>,
}
