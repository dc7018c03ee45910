//! Saved tables: those of the release, and those that are damaged or forged.

#[path = "../fuzz/reseal.rs"]
mod reseal;

use proptest::prelude::*;
use zeckon::{Error, Options, Solver, Table};

use crate::{Desk, seeded};

const RANKED: &[u8] = include_bytes!("../fixtures/table-v1-ranked.zkt");
const KEYED: &[u8] = include_bytes!("../fixtures/table-v1-keyed.zkt");

fn verified(bytes: &[u8]) -> zeckon::Result<u64> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let table = Table::open(&file)?;
    Solver::new(Options::default())?.verify(&table, None)
}

#[test]
fn tables_of_version_1_open_whole() {
    let desk = Desk::new();
    for (bytes, game) in [(RANKED, "20"), (KEYED, "12 --rules examples/black-hole.toml --players 3")] {
        desk.write("t.zkt", bytes);
        assert_eq!(desk.record("verify t.zkt")["proved"], true);
        assert_eq!(desk.records("positions --table t.zkt"), desk.records(&format!("positions {game}")));
    }
}

/// The first release did not know that these rules reach every partition.
#[test]
fn a_keyed_table_of_a_complete_game_opens_whole() {
    let desk = Desk::new();
    desk.write("t.zkt", include_bytes!("../fixtures/table-v1-keyed-complete.zkt"));
    assert_eq!(desk.record("verify t.zkt")["proved"], true);
    assert_eq!(desk.record("positions --table t.zkt --only terminal")["layer"], 29);
    for list in ["--columns s1,s2,s3,s4,s5,mover_wins", "--where 's2>3' --only losing --columns s1,s2,s3"] {
        let solved = desk.records(&format!("positions 30 --rules examples/pell.toml {list}"));
        assert_eq!(desk.records(&format!("positions --table t.zkt {list}")), solved);
    }
}

#[test]
fn tables_of_version_2_open_whole() {
    let desk = Desk::new();
    desk.copy("tests/fixtures", "fixtures");
    for (name, game) in [
        ("recurrence", "20 --recurrence 1,0,1"),
        ("rules", "30 --rules fixtures/rules-v2.toml"),
        ("quilt", "12 --game quilt"),
        ("bergman", "6 --game bergman"),
    ] {
        let table = format!("fixtures/table-v2-{name}.zkt");
        assert_eq!(desk.record(&format!("verify {table}"))["proved"], true);
        assert_eq!(desk.records(&format!("positions --table {table}")), desk.records(&format!("positions {game}")));
    }
}

#[test]
fn a_new_table_has_version_2_even_if_version_1_could_hold_it() {
    let desk = Desk::new();
    desk.text("solve 20 --save t.zkt");
    assert_eq!(desk.read("t.zkt")[8], 2);
}

#[test]
fn every_truncation_and_every_flipped_bit_is_named() {
    let reason = |bytes: &[u8]| match verified(bytes) {
        Err(Error::Damaged { reason, .. }) => reason,
        other => panic!("{other:?}"),
    };
    assert!((0..RANKED.len()).all(|len| reason(&RANKED[..len]).contains("truncated")));
    for bit in 0..8 * RANKED.len() {
        let mut bytes = RANKED.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(reason(&bytes).contains("corrupt"), "bit {bit}");
    }
}

/// `table` with part of its header replaced, under valid sizes and checksums.
fn with_header(table: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = table.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    let mut bytes = [&table[..at], new.as_bytes(), &table[at + old.len()..]].concat();
    for field in [12, 16, 24] {
        let size = u32::from_le_bytes(*bytes[field..].first_chunk().unwrap()) + new.len() as u32 - old.len() as u32;
        bytes[field..field + 4].copy_from_slice(&size.to_le_bytes());
    }
    reseal::reseal(&mut bytes).unwrap();
    bytes
}

#[test]
fn each_kind_of_wrong_file_has_its_own_error() {
    let desk = Desk::new();
    let mut newer = RANKED.to_vec();
    newer[8] = 3;
    reseal::reseal(&mut newer);
    for (bytes, status, cause) in [
        (b"n,winner\n".repeat(9), 1, "not a zeckon table"),
        (newer, 1, "format version 3"),
        ([RANKED, b"!"].concat(), 1, "extra bytes"),
        (with_header(RANKED, "\"positions\":", "\"positions\":999999999999"), 1, "it claims"),
        (with_header(KEYED, "\"positions\":", "\"positions\":999999999999"), 1, "do not fit this file"),
        (with_header(RANKED, "\"block_positions\":", "\"block_positions\":99999"), 1, "it claims"),
        (with_header(RANKED, "\"misere\":false", "\"misere\":true"), 4, "does not follow from its moves"),
    ] {
        desk.write("t.zkt", bytes);
        desk.refuses("verify t.zkt", status, cause);
    }
    desk.write("t.zkt", RANKED);
    desk.refuses("analyze 20 --table t.zkt --game tribonacci", 2, "a table of another game");
    desk.refuses("positions 21 --table t.zkt", 2, "a table of another game");
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_save_leaves_the_old_table() {
    let desk = Desk::new();
    desk.write("t.zkt", RANKED);
    for engine in ["graph", "sweep"] {
        let ran = desk.limited("-f 8", &format!("solve 150 --save t.zkt --engine {engine}"));
        assert!(ran.status == Some(1) && ran.err.contains("t.zkt: File too large"), "{}", ran.err);
        assert!(desk.read("t.zkt") == RANKED && !desk.path("t.zkt.partial").exists());
    }
    desk.refuses("solve 50 --save /dev/full --engine graph", 1, "No space left");
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn changed_bytes_under_valid_checksums_fail_or_leave_a_whole_table(
        keyed: bool,
        at: usize,
        byte in prop_oneof![any::<u8>(), b'0'..=b'9'],
    ) {
        let original = if keyed { KEYED } else { RANKED };
        let mut bytes = original.to_vec();
        bytes[at % original.len()] = byte;
        reseal::reseal(&mut bytes);
        if let Ok(checked) = verified(&bytes) {
            assert_eq!(checked, verified(original).unwrap());
        }
    }
}
