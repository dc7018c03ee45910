//! Who wins.

use crate::device::Device;
use crate::game::Side;
use crate::plan::{Answer, Engine, Profile, Stats};

/// The version of this library.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The answer to [`Solver::solve`](crate::Solver::solve).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The side that can force a win, numbered by its letter (A = 1), or `None` if nobody can.
    pub winner: Option<u8>,
    /// The positions that play can reach.
    pub positions: u64,
    /// The legal moves, summed over those positions.
    pub moves: u64,
    /// With two lone players, the positions where the one to move loses.
    pub losing_positions: Option<u64>,
    /// The positions with no move; `None` for a result from a checkpoint that did not record them.
    pub terminal_positions: Option<u64>,
    /// Present if [`Request::stats`](crate::Request::stats) was set.
    pub stats: Option<Stats>,
    /// The engine that answered.
    pub engine: Engine,
    /// The device that finished it.
    pub device: Device,
    /// All that had a part in it, through a checkpoint or as other ranks; `None` if a checkpoint did not record them.
    pub devices: Option<Vec<Device>>,
    /// The solver's threads; `None` for a result from a checkpoint that did not record them.
    pub threads: Option<usize>,
    /// Wall time, without device start-up or a double check.
    pub seconds: f64,
    /// In words, the second route that agreed, if [`Request::double_check`](crate::Request::double_check) was set.
    pub checked_by: Option<String>,
    /// The fields, of this and of [`Stats`], that the second route did not find for itself; and `table`, if that
    /// went to a device and could not be read back.
    pub unchecked: Vec<&'static str>,
    /// Where the time and memory went. It is empty for a result from a checkpoint.
    pub profile: Profile,
    /// The version of zeckon that found it, which for a result from a checkpoint may be an earlier one.
    pub version: String,
}

impl Solution {
    pub(super) fn new(answer: Answer, threads: usize) -> Self {
        let Answer { findings, losing_positions, engine, cost, checked_by, unchecked } = answer;
        Self {
            winner: findings.winner.map(Side::number),
            positions: findings.positions,
            moves: findings.moves,
            losing_positions,
            terminal_positions: Some(findings.terminal_positions),
            stats: findings.stats,
            engine,
            device: cost.device,
            devices: cost.devices,
            threads: Some(threads),
            seconds: cost.seconds,
            checked_by,
            unchecked,
            profile: cost.profile,
            version: VERSION.into(),
        }
    }
}
