//! Which checkpoint a series may use: one of the same question, whatever n and seatings it has served so far.
//!
//! A result's key has its n and its seating, so the `job` file names only the rest.

use std::path::Path;

use serde_json::{Value, json};

use super::requests::Series;
use crate::error::Result;
use crate::game::{Counted, Game, Position, Seating};
use crate::solver::queries::Query;
use crate::solver::records::{self, Record};
use crate::solver::request::Request;
use crate::store::{Checkpoint, ResultIndex};
use crate::text::number::is_digits;

/// The content of the `job` file: all that decides the answers to `query`, but for n and the seating.
pub fn job_of<Q: Query>(series: &Series, query: &Q) -> Value {
    // Every field is named, so that a new one does not compile until it is given a place here. The key has the seating,
    // all engines give the same answers, and no table is saved under a checkpoint.
    let Request { game, start, to_move, stats, double_check, counted, seating: _, engine: _, save: _ } =
        &series.request;
    // Before version 4 such a move was a combine, and those counts answer another question.
    let counts_lost_value = matches!(counted, Counted::Splits | Counted::Combines) && game.has_lossy_split();
    let options = json!({
        "stats": stats,
        "double_check": double_check,
        "counted": (*counted != Counted::Moves).then(|| counted.to_string()),
        "lost_value": counts_lost_value.then_some("a piece"),
    });
    json!({
        "command": without_defaults(records::fields(&(json!({ "name": Q::NAME }), query, options))),
        "game": game.name(),
        "rules": game.rule_text(),
        "variant": game.variant().to_string(),
        "misere": game.is_misere(),
        "to_move": to_move,
        "from": if series.totals.is_some() { None } else { unusual(game, start) },
    })
}

/// An option that is null or false counts as absent, so a checkpoint from before that option was added still serves.
fn without_defaults(mut options: Record) -> Value {
    options.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
    options.into()
}

/// `start` as text, unless it is the usual start of its n.
fn unusual(game: &Game, start: &Position) -> Option<String> {
    if game.start(start.total()).is_ok_and(|usual| usual == *start) { None } else { Some(start.to_string()) }
}

/// The job that is `stored` in `directory`, in the form of the `wanted` one, which is about `game`.
pub fn restate(mut stored: Value, wanted: &Value, game: &Game, directory: &Path) -> Result<Value> {
    if !stored.is_object() {
        return Ok(stored);
    }
    stored["command"] = without_defaults(records::fields(&stored["command"]));
    // Comments and the order of lines make no other game.
    if let Some(text) = stored["rules"].as_str()
        && let Ok(theirs) = Game::from_rules(text)
        && theirs.with_variant(game.variant()).with_misere(game.is_misere()) == *game
    {
        stored["rules"] = wanted["rules"].clone();
    }
    // Before version 4, `start` held a position or else a list of n.
    if let Some(start) = stored["start"].as_str()
        && let Ok(position) = game.position(start)
        && let Some(from) = unusual(game, &position)
        && (!start.split(' ').all(is_digits)
            || has_work_at(directory, &stored, Request::from_position(game.clone(), position))?)
    {
        stored["from"] = json!(from);
    }
    Ok(stored)
}

/// Whether the checkpoint of the `stored` job has anything for the total of `request`. That tells the position `2 8`
/// from the list `2 8`, which does not have the n = 10.
fn has_work_at(directory: &Path, stored: &Value, mut request: Request) -> Result<bool> {
    let Ok(seatings) = Seating::parse_teams(stored["seats"].as_str().unwrap_or_default()) else { return Ok(true) };
    let unfinished = Checkpoint::unfinished_in(directory)?;
    let finished = ResultIndex::of(directory, u64::MAX)?;
    for seating in seatings {
        request.seating = seating;
        let key = request.key();
        if unfinished.contains(&key) || finished.get(&key)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
