//! The records that say who wins.

use serde_json::{Value, json};

use super::common::{Record, answer, extended};
use crate::api::{Claim, Request, Solution, Threshold, Verdict};
use crate::device::Device;
use crate::error::Result;
use crate::game::Move;
use crate::graph::{CensusBy, CensusClass};
use crate::strategy::{Analysis, Choice, Trial};

/// The number of a side, or 0 for nobody.
fn winner_field(winner: Option<u8>) -> u8 {
    winner.unwrap_or(0)
}

fn names(moves: &[Move]) -> Vec<String> {
    moves.iter().map(Move::to_string).collect()
}

/// That of `solve`.
pub fn solution(request: &Request, solution: &Solution) -> Result<Record> {
    let fields = json!({
        "version": solution.version,
        "winner": winner_field(solution.winner),
        "winner_name": request.seating.side_name(solution.winner),
        "decomposition": request.game.decomposition(request.start.total())?.to_string(),
        "positions": solution.positions.to_string(),
        "moves": solution.moves.to_string(),
        "losing_positions": solution.losing_positions.map(|count| count.to_string()),
        "engine": solution.engine.to_string(),
        "device": solution.device.to_string(),
        "seconds": solution.seconds,
    });
    let mut record = answer(request, fields);
    if let Some(stats) = &solution.stats {
        let fields = json!({
            "shortest": stats.shortest,
            "longest": stats.longest,
            "grundy": stats.grundy,
            "best_play_length": stats.best_play_length,
        });
        record = extended(record, fields);
    }
    if let Some(route) = &solution.checked_by {
        record.insert("checked_by".into(), json!(route));
    }
    record.insert("threads".into(), json!(solution.threads));
    if solution.checked_by.is_some() {
        let names = &solution.unchecked;
        record.insert("unchecked".into(), if names.is_empty() { Value::Null } else { json!(names.join(", ")) });
    }
    record.insert("terminal_positions".into(), json!(solution.terminal_positions.map(|count| count.to_string())));
    record.insert("devices".into(), json!(solution.devices.as_deref().map(Device::list)));
    Ok(record)
}

/// That of `solve --strategy`, where `strategy` names how each seat plays.
pub fn trial(request: &Request, strategy: &str, trial: &Trial, seconds: f64) -> Record {
    let fields = json!({
        "winner": winner_field(trial.winner),
        "winner_name": request.seating.side_name(trial.winner),
        "strategy": strategy,
        "strategy_wins": trial.refutation.is_none(),
        "refutation": trial.refutation.as_ref().map(|moves| names(moves).join(", ")),
        "searched": trial.searched.to_string(),
        "seconds": seconds,
    });
    answer(request, fields)
}

/// That of `analyze`.
pub fn analysis(request: &Request, analysis: &Analysis) -> Record {
    let fields = json!({
        "mover_wins": analysis.mover_wins,
        "winner": winner_field(analysis.winner),
        "grundy": analysis.grundy,
        "moves_to_end": analysis.moves_to_end,
        "best_line": analysis.best_line().map(names),
        "line": names(&analysis.line),
        "left_out": analysis.left_out,
        "options": analysis.options.iter().map(option_fields).collect::<Value>(),
    });
    answer(request, fields)
}

fn option_fields(choice: &Choice) -> Value {
    json!({
        "move": choice.played.to_string(),
        "position": choice.position.to_string(),
        "winning_move": choice.winning,
        "winner_after": winner_field(choice.winner),
    })
}

/// One of those of `census`.
pub fn census_class(request: &Request, by: CensusBy, class: &CensusClass) -> Record {
    let fields = json!({
        "by": by.to_string(),
        "value": class.value,
        "positions": class.positions.to_string(),
        "losing_positions": class.losing_positions.to_string(),
    });
    answer(request, fields)
}

/// That of `threshold`. Its question is that of the largest n that was checked.
pub fn threshold(request: &Request, found: &Threshold) -> Record {
    let request = &request.at(found.checked_up_to).unwrap_or_else(|_| request.clone());
    let fields = json!({
        "checked_up_to": found.checked_up_to,
        "winner": winner_field(found.winner),
        "winner_name": request.seating.side_name(found.winner),
        "last_exception": found.last_exception,
        "holds_from": found.holds_from,
        "published_bound": found.published_bound,
        "settled": found.settled,
        "finding": found.finding(),
    });
    answer(request, fields)
}

/// One of those of `theorems`. Its question is that of the largest n that was checked.
pub fn verdict(claim: &Claim, verdict: &Verdict) -> Result<Record> {
    let mut largest = Request::new(claim.game.clone(), verdict.checked_up_to)?;
    largest.seating = claim.seating.clone();
    let fields = json!({
        "claim": claim.statement,
        "source": claim.source,
        "claimed_from": claim.from,
        "checked_up_to": verdict.checked_up_to,
        "holds": verdict.holds,
        "holds_from": verdict.holds_from,
        "counterexample": verdict.counterexample.as_ref().map(ToString::to_string),
    });
    Ok(answer(&largest, fields))
}
