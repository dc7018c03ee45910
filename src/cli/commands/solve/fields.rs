//! Which fields a solution has, and which of them say something about a game.

use zeckon::{Request, Series, Variant};

use crate::cli::output::offering::Offering;
use crate::cli::text::words::has_two_seats;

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
    offering = offering.with(&[TERMINAL_POSITIONS, "devices"]);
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
