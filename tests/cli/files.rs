//! No run loses, tears or overwrites what is in a file.

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::{Desk, answers, checkpoints, parse};

impl Desk {
    fn names(&self) -> Vec<String> {
        let entries = self.path("").read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.retain(|name| name != "examples");
        names.sort();
        names
    }
}

#[test]
fn a_failed_write_leaves_whole_records_only() {
    for (job, blocks) in [
        ("solve 2..200 --format bfile --field moves", 1),
        ("graph 20 --what layers --format jsonl", 3),
        ("positions 60 --format csv", 200),
        ("graph 40 --format dot", 200),
    ] {
        let desk = Desk::new();
        let whole = desk.text(job);
        for (output, kept) in [("-o out", "out.partial"), ("> redirected", "redirected")] {
            let ran = desk.limited(&format!("-f {blocks}"), &format!("{job} {output}"));
            let text = desk.read_text(kept);
            assert!(ran.status == Some(1) && !desk.path("out").exists(), "{job}: {}", ran.err);
            assert!(
                text.ends_with('\n') && text.len() < whole.len() && whole.starts_with(&text),
                "{job} {output}: {text}"
            );
        }
    }
}

#[test]
fn a_histogram_is_kept_whole_or_not_at_all_and_a_json_array_is_closed() {
    let desk = Desk::new();
    assert_eq!(desk.limited("-f 20", "lengths 20..30 -o out.csv").status, Some(1));
    let mut total = 0.0;
    let mut rows = csv::Reader::from_path(desk.path("out.csv.partial")).unwrap();
    let column = rows.headers().unwrap().iter().position(|name| name == "probability").unwrap();
    for row in rows.records() {
        total += row.unwrap()[column].parse::<f64>().unwrap();
    }
    assert!(total > 0.5 && (total - total.round()).abs() < 1e-9, "{total}");

    assert_eq!(desk.shell("printf '3\\n4\\nx\\n' | zeckon analyze - -o out.json").status, Some(2));
    assert_eq!(serde_json::from_slice::<Vec<Value>>(&desk.read("out.json.partial")).unwrap().len(), 2);
}

#[test]
fn an_earlier_draft_outlives_a_refusal_and_is_set_aside_by_a_run() {
    let desk = Desk::new();
    for name in ["out.jsonl.partial", "t.zkt.partial", "p.svg.partial"] {
        desk.write(name, "earlier");
    }
    let before = desk.names();
    for refused in [
        "solve 5000 --memory 30M --save t.zkt",
        "solve --from '1^2000 2' --memory 20M",
        "lengths 5000 --memory 30M --plot p.svg",
        "simulate 9 --strategy random,random,random --plot p.svg",
        "graph 9 --players 3 --winning-only --format dot",
        "analyze x",
        "verify absent.zkt",
    ] {
        assert_ne!(desk.run(&format!("{refused} -o out.jsonl")).status, Some(0));
        assert_eq!(desk.names(), before, "{refused}");
        assert!(before.iter().all(|name| desk.read(name) == b"earlier"), "{refused}");
    }
    assert!(desk.run("solve 9 --save t.zkt -o out.jsonl").err.contains("it is kept as out.jsonl.partial.1"));
    desk.write("out.jsonl.partial", "later");
    desk.text("lengths 9 --plot p.svg -o out.jsonl");
    let kept = ["out.jsonl.partial.1", "out.jsonl.partial.2", "t.zkt.partial.1", "p.svg.partial.1"];
    assert_eq!(kept.map(|name| desk.read_text(name)), ["earlier", "later", "earlier", "earlier"]);
    assert_eq!(parse(&desk.read_text("out.jsonl")).len(), 1);
}

#[test]
fn drafts_that_hold_nothing_of_their_own_do_not_pile_up() {
    let desk = Desk::new();
    desk.write("out.bfile.partial", "1 2\n2 1\n");
    desk.text("solve 1..3 -o out.bfile");
    desk.write("torn.zkt.partial", [0; 9000]);
    desk.text("solve 9 --save torn.zkt");
    desk.text("verify torn.zkt");
    assert_eq!(desk.names(), ["out.bfile", "torn.zkt"]);
}

