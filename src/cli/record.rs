//! Records: results as named fields in a fixed order. `docs/commands.md` lists those of each command.

use serde_json::{Map, Value, json};
use zeckon::Request;

pub type Record = Map<String, Value>;

/// The fields of a `json!` object.
pub fn record(fields: Value) -> Record {
    match fields {
        Value::Object(fields) => fields,
        other => unreachable!("{other} has no fields"),
    }
}

/// The fields that start every record about a game.
pub fn question(request: &Request) -> Record {
    record(json!({
        "game": request.game.to_string(),
        "variant": request.game.variant().to_string(),
        "misere": request.game.is_misere(),
        "seats": request.seating.to_string(),
        "start": request.start.to_string(),
        "n": request.start.total(),
        "version": env!("CARGO_PKG_VERSION"),
        "to_move": request.to_move,
    }))
}

/// The question, and then the fields of a `json!` object. One that the question has too keeps its place.
pub fn answer(request: &Request, fields: Value) -> Record {
    let mut all = question(request);
    all.extend(record(fields));
    all
}

/// The field `winner`: the number of a side, or 0 for nobody.
pub fn winner_field(winner: Option<u8>) -> Value {
    json!(winner.unwrap_or(0))
}
