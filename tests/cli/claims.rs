//! Nothing is said that was not checked.

use serde_json::{Value, json};

use crate::Desk;

#[test]
fn a_double_check_names_what_it_did_not_cover() {
    let desk = Desk::new();
    for (job, route, unchecked) in [
        ("30", "graph on cpu", Value::Null),
        ("30 --stats --players 3", "reference on cpu", Value::Null),
        ("30 --stats --engine reference", "graph on cpu", Value::Null),
        ("30 --save t.zkt", "graph on cpu", Value::Null),
        ("30 --save t.zkt --variant black-hole:S4", "reference on cpu", Value::Null),
        ("30 --save /dev/null", "graph on cpu", json!("table")),
        ("130 --stats --misere --memory 60M", "sweep on cpu", json!("shortest, longest, best_play_length")),
        ("260 --memory 40M", "sweep on cpu, another block size", json!("moves, terminal_positions")),
    ] {
        let record = desk.record(&format!("solve {job} --double-check --device cpu --threads 2"));
        assert_eq!((&record["checked_by"], &record["unchecked"]), (&json!(route), &unchecked), "{job}");
    }
    let text = desk.text("solve 260 --memory 40M --double-check --device cpu --threads 2");
    assert!(
        text.lines().any(|line| line.split_whitespace().eq(["not", "checked", "moves,", "terminal_positions"])),
        "{text}"
    );
}

#[test]
fn a_threshold_is_settled_by_its_bound_or_else_by_half_the_range() {
    let desk = Desk::new();
    for (job, is_settled) in [
        ("--game 9,1 --up-to 9", false),
        ("--game 5,1 --up-to 221", false),
        ("--game 5,1 --up-to 222", true),
        ("--game 2,1 --players 3 --up-to 133", false),
        ("--game 2,1 --players 3 --up-to 134", true),
    ] {
        assert_eq!(desk.record(&format!("threshold {job}"))["settled"], is_settled, "{job}");
        let ran = desk.run(&format!("threshold {job}"));
        assert_eq!([ran.out.contains("unsettled"), ran.err.contains("warning")], [!is_settled; 2], "{job}");
    }
}

#[test]
fn a_checkpoint_that_got_nothing_does_not_promise_progress() {
    for job in ["solve 100 --engine graph", "solve 100", "lengths 50"] {
        Desk::new().refuses(&format!("{job} --checkpoint ck --time-limit 0"), 1, "added nothing to the checkpoint");
    }
}

#[test]
fn a_claim_holds_from_an_n_that_was_checked() {
    let records = Desk::new().records("theorems --up-to 12");
    let reversed = records.iter().find(|record| record["variant"] == "reversed").unwrap();
    assert_eq!(reversed["holds_from"], 2);
}

#[test]
fn a_grundy_value_among_more_players_is_labelled() {
    let desk = Desk::new();
    for job in ["analyze 12", "solve 12 --stats", "solve 11 12 --stats"] {
        assert!(desk.text(&format!("{job} --teams AABBCC")).contains("two-player game"), "{job}");
        assert!(!desk.text(job).contains("two-player game"), "{job}");
    }
}

#[test]
fn a_grundy_value_too_large_to_hold_is_null() {
    let desk = Desk::new();
    // One heap of Nim.
    desk.write("nim.toml", "terms = [1]\nlossy = true\nmoves = ['S[1] -> nothing']");
    let game = "--rules nim.toml --variant accelerated";
    let analysis = desk.record(&format!("analyze 4100 {game}"));
    assert_eq!((&analysis["grundy"], &analysis["mover_wins"]), (&Value::Null, &json!(true)));
    desk.refuses(&format!("solve 4100 --stats {game} --format bfile --field grundy"), 2, "not known at n = 4100");
}

#[test]
fn no_option_is_passed_over_in_silence() {
    let desk = Desk::new();
    desk.text("lengths 1 2 25 --plot growth.svg --log");
    assert!(desk.read_text("growth.svg").contains("log₁₀ n"));
    desk.text("solve 9 --save t.zkt");
    for command in ["analyze 9", "positions", "graph", "play --human none"] {
        assert!(desk.run(&format!("{command} --table t.zkt --engine graph")).err.contains("no engine"), "{command}");
    }
}
