//! How much of this machine a solver may take.

use std::fs;
use std::path::Path;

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
        (room_before_throttling(Path::new("/")).map(share), "the cgroup's memory.high"),
        (address_space, "ulimit -v, less what the threads reserve"),
        (data, "ulimit -d"),
    ];
    limits.into_iter().filter_map(|(bytes, source)| Some((bytes?, source))).min()
}

/// What is left below `memory.high`, the least over the cgroup of this process and those above it. Past that limit
/// nothing is killed, but a process without swap all but stops.
fn room_before_throttling(root: &Path) -> Option<u64> {
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let own = memberships.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let room = |group: &Path| {
        let read = |name| fs::read_to_string(root.join("sys/fs/cgroup").join(group).join(name)).ok();
        let high: u64 = read("memory.high")?.trim().parse().ok()?;
        let stat = read("memory.stat").unwrap_or_default();
        let resident = stat.lines().find_map(|line| line.strip_prefix("anon ")?.parse().ok());
        Some(high.saturating_sub(resident.unwrap_or(0)))
    };
    Path::new(own).ancestors().filter_map(room).min()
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
    !cfg!(target_os = "linux") || nodes.iter().any(|node| Path::new(node).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_cgroup_above_the_process_sets_the_room() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, content: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        };
        write("proc/self/cgroup", "1:cpu:/other\n0::/user/job\n");
        write("sys/fs/cgroup/user/job/memory.high", "max\n");
        assert_eq!(room_before_throttling(root.path()), None);
        write("sys/fs/cgroup/memory.high", "9000\n");
        write("sys/fs/cgroup/user/memory.high", "5000\n");
        write("sys/fs/cgroup/user/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\n");
        assert_eq!(room_before_throttling(root.path()), Some(4000));
    }
}
