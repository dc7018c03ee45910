//! Two studies of what a winning strategy must look like, from the list of all losing positions.
//!
//! `cargo run --release --example leads -- tribonacci 200`

mod colouring;
mod losing;
mod piles;

use colouring::Replies;
use losing::{LARGEST_N, LosingPositions};
use zeckon::{Error, Game, Result};

fn report(game: &Game, n: u64) -> Result<String> {
    let solved = LosingPositions::find(game, n)?;
    if solved.moves.len() < 2 {
        return Err(Error::Request("this game is too small to have a choice of replies".into()));
    }
    let weights = colouring::weights(&solved);
    let [restoring, other] = colouring::count_replies(&solved, &weights).map(Replies::percent);
    let mut text = format!("The terms weigh {weights:?}.\n");
    text += &format!("Of the replies that restore the colour, {restoring:.0}% win; of the others, {other:.0}%.\n");
    if let Some(pile) = piles::forced_pile(&solved) {
        text += &format!("Player 1 can force a pile of {pile}.\n");
    }
    Ok(text)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [game, n] = &arguments[..]
        && let Ok(n @ 10..=LARGEST_N) = n.parse()
    {
        print!("{}", report(&game.parse()?, n)?);
        return Ok(());
    }
    Err(Error::Request(format!("give a game and an n from 10 to {LARGEST_N}, such as: fibonacci 100")))
}

#[test]
fn the_fibonacci_game_at_n_100() {
    let expected = "The terms weigh [0, 1, 0, 2, 1, 1, 1, 0, 0, 1].\n\
                    Of the replies that restore the colour, 47% win; of the others, 16%.\n\
                    Player 1 can force a pile of 26.\n";
    assert_eq!(report(&Game::fibonacci(), 100).unwrap(), expected);
}
