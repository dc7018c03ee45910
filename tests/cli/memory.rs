//! One sizing: the largest n that a refusal names runs within `--memory`, and `estimate` foretells its peak.

use std::fs;
use std::process::{ExitStatus, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::Desk;

const MEBIBYTE: u64 = 1 << 20;
/// What the program's code is counted as. How much of it is resident depends on the build and on the page cache: from
/// 6 to 9 MiB.
const CODE_BYTES: u64 = 9 * MEBIBYTE;
/// Too large for every job here.
const HUGE: u64 = 5000;

/// A command, with `N` for its n, and the memory that it is given.
#[derive(Clone, Copy)]
struct Job {
    command: &'static str,
    mebibytes: u64,
}

impl Job {
    fn new(command: &'static str) -> Self {
        Self { command, mebibytes: 36 }
    }

    fn within(self, mebibytes: u64) -> Self {
        Self { mebibytes, ..self }
    }

    fn limits(self) -> String {
        format!("--memory {}M --threads 2", self.mebibytes)
    }

    fn at(self, n: u64) -> String {
        format!("{} {} --device cpu", self.command.replace('N', &n.to_string()), self.limits())
    }

    /// Runs the largest n that fits to its end, within the memory, and has the next refused.
    fn run_largest(self, desk: &Desk) -> Measured {
        let n = largest_named(desk, &self.at(HUGE));
        assert_eq!(largest_named(desk, &self.at(n + 1)), n, "{}", self.command);
        let peak_bytes = peak_bytes(desk, &self.at(n));
        assert!(peak_bytes <= self.mebibytes * MEBIBYTE, "{} took {peak_bytes} bytes", self.at(n));
        Measured { n, peak_bytes }
    }
}

struct Measured {
    n: u64,
    peak_bytes: u64,
}

/// The n with which the refusal of a command ends.
fn largest_named(desk: &Desk, arguments: &str) -> u64 {
    let ran = desk.run(arguments);
    assert!(ran.status == Some(3) && ran.out.is_empty(), "{arguments}: {}", ran.err);
    let (_, n) = ran.err.split_once("the largest n that fits is ").expect(&ran.err);
    n.trim().parse().expect(&ran.err)
}

/// Runs a command that must succeed, and gives the most that it had resident.
fn peak_bytes(desk: &Desk, arguments: &str) -> u64 {
    let (status, bytes) = status_and_peak_bytes(desk, arguments);
    assert!(status.success(), "{arguments}: {status}");
    bytes
}

/// The figure that `wait` gives would also count this test's own memory, of which the child starts as a copy.
fn status_and_peak_bytes(desk: &Desk, arguments: &str) -> (ExitStatus, u64) {
    let mut child = desk.command(arguments).stdout(Stdio::null()).spawn().unwrap();
    let mut most_data = 0;
    loop {
        sleep(Duration::from_millis(1));
        most_data = most_data.max(peak_data_bytes(child.id()).unwrap_or(0));
        if let Some(status) = child.try_wait().unwrap() {
            assert!(most_data > 0, "{arguments}: {status}");
            return (status, CODE_BYTES + most_data);
        }
    }
}

/// The peak so far without the pages of code, or `None` once the process has ended.
fn peak_data_bytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let bytes_of = |name: &str| {
        let line = status.lines().find_map(|line| line.strip_prefix(name))?;
        let kibibytes: u64 = line.trim_end_matches("kB").trim().parse().unwrap();
        Some(kibibytes << 10)
    };
    Some(bytes_of("VmHWM:")?.saturating_sub(bytes_of("RssFile:")?))
}

#[test]
#[ignore = "tests/slow.sh runs it"]
fn each_estimate_is_within_a_fifth_of_the_peak() {
    let desk = Desk::new();
    for (job, game, field) in [
        (Job::new("solve N"), "", "sweep_bytes"),
        (
            Job::new("solve N --game tribonacci --variant reversed --teams AAB"),
            "--game tribonacci --variant reversed --teams AAB",
            "sweep_bytes",
        ),
        (Job::new("solve N --engine graph"), "", "graph_bytes"),
        (Job::new("solve N --variant accelerated --engine graph"), "--variant accelerated", "graph_bytes"),
        (Job::new("solve N --variant accelerated"), "--variant accelerated", "sweep_bytes"),
        (Job::new("solve N --engine reference"), "", "reference_bytes"),
        (Job::new("lengths N --method exact").within(20), "", "exact_bytes"),
        (Job::new("lengths N --method float"), "", "float_bytes"),
        (Job::new("lengths N --method moments"), "", "moments_bytes"),
    ] {
        let Measured { n, peak_bytes } = job.run_largest(&desk);
        let estimate = desk.record(&format!("estimate {n} {game} {}", job.limits()))[field].as_u64().unwrap();
        assert!(estimate.abs_diff(peak_bytes) <= peak_bytes / 5, "{}: {estimate} for {peak_bytes}", job.at(n));
    }
}

