//! Numbers that other programs found.

use std::collections::HashMap;
use std::path::Path;

use num_bigint::BigUint;
use serde_json::Value;

use crate::{Desk, answers, plain, repository};

pub type Row = HashMap<String, String>;

pub fn rows(name: &str) -> Vec<Row> {
    rows_of(&repository(&format!("tests/data/{name}.csv")))
}

pub fn rows_of(file: &Path) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_path(file).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

fn game(row: &Row) -> String {
    format!(
        "{} --game {},{} --variant {}",
        row["n"],
        row["c"],
        row["k"],
        row.get("variant").map_or("standard", String::as_str)
    )
}

fn assert_fields(record: &Value, row: &Row, names: &[&str]) {
    names.iter().for_each(|&name| assert_eq!(plain(&record[name]), row[name], "{name} of {row:?}"));
}

const COUNTS: [&str; 4] = ["positions", "moves", "losing_positions", "winner"];

#[test]
fn small_two_player_games_in_every_variant() {
    let desk = Desk::new();
    for row in rows("two_player") {
        let stats = ["shortest", "longest", "grundy", "best_play_length"];
        assert_fields(
            &desk.record(&format!("solve {} --stats --double-check", game(&row))),
            &row,
            &[COUNTS, stats].concat(),
        );
        let misere = desk.record(&format!("solve {} --misere --double-check", game(&row)));
        assert_eq!(
            [&misere["winner"], &misere["losing_positions"]].map(plain),
            [&*row["misere_winner"], &*row["misere_losing_positions"]]
        );
    }
}

#[test]
fn alliances() {
    let desk = Desk::new();
    for (row, engine) in rows("teams").iter().flat_map(|row| [(row, "graph"), (row, "sweep")]) {
        let records = desk.records(&format!(
            "solve 1..60 --game {},{} --teams {} --engine {engine}",
            row["c"], row["k"], row["seats"]
        ));
        let winners: String =
            records.iter().map(|record| char::from(b".ABCD"[record["winner"].as_u64().unwrap() as usize])).collect();
        assert_eq!(winners, row["winners"], "{row:?}");
    }
}

/// Solves each game of `large.csv` that has at most so many positions, by both engines. A GPU may be a software driver,
/// and so gets only the smaller games.
fn assert_large_games(most_positions: u64) {
    let desk = Desk::new();
    for row in rows("large") {
        let positions: u64 = row["positions"].parse().unwrap();
        if positions > most_positions {
            continue;
        }
        let record = desk.record(&format!("solve {} --device cpu --double-check", game(&row)));
        assert_fields(&record, &row, &COUNTS);
        assert_eq!([&record["engine"], &record["checked_by"]], ["sweep", "graph on cpu"]);
        for device in &desk.devices()[1..] {
            let engines = if positions <= most_positions / 10 { &["sweep", "graph"][..] } else { &["sweep"] };
            for engine in engines {
                let record = desk.record(&format!("solve {} --engine {engine} --device {device}", game(&row)));
                assert_fields(&record, &row, &COUNTS);
            }
        }
    }
}

#[test]
fn large_games_on_both_engines_and_devices() {
    assert_large_games(25_000_000);
    let records = Desk::new().records("solve 400..600:100 --device cpu");
    let losing = Vec::from_iter(records.iter().map(|record| plain(&record["losing_positions"])));
    assert_eq!(losing, ["149578626", "811923532", "3474707380"]);
}

#[test]
#[ignore = "tests/slow.sh runs it"]
fn the_largest_games_on_both_engines_and_devices() {
    assert_large_games(100_000_000);
    let desk = Desk::new();
    for device in &desk.devices()[1..] {
        assert_eq!(desk.record(&format!("solve 400 --device {device}"))["losing_positions"], "149578626");
    }
}

#[test]
fn a_double_check_that_has_no_room_for_the_graph_changes_the_block_size() {
    let record = Desk::new().record("solve 350 --device cpu --memory 200M --double-check");
    assert_eq!(record["checked_by"], "sweep on cpu, another block size");
}

