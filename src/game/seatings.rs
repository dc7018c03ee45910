//! Several seatings as people type them.

use super::seating::Seating;
use crate::error::{Result, refuse};
use crate::text::rising_range;

const MOST_SEATINGS: usize = 10_000;
const MAX_ALL_SEATS: u64 = 12;

impl Seating {
    /// Reads a list such as `AABB,ABAB`. In it `all:6:3` stands for every seating of 6 seats in 3 teams, `all:6` for
    /// those in 2, and `all:3..6` for those of 3 to 6 seats.
    pub fn parse_teams(text: &str) -> Result<Vec<Self>> {
        let mut seatings = Vec::new();
        for part in text.split(',') {
            match part.split_once(':') {
                Some((word, shape)) if word.trim().eq_ignore_ascii_case("all") => add_all(shape, &mut seatings)?,
                _ => seatings.push(part.parse()?),
            }
            check_number(&seatings)?;
        }
        Ok(seatings)
    }

    /// Reads numbers of players who are each alone, such as `3`, `3,5` or `3..6`.
    pub fn parse_players(text: &str) -> Result<Vec<Self>> {
        let mut seatings = Vec::new();
        for part in text.split(',') {
            let Some(counts) = rising_range(part) else {
                refuse!("'{text}' is not a number of players; write such as 3 or 3..6");
            };
            for count in counts {
                seatings.push(Self::players(count as usize)?);
            }
            check_number(&seatings)?;
        }
        Ok(seatings)
    }
}

/// `shape` is `P` or `P:T`, where P may be a range.
fn add_all(shape: &str, seatings: &mut Vec<Seating>) -> Result<()> {
    let (seats, teams) = shape.split_once(':').unwrap_or((shape, "2"));
    let Some(seat_counts) = rising_range(seats).filter(|range| *range.start() >= 2 && *range.end() <= MAX_ALL_SEATS)
    else {
        refuse!("`teams = all:P` takes 2 to {MAX_ALL_SEATS} seats, not '{seats}'");
    };
    let Ok(teams) = teams.trim().parse() else {
        refuse!("'{teams}' is not a number of teams; write such as `teams = all:6:3`");
    };
    for seats in seat_counts {
        seatings.extend(Seating::all(seats as usize, teams)?.take(MOST_SEATINGS + 1));
        check_number(seatings)?;
    }
    Ok(())
}

fn check_number(seatings: &[Seating]) -> Result<()> {
    if seatings.len() > MOST_SEATINGS {
        refuse!("these are more than {MOST_SEATINGS} seatings, which is the limit; ask for fewer");
    }
    Ok(())
}
