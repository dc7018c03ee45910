//! The other shards on this machine. They were started apart, so only the list of processes tells of them.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::time::Duration;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use zeckon::{Neighbours, Shard};

use super::args::quantity;

/// Shards that a loop or a launcher starts together have all begun within this time.
pub const GATHERING: Duration = Duration::from_millis(100);

/// What the list of processes says of the other shards.
#[derive(Default)]
pub struct OtherShards {
    pub neighbours: Neighbours,
    pub are_any: bool,
    /// Whether one has the very same arguments.
    pub has_twin: bool,
}

impl OtherShards {
    /// There are none where the system does not tell.
    pub fn beside(own: Shard) -> Self {
        std::thread::sleep(GATHERING);
        let mut found = Self::in_list_of_processes().unwrap_or_default();
        found.neighbours.own_shard = own.index();
        found
    }

    fn in_list_of_processes() -> Option<Self> {
        let mut system = System::new().ok()?;
        let details = ProcessRefreshKind::nothing().without_tasks().with_memory();
        let details = details.with_cmd(UpdateKind::Always).with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let own = system.process(sysinfo::get_current_pid().ok()?)?;
        let group_of = |process: &Process| memory_group(Path::new("/"), process.pid());

        let mut found = Self::default();
        for other in system.processes().values().filter(|other| other.pid() != own.pid() && other.name() == own.name())
        {
            let Some(Ok(shard)) = option_of(other, "--shard").map(quantity::shard) else { continue };
            found.are_any = true;
            found.has_twin |= other.cmd() == own.cmd();
            if group_of(other) != group_of(own) {
                continue;
            }
            if option_of(other, "--memory").is_none() {
                found.neighbours.resident_bytes.push(other.memory());
            }
            if cards_of(other) == cards_of(own) {
                found.neighbours.shards_on_cards.push(shard.index());
            }
        }
        Some(found)
    }
}

/// The value of the option `name` on the command line of `process`.
fn option_of<'a>(process: &'a Process, name: &str) -> Option<&'a str> {
    let words =
        process.cmd().iter().filter_map(|argument| argument.to_str()).flat_map(|argument| argument.splitn(2, '='));
    words.skip_while(|word| *word != name).nth(1)
}

/// What decides the cards that `process` chooses among.
fn cards_of(process: &Process) -> (Option<&str>, Option<&OsStr>) {
    let device = option_of(process, "--device").filter(|device| !["auto", "gpu"].contains(device));
    let mut environment = process.environ().iter().map(|setting| setting.as_os_str());
    (device, environment.find(|setting| setting.to_string_lossy().starts_with("CUDA_VISIBLE_DEVICES=")))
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
