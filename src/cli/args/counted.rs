//! The option that says which moves make up the length of a game.

use clap::Args;
use zeckon::{Counted, Game, Result};

#[derive(Args)]
pub struct CountArgs {
    /// What makes up the length of a game: moves, splits, combines, or one move such as '2+2->1+3'
    #[arg(long, value_name = "WHAT", default_value = "moves")]
    count: String,
}

impl CountArgs {
    pub fn counted(&self, game: &Game) -> Result<Counted> {
        Counted::parse(&self.count, game)
    }
}
