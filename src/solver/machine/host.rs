//! What the operating system says is there: memory, cores, and signs of a GPU.

use std::fs;
use std::path::Path;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::cluster::Peers;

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
/// `neighbours` processes, of which the others have taken `their_bytes` already.
pub fn free_memory(threads: usize, neighbours: usize, their_bytes: u64) -> Option<MemoryLimit> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok();
    let only_memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(pid.as_slice()), false, only_memory);
    let own = pid.and_then(|pid| system.process(pid));

    let mut limits = Vec::new();
    let mut share = |bytes: u64, source| {
        let source = if neighbours > 1 { "this process's share of the memory" } else { source };
        limits.push(MemoryLimit { bytes: bytes.min(bytes.saturating_add(their_bytes) / neighbours as u64), source });
    };
    // What sysinfo calls available includes, on macOS, the pages that other programs are using.
    let free = if cfg!(target_os = "macos") {
        system.total_memory().saturating_sub(system.used_memory())
    } else {
        system.available_memory()
    };
    if free > 0 {
        share(free, "free memory");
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

/// The threads for this rank: its share of the CPUs that it may run on, among the ranks that may run on the same ones.
/// All ranks must call this together.
pub fn share_of_cores(peers: &dyn Peers) -> usize {
    share_of(&allowed_cpus(), cores(), peers)
}

/// `cores` are fewer than the `allowed` CPUs where a container has a quota, which all its ranks share.
fn share_of(allowed: &[usize], cores: usize, peers: &dyn Peers) -> usize {
    let rivals = peers.neighbours_with(&format!("{allowed:?}"));
    let share = if cores < allowed.len() { cores / peers.local_ranks() } else { cores / rivals };
    share.max(1)
}

#[cfg(target_os = "linux")]
fn allowed_cpus() -> Vec<usize> {
    let allowed = rustix::thread::sched_getaffinity(None).unwrap_or_default();
    (0..rustix::thread::CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)).collect()
}

#[cfg(not(target_os = "linux"))]
fn allowed_cpus() -> Vec<usize> {
    Vec::from_iter(0..cores())
}

/// False where there is surely no GPU. Asking the drivers would load them all, which takes time and some 60 MiB.
pub fn may_have_gpu() -> bool {
    let nodes = ["/dev/dri", "/dev/nvidiactl", "/dev/nvhost-ctrl", "/dev/dxg"];
    !cfg!(target_os = "linux") || nodes.iter().any(|node| Path::new(node).exists())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::testing::together;

    #[test]
    fn ranks_divide_the_cpus_that_they_were_given() {
        let shares = |first_cpus: [usize; 4], cpus: usize, cores: usize| {
            let allowed = |rank: usize| Vec::from_iter(first_cpus[rank]..first_cpus[rank] + cpus);
            together(4, |peers| share_of(&allowed(peers.rank()), cores, peers))
        };
        assert_eq!(shares([32; 4], 16, 16), [4; 4], "unbound, in an allocation of 16");
        assert_eq!(shares([0, 4, 8, 12], 4, 4), [4; 4], "bound to cores");
        assert_eq!(shares([0, 0, 0, 12], 12, 12), [4, 4, 4, 12], "bound to sockets");
        assert_eq!(shares([0; 4], 128, 8), [2; 4], "in a container with a quota");
    }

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
