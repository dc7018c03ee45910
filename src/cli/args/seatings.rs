//! Several seatings as people type them: `AABB,ABAB`, `all:6`, `all:6:3`, `all:3..6`, and `3..6` players.

use std::ops::RangeInclusive;

use zeckon::{Result, Seating};

use crate::cli::errors::refusal;

const MOST_SEATINGS: usize = 10_000;
const MAX_ALL_SEATS: u64 = 12;

/// The value of `--teams`.
pub fn of_teams(text: &str) -> Result<Vec<Seating>> {
    let mut seatings = Vec::new();
    for part in text.split(',') {
        match part.split_once(':') {
            Some((word, shape)) if word.trim().eq_ignore_ascii_case("all") => add_all(shape, &mut seatings)?,
            _ => seatings.push(part.parse()?),
        }
    }
    Ok(seatings)
}

/// `shape` is `P` or `P:T`, where P may be a range.
fn add_all(shape: &str, seatings: &mut Vec<Seating>) -> Result<()> {
    let (seats, teams) = shape.split_once(':').unwrap_or((shape, "2"));
    let Some(seat_counts) = rising_range(seats).filter(|range| *range.start() >= 2 && *range.end() <= MAX_ALL_SEATS)
    else {
        return refusal(format!("--teams all:P takes 2 to {MAX_ALL_SEATS} seats, not '{seats}'"));
    };
    let Ok(teams) = teams.trim().parse() else {
        return refusal(format!("'{teams}' is not a number of teams; write such as --teams all:6:3"));
    };
    for seats in seat_counts {
        seatings.extend(Seating::all(seats as usize, teams)?.take(MOST_SEATINGS + 1));
        if seatings.len() > MOST_SEATINGS {
            return refusal(format!("--teams names more than {MOST_SEATINGS} seatings; ask for fewer seats or teams"));
        }
    }
    Ok(())
}

/// The value of `--players`.
pub fn of_players(text: &str) -> Result<Vec<Seating>> {
    let mut seatings = Vec::new();
    for part in text.split(',') {
        let Some(counts) = rising_range(part) else {
            return refusal(format!("'{text}' is not a number of players; write such as 3 or 3..6"));
        };
        for count in counts {
            seatings.push(Seating::players(count as usize)?);
        }
    }
    Ok(seatings)
}

/// `1..8`, `1..=8` or one number.
pub fn rising_range(text: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let first = first.trim().parse().ok()?;
    let last = last.trim_start_matches('=').trim().parse().ok()?;
    if first <= last { Some(first..=last) } else { None }
}

/// The same seatings, with those together whose teams have the same sizes: fewer seats first, and then larger teams.
pub fn grouped_by_sizes(mut seatings: Vec<Seating>) -> Vec<Seating> {
    seatings.sort_by_key(|seating| (seating.seats().len(), std::cmp::Reverse(seating.team_sizes())));
    seatings
}
