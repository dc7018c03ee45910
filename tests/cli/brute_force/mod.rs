//! A second opinion: random commands of the program against a brute force that is written from the manual.
//!
//! The program's own checks compare its engines with each other, and so cannot see a mistake in code that they share.
//! Nothing in this module may use the `zeckon` library.

mod compare;
mod draw;
mod lists_and_chips;
mod model;

use compare::compare;
use draw::{Case, Dice, Family, Measure, Question, Source, draw_variants};
use model::Variant;

use crate::Desk;

const SEED: u64 = 1;

/// A round puts each question to each family of games in each variant, and leaves the rest to the dice.
const ROUNDS: usize = 4;

fn cases() -> Vec<Case> {
    let mut dice = Dice(SEED);
    let mut cases = Vec::new();
    for _ in 0..ROUNDS {
        for question in Question::ALL {
            for family in [Family::Nacci, Family::RuleFile, Family::Other] {
                for variant in draw_variants(&mut dice) {
                    cases.push(Case::draw(&mut dice, question, family, variant));
                }
            }
        }
    }
    cases
}

#[test]
fn random_commands_agree_with_a_brute_force() {
    let desk = Desk::new();
    for case in cases() {
        compare(&desk, &case, "cpu");
    }
}

/// A device is slow to start, so this takes one case for each kind of work that it does.
#[test]
fn a_few_random_commands_agree_with_a_brute_force_on_a_gpu() {
    let desk = Desk::new();
    let cases = cases();
    for device in &desk.devices()[1..] {
        for (question, engine) in [
            (Question::Solve, Some("sweep")),
            (Question::SavedTable, Some("graph")),
            (Question::ExactLengths, Some("graph")),
            (Question::FloatLengths(Measure::Random), Some("graph")),
            (Question::Simulate, None),
        ] {
            let fitting = cases.iter().filter(|case| case.question == question && case.engine == engine);
            let largest = fitting.max_by_key(|case| case.game.positions(&case.start.position).len());
            compare(&desk, largest.unwrap(), device);
        }
    }
}

/// Something that a case may have, by name.
type Feature = (&'static str, fn(&Case) -> bool);

const SOURCES: [Feature; 2] = [
    ("a (c,k) game", |case| matches!(case.source, Source::Nacci { .. })),
    ("a rule file", |case| matches!(case.source, Source::File(_))),
];

const VARIANTS: [Feature; 4] = [
    ("standard play", |case| case.variant == Variant::Standard),
    ("reversed play", |case| case.variant == Variant::Reversed),
    ("accelerated play", |case| case.variant == Variant::Accelerated),
    ("a black hole", |case| matches!(case.variant, Variant::BlackHole(_))),
];

const OTHER_FEATURES: [Feature; 25] = [
    ("the game of a recurrence", |case| matches!(case.source, Source::Recurrence(_))),
    ("the non-constant game", |case| matches!(case.source, Source::NonConstant)),
    ("the Quilt game", |case| matches!(case.source, Source::Quilt)),
    ("c and k above 1", |case| matches!(case.source, Source::Nacci { c: 2.., k: 2.. })),
    ("a recurrence", |case| file_has(case, "recurrence")),
    ("listed terms and an open range", |case| !file_has(case, "recurrence") && file_has(case, "for i >=")),
    ("a recurrence and an open range", |case| file_has(case, "recurrence") && file_has(case, "for i >=")),
    ("a closed range", |case| file_has(case, "<= i <=")),
    ("a range of one", |case| file_has(case, "for i =")),
    ("lossy rules", |case| file_has(case, "lossy")),
    ("a move that gives nothing", |case| file_has(case, "nothing")),
    ("two players", |case| case.seating.is_two_players()),
    ("two alliances", |case| !case.seating.is_two_players() && !case.seating.sides.contains(&'C')),
    ("misère play of two players", |case| case.seating.misere && case.seating.is_two_players()),
    ("misère play of alliances", |case| case.seating.misere && !case.seating.is_two_players()),
    ("a winner among three sides", |case| case.seating.sides.contains(&'C') && case.winner().is_some()),
    ("no winner", |case| case.winner().is_none()),
    ("--to-move", |case| case.start.seat > 0),
    ("--from", |case| case.from),
    ("a start with no move", |case| case.game.turns(&case.start.position).is_empty()),
    ("--double-check", |case| case.double_check),
    ("--engine auto", |case| case.engine == Some("auto")),
    ("--engine graph", |case| case.engine == Some("graph")),
    ("--engine sweep", |case| case.engine == Some("sweep")),
    ("--engine reference", |case| case.engine == Some("reference")),
];

fn file_has(case: &Case, words: &str) -> bool {
    matches!(&case.source, Source::File(text) if text.contains(words))
}

/// A change to the drawing must not quietly leave a kind of case out.
#[test]
fn every_kind_of_case_is_drawn() {
    let cases = cases();
    for question in Question::ALL {
        for (source, has_source) in SOURCES {
            for (variant, has_variant) in VARIANTS {
                let fits = |case: &Case| case.question == question && has_source(case) && has_variant(case);
                assert!(cases.iter().any(fits), "no {question:?} of {source} with {variant}");
            }
        }
    }
    for (feature, has_feature) in OTHER_FEATURES {
        let count = cases.iter().filter(|case| has_feature(case)).count();
        assert!(count >= 10, "only {count} cases with {feature}");
    }
}
