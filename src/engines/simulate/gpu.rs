//! Plays a game in each thread, in short dispatches that save their state. The CPU plays some of the games again.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::cpu::{self, LANES};
use super::playout::{GENERATOR_WORDS, Heartbeat, MAX_DRAWS, NO_PICK, Playout, first_state, too_long};
use super::strategy::{NO_FLIP, SPLIT};
use super::turn_code;
use crate::error::Result;
use crate::game::Rules;
use crate::gpu::{Access, Batch, Buffer, Dispatch, Gpu, Pipeline, WIDE, constant, constant_array};

/// The most games in one batch.
pub const MAX_GAMES_PER_BATCH: u64 = 1 << 20;
/// Fewer games than this take no less time, since they do not fill a GPU.
const MIN_BUSY_GAMES: usize = 4096;
/// The CPU replays one in so many games of a batch, and besides those, games of about so many moves in all.
const GAMES_PER_REPLAY: usize = 512;
const REPLAYED_MOVES: u64 = 1 << 20;
/// A game lasts about n moves. One that has had so many times as many draws may be one that the GPU cannot end.
const PATIENCE: u64 = 16;

const SIMULATE: &str = include_str!("../../../shaders/simulate.wgsl");

// Between dispatches the games are kept as a matrix with a column for each, so that neighbouring threads read
// neighbouring words. These are its rows.
const TURNS_ROW: usize = 0;
const LENGTH_ROW: usize = 1;
/// 1 once the game is over.
const OVER_ROW: usize = 2;
const FIRST_GENERATOR_ROW: usize = 3;
const FIRST_COUNT_ROW: usize = FIRST_GENERATOR_ROW + GENERATOR_WORDS;

/// The words that one game takes on the device.
pub fn game_words(rules: &Rules) -> usize {
    FIRST_COUNT_ROW + rules.terms.len()
}

/// A GPU that is ready to play batches.
pub struct GpuPlayer<'a> {
    playout: &'a Playout<'a>,
    gpu: Gpu,
    batch: Batch,
    pipeline: Pipeline,
    /// The games that are played at once.
    pub games_per_batch: u64,
    /// The matrix of the games of one batch, row by row.
    states: Buffer,
}

impl<'a> GpuPlayer<'a> {
    /// A player whose batches have no more games than all `samples`, and than fit one buffer and half of the device's
    /// budget.
    pub fn new(gpu: &Gpu, playout: &'a Playout, samples: u64) -> Result<Self> {
        let game_words = game_words(playout.rules);
        let budget_words = gpu.limits.memory as usize / size_of::<u32>();
        let fitting_games = gpu.binding_words().min(budget_words / 2) / game_words;
        let games_per_batch = (fitting_games as u64).clamp(1, MAX_GAMES_PER_BATCH).min(samples);
        Ok(Self {
            playout,
            gpu: gpu.clone(),
            batch: gpu.batch()?,
            pipeline: gpu.pipeline("simulate", &[&source(playout)], &[Access::Write])?,
            games_per_batch,
            states: gpu.buffer(games_per_batch as usize * game_words)?,
        })
    }

    /// The lengths of the games with these `numbers`, which are at most one batch.
    pub fn play(&mut self, numbers: Range<u64>, heartbeat: &Heartbeat) -> Result<Vec<u32>> {
        let games = (numbers.end - numbers.start) as usize;
        self.set_up(numbers.clone())?;
        let mut draws = 0;
        let mut patience = PATIENCE * self.playout.rules.n;
        loop {
            heartbeat()?;
            draws += self.dispatch(games)?;
            let [games_over, _] = self.batch.finish()?;
            if games_over == games as u64 {
                break;
            }
            if draws >= patience {
                patience = 2 * self.draws_of_unfinished(numbers.clone(), draws, heartbeat)?;
            }
            if draws + u64::from(self.gpu.limits.iterations) > MAX_DRAWS {
                return Err(too_long());
            }
        }
        let lengths = self.row(LENGTH_ROW, games)?;
        self.replay(numbers.start, &lengths, heartbeat)?;
        self.check_edge(numbers.start, games, heartbeat)?;
        Ok(lengths)
    }

    /// Records a dispatch that fills a submission, and returns the draws that each game may make in it.
    fn dispatch(&mut self, games: usize) -> Result<u64> {
        let work_per_draw = (games.max(MIN_BUSY_GAMES) * self.playout.moves.len().max(1)) as u64;
        // Draws after the end of a game take no time, and would make the device look faster than it is.
        let most_draws = u64::from(self.gpu.limits.iterations).min(self.playout.rules.n / 2 + 1);
        let draws = (self.batch.submission_work() / work_per_draw).clamp(1, most_draws);
        self.batch.dispatch(Dispatch {
            pipeline: &self.pipeline,
            threads: games,
            work: draws * work_per_draw,
            args: &SimulateArgs { draws: draws as u32, zero: 0 },
            buffers: &[&self.states],
        })?;
        Ok(draws)
    }

    fn row(&self, row: usize, games: usize) -> Result<Vec<u32>> {
        let mut words = vec![0; games];
        self.gpu.read(&self.states, row * games, &mut words)?;
        Ok(words)
    }

