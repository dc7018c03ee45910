//! The examples in the help, the README and the docs.

use crate::{Desk, finish, repository};

/// Runs an example. One that needs a hardware GPU gets the first adapter instead, and a default bench a small n.
fn run(desk: &Desk, example: &str) -> String {
    let device = format!("--device {}", desk.devices().last().unwrap());
    let example = match example {
        "bench" => "bench --n 20 --repeat 1".into(),
        _ => example.strip_suffix("--device gpu").map_or(example.into(), |start| start.replace("200", "60") + &device),
    };
    let ran = finish(desk.command(&example), "");
    assert_eq!(ran.status, Some(0), "{example}: {}", ran.err);
    ran.out
}

#[test]
fn every_command_has_examples_that_run() {
    let (desk, help) = (Desk::new(), Desk::new().text("--help"));
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        commands.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.contains(&"solve") && commands.contains(&"completions"));
    for help in commands.iter().map(|command| desk.text(&format!("{command} --help"))) {
        let examples =
            help.split_once("Examples:").unwrap().1.lines().filter_map(|line| line.trim().strip_prefix("zeckon "));
        let outputs: Vec<String> = examples.map(|example| run(&desk, example)).collect();
        assert!(outputs.len() > 1);
    }
}

/// In a `console` block each command is run, and the lines under it must appear in its output, in order. A command
/// elsewhere is too long a run for a test, so only its options are checked.
#[test]
fn the_examples_in_the_docs_run_and_print_what_they_show() {
    let pages = repository("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"));
    for page in pages.chain([repository("README.md")]) {
        let (desk, text) = (Desk::new(), std::fs::read_to_string(&page).unwrap());
        for block in text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            for (example, shown) in block.split("$ zeckon ").skip(1).map(|example| example.split_once('\n').unwrap()) {
                let output = run(&desk, example);
                let mut lines = output.lines();
                for shown in shown.lines().filter(|line| line.trim() != "...") {
                    assert!(
                        lines.any(|line| line == shown),
                        "{}: {example} does not print '{shown}':\n{output}",
                        page.display()
                    );
                }
            }
        }
        let long = text
            .split(['`', '\n'])
            .filter_map(|part| part.strip_prefix("zeckon "))
            .filter(|part| part.contains("--") && !part.contains(" N "));
        for example in long {
            desk.text(&format!("{} --help", example.split(" #").next().unwrap()));
        }
    }
}

#[test]
fn the_published_data_begins_as_the_program_makes_it() {
    let desk = Desk::new();
    for (file, command) in [
        ("reversed-winner.bfile", "solve 1..200 --variant reversed"),
        ("accelerated-winner.bfile", "solve 1..70 --variant accelerated"),
        ("losing-positions.bfile", "solve 1..200 --field losing_positions"),
        ("games.bfile", "lengths 1..60 --field games"),
        ("longest.bfile", "solve 1..100 --stats --field longest"),
    ] {
        let data = std::fs::read_to_string(repository("docs/data").join(file)).unwrap();
        assert!(data.starts_with(&desk.text(&format!("{command} --format bfile"))), "{file}");
    }
}