#[test]
#[ignore = "tests/slow.sh runs it"]
fn the_largest_n_of_every_other_route_runs_within_its_memory() {
    let desk = Desk::new();
    for command in [
        "solve N --stats",
        "solve N --stats --engine graph",
        "solve N --variant accelerated --stats",
        "solve N --game 3,1 --players 4",
        "solve N --engine sweep --save sweep.zkt",
        "solve N --engine graph --save graph.zkt",
        "solve N --variant accelerated --double-check",
        "solve N --players 4 --double-check --save proved.zkt",
        "graph N --what layers",
        "analyze N --engine graph",
        "census N --by grundy",
        "census N --by grundy --engine graph",
        "positions N --slice s2,s3",
        "census N --by pieces --teams AAB",
        "positions N --values grundy,depth --only terminal",
        "lengths N --engine reference",
        "lengths N --method count",
        "lengths N --method float --game tribonacci --count splits",
    ] {
        Job::new(command).run_largest(&desk);
    }
}

#[test]
#[ignore = "tests/slow.sh runs it"]
fn the_largest_n_for_a_gpu_runs_to_its_end() {
    let desk = Desk::new();
    for device in &desk.devices()[1..] {
        for job in [
            "solve --gpu-memory 3M",
            "solve --engine graph --gpu-memory 1M",
            "lengths --method float --gpu-memory 3M",
            "lengths --method exact --gpu-memory 3M",
        ] {
            let at = |n| format!("{job} {n} --device {device}");
            desk.refuses(&at(600), 3, "--gpu-memory");
            desk.text(&at(largest_named(&desk, &at(600))));
        }
    }
}

#[test]
fn the_largest_sweep_that_fits_runs_within_its_memory() {
    Job::new("solve N").within(16).run_largest(&Desk::new());
}

#[test]
fn a_refusal_gives_the_figure_of_the_estimate() {
    let desk = Desk::new();
    let limits = "--memory 2G --threads 2";
    let estimate = desk.record(&format!("estimate 1200 {limits}"));
    for (engine, field) in [("sweep", "sweep_bytes"), ("graph", "graph_bytes")] {
        let figure = zeckon::text::needed_size(estimate[field].as_f64().unwrap());
        desk.refuses(&format!("solve 1200 --engine {engine} --device cpu {limits}"), 3, &figure);
    }
}

#[test]
fn an_estimate_may_be_for_a_machine_with_more_memory() {
    let desk = Desk::new();
    let sweep_bytes = |memory| desk.record(&format!("estimate 2000 --memory {memory}"))["sweep_bytes"].as_u64();
    assert!(sweep_bytes("100T") > sweep_bytes("1G"));
}

#[test]
fn a_double_check_loads_no_driver_that_it_has_no_room_for() {
    assert!(peak_bytes(&Desk::new(), "solve 250 --double-check --memory 40M --threads 2") <= 40 * MEBIBYTE);
}

#[test]
fn a_search_stops_within_its_memory_where_a_position_has_very_many_turns() {
    let job = "solve --from '1^1000000 2' --variant accelerated --engine reference --memory 256M --threads 2";
    let (status, peak_bytes) = status_and_peak_bytes(&Desk::new(), job);
    assert_eq!(status.code(), Some(3));
    assert!(peak_bytes <= 256 * MEBIBYTE, "{peak_bytes}");
}

#[test]
fn the_tables_that_grow_with_n_are_counted() {
    let desk = Desk::new();
    let sparse = Job::new("solve N --game 1000,1 --engine sweep").within(70);
    let n = largest_named(&desk, &sparse.at(1_000_000));
    assert!(peak_bytes(&desk, &sparse.at(n)) <= sparse.mebibytes * MEBIBYTE);
}

#[test]
fn what_cannot_end_within_its_memory_is_refused() {
    let desk = Desk::new();
    desk.refuses("theorems --up-to 1e6", 3, "the largest n that fits is");
    for job in ["solve", "solve --engine graph", "lengths"] {
        desk.refuses(&format!("{job} 2..1e9 --memory 30M"), 3, "the largest n that fits is");
    }
    // No formula sizes this one, so it is stopped on its way.
    desk.refuses("solve --from '1^2000 2' --memory 20M", 3, "--memory");
}

