//! Games, starts and sides in words.

use zeckon::text::harmless;
use zeckon::{Counted, Device, Game, Request, Seating, Variant};

use super::text::joined;

/// How `lengths --measure random` and `simulate` weigh games.
pub const RANDOM_PLAY: &str = "random play, each legal move equally likely";

/// For the caption of a table that has layers.
pub const LAYER_IN_WORDS: &str =
    "(The layer is how far the total weight of the pieces, which every move lowers, has fallen since the start.)";

/// `Fibonacci game, reversed, seats AAB`.
pub fn describe(game: &Game, seating: &Seating) -> String {
    let is_played_on = |named: Game| named.with_variant(game.variant()).with_misere(game.is_misere()) == *game;
    let mut words = match game.parameters() {
        Some((1, 1)) => "Fibonacci game".into(),
        Some((1, 2)) => "Tribonacci game".into(),
        Some(_) => format!("({game})-nacci game"),
        None if game.rule_text().is_some() => format!("Rules \"{}\"", harmless(&game.to_string())),
        None if is_played_on(Game::nonconstant()) => "Non-constant game".into(),
        None if is_played_on(Game::quilt()) => "Fibonacci Quilt game".into(),
        None if is_played_on(Game::bergman()) => "Bergman game".into(),
        None => format!("Game of the {}", game.to_string().replace(':', " ")),
    };
    if game.variant() != Variant::Standard {
        words += &format!(", {}", game.variant());
    }
    if game.is_misere() {
        words += ", misère";
    }
    if *seating != Seating::default() {
        words += &format!(", seats {seating}");
    }
    words
}

/// The game with its start.
pub fn title(request: &Request) -> String {
    let n = request.start.total();
    let mut words = format!("{}, n = {n}", describe(&request.game, &request.seating));
    if request.game.start(n).is_ok_and(|usual| usual != request.start) {
        words += &format!(", from {}", request.start);
    }
    if request.to_move != 1 {
        words += &format!(", seat {} to move", request.to_move);
    }
    words
}

/// What a length is a number of, in the plural.
pub fn counted_unit(counted: &Counted) -> String {
    match counted {
        Counted::Only(only) => format!("moves {only}"),
        kind => kind.to_string(),
    }
}

/// `lengths of games`, with what they count unless that is all moves.
pub fn lengths_in(counted: &Counted) -> String {
    match counted {
        Counted::Moves => "lengths of games".into(),
        other => format!("lengths of games in {}", counted_unit(other)),
    }
}

/// `4 + 2`.
pub fn team_sizes(seating: &Seating) -> String {
    joined(seating.team_sizes(), " + ")
}

/// The same seatings, with those together whose teams have the same sizes: fewer seats first, and then larger teams.
pub fn grouped_by_sizes(mut seatings: Vec<Seating>) -> Vec<Seating> {
    seatings.sort_by_key(|seating| (seating.seats().len(), std::cmp::Reverse(seating.team_sizes())));
    seatings
}

pub fn has_two_sides(seating: &Seating) -> bool {
    seating.team_sizes().len() == 2
}

/// A Grundy value belongs to the position, and says who wins only between two players.
pub fn grundy_label(seating: &Seating) -> &'static str {
    if seating.is_two_players() { "Grundy value" } else { "Grundy value (two-player game)" }
}

/// The ending of a noun for `count` things.
pub fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// The device that `finished` a job, and those of `all` that had another part in it.
pub fn devices(finished: Device, all: Option<&[Device]>) -> String {
    let Some(all) = all else { return format!("{finished}, with a checkpoint from an unknown device") };
    let others: Vec<String> = all.iter().filter(|&&device| device != finished).map(Device::to_string).collect();
    if others.is_empty() { finished.to_string() } else { format!("{finished}, with {}", others.join(", ")) }
}
