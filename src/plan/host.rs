//! What the operating system says is there: memory, cores, and signs of a GPU.

use std::fs;
use std::path::Path;

use sysinfo::{CpuRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Address space that a thread reserves without using: its stack, and an arena of the allocator.
const THREAD_RESERVE: u64 = 68 << 20;
/// What a thread adds to the data segment: its stack, and the start of its arena.
const THREAD_DATA: u64 = 4 << 20;

/// So many bytes, and what allows no more.
#[derive(Clone, Copy, Debug)]
pub struct MemoryLimit {
    pub bytes: u64,
    pub source: &'static str,
}

impl MemoryLimit {
    pub fn raise_to(&mut self, bytes: f64) {
        self.bytes = self.bytes.max(bytes.ceil() as u64);
    }
}

/// The limits of `ulimit -v` and `ulimit -d`.
#[derive(Default)]
struct ProcessLimits {
    address_space: Option<u64>,
    data: Option<u64>,
}

/// What this process can still get without being refused or killed, if the system tells. What is free is shared among
/// `neighbours` processes.
pub fn free_memory(threads: usize, neighbours: usize) -> Option<MemoryLimit> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok();
    let only_memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(pid.as_slice()), false, only_memory);
    let own = pid.and_then(|pid| system.process(pid));

    let mut limits = Vec::new();
    let mut share = |bytes: u64, source| limits.push(MemoryLimit { bytes: bytes / neighbours as u64, source });
    if system.available_memory() > 0 {
        share(system.available_memory(), "free memory");
    }
    for container in [system.cgroup_limits(), own.and_then(Process::cgroup_limits)].into_iter().flatten() {
        // Its page cache can be reclaimed, so only what is resident counts against its limit.
        share(container.total_memory.saturating_sub(container.rss), "the container's limit");
    }
    if let Some(room) = room_before_throttling(Path::new("/")) {
        share(room, "the cgroup's memory.high");
    }

    let ProcessLimits { address_space, data } = process_limits();
    if let Some(limit) = address_space {
        let taken = own.map_or(0, Process::virtual_memory) + (threads as u64 + 1) * THREAD_RESERVE;
        let source = "ulimit -v, less what the threads reserve";
        limits.push(MemoryLimit { bytes: limit.saturating_sub(taken), source });
    }
    if let Some(limit) = data {
        let taken = own.map_or(0, Process::memory) + threads as u64 * THREAD_DATA;
        limits.push(MemoryLimit { bytes: limit.saturating_sub(taken), source: "ulimit -d" });
    }
    limits.into_iter().min_by_key(|limit| limit.bytes)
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

#[cfg(unix)]
fn process_limits() -> ProcessLimits {
    use rustix::process::{Resource, getrlimit};
    ProcessLimits { address_space: getrlimit(Resource::As).current, data: getrlimit(Resource::Data).current }
}

#[cfg(not(unix))]
fn process_limits() -> ProcessLimits {
    ProcessLimits::default()
}

/// The cores that this process may run on.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The threads for one of `neighbours` processes: the cores it may run on, or its share of all if it is not bound.
pub fn threads(neighbours: usize) -> usize {
    if neighbours > 1
        && let Ok(mut system) = System::new()
    {
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        return cores().min(system.cpus().len() / neighbours).max(1);
    }
    cores()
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
