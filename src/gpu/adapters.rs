//! The adapters of this machine.

use std::path::Path;

use serde::Serialize;
use wgpu::DeviceType;

use super::vulkan::VulkanDetails;

/// NVIDIA's PCI vendor number.
pub(super) const NVIDIA: u32 = 0x10de;

/// What tells one adapter from another. An *adapter* is a GPU as one driver offers it, so a card may have several.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// Its place, from 0, in the list of this machine's adapters: the INDEX of `device = gpu:INDEX`.
    pub index: usize,
    /// The name that its driver gives it, followed by `[software]` if it runs on the CPU.
    #[serde(rename = "adapter")]
    pub name: String,
    /// The graphics API that reaches it, such as `vulkan`, `metal` or `dx12`.
    pub backend: String,
    /// The driver's name and version, as far as the API tells them.
    pub driver: String,
    /// Whether it runs on the CPU.
    pub software: bool,
    /// Whether its buffers take the host's memory, as an integrated GPU's and a software driver's do.
    #[serde(skip)]
    pub shares_memory: bool,
    /// The bytes in the largest buffer that a shader can use.
    #[serde(rename = "binding_bytes")]
    pub binding: u64,
    /// The bytes of its own memory, where the API tells.
    #[serde(rename = "memory_bytes")]
    pub memory: Option<u64>,
    /// The bytes of that memory that were free when it was listed, where the driver tells.
    #[serde(rename = "free_bytes")]
    pub free_memory: Option<u64>,
    /// Its maker's PCI vendor number, such as 0x10de for NVIDIA.
    #[serde(skip)]
    pub vendor: u32,
    /// Its place on the PCI bus, such as `0000:01:00.0`, where the API tells.
    #[serde(skip)]
    pub bus_address: Option<String>,
    /// Its UUID, as 32 hexadecimal digits in lower case, where the API tells.
    #[serde(skip)]
    pub uuid: Option<String>,
}

/// A device that can be opened.
pub struct Adapter {
    /// What it is.
    pub info: AdapterInfo,
    pub(super) handle: wgpu::Adapter,
}

impl Adapter {
    fn new(index: usize, handle: wgpu::Adapter) -> Self {
        let reported = handle.get_info();
        let software = reported.device_type == DeviceType::Cpu;
        let details = if software { VulkanDetails::default() } else { VulkanDetails::of(&handle) };
        let bus_address = reported.device_pci_bus_id;
        let info = AdapterInfo {
            index,
            name: if software { format!("{} [software]", reported.name) } else { reported.name },
            backend: reported.backend.to_string(),
            driver: format!("{} {}", reported.driver, reported.driver_info).trim().to_owned(),
            software,
            shares_memory: software || reported.device_type == DeviceType::IntegratedGpu,
            binding: handle.limits().max_storage_buffer_binding_size,
            memory: details.memory,
            free_memory: details.free_memory,
            vendor: reported.vendor,
            bus_address: if bus_address.is_empty() { None } else { Some(bus_address) },
            uuid: details.uuid,
        };
        Self { info, handle }
    }
}

/// Every adapter that runs compute shaders: discrete cards first, software drivers last.
pub fn adapters() -> Vec<Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    handles.retain(|handle| handle.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    handles.sort_by_key(|handle| match handle.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu | DeviceType::VirtualGpu | DeviceType::Other => 1,
        DeviceType::Cpu => 2,
    });
    handles.into_iter().enumerate().map(|(index, handle)| Adapter::new(index, handle)).collect()
}

/// What to do, if this machine has a card that is not among its `adapters`.
pub fn missing_driver(adapters: &[Adapter]) -> Option<&'static str> {
    let cards = adapters.iter().filter(|adapter| !adapter.info.software);
    let vendors: Vec<u32> = cards.map(|adapter| adapter.info.vendor).collect();
    advice(Path::new("/dev"), &vendors)
}

/// CUDA works without Vulkan, so on a machine for computing the card is often there and the adapter is not.
fn advice(device_files: &Path, vendors: &[u32]) -> Option<&'static str> {
    if device_files.join("dxg").exists() && vendors.is_empty() {
        return Some(
            "this is WSL2, which has no conformant Vulkan driver for the card: run zeckon on Windows itself, or install \
             Mesa's Dozen driver and set WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER=1",
        );
    }
    let is_hidden = device_files.join("nvidiactl").exists() && !vendors.contains(&NVIDIA);
    is_hidden.then_some(
        "this machine has an NVIDIA card, but no Vulkan driver for it: install the Vulkan loader (libvulkan1) and the \
         driver's graphics part (on Ubuntu, libnvidia-gl-VERSION, with the version that nvidia-smi shows), and start a \
         container with NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_nvidia_card_without_an_adapter_gets_advice() {
        const INTEL: u32 = 0x8086;
        let device_files = tempfile::tempdir().unwrap();
        let advice = |vendors: &[u32]| advice(device_files.path(), vendors);
        assert_eq!(advice(&[]), None);
        std::fs::write(device_files.path().join("nvidiactl"), "").unwrap();
        assert!(advice(&[]).is_some_and(|advice| advice.contains("libnvidia-gl")));
        assert_eq!(advice(&[INTEL]), advice(&[]));
        assert_eq!(advice(&[INTEL, NVIDIA]), None);
    }

    #[test]
    fn wsl_without_an_adapter_gets_advice() {
        let device_files = tempfile::tempdir().unwrap();
        std::fs::write(device_files.path().join("dxg"), "").unwrap();
        assert!(advice(device_files.path(), &[]).is_some_and(|advice| advice.contains("WSL2")));
        assert_eq!(advice(device_files.path(), &[NVIDIA]), None);
    }
}
