//! What Vulkan tells of a card, and wgpu does not pass on.

#[cfg(any(target_os = "linux", windows))]
use ash::vk;

#[derive(Default)]
pub struct VulkanDetails {
    /// Bytes in the largest device-local heap.
    pub memory: Option<u64>,
    /// Those that this process can still have.
    pub free_memory: Option<u64>,
    /// In hexadecimal digits.
    pub uuid: Option<String>,
}

#[cfg(not(any(target_os = "linux", windows)))]
impl VulkanDetails {
    pub fn of(_: &wgpu::Adapter) -> Self {
        Self::default()
    }
}

#[cfg(any(target_os = "linux", windows))]
impl VulkanDetails {
    /// Nothing is known of an adapter that another API reaches.
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        // SAFETY: the handles are only read, while `adapter` keeps them alive.
        let Some(raw) = (unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }) else { return Self::default() };
        let mut details = Self { uuid: uuid(&raw), ..Self::default() };
        if let Some((index, heap)) = largest_local_heap(&raw) {
            details.memory = Some(heap.size);
            details.free_memory = free_bytes(&raw, index);
        }
        details
    }
}

#[cfg(any(target_os = "linux", windows))]
fn has_vulkan_1_1(adapter: &wgpu::hal::vulkan::Adapter) -> bool {
    let of_instance = adapter.shared_instance().instance_api_version();
    let of_device = adapter.physical_device_capabilities().properties().api_version;
    of_instance.min(of_device) >= vk::API_VERSION_1_1
}

#[cfg(any(target_os = "linux", windows))]
fn uuid(adapter: &wgpu::hal::vulkan::Adapter) -> Option<String> {
    if !has_vulkan_1_1(adapter) {
        return None;
    }
    let instance = adapter.shared_instance().raw_instance();
    let mut identity = vk::PhysicalDeviceIDProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
    // SAFETY: the device is of this instance, and both have Vulkan 1.1, which has this query.
    unsafe { instance.get_physical_device_properties2(adapter.raw_physical_device(), &mut properties) };
    Some(format!("{:032x}", u128::from_be_bytes(identity.device_uuid)))
}

/// The largest heap of the card's own memory, with its index.
#[cfg(any(target_os = "linux", windows))]
fn largest_local_heap(adapter: &wgpu::hal::vulkan::Adapter) -> Option<(usize, vk::MemoryHeap)> {
    let instance = adapter.shared_instance().raw_instance();
    // SAFETY: the device is of this instance.
    let memory = unsafe { instance.get_physical_device_memory_properties(adapter.raw_physical_device()) };
    let heaps = memory.memory_heaps_as_slice().iter().copied().enumerate();
    let local = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    local.max_by_key(|(_, heap)| heap.size)
}

/// What this process can still have of the heap with the index `heap`.
#[cfg(any(target_os = "linux", windows))]
fn free_bytes(adapter: &wgpu::hal::vulkan::Adapter, heap: usize) -> Option<u64> {
    let has_extension = adapter.physical_device_capabilities().supports_extension(ash::ext::memory_budget::NAME);
    if !has_vulkan_1_1(adapter) || !has_extension {
        return None;
    }
    let instance = adapter.shared_instance().raw_instance();
    let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
    // SAFETY: the device is of this instance, both have Vulkan 1.1, and the device has the extension.
    unsafe { instance.get_physical_device_memory_properties2(adapter.raw_physical_device(), &mut properties) };
    // The budget is what other processes leave to this one.
    Some(budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap]))
}
