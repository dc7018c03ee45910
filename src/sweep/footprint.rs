//! The memory of a sweep, before it starts.

use std::sync::Arc;

use super::names::{Names, high_terms};
use super::schedule::Schedule;
use super::shape::LINE;
use super::{Board, Geometry, arena, cpu};
use crate::Result;
use crate::game::census::{heaviest_layer, partitions};
use crate::game::{Contest, Rules};

/// Tables of names up to this many entries are built to get the exact window; larger games are estimated.
/// A cluster is worth up to four times as many, since only the exact schedule tells its traffic.
const EXACT_ENTRIES: usize = 6 << 20;
/// With fewer blocks than this the vector lanes stay empty, and single columns do better.
const ENOUGH_BLOCKS: f64 = 1000.0;

/// The block size for a device: one column on a GPU, for many threads; more on a CPU, for fewer names.
pub fn preferred_low(rules: &Rules, on_gpu: bool) -> usize {
    let high: Vec<u64> = [1].iter().chain(rules.terms.iter().skip(4)).copied().collect();
    let blocks = partitions(&high, vec![1.0; rules.n as usize + 1])[rules.n as usize];
    if on_gpu || blocks < ENOUGH_BLOCKS { 3 } else { 4 }
}

/// Bytes, for the rank that needs most.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The groups that are held at once, on whichever device solves them.
    pub window: f64,
    /// The tables of names and places.
    pub tables: f64,
    /// What the CPU kernel needs besides.
    pub scratch: f64,
    /// All groups, as a saved table's scratch file holds them.
    pub total: f64,
    /// Received from other ranks over the whole sweep; not known beyond the exact range.
    pub traffic: Option<f64>,
}

impl Footprint {
    /// `geometry` is asked for only if the game is small enough to work out exactly.
    pub fn of(
        rules: &Rules,
        contest: &Contest,
        low: usize,
        (ranks, threads): (usize, usize),
        geometry: impl FnOnce() -> Result<Arc<Geometry>>,
    ) -> Result<Self> {
        let (n, high) = (rules.n as usize, high_terms(rules, low));
        let s2 = rules.terms.get(1).map_or(n + 1, |&term| term as usize);
        let free: Vec<u64> = [1].iter().chain(rules.terms.iter().take(low).skip(2)).copied().collect();
        let words = partitions(&free, (0..=n).map(|value| (value / s2 / 32 + 1) as f64).collect());
        let bytes: Vec<f64> =
            words.iter().map(|words| (4 * LINE * contest.period) as f64 * (words / LINE as f64).ceil()).collect();
        let (terms, levels): (Vec<u64>, Vec<i64>) = high.iter().map(|&(term, level)| (term as u64, level)).unzip();
        let total = partitions(&[&[1], &terms[..]].concat(), bytes.clone())[n];

        if Names::bands(&high, n, EXACT_ENTRIES * ranks.min(4) / high.len().max(1)).is_some() {
            let board = Board::new(geometry()?, rules, contest);
            let loads = Schedule::new(&board, ranks).loads();
            let most = |of: &dyn Fn(&super::schedule::Load) -> usize| loads.iter().map(of).max().unwrap_or(0) as f64;
            return Ok(Self {
                window: 4.0 * most(&arena::planned),
                tables: board.geometry.bytes() as f64,
                scratch: most(&|load| cpu::scratch_bytes(&board, load, threads)),
                total,
                traffic: Some(4.0 * most(&|load| load.received)),
            });
        }
        // The combine into each further high term drops one more layer, and the typical group lacks the last term.
        let window = total * (heaviest_layer(&terms, &levels, bytes) * (high.len() as f64).max(1.0)).min(1.0);
        let cells = n as f64 * (n as f64 / terms.first().map_or(1, |&first| first) as f64);
        // Ranks hold their borders twice.
        let share = if ranks > 1 { 1.35 / ranks as f64 } else { 1.0 };
        Ok(Self {
            window: share * window,
            tables: cells * (4 * high.len() + 28) as f64,
            scratch: 0.0,
            total,
            traffic: None,
        })
    }
}
