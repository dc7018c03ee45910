//! What all records share.

use serde_json::{Map, Value, json};

use crate::api::{Request, VERSION};

/// Named fields, in their order: an object of `serde_json` 1, with its feature `preserve_order`.
pub type Record = Map<String, Value>;

/// `record`, and then the fields of a `json!` object. One that it has already keeps its place.
pub fn extended(mut record: Record, fields: Value) -> Record {
    let Value::Object(fields) = fields else { unreachable!("{fields} has no fields") };
    record.extend(fields);
    record
}

/// The fields that start every record about a game.
pub fn question(request: &Request) -> Record {
    let fields = json!({
        "game": request.game.to_string(),
        "variant": request.game.variant().to_string(),
        "misere": request.game.is_misere(),
        "seats": request.seating.to_string(),
        "start": request.start.to_string(),
        "n": request.start.total(),
        "version": VERSION,
        "to_move": request.to_move,
    });
    extended(Record::new(), fields)
}

/// The [`question`], and then the `fields` of a JSON object. One that the question has too keeps its place.
pub fn answer(request: &Request, fields: Value) -> Record {
    extended(question(request), fields)
}