    /// The draws that the CPU needs for a game that is still on after `draws`. Fails unless that is more.
    fn draws_of_unfinished(&self, numbers: Range<u64>, draws: u64, heartbeat: &Heartbeat) -> Result<u64> {
        let is_over = self.row(OVER_ROW, (numbers.end - numbers.start) as usize)?;
        if let Some((game, _)) = numbers.zip(is_over).find(|&(_, is_over)| is_over == 0) {
            let needed = cpu::play_vector(self.playout, game, heartbeat)?.draws;
            if needed > draws {
                return Ok(needed);
            }
        }
        Err(self.gpu.failed("it went on with a game that was over"))
    }

    /// Fails unless a sample of the games from `first_game` on has these `lengths` on the CPU too. It has the shortest
    /// and the longest, since a game that went wrong is likely to be one of them.
    fn replay(&self, first_game: u64, lengths: &[u32], heartbeat: &Heartbeat) -> Result<()> {
        let vectors: Vec<&[u32]> = lengths.chunks(LANES).collect();
        let games = lengths.len() / GAMES_PER_REPLAY + (REPLAYED_MOVES / self.playout.rules.n.max(1)) as usize;
        let mut chosen = fastrand::Rng::with_seed(first_game).choose_multiple(0..vectors.len(), games / LANES);
        chosen.extend((0..vectors.len()).min_by_key(|&vector| vectors[vector].iter().min()));
        chosen.extend((0..vectors.len()).max_by_key(|&vector| vectors[vector].iter().max()));
        chosen.sort_unstable();
        chosen.dedup();
        let Self { playout, gpu, .. } = self;
        chosen.into_par_iter().try_for_each(|vector| {
            let replayed = cpu::play_vector(playout, first_game + (vector * LANES) as u64, heartbeat)?;
            if !replayed.lengths.starts_with(vectors[vector]) {
                return Err(gpu.failed("the CPU got other lengths for a sample of its games"));
            }
            Ok(())
        })
    }

    /// Fails if one of the `games` has put a piece on the edge, where it has then stayed.
    fn check_edge(&self, first_game: u64, games: usize, heartbeat: &Heartbeat) -> Result<()> {
        let rules = self.playout.rules;
        let mut counts = vec![0; rules.edge_terms() * games];
        self.gpu.read(&self.states, FIRST_COUNT_ROW * games, &mut counts)?;
        let Some(index) = counts.iter().position(|&count| count > 0) else { return Ok(()) };
        // If that is true, the CPU words the refusal.
        cpu::play_vector(self.playout, first_game + (index % games) as u64, heartbeat)?;
        Err(self.gpu.failed("it put a piece where the CPU puts none"))
    }

    /// Puts the games with these `numbers` at their start.
    fn set_up(&self, numbers: Range<u64>) -> Result<()> {
        let generators: Vec<_> = numbers.map(|game| first_state(self.playout.seed, game)).collect();
        let games = generators.len();
        let write_row = |row: usize, words: Vec<u32>| self.gpu.write(&self.states, row * games, &words);

        write_row(TURNS_ROW, vec![0; games])?;
        write_row(LENGTH_ROW, vec![0; games])?;
        for word in 0..GENERATOR_WORDS {
            write_row(FIRST_GENERATOR_ROW + word, generators.iter().map(|state| state[word]).collect())?;
        }
        for (term, &count) in self.playout.rules.start.iter().enumerate() {
            write_row(FIRST_COUNT_ROW + term, vec![count; games])?;
        }
        Ok(())
    }
}

/// The parameters of one dispatch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SimulateArgs {
    /// The most draws that a game makes in it.
    pub draws: u32,
    /// A 0 that the shader's compiler cannot see.
    pub zero: u32,
}

/// The whole shader for `playout`.
pub fn source(playout: &Playout) -> String {
    let flips = playout.flips.clone().unwrap_or(vec![NO_FLIP]);
    [
        constant("TURNS_ROW", TURNS_ROW),
        constant("LENGTH_ROW", LENGTH_ROW),
        constant("OVER_ROW", OVER_ROW),
        constant("FIRST_GENERATOR_ROW", FIRST_GENERATOR_ROW),
        constant("NO_PICK", NO_PICK),
        constant("NO_FLIP", NO_FLIP),
        constant("SPLIT", SPLIT),
        constant("FLIPS", flips.len()),
        constant_array("flips", "u32", flips.iter().map(|flip| format!("{flip}u"))),
        counts(playout.rules.terms.len()),
        turn_code::turn(playout),
        WIDE.to_owned(),
        SIMULATE.to_owned(),
    ]
    .concat()
}

/// The count of each term, and the functions that load and store them. They are no array, since a compiler may keep in
/// memory one that a loop indexes.
fn counts(terms: usize) -> String {
    let mut variables = String::new();
    let mut loads = String::new();
    let mut stores = String::new();
    for term in 0..terms {
        let state = format!("states[state_index({}u, game)]", FIRST_COUNT_ROW + term);
        variables += &format!("var<private> count_{term}: u32;\n");
        loads += &format!("count_{term} = {state};\n");
        stores += &format!("{state} = count_{term};\n");
    }
    format!("{variables}fn load_counts(game: u32) {{\n{loads}}}\nfn store_counts(game: u32) {{\n{stores}}}\n")
}
