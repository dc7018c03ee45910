//! Every kind of work answers the first signal.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::checkpoints::{assert_resumes, await_a_save, started};
use crate::{Desk, PROGRAM, parse};

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

/// Waits for `condition`. The limit only keeps a failure from hanging.
fn wait_until(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn await_handlers(child: &Child) {
    let caught = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap().trim(), 16).unwrap()
    };
    wait_until(|| caught() >> (Signal::TERM.as_raw() - 1) & 1 == 1);
}

fn status(child: &mut Child) -> Option<i32> {
    wait_until(|| child.try_wait().unwrap().is_some());
    child.wait().unwrap().code()
}

#[test]
fn signals_save_and_exit_and_a_directory_in_use_is_refused() {
    // A child would ignore a hang-up that the tests ignore, as under `nohup`, but it inherits no handler.
    signal_hook::flag::register(Signal::HUP.as_raw(), Arc::new(AtomicBool::new(false))).unwrap();
    let by_number = |signal: Signal| (signal, 128 + signal.as_raw());
    for (signal, expected) in
        [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129), by_number(Signal::USR1), by_number(Signal::USR2)]
    {
        let desk = Desk::new();
        let child = started(&desk, "solve 5 400");
        send(&child, Signal::STOP);
        desk.refuses("solve 5 400 --checkpoint ck", 2, "another run is using");
        desk.refuses("solve 5 400 --checkpoint ck --shard 0/2", 2, "another run is using");
        send(&child, signal);
        send(&child, Signal::CONT);
        // `timeout` sends its signal twice.
        send(&child, signal);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), parse(str::from_utf8(&output.stdout).unwrap()).len()), (Some(expected), 1));
        assert!(str::from_utf8(&output.stderr).unwrap().contains("the checkpoint holds what is done"));
        assert_resumes(&desk, "solve 5 400", "");
    }
}

#[test]
fn shards_of_another_split_may_not_join_a_checkpoint_in_use() {
    let desk = Desk::new();
    let mut child = started(&desk, "solve 5 400 --shard 0/2");
    send(&child, Signal::STOP);
    desk.refuses("solve 5 400 --checkpoint ck --shard 0/3", 2, "another run is using");
    desk.refuses("solve 400 500 --checkpoint ck --shard 1/2", 2, "another run is using");
    desk.text("solve 5 400 --checkpoint ck --shard 1/2");
    send(&child, Signal::KILL);
    assert_eq!(status(&mut child), None);
    desk.text("solve 5 400 --checkpoint ck --shard 1/3");
}

#[test]
fn a_hang_up_that_is_ignored_stays_ignored() {
    let desk = Desk::new();
    let mut command = desk.other("nohup", &format!("'{PROGRAM}' solve 330 --checkpoint ck --checkpoint-every 0"));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    await_a_save(&desk, &mut child);
    send(&child, Signal::HUP);
    assert_eq!(status(&mut child), Some(0));
}

#[test]
fn a_wait_for_a_pipe_is_ended_by_a_signal() {
    let desk = Desk::new();
    assert_eq!(desk.shell("mkfifo pipe").status, Some(0));
    for job in ["solve 9 -o pipe --format csv", "solve 9 --rules pipe", "analyze - -o out.csv"] {
        let mut child = desk.command(job).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        await_handlers(&child);
        send(&child, Signal::INT);
        assert_eq!(status(&mut child), Some(130), "{job}");
    }
    assert!(!desk.path("out.csv").exists() && !desk.path("out.csv.partial").exists());
}

#[test]
fn long_work_is_ended_by_a_signal() {
    let desk = Desk::new();
    for job in
        ["graph 300 --format csv", "lengths 120 --engine reference", "estimate 1..", "prove --teams AABB --up-to 500"]
    {
        let mut child = desk.command(job).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        await_handlers(&child);
        send(&child, Signal::INT);
        assert_eq!(status(&mut child), Some(130), "{job}");
    }
}

#[test]
fn a_stalled_reader_still_gets_whole_records() {
    let desk = Desk::new();
    for output in ["", "-o /dev/stdout"] {
        let mut command = desk.command(&format!("positions 100 --format jsonl {output}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut reader = BufReader::new(child.stdout.take().unwrap());
        let mut text = String::new();
        reader.read_line(&mut text).unwrap();
        send(&child, Signal::TERM);
        assert_eq!(status(&mut child), Some(143));
        reader.read_to_string(&mut text).unwrap();
        assert!(text.ends_with('\n') && !parse(&text).is_empty());
    }
}

#[test]
fn results_are_kept_when_the_input_stalls() {
    let desk = Desk::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut child = desk.command("analyze - -o out.json").stdin(reader).stderr(Stdio::null()).spawn().unwrap();
    std::io::Write::write_all(&mut writer, b"5\n").unwrap();
    wait_until(|| desk.path("out.json.partial").metadata().is_ok_and(|found| found.len() > 0));
    send(&child, Signal::TERM);
    assert_eq!(status(&mut child), Some(143));
    assert_eq!(serde_json::from_slice::<Vec<serde_json::Value>>(&desk.read("out.json.partial")).unwrap().len(), 1);
}

#[test]
fn shards_on_one_machine_share_its_memory() {
    let desk = Desk::new();
    let mut other = started(&desk, "solve 5 600 --shard 0/2");
    send(&other, Signal::STOP);
    let ran = desk.run("solve 5 5000 --shard 0/2");
    send(&other, Signal::KILL);
    assert_eq!(status(&mut other), None);
    assert!(ran.status == Some(3) && ran.err.contains("this process's share of"), "{}", ran.err);
}
