//! The ordered game.

use serde_json::json;

use crate::{Desk, answers, finish, plain};

#[test]
fn its_engine_and_the_reference_agree() {
    let desk = Desk::new();
    for play in ["", "--misere", "--to-move 2", "--teams BA"] {
        let by =
            |engine: &str| answers(desk.records(&format!("solve 1..14 --variant ordered {play} --engine {engine}")));
        assert_eq!(by("ordered"), by("reference"), "{play}");
    }
    let checked = desk.record("solve 12 --variant ordered --double-check");
    assert_eq!([&checked["engine"], &checked["checked_by"]], ["ordered", "reference on cpu"]);
    let with_stats = desk.record("solve 12 --variant ordered --stats --double-check");
    assert_eq!([&with_stats["shortest"], &with_stats["longest"]], [9, 57]);
    assert_eq!(with_stats["unchecked"], "shortest, longest, grundy, best_play_length");
    assert_eq!(desk.record("solve 12 --variant ordered --teams AAB")["engine"], "reference");
}

#[test]
fn its_size_is_known_without_a_search() {
    let desk = Desk::new();
    let estimate = desk.record("estimate 28 --variant ordered");
    assert_eq!([&estimate["positions"], &estimate["moves"]], ["33464955", "450021447"]);
    assert!(desk.record("estimate 1000 --variant ordered")["ordered_bytes"].as_f64().unwrap() > 1e270);
    desk.refuses("solve 60 --variant ordered --memory 1G", 3, "the largest n that fits is 36");
}

#[test]
fn a_list_keeps_its_order_and_a_move_has_its_place() {
    let desk = Desk::new();
    let analysis = desk.record("analyze '2 1 1 2 2' --variant ordered");
    assert_eq!(analysis["start"], "2 1^2 2^2");
    let options = analysis["options"].as_array().unwrap().iter();
    let options: Vec<String> =
        options.map(|it| format!("{}: {}", plain(&it["move"]), plain(&it["position"]))).collect();
    assert_eq!(
        options,
        ["2+1->1+2 at 1: 1 2 1 2^2", "1+1->2 at 2: 2^4", "1+2->3 at 3: 2 1 3 2", "2+2->1+3 at 4: 2 1^3 3"]
    );
    assert_eq!(desk.record("solve --from '2 1' --variant ordered --stats")["longest"], 2);

    let typed = "1+1\n1+1 at 2\n2+1\n1+2 at 2\n";
    let played = finish(desk.command("play 4 --variant ordered --human all"), typed).out;
    assert!(played.contains("add 'at' and its place"), "{played}");
    let positions: Vec<&str> = played.lines().filter_map(|line| line.strip_prefix("Position: ")).collect();
    assert_eq!(positions, ["1^4", "1 2 1", "1^2 2", "1 3"]);
}

#[test]
fn a_sample_has_the_lengths_of_random_play() {
    let desk = Desk::new();
    // From 1 1 1, half of all games go to 1 2 and end after two moves, and the others take three, by 2 1.
    let sample = desk.record("simulate 3 --variant ordered --samples 40000");
    assert_eq!([&sample["sample_min"], &sample["sample_max"]], [&json!(2), &json!(3)]);
    assert!((sample["mean"].as_f64().unwrap() - 2.5).abs() < 0.01);
    let on =
        |threads| answers(desk.records(&format!("simulate 60 --variant ordered --samples 300 --threads {threads}")));
    assert_eq!(on(1), on(3));
}

#[test]
fn what_it_cannot_do_it_says() {
    let desk = Desk::new();
    for (command, cause) in [
        ("solve 9 --device gpu", "runs only on the CPU"),
        ("simulate 9 --device gpu:software", "runs only on the CPU"),
        ("solve 9 --game tribonacci", "only the Fibonacci game"),
        ("solve 9 --save t.zkt", "no tables"),
        ("solve 9 --engine sweep", "cannot answer the ordered game"),
        ("solve 9 --engine ordered --players 3", "more than two seats"),
        ("solve 9 --players 3 --double-check", "only the reference solver"),
        ("solve 9 --strategy any,split-smallest", "only for standard"),
        ("solve 1001", "from 1 to 1000"),
        ("lengths 9 --measure random", "simulate gives those"),
        ("lengths 9 --count splits", "all moves count"),
        ("simulate 9 --strategy split-smallest", "only for standard"),
        ("positions 9", "lists of positions"),
        ("census 9", "censuses"),
        ("graph 9", "graphs"),
    ] {
        desk.refuses(&format!("{command} --variant ordered"), 2, cause);
    }
    desk.refuses("solve 9 --engine ordered", 2, "answers only --variant ordered");
}

#[test]
fn a_double_check_is_refused_with_the_size_of_its_larger_route() {
    Desk::new().refuses("solve 30 --variant ordered --double-check --memory 13M", 3, "GiB;");
}
