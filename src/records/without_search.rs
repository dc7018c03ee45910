//! The records that take no search.

use serde_json::{Value, json};

use super::common::{Record, answer, extended};
use crate::api::{Estimate, Request, VERSION};
use crate::error::Result;
use crate::game::{MoveInPlay, Position};
use crate::gpu::AdapterInfo;

/// A size below this, which is under 2^53, is written as an integer.
const EXACT_BYTES: f64 = 9e15;

/// That of `estimate`, for so many `ranks`.
pub fn estimate(request: &Request, ranks: usize, estimate: &Estimate) -> Result<Record> {
    let count = estimate.count.as_ref();
    let fields = json!({
        "decomposition": request.game.decomposition(request.start.total())?.to_string(),
        "positions": count.map(|count| &count.positions),
        "moves": count.map(|count| &count.moves),
        "ranks": ranks,
        "sweep_bytes": size_field(estimate.sweep_bytes),
        "sweep_gpu_bytes": size_field(estimate.sweep_gpu_bytes),
        "graph_bytes": size_field(estimate.graph_bytes),
        "graph_gpu_bytes": size_field(estimate.graph_gpu_bytes),
        "reference_bytes": size_field(estimate.reference_bytes),
        "exact_bytes": size_field(estimate.exact_bytes),
        "float_bytes": size_field(estimate.float_bytes),
        "moments_bytes": size_field(estimate.moments_bytes),
        "simulate_gpu_bytes": size_field(estimate.simulate_gpu_bytes),
        "rank_bytes": size_field(estimate.rank_bytes),
        "rank_traffic_bytes": size_field(estimate.rank_traffic_bytes),
        "sweep_obstacle": estimate.sweep_obstacle,
        "ordered_bytes": size_field(estimate.ordered_bytes),
    });
    Ok(answer(request, fields))
}

fn size_field(bytes: Option<f64>) -> Value {
    match bytes {
        Some(bytes) if bytes < EXACT_BYTES => json!(bytes.ceil() as u64),
        _ => json!(bytes),
    }
}

/// Those of `rules`: one for each move that is in play.
pub fn moves_in_play(request: &Request) -> Result<Vec<Record>> {
    let names: Vec<String> = request.terms()?.into_iter().map(Position::term_name).collect();
    let terms = names.join(" ");
    let record_of = |rule: &MoveInPlay| {
        let fields = json!({
            "terms": terms,
            "move": rule.played.to_string(),
            "kind": rule.is_split.map(|is_split| if is_split { "split" } else { "combine" }),
            "last_resort": rule.is_last_resort,
        });
        answer(request, fields)
    };
    Ok(request.game.moves_in_play(request.start.total())?.iter().map(record_of).collect())
}

/// One of those of `devices`.
pub fn adapter(adapter: &AdapterInfo) -> Record {
    let fields = json!({
        "version": VERSION,
        "index": adapter.index,
        "adapter": adapter.name,
        "backend": adapter.backend,
        "driver": adapter.driver,
        "software": adapter.software,
        "binding_bytes": adapter.binding,
        "memory_bytes": adapter.memory,
        "free_bytes": adapter.free_memory,
    });
    extended(Record::new(), fields)
}