#[test]
fn a_small_graph_runs_in_the_gpu_memory_of_its_estimate() {
    let desk = Desk::new();
    for device in desk.devices().into_iter().filter(|&device| device != "cpu") {
        for game in ["20", "50", "80 --game tribonacci", "30000 --game 33,1", "1500 --game 5,1"] {
            let bytes = &desk.record(&format!("estimate {game}"))["graph_gpu_bytes"];
            desk.text(&format!("solve {game} --engine graph --device {device} --gpu-memory {bytes}B"));
        }
    }
}

/// At n = 1600, where the schedule is known, each of 256 ranks still needs 4.2% of what one process does.
#[test]
fn the_formula_for_many_ranks_counts_their_borders() {
    let record = Desk::new().record("estimate 2000 --ranks 256 --threads 1 --memory 1T");
    let bytes = |field: &str| crate::plain(&record[field]).parse::<f64>().unwrap();
    assert!(record["rank_traffic_bytes"].is_null());
    assert!((0.04..0.08).contains(&(bytes("rank_bytes") / bytes("sweep_bytes"))), "{record}");
}

#[test]
fn a_job_is_admitted_in_the_least_size_that_the_estimate_names() {
    let desk = Desk::new();
    for (game, engine) in [("30000 --game 33,1", "sweep"), ("700", "sweep"), ("150", "graph"), ("151", "graph")] {
        let estimate = desk.record(&format!("estimate {game} --memory 12M --threads 2"));
        assert!(estimate[format!("{engine}_gpu_bytes")].as_u64() > Some(0), "{estimate}");
        let bytes = &estimate[format!("{engine}_bytes")];
        let job = format!("solve {game} --engine {engine} --device cpu --threads 2 --memory {bytes}B --time-limit 0");
        desk.refuses(&job, 1, "time limit");
    }
}

#[test]
fn an_estimate_gives_a_card_its_least_size_unless_it_is_told_of_more() {
    let desk = Desk::new();
    let on_card = |option| desk.record(&format!("estimate 1500 {option}"))["sweep_gpu_bytes"].as_u64().unwrap();
    assert!(on_card("") < 50 << 30 && on_card("--gpu-memory 80G") <= 80 << 30 && on_card("--gpu-memory 1T") > 80 << 30);
}

#[test]
fn lengths_of_an_unknown_size_stop_within_their_memory() {
    for job in ["200 --game quilt", "--from '1^400 2' --method moments"] {
        let (status, peak_bytes) =
            status_and_peak_bytes(&Desk::new(), &format!("lengths {job} --memory 60M --threads 2"));
        assert!(status.code() == Some(3) && peak_bytes <= 60 * MEBIBYTE, "{job}: {peak_bytes}");
    }
}

#[test]
fn moments_take_the_layers_where_only_those_fit() {
    let desk = Desk::new();
    let job = "lengths 120 --method moments --players 7 --memory 17M --threads 1";
    desk.refuses(&format!("{job} --engine sweep"), 3, "the largest n that fits");
    assert_eq!(desk.record(job)["mean"], desk.record(&format!("{job} --engine graph"))["mean"]);
}

#[test]
fn the_search_for_a_proof_stops_within_its_memory() {
    for job in ["--teams AABB --up-to 500", "--game bergman --up-to 100", "--game 100,1 --up-to 999999"] {
        let (status, peak_bytes) =
            status_and_peak_bytes(&Desk::new(), &format!("prove {job} --memory 30M --threads 2"));
        assert!(status.code() == Some(3) && peak_bytes <= 30 * MEBIBYTE, "{job}: {status}, {peak_bytes}");
    }
}

#[test]
fn the_finished_results_of_a_checkpoint_stay_on_the_disk() {
    let desk = Desk::new();
    let job = "solve 1..10000 --game 1000000,1 --memory 20M --threads 2 --checkpoint ck --format bfile";
    desk.text(job);
    assert!(peak_bytes(&desk, job) <= 20 * MEBIBYTE);
}

#[test]
fn a_few_kept_results_leave_a_job_the_size_that_was_estimated() {
    let desk = Desk::new();
    let bytes = &desk.record("estimate 150 --teams AABB --threads 1")["sweep_bytes"];
    let limits = format!("--memory {bytes}B --threads 1 --device cpu");
    desk.text(&format!("solve 1..150 --teams AABB,ABBA {limits} --checkpoint ck"));
    desk.text(&format!("solve 150 --teams BBAA {limits} --checkpoint ck"));
    desk.refuses("solve 1..100000 --game 1000000,1 --teams all:4 --memory 20M --threads 1", 3, "keeping the results");
}
