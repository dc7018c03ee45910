//! Plays a game in each thread, in short dispatches that save their state.

use std::ops::Range;

use super::generator::{GENERATOR_WORDS, first_state};
use super::playout::{Heartbeat, MAX_DRAWS, Playout, too_long};
use super::shader::{self, FIRST_COUNT_ROW, FIRST_GENERATOR_ROW, LENGTH_ROW, SimulateArgs, TURNS_ROW};
use crate::error::Result;
use crate::game::Rules;
use crate::gpu::{Access, Batch, Buffer, Gpu, Pipeline};

/// The most games in one heat.
pub const MAX_HEAT: u64 = 1 << 20;
/// Moves tested in one dispatch, over all threads: a fraction of a second on a small GPU.
const DISPATCH_WORK: usize = 1 << 32;
/// Fewer games than this take no less time, since they do not fill a GPU.
const MIN_BUSY_GAMES: usize = 4096;

/// The words that one game takes on the device.
pub fn game_words(rules: &Rules) -> usize {
    FIRST_COUNT_ROW + rules.terms.len()
}

/// A GPU that is ready to play heats.
pub struct GpuPlayer<'a> {
    playout: &'a Playout<'a>,
    gpu: Gpu,
    batch: Batch,
    pipeline: Pipeline,
    heat_size: u64,
    /// The matrix of the games of one heat, row by row.
    states: Buffer,
}

impl<'a> GpuPlayer<'a> {
    /// Its heats have no more games than all `samples`, and than fit one buffer and half of the device's budget.
    pub fn new(gpu: &Gpu, playout: &'a Playout, samples: u64) -> Result<Self> {
        let game_words = game_words(playout.rules);
        let budget_words = gpu.limits.memory as usize / size_of::<u32>();
        let fitting_games = gpu.binding_words().min(budget_words / 2) / game_words;
        let heat_size = (fitting_games as u64).clamp(1, MAX_HEAT).min(samples);
        Ok(Self {
            playout,
            gpu: gpu.clone(),
            batch: Batch::new(gpu)?,
            pipeline: gpu.pipeline("simulate", &[&shader::source(playout)], &[Access::Write])?,
            heat_size,
            states: gpu.buffer(heat_size as usize * game_words)?,
        })
    }

    /// The games that are played at once.
    pub fn heat_size(&self) -> u64 {
        self.heat_size
    }

    /// The lengths of the games with these `numbers`, which are at most one heat.
    pub fn play(&mut self, numbers: Range<u64>, heartbeat: &Heartbeat) -> Result<Vec<u32>> {
        let games = (numbers.end - numbers.start) as usize;
        self.set_up(numbers)?;
        let args = [SimulateArgs { draws: self.draws_per_dispatch(games), zero: 0 }];
        for _ in 0..MAX_DRAWS / u64::from(args[0].draws) {
            heartbeat()?;
            self.batch.dispatch(&self.pipeline, games, bytemuck::cast_slice(&args), &[&self.states])?;
            let [games_over, _] = self.batch.finish()?;
            if games_over == games as u64 {
                self.check_edge(games)?;
                let mut lengths = vec![0; games];
                self.gpu.read(&self.states, LENGTH_ROW * games, &mut lengths)?;
                return Ok(lengths);
            }
        }
        Err(too_long())
    }

    /// Fails if one of the `games` has put a piece on the edge, where it has then stayed.
    fn check_edge(&self, games: usize) -> Result<()> {
        let rules = self.playout.rules;
        let mut counts = vec![0; rules.edge_terms() * games];
        self.gpu.read(&self.states, FIRST_COUNT_ROW * games, &mut counts)?;
        let on_edge: Vec<u32> = counts.chunks(games).map(|row| row.iter().any(|&count| count > 0).into()).collect();
        rules.check_edge(&on_edge)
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

    fn draws_per_dispatch(&self, games: usize) -> u32 {
        let work_per_draw = games.max(MIN_BUSY_GAMES) * self.playout.moves.len().max(1);
        (DISPATCH_WORK / work_per_draw).clamp(1, self.gpu.limits.iterations as usize) as u32
    }
}
