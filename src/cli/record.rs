//! Records that the program makes for itself. Those of the library's results come from [`zeckon::records`].

use serde_json::Value;
use zeckon::Request;
use zeckon::records::{Record, question};

/// The fields of a `json!` object.
pub fn record(fields: Value) -> Record {
    match fields {
        Value::Object(fields) => fields,
        other => unreachable!("{other} has no fields"),
    }
}

/// The question of `request`, and then the fields of a `json!` object. One that the question has keeps its place.
pub fn answer(request: &Request, fields: Value) -> Record {
    let mut answer = question(request);
    answer.extend(record(fields));
    answer
}
