//! What a table is a table of.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::refuse;
use crate::game::census::Census;
use crate::game::{Contest, Game, Position, Rules, Seating};

const RANKED_BLOCK: usize = 1 << 20;
const KEYED_BLOCK: usize = 1 << 13;

pub struct Header {
    pub game: Game,
    pub start: Position,
    pub seating: Seating,
    pub rules: Rules,
    pub contests: Vec<Contest>,
    /// Whether blocks hold the counts of their positions.
    pub keyed: bool,
    pub positions: u64,
    pub block_positions: usize,
}

/// The JSON form. Terms, moves and planes follow from the rest; they are there for other people's readers.
#[derive(Serialize, Deserialize, PartialEq)]
struct Stored {
    game: String,
    rules: Option<String>,
    variant: String,
    misere: bool,
    seats: String,
    start: String,
    n: u64,
    terms: Vec<u64>,
    /// What each takes and gives.
    moves: Vec<[Vec<u32>; 2]>,
    /// The side and period of each.
    contests: Vec<[usize; 2]>,
    keyed: bool,
    positions: u64,
    block_positions: usize,
}

impl Header {
    pub fn new(game: &Game, start: &Position, seating: &Seating, rules: &Rules, positions: u64) -> Self {
        Self {
            game: game.clone(),
            start: start.clone(),
            seating: seating.clone(),
            rules: rules.clone(),
            contests: seating.contests(),
            keyed: !rules.complete,
            positions,
            block_positions: if rules.complete { RANKED_BLOCK } else { KEYED_BLOCK },
        }
    }

    pub fn planes(&self) -> usize {
        self.contests.iter().map(|contest| contest.period).sum()
    }

    /// Each contest with its first plane.
    pub fn first_planes(&self) -> impl Iterator<Item = (&Contest, usize)> {
        self.contests.iter().scan(0, |next, contest| Some((contest, std::mem::replace(next, *next + contest.period))))
    }

    /// The words of one position's key.
    pub fn key_words(&self) -> usize {
        if self.keyed { self.rules.terms.len() } else { 0 }
    }

    pub fn blocks(&self) -> u64 {
        self.positions.div_ceil(self.block_positions as u64)
    }

    /// The first position of a block, and how many it has.
    pub fn span(&self, block: usize) -> (u64, usize) {
        let first = block as u64 * self.block_positions as u64;
        (first, (self.positions - first).min(self.block_positions as u64) as usize)
    }

    fn stored(&self) -> Stored {
        Stored {
            game: self.game.to_string(),
            rules: self.game.rule_text().map(str::to_owned),
            variant: self.game.variant().to_string(),
            misere: self.game.is_misere(),
            seats: self.seating.to_string(),
            start: self.start.to_string(),
            n: self.rules.n,
            terms: self.rules.terms.clone(),
            moves: self.rules.moves.iter().map(|m| [m.take.clone(), m.give.clone()]).collect(),
            contests: self.contests.iter().map(|contest| [contest.side.number().into(), contest.period]).collect(),
            keyed: self.keyed,
            positions: self.positions,
            block_positions: self.block_positions,
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(&self.stored()).expect("plain data has a JSON form")
    }

    /// Reads a header, believing none of its sizes.
    pub fn decode(json: &[u8]) -> Result<Self> {
        let stored: Stored = match serde_json::from_slice(json) {
            Ok(stored) => stored,
            Err(error) => refuse!("{error}"),
        };
        let game = stored.rules.as_deref().map_or_else(|| stored.game.parse(), Game::from_rules)?;
        let game = game.with_variant(stored.variant.parse()?).with_misere(stored.misere);
        let start = game.position(&stored.start)?;
        let header = Self::new(&game, &start, &stored.seats.parse()?, &Rules::new(&game, &start)?, stored.positions);
        let header = Self { keyed: stored.keyed, block_positions: stored.block_positions, ..header };
        if header.stored() != stored {
            refuse!("its terms, moves or contests are not those of its game");
        }
        let block_limit = if header.keyed { KEYED_BLOCK } else { RANKED_BLOCK };
        if header.positions == 0 || !(64..=block_limit).contains(&header.block_positions) {
            refuse!("it claims {} positions in blocks of {}", header.positions, header.block_positions);
        }
        if !(header.keyed
            || header.rules.complete && Census::of(&header.rules)?.positions == u128::from(header.positions))
        {
            refuse!("it claims {} positions, which is not the number that its game has", header.positions);
        }
        Ok(header)
    }
}
