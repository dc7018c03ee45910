//! Commands, variants, games and engines in every combination, each with the outcome that it must have.

use crate::Desk;

const COMMANDS: [&str; 7] =
    ["solve 12", "lengths 12", "analyze 12", "positions 12", "graph 12", "play 12 --human none", "threshold --up-to 6"];
const VARIANTS: [&str; 4] = ["standard", "reversed", "accelerated", BLACK_HOLE];
const GAMES: [&str; 4] = ["", LOSSY_RULES, ALLIANCES, THREE_PLAYERS];
const ENGINES: [&str; 4] = ["auto", "graph", "sweep", "reference"];

const BLACK_HOLE: &str = "black-hole:S3";
const LOSSY_RULES: &str = "--rules examples/black-hole.toml";
const ALLIANCES: &str = "--game 2,2 --teams AAB --misere";
const THREE_PLAYERS: &str = "--players 3";

struct Combination {
    command: &'static str,
    variant: &'static str,
    game: &'static str,
    engine: &'static str,
}

impl Combination {
    fn arguments(&self) -> String {
        format!("{} --variant {} {} --engine {}", self.command, self.variant, self.game, self.engine)
    }

    fn is(&self, command: &str) -> bool {
        self.command.starts_with(command)
    }

    /// Whether the moves that play can reach are other than those of a (c,k) game.
    fn loses_pieces(&self) -> bool {
        // The third term of the (2,2) game is 9, so up to n = 6 nothing falls into the hole.
        let hole_is_out_of_reach = self.game == ALLIANCES && self.is("threshold");
        self.game == LOSSY_RULES || (self.variant == BLACK_HOLE && !hole_is_out_of_reach)
    }

    /// The words that name each reason to refuse this. With no reason, it must work.
    fn causes_to_refuse(&self) -> Vec<&'static str> {
        let mut causes = Vec::new();
        if self.game == LOSSY_RULES && self.variant == "reversed" {
            causes.push("rules that lose value cannot be reversed");
        }
        if self.is("graph") && [ALLIANCES, THREE_PLAYERS].contains(&self.game) {
            causes.push("add --winning-only");
        }
        let needs_table = self.is("analyze") || self.is("positions") || self.is("graph") || self.is("play");
        if self.engine == "reference" && needs_table {
            causes.push("the reference engine makes no tables");
        }
        if self.engine == "sweep" {
            if self.is("lengths") {
                causes.push("the sweep engine finds only winners");
            }
            if self.variant == "accelerated" {
                causes.push("the sweep engine cannot answer accelerated play");
            }
            if self.loses_pieces() {
                causes.push("may not reach every partition of n");
            }
        }
        causes
    }
}

fn check(desk: &Desk, combination: &Combination) {
    let arguments = combination.arguments();
    let causes = combination.causes_to_refuse();
    if causes.is_empty() {
        assert!(!desk.text(&arguments).is_empty(), "{arguments}: no output");
        return;
    }
    // The manual does not say which of several causes is named.
    let ran = desk.run(&arguments);
    let names_a_cause = ran.err.starts_with("error: ") && causes.iter().any(|cause| ran.err.contains(cause));
    assert_eq!(ran.status, Some(2), "{arguments} must be refused for {causes:?}: {}", ran.err);
    assert!(names_a_cause, "{arguments} must name one of {causes:?}: {}", ran.err);
    assert_eq!(ran.out, "", "{arguments}");
}

#[test]
fn every_combination_works_or_says_why_not() {
    let desk = Desk::new();
    for command in COMMANDS {
        for variant in VARIANTS {
            for game in GAMES {
                for engine in ENGINES {
                    check(&desk, &Combination { command, variant, game, engine });
                }
            }
        }
    }
}
