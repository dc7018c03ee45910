//! The record of a solution.

use serde_json::{Value, json};
use zeckon::{Request, Result, Series, Solution, Stats, Variant};

use crate::cli::output::offering::Offering;
use crate::cli::record::{Record, answer, winner_field};
use crate::cli::text::words::{has_two_seats, side_name};

const TERMINAL_POSITIONS: &str = "terminal_positions";

/// What `--stats` adds.
#[derive(Clone, Copy, PartialEq)]
pub enum Statistic {
    Shortest,
    Longest,
    Grundy,
    BestPlayLength,
}

impl Statistic {
    /// In the order of their fields.
    const ALL: [Self; 4] = [Self::Shortest, Self::Longest, Self::Grundy, Self::BestPlayLength];

    /// The name of its field.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shortest => "shortest",
            Self::Longest => "longest",
            Self::Grundy => "grundy",
            Self::BestPlayLength => "best_play_length",
        }
    }

    fn value_in(self, stats: &Stats) -> Option<u64> {
        match self {
            Self::Shortest => Some(stats.shortest),
            Self::Longest => Some(stats.longest),
            Self::Grundy => stats.grundy,
            Self::BestPlayLength => stats.best_play_length,
        }
    }

    /// Those that have a meaning in the game of `request`. The others are null.
    pub fn known_for(request: &Request) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|statistic| match statistic {
            Self::Shortest | Self::Longest => true,
            Self::Grundy => !request.game.is_misere(),
            Self::BestPlayLength => has_two_seats(&request.seating),
        })
    }
}

/// The fields that count something, of those that say something about `request`.
pub fn count_fields(request: &Request) -> Vec<&'static str> {
    let mut names = vec!["positions", "moves"];
    if has_two_seats(&request.seating) {
        names.push("losing_positions");
    }
    // A (c,k) game has one end, unless it has a black hole.
    if request.game.parameters().is_none() || matches!(request.game.variant(), Variant::BlackHole(_)) {
        names.push(TERMINAL_POSITIONS);
    }
    if request.stats {
        names.extend(Statistic::known_for(request).map(Statistic::name));
    }
    names
}

/// Those that some seating of `series` gives a value. Two seats give the most.
pub fn count_fields_of_any(series: &Series) -> Vec<&'static str> {
    let mut request = series.request.clone();
    if let Some(seating) = series.seatings.iter().find(|seating| has_two_seats(seating)) {
        request.seating = seating.clone();
    }
    count_fields(&request)
}

pub fn offering(series: &Series) -> Offering {
    let request = &series.request;
    let mut offering = Offering::about(request)
        .with(&["winner", "winner_name", "decomposition", "positions", "moves", "losing_positions"])
        .with(&["engine", "device", "seconds"]);
    if request.stats {
        offering = offering.with(&Statistic::ALL.map(Statistic::name));
    }
    if request.double_check {
        offering = offering.with(&["checked_by", "threads", "unchecked"]);
    } else {
        offering = offering.with(&["threads"]);
    }
    offering = offering.with(&[TERMINAL_POSITIONS]);
    let counts = count_fields_of_any(series);
    if series.seatings.len() > 1 {
        offering = offering.showing(&["seats", "n", "winner_name"]);
        return if request.stats { offering.showing(&counts) } else { offering };
    }
    let mut integers = vec!["winner"];
    integers.extend(&counts);
    if !counts.contains(&TERMINAL_POSITIONS) {
        integers.push(TERMINAL_POSITIONS);
    }
    offering.showing(&["n", "winner_name"]).showing(&counts).with_b_file_of(&integers)
}

pub fn solution_record(request: &Request, solution: &Solution) -> Result<Record> {
    let fields = json!({
        "version": solution.version,
        "winner": winner_field(solution.winner),
        "winner_name": side_name(&request.seating, solution.winner),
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
        for statistic in Statistic::ALL {
            record.insert(statistic.name().into(), json!(statistic.value_in(stats)));
        }
    }
    if let Some(route) = &solution.checked_by {
        record.insert("checked_by".into(), json!(route));
    }
    record.insert("threads".into(), json!(solution.threads));
    if solution.checked_by.is_some() {
        let names = &solution.unchecked;
        record.insert("unchecked".into(), if names.is_empty() { Value::Null } else { json!(names.join(", ")) });
    }
    record.insert(TERMINAL_POSITIONS.into(), json!(solution.terminal_positions.map(|count| count.to_string())));
    Ok(record)
}
