//! What Vulkan tells of a card, and wgpu does not pass on.

#[derive(Default)]
pub struct Details {
    /// Bytes in the largest device-local heap.
    pub memory: Option<u64>,
    /// Those that this process can still have.
    pub free_memory: Option<u64>,
    /// In hexadecimal digits.
    pub uuid: Option<String>,
}

#[cfg(any(target_os = "linux", windows))]
pub fn details(adapter: &wgpu::Adapter) -> Details {
    use ash::vk;

    // SAFETY: the handles are only read, while `adapter` keeps them alive.
    let Some(raw) = (unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }) else { return Details::default() };
    let instance = raw.shared_instance().raw_instance();
    let device = raw.raw_physical_device();
    let capabilities = raw.physical_device_capabilities();
    let version = raw.shared_instance().instance_api_version().min(capabilities.properties().api_version);

    let mut identity = vk::PhysicalDeviceIDProperties::default();
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let has_identity = version >= vk::API_VERSION_1_1;
    let has_budget = has_identity && capabilities.supports_extension(ash::ext::memory_budget::NAME);
    if has_identity {
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
        // SAFETY: the device is of this instance, and both have Vulkan 1.1, which has this query.
        unsafe { instance.get_physical_device_properties2(device, &mut properties) };
    }
    if has_budget {
        let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
        // SAFETY: as above, and the device has the extension.
        unsafe { instance.get_physical_device_memory_properties2(device, &mut properties) };
    }
    // SAFETY: the device is of this instance.
    let memory = unsafe { instance.get_physical_device_memory_properties(device) };

    let heaps = memory.memory_heaps_as_slice().iter().enumerate();
    let local = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let largest = local.max_by_key(|(_, heap)| heap.size);
    // The budget is what other processes leave to this one.
    let free = |(index, _): (usize, _)| budget.heap_budget[index].saturating_sub(budget.heap_usage[index]);
    Details {
        memory: largest.map(|(_, heap)| heap.size),
        free_memory: if has_budget { largest.map(free) } else { None },
        uuid: has_identity.then(|| format!("{:032x}", u128::from_be_bytes(identity.device_uuid))),
    }
}

#[cfg(not(any(target_os = "linux", windows)))]
pub fn details(_: &wgpu::Adapter) -> Details {
    Details::default()
}
