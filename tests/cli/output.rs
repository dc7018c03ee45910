//! The formats of records and pictures, and where output ends.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::{Desk, answers};

#[test]
fn the_formats_say_the_same() {
    let desk = Desk::new();
    let array: Vec<Value> = serde_json::from_str(&desk.text("solve 9,10 --game '(1, 2)' --format json")).unwrap();
    assert_eq!(answers(array), answers(desk.records("solve 9 10 --game Tribonacci")));
    assert_eq!(desk.text("solve 1-3 --format bfile"), "1 2\n2 1\n3 2\n");
    let csv = desk.text("solve 10 --players 3 --format csv");
    let version = env!("CARGO_PKG_VERSION");
    let header = "game,variant,misere,seats,start,n,version,to_move,\
                  winner,winner_name,decomposition,positions,moves,losing_positions,";
    assert!(csv.starts_with(header), "{csv}");
    assert!(
        csv.contains(&format!("\n\"1,1\",standard,false,ABC,1^10,10,{version},1,0,nobody,2 8,22,45,,sweep,cpu,")),
        "{csv}"
    );
    let bins = desk.text("lengths 10 --format csv");
    assert!(
        bins.lines().count() == 7
            && bins.contains(",win_probability_1,win_probability_2,")
            && bins.contains(",count\n"),
        "{bins}"
    );
}

#[test]
fn a_file_is_replaced_only_by_a_whole_result() {
    let desk = Desk::new();
    desk.text("solve 2..5 -o out.jsonl");
    let whole = desk.read("out.jsonl");
    assert!(crate::parse(str::from_utf8(&whole).unwrap()).len() == 4 && !desk.path("out.jsonl.partial").exists());
    assert_eq!(desk.run("solve 2..700 -o out.jsonl --time-limit 0.5").status, Some(1));
    assert_eq!(desk.read("out.jsonl"), whole);
}

#[test]
fn an_open_range_ends_with_its_memory_or_its_time() {
    let desk = Desk::new();
    for (limit, cause) in [("--memory 12M --threads 1", "is available"), ("--time-limit 2s", "time limit")] {
        let ran = desk.run(&format!("solve 2..:20 {limit} --format bfile"));
        assert!(ran.status == Some(0) && ran.out.starts_with("2 1\n22 2\n") && ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    for arguments in ["solve 2.. --format jsonl", "positions 150 --format csv"] {
        let mut child = desk.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn pictures_are_written_in_three_formats() {
    let desk = Desk::new();
    for command in [
        "lengths 30",
        "lengths 1",
        "lengths 30 --log",
        "lengths 5..20 --method moments",
        "lengths 1..3 --log",
        "lengths 1 9 30 --overlay --log",
        "lengths 9 --overlay",
        "simulate 900 --samples 99",
        "graph 8",
        "graph 1",
    ] {
        for (extension, start) in [("svg", &b"<svg"[..]), ("png", b"\x89PNG"), ("pdf", b"%PDF")] {
            desk.text(&format!("{command} --plot picture.{extension}"));
            assert!(desk.read(&format!("picture.{extension}")).starts_with(start), "{command}");
        }
    }
    desk.text("lengths 30 --measure random --plot picture.svg");
    let svg = desk.read_text("picture.svg");
    assert!(["n = 30", "random play", "Gaussian", "probability"].iter().all(|words| svg.contains(words)));
}

#[test]
fn all_seatings_make_a_grid() {
    let desk = Desk::new();
    assert_eq!(desk.records("solve 5..6 --teams all:4").len(), 14);
    assert!(desk.text("solve 1..12 --teams all:4").contains("AABB  BAAABBABBB AA\n"));
}