#[test]
fn the_oeis_and_the_talk() {
    let desk = Desk::new();
    let value = |arguments: &str, field: &str| desk.text(&format!("{arguments} --format bfile --field {field}"));
    // A003107, A389617, A240844, A219641, and A389618 with A389619.
    assert_eq!(value("estimate 53", "positions"), "53 4737\n");
    assert_eq!(value("estimate 65", "moves"), "65 68351\n");
    assert_eq!(value("estimate 56 --game tribonacci", "positions"), "56 1566\n");
    assert_eq!(value("solve 68 --stats", "shortest"), "68 66\n");
    assert_eq!(value("solve 1..4 129 --variant reversed", "winner"), "1 2\n2 1\n3 2\n4 1\n129 2\n");
    assert!(desk.text("estimate 2021").contains("1597 + 377 + 34 + 13"));
    assert_eq!(desk.record("estimate 1000")["positions"], "1013742289697");
}

#[test]
fn histograms() {
    let (desk, rows) = (Desk::new(), rows("histograms"));
    for (rows, device) in rows
        .chunk_by(|a, b| game(a) == game(b))
        .flat_map(|rows| desk.devices().into_iter().map(move |device| (rows, device)))
    {
        let [exact, random] = ["games", "random"]
            .map(|measure| desk.record(&format!("lengths {} --measure {measure} --device {device}", game(&rows[0]))));
        assert_eq!([&exact, &random].map(|record| record["histogram"].as_array().unwrap().len()), [rows.len(); 2]);
        for (index, row) in rows.iter().enumerate() {
            assert_fields(&exact["histogram"][index], row, &["length", "count"]);
            let ratio = random["histogram"][index]["probability"].as_f64().unwrap()
                / row["random_probability"].parse::<f64>().unwrap();
            assert!((ratio - 1.0).abs() < 1e-12, "{row:?}");
        }
    }
}

fn assert_fingerprint(desk: &Desk, row: &Row, memory: &str) {
    let record = desk.record(&format!("lengths {} --memory {memory}", game(row)));
    let term = |bin: &Value| {
        plain(&bin["count"]).parse::<BigUint>().unwrap()
            * BigUint::from(3u8).pow(bin["length"].as_u64().unwrap() as u32)
    };
    let sum: BigUint = record["histogram"].as_array().unwrap().iter().map(term).sum();
    assert_eq!((sum % ((1u64 << 61) - 1)).to_string(), row["fingerprint"], "{row:?}");
}

fn assert_moments(desk: &Desk, row: &Row) {
    for measure in ["games", "random"] {
        let record = desk.record(&format!("lengths {} --method moments --measure {measure}", game(row)));
        assert_fields(&record, row, &["shortest", "longest"]);
        for (name, tolerance) in [("mean", 2e-8), ("variance", 2e-6)] {
            let expected: f64 = row[&format!("{measure}_{name}")].parse().unwrap();
            assert!((record[name].as_f64().unwrap() - expected).abs() < tolerance, "{row:?}");
        }
    }
}

#[test]
#[ignore = "tests/slow.sh runs it"]
fn all_moments_and_fingerprints() {
    let desk = Desk::new();
    for row in rows("length_summaries") {
        assert_moments(&desk, &row);
        assert_fingerprint(&desk, &row, "4G");
    }
}

