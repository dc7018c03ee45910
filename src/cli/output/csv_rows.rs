//! Records as rows of CSV. A list takes the columns `name_1`, `name_2` and so on, and an object `name_key`.

use serde_json::Value;
use zeckon::records::Record;

/// Enough for most rows. The writer's own default would be cleared for each.
const BUFFER_BYTES: usize = 256;
/// A spreadsheet runs text that starts with one of these as a formula.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

pub fn header(record: &Record) -> String {
    let mut names = Vec::new();
    for (name, value) in record {
        match value {
            Value::Array(items) => names.extend((1..=items.len()).map(|place| format!("{name}_{place}"))),
            Value::Object(fields) => names.extend(fields.keys().map(|key| format!("{name}_{key}"))),
            _ => names.push(name.clone()),
        }
    }
    line(&names)
}

pub fn row(record: &Record) -> String {
    let mut cells = Vec::with_capacity(record.len());
    for value in record.values() {
        match value {
            Value::Array(items) => cells.extend(items.iter().map(plain_cell)),
            Value::Object(fields) => cells.extend(fields.values().map(plain_cell)),
            _ => cells.push(plain_cell(value)),
        }
    }
    line(&cells)
}

/// A value without the quotes of JSON.
pub fn plain_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(FORMULA_SIGNS) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn line(cells: &[String]) -> String {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(BUFFER_BYTES).from_writer(Vec::new());
    writer.write_record(cells).expect("writing to memory cannot fail");
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("every cell is text")
}
