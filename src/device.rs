//! The devices, by name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, refuse};

/// Where the kernels run. A choice other than `Auto` is never changed: if it cannot be met, that is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Device {
    /// The faster of a hardware GPU and the CPU, by a short trial; and the CPU if that GPU fails.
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

    /// A number for the device that a job has taken, to tell other ranks.
    pub(crate) fn number(self) -> u64 {
        match self {
            Self::Adapter(index) => 2 + index as u64,
            Self::Software => 1,
            _ => 0,
        }
    }

    pub(crate) fn numbered(number: u64) -> Self {
        match number {
            0 => Self::Cpu,
            1 => Self::Software,
            _ => Self::Adapter(number as usize - 2),
        }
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
        match [Self::Auto, Self::Cpu, Self::Gpu, Self::Software].into_iter().find(|known| known.to_string() == plain) {
            Some(device) => Ok(device),
            None => refuse!("'{text}' is not a device; write auto, cpu, gpu, gpu:INDEX or gpu:software"),
        }
    }
}

impl From<Device> for String {
    fn from(device: Device) -> Self {
        device.to_string()
    }
}

impl TryFrom<String> for Device {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
