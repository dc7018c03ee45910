//! Records that the program makes for itself. Those of the library's results come from [`zeckon::records`].

use serde_json::Value;
use zeckon::records::Record;

/// The fields of a `json!` object.
pub fn record(fields: Value) -> Record {
    match fields {
        Value::Object(fields) => fields,
        other => unreachable!("{other} has no fields"),
    }
}