#[test]
fn a_descriptor_is_written_where_the_shell_left_it() {
    let desk = Desk::new();
    let job = "zeckon solve 2 --format bfile -o";
    desk.shell(&format!("echo a > log; {job} /dev/stdout >> log; {job} /dev/fd/3 3>> log; {job} /dev/stderr 2>> log"));
    assert_eq!(desk.read_text("log"), "a\n2 1\n2 1\n2 1\n");
    desk.shell(&format!("(echo a; {job} /dev/stdout; echo b) > log"));
    assert_eq!(desk.read_text("log"), "a\n2 1\nb\n");
    assert_eq!(desk.shell("zeckon solve 9 --save /dev/stdout >> log").status, Some(2));
    assert_eq!(desk.read_text("log"), "a\n2 1\nb\n");
    desk.refuses("solve 9 --save /dev/stdout", 2, "name a file");
    desk.text("solve 9 --save t.zkt");
    for redirection in ["3>&-", "3< log"] {
        let ran = desk.shell(&format!("zeckon positions --table t.zkt -o /dev/fd/3 --format csv {redirection}"));
        assert!(ran.status == Some(1) && ran.err.contains("not open for writing"), "{}", ran.err);
    }
    desk.text("verify t.zkt");
}

#[test]
fn a_link_is_followed_even_to_a_file_that_is_not_there_yet() {
    let desk = Desk::new();
    for (link, job) in [("a.csv", "solve 9 -o"), ("a.zkt", "solve 9 --save"), ("a.svg", "lengths 9 --plot")] {
        symlink("next", desk.path(&format!("examples/{link}"))).unwrap();
        symlink(format!("../real-{link}"), desk.path("examples/next")).unwrap();
        desk.text(&format!("{job} examples/{link}"));
        assert!(desk.path(&format!("examples/{link}")).is_symlink() && !desk.read(&format!("real-{link}")).is_empty());
        std::fs::remove_file(desk.path("examples/next")).unwrap();
    }
    symlink("loop.csv", desk.path("loop.csv")).unwrap();
    desk.refuses("solve 9 -o loop.csv", 1, "loop");
}

#[test]
fn pictures_and_tables_are_written_though_the_reader_has_gone() {
    let desk = Desk::new();
    for job in [
        "lengths 10..30:10 --plot a.svg",
        "simulate 50 --samples 9 --plot b.svg",
        "bench --job sweep --n 9,10 --repeat 1 --device cpu --plot c.svg",
        "solve 8..9 --save t{n}.zkt",
        // An open range ends with its reader.
        "solve 8.. --save u{n}.zkt",
        "lengths 8.. --plot v.svg",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(job).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{job}");
    }
    assert_eq!(desk.names(), ["a.svg", "b.svg", "c.svg", "t8.zkt", "t9.zkt", "u8.zkt", "v.svg"]);
    desk.refuses("lengths 5 6 --shard 2/3 --plot d.svg", 2, "nothing to plot");
}

#[test]
fn a_shard_touches_only_its_own_tables() {
    let desk = Desk::new();
    let of_another_shard = std::fs::File::create(desk.path("t-12.zkt.partial")).unwrap();
    of_another_shard.lock().unwrap();
    desk.text("solve 11 12 --shard 1/2 --save t-{n}.zkt");
    desk.refuses("solve 12 --checkpoint ck -o t-12.zkt --format csv", 1, "another run is writing");
    assert_eq!(desk.names(), ["t-11.zkt", "t-12.zkt.partial"]);
}

#[test]
fn two_uses_of_one_file_are_refused_under_any_spelling() {
    let desk = Desk::new();
    for job in [
        "solve 9 --save a.csv -o examples/../a.csv",
        "solve 8 9 --save {n}.csv -o 8.csv",
        "solve 9 --save a.csv.partial -o a.csv",
        "verify a.csv.partial -o a.csv",
    ] {
        desk.refuses(job, 2, "named twice");
    }
    desk.refuses("solve 9 --checkpoint ck -o ck/job --format csv", 2, "the checkpoint uses");
    assert!(desk.names().is_empty());
}

#[test]
fn a_job_does_not_collide_with_its_own_checkpoint() {
    let desk = Desk::new();
    let twice = desk.run("solve 120 120 120 --threads 3 --checkpoint twice --checkpoint-every 0 --format bfile");
    assert_eq!((twice.out.as_str(), twice.err.contains("could not")), ("120 2\n120 2\n120 2\n", false));
    std::fs::create_dir(desk.path("old")).unwrap();
    desk.text("solve 10 -o old/10-AB.csv");
    for directory in ["new", "new", "old"] {
        desk.text(&format!("solve 10 --checkpoint {directory} -o {directory}/10-AB.csv"));
        desk.text(&format!("solve 10 --checkpoint {directory}"));
        assert!(desk.path(&format!("{directory}/10-AB.csv")).exists());
    }
}

