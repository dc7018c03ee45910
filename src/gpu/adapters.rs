//! The adapters of this machine.

use std::path::Path;

use super::vulkan;

/// Its PCI vendor number.
pub(super) const NVIDIA: u32 = 0x10de;

/// What a person needs to tell one adapter from another.
#[derive(Clone, Debug)]
pub struct AdapterInfo {
    /// Its number in `--device gpu:INDEX`.
    pub index: usize,
    /// Its name, marked if it is a software driver.
    pub name: String,
    /// The graphics API that reaches it.
    pub backend: String,
    /// The driver and its version.
    pub driver: String,
    /// Whether it runs on the CPU.
    pub software: bool,
    /// Whether its buffers take the host's memory, as an integrated GPU's and a software driver's do.
    pub shares_memory: bool,
    /// Bytes in one storage binding.
    pub binding: u64,
    /// Bytes of its own memory, where the API tells.
    pub memory: Option<u64>,
    /// Those that were free when it was listed, where the driver tells.
    pub free_memory: Option<u64>,
    /// Its PCI vendor number.
    pub vendor: u32,
    /// Its place on the PCI bus, where the API tells.
    pub bus_address: Option<String>,
    /// Its UUID in hexadecimal digits, where the API tells.
    pub uuid: Option<String>,
}

/// A device that can be opened.
pub struct Adapter {
    /// What it is.
    pub info: AdapterInfo,
    pub(super) handle: wgpu::Adapter,
}

/// Every adapter that runs compute shaders: discrete cards first, software drivers last.
pub fn adapters() -> Vec<Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    handles.retain(|handle| handle.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    handles.sort_by_key(|handle| match handle.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::Cpu => 2,
        _ => 1,
    });
    let describe = |(index, handle): (usize, wgpu::Adapter)| {
        let info = handle.get_info();
        let software = info.device_type == wgpu::DeviceType::Cpu;
        let details = if software { vulkan::Details::default() } else { vulkan::details(&handle) };
        let info = AdapterInfo {
            index,
            name: if software { format!("{} [software]", info.name) } else { info.name },
            backend: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            software,
            shares_memory: software || info.device_type == wgpu::DeviceType::IntegratedGpu,
            binding: handle.limits().max_storage_buffer_binding_size,
            memory: details.memory,
            free_memory: details.free_memory,
            vendor: info.vendor,
            bus_address: Some(info.device_pci_bus_id).filter(|address| !address.is_empty()),
            uuid: details.uuid,
        };
        Adapter { info, handle }
    };
    handles.into_iter().enumerate().map(describe).collect()
}

/// What to install, if this machine has an NVIDIA card that is not among its `adapters`.
pub fn missing_driver(adapters: &[Adapter]) -> Option<&'static str> {
    let vendors: Vec<u32> = adapters.iter().map(|adapter| adapter.info.vendor).collect();
    nvidia_advice(Path::new("/dev"), &vendors)
}

/// CUDA works without Vulkan, so on a machine for computing the card is often there and the adapter is not.
fn nvidia_advice(device_files: &Path, vendors: &[u32]) -> Option<&'static str> {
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
        let advice = |vendors: &[u32]| nvidia_advice(device_files.path(), vendors);
        assert_eq!(advice(&[]), None);
        std::fs::write(device_files.path().join("nvidiactl"), "").unwrap();
        assert!(advice(&[]).is_some_and(|advice| advice.contains("libnvidia-gl")));
        assert_eq!(advice(&[INTEL]), advice(&[]));
        assert_eq!(advice(&[INTEL, NVIDIA]), None);
    }
}
