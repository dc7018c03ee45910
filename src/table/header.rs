//! What a table is a table of, and how it is cut into blocks and planes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, refuse};
use crate::game::{Contest, Game, GameSize, Position, Rules, Seating};

/// The positions in a block: 128 KiB a plane, or 32 KiB for each term of the keys.
const RANKED_BLOCK: usize = 1 << 20;
const KEYED_BLOCK: usize = 1 << 13;
/// A block has at least a word of positions, so the bits of one word lie in at most two blocks.
const SMALLEST_BLOCK: usize = 64;

/// A game, a start and a seating, with the rules that follow from them.
#[derive(Clone)]
pub struct GameSetup {
    pub game: Game,
    pub start: Position,
    pub seating: Seating,
    pub rules: Rules,
}

/// A contest, whose bit G(t) is in plane `first + t`.
pub struct ContestPlanes {
    pub contest: Contest,
    pub first: usize,
}

pub struct Header {
    pub setup: GameSetup,
    pub contests: Vec<ContestPlanes>,
    /// Whether blocks hold the counts of their positions.
    pub is_keyed: bool,
    pub positions: u64,
    pub block_positions: usize,
}

/// The JSON form. Terms, moves and contests follow from the rest; they are there for other people's readers.
#[derive(Serialize, Deserialize, PartialEq)]
struct StoredHeader {
    game: String,
    rules: Option<String>,
    variant: String,
    misere: bool,
    seats: String,
    start: String,
    n: u64,
    /// In the Bergman game, the exponents.
    terms: Vec<i64>,
    /// What each takes and gives.
    moves: Vec<[Vec<u32>; 2]>,
    /// The indices of those that are last resorts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    last_resorts: Vec<usize>,
    /// The side and period of each.
    contests: Vec<[usize; 2]>,
    keyed: bool,
    positions: u64,
    block_positions: usize,
}

impl StoredHeader {
    fn setup(&self) -> Result<GameSetup> {
        let game = Game::stored(&self.game, self.rules.as_deref(), &self.variant, self.misere)?;
        let start = game.position(&self.start)?;
        let seating = self.seats.parse()?;
        let rules = Rules::new(&game, &start)?;
        Ok(GameSetup { game, start, seating, rules })
    }
}

fn largest_block(is_keyed: bool) -> usize {
    if is_keyed { KEYED_BLOCK } else { RANKED_BLOCK }
}

impl Header {
    pub fn new(setup: &GameSetup, positions: u64) -> Self {
        let mut contests = Vec::new();
        let mut first = 0;
        for contest in setup.seating.contests() {
            let period = contest.period;
            contests.push(ContestPlanes { contest, first });
            first += period;
        }
        let is_keyed = !setup.rules.is_complete();
        Self { setup: setup.clone(), contests, is_keyed, positions, block_positions: largest_block(is_keyed) }
    }

    pub fn rules(&self) -> &Rules {
        &self.setup.rules
    }

    pub fn planes(&self) -> usize {
        self.contests.iter().map(|planes| planes.contest.period).sum()
    }

    /// The words of one position's key.
    pub fn key_words(&self) -> usize {
        if self.is_keyed { self.rules().terms.len() } else { 0 }
    }

    pub fn blocks(&self) -> usize {
        self.positions.div_ceil(self.block_positions as u64) as usize
    }

    /// The numbers of a block's positions.
    pub fn positions_of(&self, block: usize) -> Range<u64> {
        let first = block as u64 * self.block_positions as u64;
        first..first + self.block_len(block) as u64
    }

    pub fn block_len(&self, block: usize) -> usize {
        let before = block as u64 * self.block_positions as u64;
        (self.positions - before).min(self.block_positions as u64) as usize
    }

    /// The bytes of the largest block, decompressed.
    pub fn block_bytes(&self) -> usize {
        let len = self.block_len(0);
        size_of::<u64>() * len.div_ceil(64) * self.planes() + size_of::<u32>() * len * self.key_words()
    }

    fn stored(&self) -> StoredHeader {
        let GameSetup { game, start, seating, rules } = &self.setup;
        let side_and_period = |planes: &ContestPlanes| [planes.contest.side.number().into(), planes.contest.period];
        StoredHeader {
            game: game.name(),
            rules: game.rule_text().map(str::to_owned),
            variant: game.variant().to_string(),
            misere: game.is_misere(),
            seats: seating.to_string(),
            start: start.to_string(),
            n: rules.n,
            terms: rules.terms.iter().map(|&term| Position::exponent_of(term).unwrap_or(term as i64)).collect(),
            moves: rules.moves.iter().map(|played| [played.take.clone(), played.give.clone()]).collect(),
            last_resorts: (0..rules.moves.len()).filter(|&played| rules.moves[played].is_last_resort).collect(),
            contests: self.contests.iter().map(side_and_period).collect(),
            keyed: self.is_keyed,
            positions: self.positions,
            block_positions: self.block_positions,
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(&self.stored()).expect("plain data has a JSON form")
    }

    /// Reads a header, believing none of its sizes.
    pub fn decode(json: &[u8]) -> Result<Self> {
        let stored: StoredHeader = serde_json::from_slice(json).map_err(|error| Error::Request(error.to_string()))?;
        let usual = Self::new(&stored.setup()?, stored.positions);
        let header = Self { is_keyed: stored.keyed, block_positions: stored.block_positions, ..usual };
        if header.stored() != stored {
            refuse!("its terms, moves or contests are not those of its game");
        }
        header.check_sizes()?;
        Ok(header)
    }

    fn check_sizes(&self) -> Result<()> {
        let Self { positions, block_positions, is_keyed, .. } = *self;
        if positions == 0 || !(SMALLEST_BLOCK..=largest_block(is_keyed)).contains(&block_positions) {
            refuse!("it claims {positions} positions in blocks of {block_positions}");
        }
        let rules = self.rules();
        if !is_keyed && (!rules.is_complete() || GameSize::of(rules)?.positions != u128::from(positions)) {
            refuse!("it claims {positions} positions, which is not the number that its game has");
        }
        Ok(())
    }
}