#[test]
fn a_checkpoint_that_cannot_be_written_is_a_warning_and_stays_whole() {
    for (job, blocks) in [("solve 250", 8), ("solve 2..40", 2), ("lengths 70 --memory 14M", 1)] {
        let desk = Desk::new();
        let expected = answers(desk.records(job));
        let saving = format!("{job} --threads 2 --checkpoint ck --checkpoint-every 0");
        let ran = desk.limited(&format!("-f {blocks}"), &format!("{saving} --format jsonl"));
        assert!(ran.status == Some(0) && ran.err.matches("could not be saved").count() == 1, "{job}: {}", ran.err);
        assert_eq!(answers(parse(&ran.out)), expected);
        // A torn file would be as long as the limit allows.
        assert!(checkpoints::files(&desk, "").iter().all(|(_, content)| content.len() < 512 * blocks), "{job}");
        assert_eq!(answers(desk.records(&saving)), expected);
    }
}

#[test]
fn a_b_file_whose_n_do_not_rise_by_one_gets_a_note() {
    let desk = Desk::new();
    for (job, is_noted) in [
        ("solve 5,3,4,4", true),
        ("solve 4 4", true),
        ("solve 2..20 --shard 0/2", true),
        ("estimate 2..20:2 --field moves", true),
        ("lengths 9 8 --field games", true),
        ("solve 3 4..9", false),
    ] {
        let ran = desk.run(&format!("{job} --format bfile"));
        assert_eq!((ran.status, ran.err.matches("OEIS").count()), (Some(0), usize::from(is_noted)), "{job}");
    }
}

#[test]
fn no_input_is_replaced_or_added_to() {
    let desk = Desk::new();
    desk.write("in.csv", "5\n6\n");
    desk.text("solve 9 --save t.zkt");
    for job in ["analyze - -o in.csv < in.csv", "analyze - < in.csv >> in.csv", "verify t.zkt >> t.zkt"] {
        assert_eq!(desk.shell(&format!("zeckon {job}")).status, Some(2), "{job}");
    }
    assert_eq!(desk.read_text("in.csv"), "5\n6\n");
    desk.text("verify t.zkt");
}

#[test]
fn the_drafts_of_a_run_that_is_repeated_do_not_pile_up() {
    for name in ["out.json", "out.jsonl", "out.tex", "out.csv"] {
        let desk = Desk::new();
        let mut drafts = Vec::new();
        for last in [5, 7, 6, 9] {
            // The last n cannot be solved, and that is found only when it is reached.
            let job = format!("solve 2..{last} 300 --game quilt --memory 12M --threads 1 -o {name}");
            assert_eq!(desk.run(&job).status, Some(3));
            assert_eq!(desk.names(), [format!("{name}.partial")], "{job}");
            drafts.push(desk.read_text(&format!("{name}.partial")).lines().count());
        }
        assert!(drafts[0] < drafts[1] && drafts[1] == drafts[2] && drafts[2] < drafts[3], "{drafts:?}");
        desk.text(&format!("solve 2..20 --misere -o {name}"));
        assert_eq!(desk.names(), [name.into(), format!("{name}.partial.1")], "other results are kept");
    }
}

#[test]
fn every_file_of_a_checkpoint_has_the_usual_permissions() {
    let listed =
        Desk::new().shell("umask 002; zeckon solve 9 --checkpoint ck >/dev/null; stat -c %a ck/job ck/all.results");
    assert_eq!(listed.out, "664\n664\n");
}

/// Stands in for a network file system, on which the call that `REFUSED` names fails.
const POOR_FILE_SYSTEM: &str = r#"
    #include <errno.h>
    int REFUSED() { errno = ERROR; return -1; }
"#;

#[test]
fn a_file_system_without_locks_syncs_or_renames_loses_nothing() {
    for (call, error) in [("flock", "ENOSYS"), ("fsync", "ENOTSUP"), ("fsync", "EIO"), ("rename", "EACCES")] {
        let desk = Desk::new();
        desk.write("poor.c", POOR_FILE_SYSTEM);
        assert_eq!(desk.shell(&format!("cc -shared -fPIC -DREFUSED={call} -DERROR={error} poor.c -o poor.so")).err, "");
        let run = |job: &str| desk.shell(&format!("export LD_PRELOAD=./poor.so; zeckon {job}"));
        let saved = run("solve 30 --save t.zkt");
        if ["EIO", "EACCES"].contains(&error) {
            assert!(saved.status == Some(1) && saved.err.contains("kept as t.zkt.partial"), "{}", saved.err);
            desk.text("verify t.zkt.partial");
            continue;
        }
        desk.text("verify t.zkt");
        let job = "solve 150 --checkpoint ck --checkpoint-every 0 --format jsonl";
        let [first, second] = [run(job), run(job)];
        assert!(first.status == Some(0) && !first.err.contains("could not be saved"), "{call}: {}", first.err);
        assert_eq!(first.out, second.out);
    }
}
