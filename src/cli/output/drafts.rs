//! Whether one draft of an output only repeats the start of another, so that it need not be kept.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use zeckon::records::Record;

use super::latex;

/// The one field in which two runs of a job differ.
const TIME: &str = "seconds";

pub fn repeats_json(longer: &File, shorter: &File) -> io::Result<bool> {
    let untimed = |line: String| match serde_json::from_str::<Record>(line.trim_end_matches(',')) {
        Ok(mut record) => {
            record.shift_remove(TIME);
            serde_json::Value::Object(record).to_string()
        }
        Err(_) => line,
    };
    let records = |file| lines_but(file, "]").map(move |line| line.map(untimed));
    starts_with(records(longer), records(shorter))
}

pub fn repeats_csv(longer: &File, shorter: &File) -> io::Result<bool> {
    let rows = |file| {
        let mut time_column = None;
        csv::ReaderBuilder::new().has_headers(false).from_reader(file).into_records().map(move |row| {
            let row = row?;
            let time_column = *time_column.get_or_insert_with(|| row.iter().position(|name| name == TIME));
            let others = row.iter().enumerate().filter(|&(column, _)| Some(column) != time_column);
            Ok(Vec::from_iter(others.map(|(_, cell)| cell.to_owned())))
        })
    };
    starts_with(rows(longer), rows(shorter))
}

/// For any other format. LaTeX is the only one of them that has an ending.
pub fn repeats_lines(longer: &File, shorter: &File) -> io::Result<bool> {
    starts_with(lines_but(longer, latex::ENDING), lines_but(shorter, latex::ENDING))
}

/// The lines of `file` that are not among those of its `ending`.
fn lines_but(file: &File, ending: &'static str) -> impl Iterator<Item = io::Result<String>> {
    let is_of_ending = move |line: &String| ending.lines().any(|of_ending| of_ending == line);
    BufReader::new(file).lines().filter(move |line| !line.as_ref().is_ok_and(is_of_ending))
}

fn starts_with<T: PartialEq>(
    mut whole: impl Iterator<Item = io::Result<T>>,
    start: impl Iterator<Item = io::Result<T>>,
) -> io::Result<bool> {
    for expected in start {
        if whole.next().transpose()? != Some(expected?) {
            return Ok(false);
        }
    }
    Ok(true)
}
