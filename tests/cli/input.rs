//! Text as people save and paste it, and as messages show it.

use crate::{Desk, parse};

#[test]
fn standard_input_reads_the_same_with_any_line_ends_and_as_utf_16() {
    let desk = Desk::new();
    let utf_16 =
        |to_bytes: fn(u16) -> [u8; 2]| "\u{feff}1^2\r\n\r\n1^3 ∧ 2\r\n".encode_utf16().flat_map(to_bytes).collect();
    for content in [
        "1^2\n\n1^3 2\n".into(),
        "1^2\r\r1^3 2\r".into(),
        "\u{feff}1^2\r\n# note\r\n1^3 2".into(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
    ] {
        desk.write("positions", Vec::<u8>::clone(&content));
        let records = parse(&desk.shell("zeckon analyze - --format jsonl < positions").out);
        assert_eq!(records.iter().map(|record| &record["start"]).collect::<Vec<_>>(), ["1^2", "1^3 2"], "{content:?}");
    }
    desk.write("positions", b"3\r\n\r\n1 \xe9\r\n");
    assert!(desk.shell("zeckon analyze - < positions").err.contains("line 3: '<not UTF-8>'"));
}

#[test]
fn the_empty_board_that_is_printed_can_be_asked_about() {
    let desk = Desk::new();
    let hole = "--variant black-hole:S2";
    assert_eq!(desk.record(&format!("analyze 2 {hole}"))["options"][0]["position"], "{}");
    desk.text(&format!("solve 2 {hole} --save t.zkt"));
    assert_eq!(desk.record("analyze {} --table t.zkt")["mover_wins"], false);
    for device in desk.devices() {
        for source in [hole, "--variant reversed", ""] {
            assert_eq!(desk.record(&format!("analyze {{}} {source} --device {device}"))["mover_wins"], false);
        }
        for command in [
            "solve --stats --double-check --save empty.zkt",
            "lengths",
            "lengths --method float --plot p.svg",
            "simulate --samples 5",
            "positions",
            "graph --plot p.svg --format dot",
            "play",
        ] {
            desk.text(&format!("{command} --from {{}} {hole} --device {device}"));
        }
    }
    desk.text("estimate --from {}");
}

#[test]
fn messages_name_what_cannot_be_seen_and_echo_no_escape() {
    let desk = Desk::new();
    for (arguments, status, cause) in [
        ("analyze '1\x1b[2J'", 2, "1<escape>[2J"),
        ("solve 9 --format '\x1b[2J'", 2, "'<escape>[2J'"),
        ("solve 9 --rules '\x1b[2J'", 1, "<escape>[2J"),
        ("solve 9 --stats\u{a0}--misere", 2, "--stats<no-break space>--misere"),
        ("solve 9 --game “2,1”", 2, "curly quote"),
        ("solve 9 --variant ‘reversed’", 2, "curly quote"),
        ("solve 9 –stats", 2, "long dash"),
        ("solve 9 --teams ALL:X", 2, "not 'X'"),
        ("solve 9 --format bfile --field longest", 2, "only with --stats"),
        ("solve 9 --misere --format bfile --field grundy", 2, "give --field one of"),
        ("lengths 9 --method float --format bfile --field games", 2, "--method exact"),
    ] {
        desk.refuses(arguments, status, cause);
    }
    assert!(desk.shell("printf 'A\\033\\n' | zeckon play 9").out.contains("'A<escape>' is not a move"));
}

#[test]
fn the_help_shows_the_place_of_n_in_a_name() {
    let desk = Desk::new();
    for command in ["solve --help", "completions zsh"] {
        let text = desk.text(command);
        assert!(text.contains("{n}") && !text.contains('\x1b'), "{command}");
    }
}

#[test]
fn a_line_as_a_spreadsheet_saves_it_is_read_as_its_one_cell() {
    let lines = "\"1^3 2\"\n1^3 2,\n\"counts:3,1\",,\r\n,,\n1^3 2;\t\n";
    let ran = crate::finish(Desk::new().command("analyze - --columns start --format csv"), lines);
    assert_eq!(ran.out, format!("start\n{}", "1^3 2\n".repeat(4)), "{}", ran.err);
}

#[test]
fn an_error_quotes_at_most_a_line() {
    let desk = Desk::new();
    for long in ["x".repeat(20_000), "9".repeat(20_000)] {
        desk.write("long.toml", format!("terms = [1]\n{long} = 1"));
        for job in ["solve X", "analyze X", "solve 9 --game X", "solve 9 --teams X", "solve 9 --memory X", "solve 9 -X"]
        {
            let ran = desk.run(&job.replace('X', &long));
            assert!(ran.status == Some(2) && ran.err.len() < 600, "{job}: {}", ran.err.len());
        }
        assert!(desk.run("solve 9 --rules long.toml").err.len() < 600);
    }
}
