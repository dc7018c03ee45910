//! Finished results, as a checkpoint holds them. The fields have the names and types of the program's JSON output.
//!
//! Checkpoints of version 1 hold the whole output record, of which the rest follows from the request.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::distribution::{Bin, Distribution};
use super::solution::Solution;
use crate::device::Device;
use crate::plan::{self, Engine, Profile, Stats};

/// A result that a checkpoint can hold.
pub trait Recorded: Sized {
    fn to_record(&self) -> Value;
    fn from_record(record: &Value) -> Option<Self>;
}

/// The devices of a record that lists them; None if they cannot be read.
fn devices_in(list: Option<&str>) -> Option<Option<Vec<Device>>> {
    list.map(|list| list.split(',').map(str::parse).collect()).transpose().ok()
}

#[derive(Serialize, Deserialize)]
struct StoredSolution {
    version: String,
    /// 0 for nobody.
    winner: u8,
    positions: String,
    moves: String,
    losing_positions: Option<String>,
    engine: String,
    device: Device,
    /// Versions 1 and 2 have none.
    devices: Option<String>,
    seconds: f64,
    shortest: Option<u64>,
    longest: Option<u64>,
    grundy: Option<u64>,
    best_play_length: Option<u64>,
    checked_by: Option<String>,
    /// Version 1 lacks this and the rest.
    threads: Option<usize>,
    /// Names, with `, ` between them.
    unchecked: Option<String>,
    terminal_positions: Option<String>,
}

impl StoredSolution {
    fn stats(&self) -> Option<Stats> {
        let Self { shortest, longest, grundy, best_play_length, .. } = *self;
        Some(Stats { shortest: shortest?, longest: longest?, grundy, best_play_length })
    }

    fn unchecked(&self, engine: Engine) -> Option<Vec<&'static str>> {
        if let Some(names) = &self.unchecked {
            return names.split(", ").map(plan::checkable_named).collect();
        }
        let mut names = Vec::new();
        // The double checks of version 1 covered no statistics, and two sweeps take their moves from one formula.
        if let (None, Some(second_route)) = (self.threads, &self.checked_by) {
            names.extend(self.stats().iter().flat_map(Stats::known).map(|(name, _)| name));
            if engine == Engine::Sweep && second_route.starts_with("sweep") {
                names.push(plan::MOVES);
            }
        }
        Some(names)
    }
}

impl Recorded for Solution {
    fn to_record(&self) -> Value {
        let stored = StoredSolution {
            version: self.version.clone(),
            winner: self.winner.unwrap_or(0),
            positions: self.positions.to_string(),
            moves: self.moves.to_string(),
            losing_positions: self.losing_positions.map(|count| count.to_string()),
            engine: self.engine.to_string(),
            device: self.device,
            devices: self.devices.as_deref().map(Device::list),
            seconds: self.seconds,
            shortest: self.stats.map(|stats| stats.shortest),
            longest: self.stats.map(|stats| stats.longest),
            grundy: self.stats.and_then(|stats| stats.grundy),
            best_play_length: self.stats.and_then(|stats| stats.best_play_length),
            checked_by: self.checked_by.clone(),
            threads: self.threads,
            unchecked: if self.unchecked.is_empty() { None } else { Some(self.unchecked.join(", ")) },
            terminal_positions: self.terminal_positions.map(|count| count.to_string()),
        };
        serde_json::to_value(stored).expect("plain data has a JSON form")
    }

    fn from_record(record: &Value) -> Option<Self> {
        let stored = StoredSolution::deserialize(record).ok()?;
        let engine = stored.engine.parse().ok()?;
        let terminal_positions = match &stored.terminal_positions {
            Some(count) => Some(count.parse().ok()?),
            // A sweep takes only a game that has one end.
            None => (engine == Engine::Sweep).then_some(1),
        };
        Some(Self {
            winner: (stored.winner > 0).then_some(stored.winner),
            positions: stored.positions.parse().ok()?,
            moves: stored.moves.parse().ok()?,
            losing_positions: stored.losing_positions.as_deref().map(str::parse).transpose().ok()?,
            terminal_positions,
            stats: stored.stats(),
            engine,
            device: stored.device,
            devices: devices_in(stored.devices.as_deref())?,
            threads: stored.threads,
            seconds: stored.seconds,
            unchecked: stored.unchecked(engine)?,
            checked_by: stored.checked_by,
            profile: Profile::default(),
            version: stored.version,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredDistribution {
    version: String,
    shortest: u64,
    longest: u64,
    games: Option<String>,
    relative_error: Option<f64>,
    mean: f64,
    variance: f64,
    skewness: Option<f64>,
    excess_kurtosis: Option<f64>,
    win_probability: Vec<f64>,
    device: Device,
    /// Versions 1 and 2 have none.
    devices: Option<String>,
    seconds: f64,
    #[serde(default)]
    histogram: Vec<StoredBin>,
}

#[derive(Serialize, Deserialize)]
struct StoredBin {
    length: u64,
    probability: Option<f64>,
    log10_probability: f64,
    count: Option<String>,
}

impl From<Bin> for StoredBin {
    fn from(Bin { length, probability, log10_probability, count }: Bin) -> Self {
        Self { length, probability, log10_probability, count }
    }
}

impl StoredBin {
    fn restored(self) -> Bin {
        let Self { length, probability, log10_probability, count } = self;
        Bin { length, probability, log10_probability, count }
    }
}

impl Recorded for Distribution {
    fn to_record(&self) -> Value {
        let stored = StoredDistribution {
            version: self.version.clone(),
            shortest: self.shortest,
            longest: self.longest,
            games: self.games.clone(),
            relative_error: self.relative_error,
            mean: self.mean,
            variance: self.variance,
            skewness: self.skewness,
            excess_kurtosis: self.excess_kurtosis,
            win_probability: self.win_probability.clone(),
            device: self.device,
            devices: self.devices.as_deref().map(Device::list),
            seconds: self.seconds,
            histogram: self.histogram.iter().cloned().map(StoredBin::from).collect(),
        };
        serde_json::to_value(stored).expect("plain data has a JSON form")
    }

    fn from_record(record: &Value) -> Option<Self> {
        let stored = StoredDistribution::deserialize(record).ok()?;
        Some(Self {
            shortest: stored.shortest,
            longest: stored.longest,
            mean: stored.mean,
            variance: stored.variance,
            skewness: stored.skewness,
            excess_kurtosis: stored.excess_kurtosis,
            win_probability: stored.win_probability,
            histogram: stored.histogram.into_iter().map(StoredBin::restored).collect(),
            games: stored.games,
            relative_error: stored.relative_error,
            device: stored.device,
            devices: devices_in(stored.devices.as_deref())?,
            seconds: stored.seconds,
            profile: Profile::default(),
            version: stored.version,
        })
    }
}
