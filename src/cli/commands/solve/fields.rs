//! Which fields of a solution say something about a game.

use zeckon::{Request, Series, SolveQuery, Stats, Variant, records};

use crate::cli::output::schema::Schema;

const TERMINAL_POSITIONS: &str = "terminal_positions";

/// The fields that count something, of those that say something about `request`.
pub fn count_fields(request: &Request) -> Vec<String> {
    let mut names = Vec::from(["positions", "moves", "losing_positions", TERMINAL_POSITIONS].map(String::from));
    names.extend(records::fields(&request.stats.then(Stats::default)).into_iter().map(|(name, _)| name));
    names.retain(|name| match name.as_str() {
        "losing_positions" | "best_play_length" => request.seating.is_two_players(),
        // A (c,k) game has one end, unless it has a black hole.
        TERMINAL_POSITIONS => {
            request.game.parameters().is_none() || matches!(request.game.variant(), Variant::BlackHole(_))
        }
        "grundy" => !request.game.is_misere(),
        _ => true,
    });
    names
}

/// The [`count_fields`] that some seating of `series` gives a value. Two seats give the most.
pub fn count_fields_of_any(series: &Series) -> Vec<String> {
    let mut request = series.request.clone();
    if let Some(seating) = series.seatings.iter().find(|seating| seating.is_two_players()) {
        request.seating = seating.clone();
    }
    count_fields(&request)
}

pub fn schema(series: &Series) -> Schema {
    let schema = Schema::of(&SolveQuery, &series.request);
    let counts = count_fields_of_any(series);
    if series.seatings.len() > 1 {
        let schema = schema.showing(&["seats", "n", "winner_name"]);
        return if series.request.stats { schema.showing(&counts) } else { schema };
    }
    let mut integers = [&["winner".to_owned()], &counts[..]].concat();
    if !counts.iter().any(|name| name == TERMINAL_POSITIONS) {
        integers.push(TERMINAL_POSITIONS.into());
    }
    schema.showing(&["n", "winner_name"]).showing(&counts).with_b_file_of(&integers)
}
