//! Times as records, as a table and as a picture.

use jiff::Timestamp;
use serde_json::json;
use zeckon::internal::{Profile, size};
use zeckon::{Error, Request, Result};

use super::job::Job;
use super::machine::{Contender, Machine};
use super::timing::{Runs, Timing};
use crate::cli::output::{Columns, Record, Sink, answer, cell, rounded};
use crate::cli::plot::{self, Drawn, Processor, Rate, RatePanel};

/// Every record has all of these, so that a CSV has one set of columns.
const PHASES: [&str; 8] = ["expand", "read back", "propagate", "sweep", "moments", "plan", "add", "play"];

/// The table's columns, with their least widths.
const COLUMNS: [(&str, usize); 11] = [
    ("job", 8),
    ("n", 5),
    ("device", 12),
    ("seconds", 8),
    ("min", 8),
    ("max", 8),
    ("positions/s", 0),
    ("peak", 9),
    ("speed-up", 0),
    ("agrees", 0),
    ("phases", 0),
];

/// One job at one n: what its devices have in common.
pub struct Case<'a> {
    pub job: Job,
    pub request: &'a Request,
    /// Positions solved, or moves played.
    pub work: f64,
    /// What every device is compared with.
    pub on_cpu: &'a Timing,
}

pub struct Report<'a> {
    machine: &'a Machine,
    /// The game and its seating, in words.
    game: String,
    runs: Runs,
    table: Columns,
    panels: Vec<RatePanel>,
    /// The cases whose answers differ, in words.
    disagreements: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(machine: &'a Machine, game: String, runs: Runs) -> Self {
        let heading = format!(
            "{game}: {}\n{}\n{}\nHost: {}\n",
            describe_runs(runs),
            machine.describe_cpu(),
            machine.describe_gpu().unwrap_or("GPU: none".into()),
            machine.describe_host(),
        );
        let table = Columns::new(heading, COLUMNS);
        Self { machine, game, runs, table, panels: Vec::new(), disagreements: Vec::new() }
    }

    /// Writes the record of one device, and keeps what the picture and the verdict need.
    pub fn add(&mut self, sink: &mut Sink, case: &Case, contender: &Contender, timing: &Timing) -> Result<()> {
        if !timing.agrees_with(case.on_cpu) {
            let n = case.request.start.total();
            self.disagreements.push(format!("{} at n = {n} on {}", case.job, timing.median.device));
        }
        self.add_point(case, contender, timing);
        let fields = self.record(case, contender, timing);
        sink.result(&fields, || self.table.row(cells(&fields)))
    }

    fn record(&self, case: &Case, contender: &Contender, timing: &Timing) -> Record {
        let machine = self.machine;
        let median = &timing.median;
        let adapter = contender.adapter.as_ref();
        let mut peak_bytes = median.profile.host_bytes;
        // Buffers in shared memory are counted in the host's bytes already.
        if adapter.is_some_and(|adapter| !adapter.shares_memory) {
            peak_bytes += median.profile.gpu_bytes;
        }
        let fields = json!({
            "job": case.job.to_string(),
            "engine": case.job.engine_name(),
            "device": median.device.to_string(),
            "adapter": adapter.map_or(&machine.cpu_name, |adapter| &adapter.name),
            "driver": adapter.map(|adapter| &adapter.driver),
            "software": contender.is_software(),
            "threads": machine.threads,
            "setup_seconds": contender.setup_seconds,
            "median_seconds": median.seconds,
            "min_seconds": timing.min_seconds,
            "positions_per_second": case.work / median.seconds,
            "speedup": case.on_cpu.median.seconds / median.seconds,
            "peak_bytes": peak_bytes,
            "gpu_peak_bytes": median.profile.gpu_bytes,
            "agrees": timing.agrees_with(case.on_cpu),
            "phases": phases(&median.profile),
            "max_seconds": timing.max_seconds,
            "repeat": self.runs.repeat,
            "warm_up": self.runs.warm_up,
            "cpu": machine.cpu_name,
            "simd": machine.simd,
            "os": machine.os,
            "memory_bytes": machine.memory_bytes,
            "date": format!("{:.0}", Timestamp::now()),
        });
        answer(case.request, fields)
    }

    fn add_point(&mut self, case: &Case, contender: &Contender, timing: &Timing) {
        let rate = Rate {
            processor: processor(contender),
            n: case.request.start.total(),
            median: case.work / timing.median.seconds,
            lowest: case.work / timing.max_seconds,
            highest: case.work / timing.min_seconds,
        };
        let name = case.job.to_string();
        match self.panels.iter_mut().find(|panel| panel.name == name) {
            Some(panel) => panel.rates.push(rate),
            None => self.panels.push(RatePanel { name, unit: case.job.unit(), rates: vec![rate] }),
        }
    }

    pub fn draw(&self) -> Drawn {
        let mut title = self.game.clone();
        if !self.disagreements.is_empty() {
            title += ": THE ANSWERS DIFFER";
        }
        let subtitle = format!("{}; {}", describe_runs(self.runs), self.machine.describe_host());
        let mut legend = vec![(Processor::Cpu, self.machine.describe_cpu())];
        if let (Some(gpu), Some(label)) = (&self.machine.gpu, self.machine.describe_gpu()) {
            legend.push((processor(gpu), label));
        }
        plot::rates(&self.panels, &legend, (&title, &subtitle))
    }

    /// An error if any answer differed from the CPU's.
    pub fn verdict(&self) -> Result<()> {
        if self.disagreements.is_empty() {
            return Ok(());
        }
        Err(Error::Mismatch(format!("THE ANSWERS DIFFER in: {}", self.disagreements.join(", "))))
    }
}

fn processor(contender: &Contender) -> Processor {
    match &contender.adapter {
        None => Processor::Cpu,
        Some(adapter) if adapter.software => Processor::SoftwareDriver,
        Some(_) => Processor::Gpu,
    }
}

fn describe_runs(runs: Runs) -> String {
    let mut words = match runs.repeat {
        1 => "one run".into(),
        repeat => format!("median, min and max of {repeat} runs"),
    };
    if !runs.warm_up {
        words += ", with no warm-up";
    }
    words
}

fn phase_field(phase: &str) -> String {
    phase.replace(' ', "_")
}

/// The seconds of each phase, or null for one that the job does not have.
fn phases(profile: &Profile) -> Record {
    let mut fields = Record::new();
    for phase in PHASES {
        let timed = profile.phases.iter().find(|(name, _)| *name == phase);
        fields.insert(phase_field(phase), json!(timed.map(|(_, seconds)| seconds)));
    }
    fields
}

/// A record's row of the table.
fn cells(fields: &Record) -> [String; COLUMNS.len()] {
    let number = |name: &str| fields[name].as_f64().unwrap_or(0.0);
    let mut phases = Vec::new();
    for phase in PHASES {
        if let Some(seconds) = fields["phases"][phase_field(phase)].as_f64() {
            phases.push(format!("{phase} {seconds:.3}"));
        }
    }
    [
        cell(&fields["job"]),
        cell(&fields["n"]),
        cell(&fields["device"]),
        format!("{:.3}", number("median_seconds")),
        format!("{:.3}", number("min_seconds")),
        format!("{:.3}", number("max_seconds")),
        rounded(number("positions_per_second")),
        size(number("peak_bytes")),
        format!("{:.2}x", number("speedup")),
        cell(&fields["agrees"]),
        phases.join(", "),
    ]
}
