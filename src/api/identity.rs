//! Which checkpoint a series may use: one of the same question, whatever n and seatings it has served so far.
//!
//! A result's key has its n and its seating, so the `job` file names only the rest.

use std::path::Path;

use serde_json::{Value, json};

use super::request::Request;
use super::series::Series;
use crate::error::Result;
use crate::game::{Game, Position, Seating};
use crate::plan;
use crate::store::{Checkpoint, ResultIndex};
use crate::text::number::is_digits;

/// The content of the `job` file. `command` holds whatever decides the results besides the series.
pub fn job_of(series: &Series, command: Value) -> Value {
    let Request { game, start, to_move, .. } = &series.request;
    let from = if series.totals.is_some() { None } else { unusual(game, start) };
    json!({
        "command": command,
        "game": game.name(),
        "rules": game.rule_text(),
        "variant": game.variant().to_string(),
        "misere": game.is_misere(),
        "to_move": to_move,
        "from": from,
    })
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
        && (!start.split(' ').all(is_digits) || has_work_at(directory, &stored, &position)?)
    {
        stored["from"] = json!(from);
    }
    Ok(stored)
}

/// Whether the checkpoint of the `stored` job has anything for the total of `position`. That tells the position `2 8`
/// from the list `2 8`, which does not have the n = 10.
fn has_work_at(directory: &Path, stored: &Value, position: &Position) -> Result<bool> {
    let Ok(seatings) = Seating::parse_teams(stored["seats"].as_str().unwrap_or_default()) else { return Ok(true) };
    let unfinished = Checkpoint::unfinished_in(directory)?;
    let finished = ResultIndex::of(directory, u64::MAX)?;
    for seating in &seatings {
        let key = plan::key(position, seating);
        if unfinished.contains(&key) || finished.get(&key)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
