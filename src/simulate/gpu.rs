//! Plays a game in each thread, in short dispatches that save their state.
//!
//! The move list is written out as straight-line code, so that the counts stay in registers and no thread branches.

use std::fmt::Write;
use std::ops::Range;

use super::{MAX_DRAWS, Playout, RANDOM, too_long};
use crate::Result;
use crate::gpu::{Access, Batch, Buffer, Gpu, Pipeline, WIDE, constant, constant_array};

const SIMULATE: &str = include_str!("../../shaders/simulate.wgsl");

pub const MAX_GAMES: usize = 1 << 20;
/// Moves tested in one dispatch, over all threads: a fraction of a second on a small GPU.
const DISPATCH_WORK: usize = 1 << 32;

pub struct Games<'a> {
    playout: &'a Playout<'a>,
    gpu: Gpu,
    batch: Batch,
    pipeline: Pipeline,
    capacity: usize,
    /// By word and then game: the length, the generator and the counts.
    states: Buffer,
}

pub fn state_words(rules: &crate::game::Rules) -> usize {
    5 + rules.terms.len()
}

/// `fn turn`, which plays the pick that `random` makes and returns the number of turns there were to pick from.
fn header(playout: &Playout) -> String {
    let (rules, fixed) = (playout.rules, !playout.flips.is_empty());
    let mut code = constant("TERMS", rules.terms.len())
        + &constant_array("flips", "u32", playout.flips.iter().map(|flip| format!("{flip}u")));
    code += "fn turn(random: u32) -> u32 {\n";
    for (m, play) in playout.plays.iter().enumerate() {
        let legal: Vec<String> =
            play.needs.iter().map(|(term, take, _)| format!("(counts[{term}] >= {take}u)")).collect();
        let falling = play.needs.iter().filter(|(_, _, fall)| rules.accelerated && *fall > 0);
        let repeats = falling
            .map(|(term, take, fall)| format!("(counts[{term}] - {take}u) / {fall}u + 1u"))
            .reduce(|a, b| format!("min({a}, {b})"));
        let _ = writeln!(
            code,
            "var options_{m} = select(0u, {}, {});",
            repeats.as_deref().unwrap_or("1u"),
            legal.join(" & ")
        );
    }
    if fixed {
        let _ = writeln!(code, "let flip = flips[turns % {}u];\nvar best = NONE;", playout.flips.len());
        for (m, play) in playout.plays.iter().enumerate() {
            let _ = writeln!(code, "best = min(best, select(flip ^ {}u, NONE, options_{m} == 0u));", play.order);
        }
        for (m, play) in playout.plays.iter().enumerate() {
            let _ = writeln!(code, "options_{m} *= u32((flip == {RANDOM}u) | (best == (flip ^ {}u)));", play.order);
        }
    }
    code += "var total = 0u;\n";
    code.extend((0..playout.plays.len()).map(|m| format!("total += options_{m};\n")));
    code += "var left = pick(random, total);\nturns += u32(left < total);\nvar times = 0u;\n";
    for (m, play) in playout.plays.iter().enumerate() {
        let _ = writeln!(code, "times = select(0u, left + 1u, left < options_{m});\nleft -= options_{m};");
        code.extend(play.changes.iter().map(|(term, change)| format!("counts[{term}] += times * {change}u;\n")));
    }
    code + "return total;\n}\n"
}

impl<'a> Games<'a> {
    pub fn new(gpu: &Gpu, playout: &'a Playout, samples: u64) -> Result<Self> {
        let words = state_words(playout.rules);
        let room = gpu.binding_words().min(gpu.limits.memory as usize / 8) / words;
        let capacity = room.clamp(1, MAX_GAMES).min(samples as usize);
        let pipeline = gpu.pipeline("simulate", &[&header(playout), WIDE, SIMULATE], &[Access::Write])?;
        Ok(Self {
            playout,
            gpu: gpu.clone(),
            batch: Batch::new(gpu)?,
            pipeline,
            capacity,
            states: gpu.buffer(capacity * words)?,
        })
    }

    /// The games that are played at once.
    pub fn capacity(&self) -> u64 {
        self.capacity as u64
    }

    pub fn play(&mut self, games: Range<u64>, poll: &dyn Fn() -> Result<()>) -> Result<Vec<u32>> {
        let generators: Vec<[u32; 4]> = games.map(|game| self.playout.generator(game)).collect();
        let (len, start) = (generators.len(), &self.playout.rules.start);
        let mut lengths = vec![0; len];
        self.gpu.write(&self.states, 0, &lengths)?;
        for word in 0..4 {
            self.gpu.write(
                &self.states,
                (1 + word) * len,
                &generators.iter().map(|state| state[word]).collect::<Vec<_>>(),
            )?;
        }
        for (term, &count) in start.iter().enumerate() {
            self.gpu.write(&self.states, (5 + term) * len, &vec![count; len])?;
        }
        let draws = (DISPATCH_WORK / (len.max(4096) * self.playout.plays.len().max(1)))
            .clamp(1, self.gpu.limits.iterations as usize);
        for _ in 0..MAX_DRAWS / draws as u64 {
            poll()?;
            self.batch.dispatch(&self.pipeline, len, &[draws as u32], &[&self.states])?;
            if self.batch.finish()?[0] == len as u64 {
                self.gpu.read(&self.states, 0, &mut lengths)?;
                return Ok(lengths);
            }
        }
        Err(too_long())
    }
}
