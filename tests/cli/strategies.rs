//! The commands that show a strategy: `analyze`, `positions`, `graph` and `play`.

use crate::{Desk, finish, parse};

#[test]
fn analysis_is_the_same_on_the_spot_from_a_table_and_by_sweep() {
    let desk = Desk::new();
    desk.text("solve 15 --save t.zkt");
    let graph = desk.record("analyze 1+1+1+2+5+5");
    assert_eq!(
        (&graph["start"], &graph["mover_wins"], &graph["grundy"]),
        (&"1^3 2 5^2".into(), &true.into(), &2.into())
    );
    assert_eq!(graph["best_line"].as_array().unwrap().len() as u64, graph["moves_to_end"]);
    for other in ["--table t.zkt", "--engine sweep"] {
        assert_eq!(desk.record(&format!("analyze counts:3,1,0,2 {other}"))["options"], graph["options"]);
    }
    let piped = finish(desk.command("analyze - --table t.zkt --format jsonl"), "15\r\n\n2 13\n1^16\n");
    assert!(
        parse(&piped.out).len() == 2
            && piped.status == Some(2)
            && piped.err.contains("line 4: 1^16 (n = 16) is not in this table")
    );
}

#[test]
fn positions_are_filtered_and_add_up() {
    let desk = Desk::new();
    assert_eq!(
        desk.records("positions 40 --only losing").len().to_string(),
        desk.record("solve 40")["losing_positions"]
    );
    let (all, some) = (desk.records("positions 40"), desk.records("positions 40 --only winning --where 's1<=3,s4=0'"));
    let wanted = all.iter().filter(|row| row["mover_wins"] == true && row["s1"].as_u64() <= Some(3) && row["s4"] == 0);
    assert!(!some.is_empty() && wanted.eq(&some));
}

#[test]
fn exports_hold_every_edge_and_layer() {
    let desk = Desk::new();
    let solved = desk.record("solve 20");
    assert_eq!(desk.records("graph 20").len().to_string(), solved["moves"]);
    assert_eq!(desk.text("graph 20 --format dot").matches("\" -> \"").count().to_string(), solved["moves"]);
    let sizes = desk
        .records("graph 20 --what layers")
        .into_iter()
        .map(|layer| layer["positions"].as_str().unwrap().parse::<u64>().unwrap());
    assert_eq!(sizes.sum::<u64>().to_string(), solved["positions"]);
    let strategy = desk.records("graph 20 --winning-only");
    assert!(strategy.iter().all(|edge| edge["winning_move"] == (edge["seat"] == 2)));
    assert!(strategy.chunk_by(|a, b| a["from"] == b["from"]).all(|moves| moves[0]["seat"] == 1 || moves.len() == 1));
}

#[test]
fn a_game_takes_typos_hints_undo_and_the_end_of_input() {
    let desk = Desk::new();
    let game = finish(desk.command("play 6"), "undo\nhint\n1+3\nnonsense\n9\n1 + 1\nundo\n1\n");
    let said = [
        "no move to take back",
        "Hint: no move forces",
        "not legal here",
        "is not a move",
        "numbered 1 to 1",
        "Seat 2 plays 1+2->3",
        "unfinished",
    ];
    assert!(game.status == Some(0) && said.iter().all(|words| game.out.contains(words)), "{}", game.out);
    assert!(finish(desk.command("play 25"), &"1\n".repeat(50)).out.ends_with("player 2 wins.\n"));
    assert!(
        finish(desk.command("play 8 --variant accelerated --human all"), "1+1 x3\nquit\n")
            .out
            .contains("Position: 1^2 2^3")
    );
    assert!(desk.text("play 12 --teams AABB --human none").ends_with("alliance A wins.\n"));
}
