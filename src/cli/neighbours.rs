//! The other shards on this machine. They were started apart, so only the list of processes tells of them.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use zeckon::Shard;

/// Shards that a loop or a launcher starts together have all begun within this time.
const GATHERING: Duration = Duration::from_millis(100);

/// The running shards that draw on the same memory as this one.
#[derive(Default)]
pub struct Neighbours {
    /// This one's place among them, unless it is alone.
    pub place: Option<Shard>,
    /// Whether another has the very same arguments.
    pub has_twin: bool,
}

impl Neighbours {
    /// There are none where the system does not tell.
    pub fn find() -> Self {
        std::thread::sleep(GATHERING);
        Self::in_list_of_processes().unwrap_or_default()
    }

    fn in_list_of_processes() -> Option<Self> {
        let mut system = System::new().ok()?;
        let arguments = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, arguments);
        let own = system.process(sysinfo::get_current_pid().ok()?)?;
        let own_group = memory_group(Path::new("/"), own.pid());
        let is_neighbour = |other: &&Process| {
            other.pid() != own.pid()
                && other.name() == own.name()
                && other.cmd().iter().any(names_a_shard)
                && memory_group(Path::new("/"), other.pid()) == own_group
        };
        let others: Vec<&Process> = system.processes().values().filter(is_neighbour).collect();
        if others.is_empty() {
            return None;
        }
        let earlier = others.iter().filter(|other| other.pid() < own.pid()).count();
        Some(Self {
            place: Shard::new(earlier, others.len() + 1).ok(),
            has_twin: others.iter().any(|other| other.cmd() == own.cmd()),
        })
    }
}

fn names_a_shard(argument: &OsString) -> bool {
    argument.to_string_lossy().split('=').next() == Some("--shard")
}

/// The nearest cgroup that limits the memory of a process, if any does. A scheduler gives each job its own.
fn memory_group(root: &Path, process: Pid) -> Option<String> {
    let memberships = fs::read_to_string(root.join(format!("proc/{process}/cgroup"))).ok()?;
    // Under version 1 of cgroups, memory has a hierarchy of its own.
    if let Some((_, group)) = memberships.lines().find_map(|line| line.split_once(":memory:")) {
        return Some(group.to_owned());
    }
    let group = memberships.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let has_limit = |group: &&Path| {
        let limit = fs::read_to_string(root.join("sys/fs/cgroup").join(group).join("memory.max"));
        limit.is_ok_and(|limit| limit.trim() != "max")
    };
    Path::new(group).ancestors().find(has_limit).map(|group| group.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processes_share_memory_unless_each_has_its_own_limit() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: String, content: String| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        };
        let groups = ["tab1", "tab2", "job1/task0", "job1/task1", "job2/task0"];
        for (process, group) in groups.iter().enumerate() {
            write(format!("proc/{process}/cgroup"), format!("0::/{group}\n"));
            write(format!("sys/fs/cgroup/{group}/memory.max"), "max\n".into());
        }
        for job in ["job1", "job2"] {
            write(format!("sys/fs/cgroup/{job}/memory.max"), "9000\n".into());
        }
        let found =
            [0, 1, 2, 3, 4].map(|process| memory_group(root.path(), Pid::from_u32(process)).unwrap_or_default());
        assert_eq!(found, ["", "", "job1", "job1", "job2"]);
    }
}
