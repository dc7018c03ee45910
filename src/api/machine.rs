//! How much of this machine a solver may take.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Address space that a thread reserves without using: its stack, and an arena of the allocator.
const THREAD_RESERVE: u64 = 68 << 20;

/// The bytes that this process can still get without being refused or killed, and what limits them, if the
/// system tells. What is free is shared among `neighbours` processes.
pub fn free_memory(threads: usize, neighbours: usize) -> Option<(u64, &'static str)> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(pid.as_slice()),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    let own = pid.and_then(|pid| system.process(pid));
    // A container's page cache can be reclaimed, so only what is resident counts against its limit.
    let containers = [system.cgroup_limits(), own.and_then(|own| own.cgroup_limits())];
    let container = containers.into_iter().flatten().map(|limits| limits.total_memory.saturating_sub(limits.rss)).min();
    let (mapped, resident) = own.map_or((0, 0), |own| (own.virtual_memory(), own.memory()));
    let [address_space, data] = process_limits();
    let address_space = address_space.map(|limit| limit.saturating_sub(mapped + (threads as u64 + 1) * THREAD_RESERVE));
    let data = data.map(|limit| limit.saturating_sub(resident + threads as u64 * (4 << 20)));
    let share = |bytes: u64| bytes / neighbours as u64;
    let limits = [
        (Some(system.available_memory()).filter(|&bytes| bytes > 0).map(share), "free memory"),
        (container.map(share), "the container's limit"),
        (address_space, "ulimit -v, less what the threads reserve"),
        (data, "ulimit -d"),
    ];
    limits.into_iter().filter_map(|(bytes, source)| Some((bytes?, source))).min()
}

/// The limits of `ulimit -v` and `ulimit -d`.
#[cfg(unix)]
fn process_limits() -> [Option<u64>; 2] {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
}

#[cfg(not(unix))]
fn process_limits() -> [Option<u64>; 2] {
    [None; 2]
}

/// The threads for one of `neighbours` processes: the cores it may run on, or its share of all if it is not bound.
pub fn threads(neighbours: usize) -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    let Some(Ok(mut system)) = (neighbours > 1).then(System::new) else { return allowed };
    system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
    allowed.min(system.cpus().len() / neighbours).max(1)
}

/// False where there is surely no GPU. Asking the drivers would load them all, which takes time and some 60 MiB.
pub fn may_have_gpu() -> bool {
    let nodes = ["/dev/dri", "/dev/nvidiactl", "/dev/nvhost-ctrl", "/dev/dxg"];
    !cfg!(target_os = "linux") || nodes.iter().any(|node| std::path::Path::new(node).exists())
}