fn assert_numbers_of_the_sweep(is_wanted: impl Fn(u64) -> bool) {
    let desk = Desk::new();
    for row in rows("cells").into_iter().filter(|row| is_wanted(row["n"].parse().unwrap())) {
        let (n, expected) = (&row["n"], Vec::from_iter(row["values"].split(' ')));
        let fields = |record: &Value, names: &[&str]| Vec::from_iter(names.iter().map(|&name| plain(&record[name])));
        match &*row["job"] {
            "grundy" => {
                let classes = desk.records(&format!("census {n} --by grundy"));
                assert_eq!(Vec::from_iter(classes.iter().flat_map(|class| fields(class, &["positions"]))), expected);
            }
            "accelerated" => {
                let record = desk.record(&format!("solve {n} --variant accelerated"));
                assert_eq!(fields(&record, &["winner", "losing_positions"]), expected);
            }
            _ => {
                let record = desk.record(&format!("lengths {n} --method moments --measure random"));
                for (name, digits) in ["mean", "variance", "skewness", "excess_kurtosis"].into_iter().zip(expected) {
                    let last_place = 0.1f64.powi(digits.split_once('.').unwrap().1.len() as i32);
                    assert!(
                        (record[name].as_f64().unwrap() - digits.parse::<f64>().unwrap()).abs() <= last_place,
                        "{record}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_numbers_of_the_sweep_are_those_of_another_program() {
    assert_numbers_of_the_sweep(|n| n == 300);
}

#[test]
#[ignore = "tests/slow.sh runs it"]
fn so_are_they_in_larger_games() {
    assert_numbers_of_the_sweep(|n| n == 400);
}

#[test]
fn moments_and_fingerprints() {
    let desk = Desk::new();
    for row in rows("length_summaries") {
        let longest: u32 = row["longest"].parse().unwrap();
        if longest <= 400 {
            assert_moments(&desk, &row);
        }
        if longest <= 260 {
            // With this little memory, the larger games take many passes.
            assert_fingerprint(&desk, &row, "100M");
        }
    }
    assert_eq!(answers(desk.records("lengths 30 --engine reference")), answers(desk.records("lengths 30")));
}

#[test]
fn the_chance_to_win_goes_by_seat() {
    let desk = Desk::new();
    // From 1^3 the only game has two moves.
    for (options, chances) in [
        ("", "[0.0,1.0]"),
        ("--misere", "[1.0,0.0]"),
        ("--players 3 --to-move 3", "[1.0,0.0,0.0]"),
        ("--teams AAB", "[1.0,1.0,0.0]"),
    ] {
        for command in ["lengths 3", "lengths 3 --method moments", "simulate 3 --samples 5"] {
            assert_eq!(
                desk.record(&format!("{command} {options}"))["win_probability"].to_string(),
                chances,
                "{command} {options}"
            );
        }
    }
}

#[test]
fn a_seed_gives_one_sample_on_every_device_and_thread_count() {
    let desk = Desk::new();
    let sample = |options: &str| answers(desk.records(&format!("simulate 1e5 --samples 20 --seed 3 {options}")));
    let expected = sample("--threads 1");
    desk.devices().iter().for_each(|device| assert_eq!(sample(&format!("--threads 3 --device {device}")), expected));
    assert_ne!(answers(desk.records("simulate 1e5 --samples 20 --seed 4"))[0]["mean"], expected[0]["mean"]);
}

#[test]
fn thresholds() {
    let desk = Desk::new();
    for row in rows("thresholds") {
        let game = format!("threshold --game {},{}", row["c"], row["k"]);
        assert_fields(
            &desk.record(&format!("{game} --up-to {}", row["checked_up_to"])),
            &row,
            &["last_exception", "published_bound"],
        );
        let many = desk.record(&format!("{game} --players c+2 --up-to {}", row["multiplayer_checked_up_to"]));
        assert_eq!(
            [&many["last_exception"], &many["published_bound"]].map(plain),
            [&*row["multiplayer_last_exception"], &*row["multiplayer_bound"]]
        );
    }
}

#[test]
fn the_theorems_hold() {
    let records = Desk::new().records("theorems --up-to 40");
    assert!(records.len() > 20 && records.iter().all(|record| record["holds"] == true));
    assert_eq!(records[0]["holds_from"], 3);
}

#[test]
fn large_c_and_k_do_not_wrap() {
    let desk = Desk::new();
    for game in
        ["1e5 --game 1000,1", "100 --game 1,50", "1e6 --game 1000000000,1000000000", "--from '433494437 267914296 1^9'"]
    {
        assert_eq!(
            answers(desk.records(&format!("solve {game}"))),
            answers(desk.records(&format!("solve {game} --engine reference")))
        );
    }
}

#[test]
fn the_other_published_games() {
    let desk = Desk::new();
    for row in rows("more_games") {
        let option = if row["game"] == "ordered" { "--variant" } else { "--game" };
        let game = format!("{} {option} {}", row["n"], row["game"]);
        let counts = [&COUNTS[..], &["terminal_positions"]].concat();
        let known: Vec<&str> = counts.into_iter().filter(|&name| !row[name].is_empty()).collect();
        assert_fields(&desk.record(&format!("solve {game}")), &row, &known);
        if !row["games"].is_empty() {
            assert_fields(&desk.record(&format!("lengths {game}")), &row, &["shortest", "longest", "games"]);
        }
    }
}

#[test]
fn carry_games_on_every_engine() {
    let desk = Desk::new();
    for row in rows("carries") {
        desk.write("carries.toml", format!("terms = [{}]\ncarries = true", row["terms"].replace(' ', ", ")));
        let game = match &row["recurrence"][..] {
            "" => "--rules carries.toml".to_owned(),
            coefficients => format!("--recurrence '{coefficients}'"),
        };
        for engine in ["sweep", "graph", "reference"] {
            assert_fields(&desk.record(&format!("solve {} {game} --engine {engine}", row["n"])), &row, &COUNTS);
        }
    }
}
