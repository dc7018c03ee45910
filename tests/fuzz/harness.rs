//! A libFuzzer entry point for everything that reads foreign bytes. `tests/fuzz/run.sh` builds and runs it.

mod reseal;

use std::fmt::Display;
use std::str::FromStr;
use std::sync::LazyLock;

use zeckon::text::parse_size;
use zeckon::{
    Condition, Counted, Game, Options, Request, Seating, Selection, Slice, Solver, Table, Typesetting, Variant,
};

static SOLVER: LazyLock<Solver> = LazyLock::new(|| {
    let mut options = Options::default();
    options.threads = Some(1);
    options.memory = Some(64 << 20);
    Solver::new(options).unwrap()
});

fn read_table(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(table) = Table::open(&file) {
        let _ = SOLVER.verify(&table, None);
        let _ = table.analyze(table.start(), 1);
        let _ = SOLVER.mover_wins_each(&table, &vec![1; table.terms().len()], 1);
    }
}

fn read_certificates(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let _ = SOLVER.verify_certificates(file.path(), |proof| {
        proof.in_words(Typesetting::PLAIN);
        proof.diagram();
        proof.lean().map(drop)
    });
}

/// A position that can be read prints as text that reads the same.
fn read_position(text: &str) {
    for game in [Game::fibonacci(), Game::fibonacci().with_variant(Variant::Ordered), Game::bergman()] {
        if let Ok(position) = game.position(text) {
            assert_eq!(game.position(&position.to_string()).unwrap(), position);
        }
    }
}

/// So does a setting.
fn read_setting<T: FromStr + Display>(text: &str) {
    if let Ok(setting) = text.parse::<T>() {
        let printed = setting.to_string();
        assert_eq!(printed.parse::<T>().ok().map(|again| again.to_string()), Some(printed));
    }
}

fn read_settings(text: &str) {
    read_setting::<Game>(text);
    read_setting::<Variant>(text);
    read_setting::<Condition>(text);
    read_setting::<Slice>(text);
    let _ = parse_size(text);
    let _ = Seating::parse_teams(text);
    let _ = Seating::parse_players(text);
    let _ = Counted::parse(text, &Game::fibonacci());
    let _ = Counted::parse(text, &Game::bergman());
    if let Ok(condition) = text.parse() {
        let mut selection = Selection::default();
        selection.conditions.push(condition);
        let _ = SOLVER.positions(&Request::new(Game::fibonacci(), 9).unwrap(), &selection, |_| Ok(()));
    }
}

/// Two engines agree on any rules or recurrence that can be read.
fn read_game(text: &str) {
    let Ok(game) = Game::from_rules(text).or_else(|_| format!("recurrence:{text}").parse()) else { return };
    for variant in [Variant::Standard, Variant::Reversed, Variant::Accelerated, Variant::BlackHole(3)] {
        let Ok(mut request) = Request::new(game.clone().with_variant(variant), 9) else { continue };
        request.double_check = true;
        assert!(!matches!(SOLVER.solve(&request), Err(zeckon::Error::Mismatch(_))));
    }
}

/// Errors are welcome; a panic, a hang or an absurd allocation is a finding.
fn read(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    read_position(&text);
    read_settings(&text);
    read_game(&text);
    if bytes.starts_with(b"{\"") {
        read_certificates(bytes);
    }
    if bytes.starts_with(b"ZECK") {
        read_table(bytes);
        let mut mended = bytes.to_vec();
        reseal::reseal(&mut mended);
        read_table(&mended);
    }
}

/// What libFuzzer calls.
///
/// # Safety
/// `data` must point to `len` readable bytes.
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
pub unsafe extern "C" fn test_one_input(data: *const u8, len: usize) -> i32 {
    // SAFETY: the caller promises as much.
    read(unsafe { std::slice::from_raw_parts(data, len) });
    0
}
