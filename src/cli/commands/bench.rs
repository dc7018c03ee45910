use std::time::Instant;

use clap::{Args, ValueEnum};
use serde_json::json;
use zeckon::internal::{AdapterInfo, Profile, adapters, positions, size, start_device, threads};
use zeckon::{
    Device, Distribution, Engine, Error, Game, Measure, Method, Observer, Request, Result, Simulation, Solver,
};

use crate::cli::Context;
use crate::cli::args::{Resources, quantity};
use crate::cli::output::{Columns, OutputArgs, Record, answer, cell, rounded};

const PHASES: [&str; 8] = ["expand", "read back", "propagate", "sweep", "moments", "plan", "add", "play"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Job {
    /// solve with the graph engine
    Graph,
    /// solve with the sweep engine
    Sweep,
    /// The exact histogram of lengths
    Exact,
    /// The histogram of random play
    Float,
    /// The moments of the lengths; a GPU does the expansion
    Moments,
    /// Random games
    Simulate,
}

/// Time the same jobs on the CPU and on a GPU, and check that their answers agree
#[derive(Args)]
#[command(
    after_help = "With --device auto the GPU is the first adapter, even a software driver, which gets smaller jobs.

Examples:
  zeckon bench
  zeckon bench --job sweep --n 200 --repeat 5 --format json"
)]
pub struct Bench {
    /// The jobs to run [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    job: Vec<Job>,

    /// The n of every job [default: about a second's work on a CPU]
    #[arg(long, allow_negative_numbers = true, value_parser = quantity::total)]
    n: Option<u64>,

    /// Timed runs of each job, after one to warm up
    #[arg(long, value_name = "R", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,

    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    output: OutputArgs,
}

struct Contender {
    solver: Solver,
    adapter: Option<AdapterInfo>,
    setup_seconds: f64,
}

struct Sample {
    /// Everything that must be the same on every device.
    answer: String,
    /// Positions solved, or moves played.
    work: f64,
    device: Device,
    seconds: f64,
    profile: Profile,
}

impl Job {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn usual_n(self, software: bool) -> u64 {
        [(300, 120), (650, 300), (150, 60), (150, 70), (250, 120), (2000, 200)]
            .map(|(n, small)| if software { small } else { n })[self as usize]
    }

    fn run(self, solver: &Solver, request: &Request) -> Result<Sample> {
        let described = |found: Distribution, work: f64| {
            let answer = format!("{:?}", (&found.histogram, found.mean, found.variance, &found.win_probability));
            Sample { answer, work, device: found.device, seconds: found.seconds, profile: found.profile }
        };
        let lengths = |measure, method| {
            Ok(described(solver.lengths(request, measure, method)?, positions(request)?.unwrap_or(0.0)))
        };
        match self {
            Self::Graph | Self::Sweep => solver.solve(request).map(|found| {
                let answer = format!("{:?}", (found.winner, found.positions, found.moves, found.losing_positions));
                Sample {
                    answer,
                    work: found.positions as f64,
                    device: found.device,
                    seconds: found.seconds,
                    profile: found.profile,
                }
            }),
            Self::Exact => lengths(Measure::Games, Method::Exact),
            Self::Float => lengths(Measure::Random, Method::Float),
            Self::Moments => lengths(Measure::Games, Method::Moments),
            Self::Simulate => {
                let samples = ((1 << 28) / request.start.total()).clamp(16, 1 << 17);
                solver
                    .simulate(request, &Simulation::new(samples))
                    .map(|found| (found.mean * samples as f64, found))
                    .map(|(moves, found)| described(found, moves))
            }
        }
    }
}

fn cpu_name() -> String {
    let named = sysinfo::System::new().ok().and_then(|mut system| {
        system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
        system.cpus().first().map(|cpu| cpu.brand().trim().to_owned())
    });
    named.filter(|name| !name.is_empty()).unwrap_or("unknown CPU".into())
}

fn row(columns: &mut Columns, fields: &Record) -> String {
    let number = |name: &str| fields[name].as_f64().unwrap_or(0.0);
    let phase = |name: &&str| Some(format!("{name} {:.3}", fields["phases"][name.replace(' ', "_")].as_f64()?));
    let cells = [
        cell(&fields["job"]),
        cell(&fields["n"]),
        cell(&fields["device"]),
        format!("{:.3}", number("median_seconds")),
        rounded(number("positions_per_second")),
        size(number("peak_bytes")),
        format!("{:.2}x", number("speedup")),
        cell(&fields["agrees"]),
        PHASES.iter().filter_map(phase).collect::<Vec<_>>().join(", "),
    ];
    columns.row(cells)
}

impl Bench {
    fn contender(&self, context: &Context, device: Device) -> Result<Contender> {
        let began = Instant::now();
        let solver = Resources { device, ..self.resources.clone() }.solver(context)?;
        let adapter = (device != Device::Cpu).then(|| start_device(&solver)).transpose()?;
        Ok(Contender { solver, adapter, setup_seconds: began.elapsed().as_secs_f64() })
    }

    pub fn run(self, context: &Context) -> Result<()> {
        let mut sink = self.output.open(context, &[])?;
        let gpu = match self.resources.device {
            Device::Auto => adapters().first().map(|_| Device::Adapter(0)),
            device => Some(device).filter(|&device| device != Device::Cpu),
        };
        let contenders = [Device::Cpu]
            .into_iter()
            .chain(gpu)
            .map(|device| self.contender(context, device))
            .collect::<Result<Vec<_>>>()?;
        let (cpu, threads, adapter) =
            (cpu_name(), threads(&contenders[0].solver), contenders.last().and_then(|last| last.adapter.as_ref()));
        let software = adapter.is_some_and(|adapter| adapter.software);
        if software {
            context.console.note("this adapter is a software driver: its times say nothing about a GPU");
        }
        let heading = format!(
            "CPU: {cpu}, {threads} threads\nGPU: {}\n",
            adapter.map_or("none".into(), |it| format!("{}, {}", it.name, it.driver))
        );
        let columns = [
            ("job", 8),
            ("n", 5),
            ("device", 12),
            ("seconds", 8),
            ("positions/s", 0),
            ("peak", 9),
            ("speed-up", 0),
            ("agrees", 0),
            ("phases", 0),
        ];
        let (mut columns, mut differing) = (Columns::new(heading, columns), Vec::new());
        let jobs = if self.job.is_empty() { Job::value_variants() } else { &self.job };
        let outcome = jobs.iter().try_for_each(|&job| {
            let mut request = Request::new(Game::fibonacci(), self.n.unwrap_or(job.usual_n(software)))?;
            request.engine = if job == Job::Sweep { Engine::Sweep } else { Engine::Graph };
            let mut baseline = None;
            contenders.iter().try_for_each(|contender| {
                let mut samples = (0..=self.repeat).map(|_| job.run(&contender.solver, &request)).collect::<Result<Vec<_>>>()?;
                let warm_up = samples.remove(0);
                samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
                let median = &samples[(samples.len() - 1) / 2];
                let (expected, cpu_seconds) = baseline.get_or_insert((warm_up.answer.clone(), median.seconds));
                let agrees = samples.iter().chain([&warm_up]).all(|sample| sample.answer == *expected);
                differing.extend((!agrees).then(|| job.name()));
                let seconds = |phase: &str| median.profile.phases.iter().find(|(name, _)| *name == phase).map(|(_, seconds)| *seconds);
                let Profile { host_bytes, gpu_bytes, .. } = median.profile;
                let fields = json!({
                    "job": job.name(),
                    "engine": if job == Job::Simulate { "playout".into() } else { request.engine.to_string() },
                    "device": median.device.to_string(),
                    "adapter": contender.adapter.as_ref().map_or(&cpu, |adapter| &adapter.name),
                    "driver": contender.adapter.as_ref().map(|adapter| &adapter.driver),
                    "software": contender.adapter.is_some() && software,
                    "threads": threads,
                    "setup_seconds": contender.setup_seconds,
                    "median_seconds": median.seconds,
                    "min_seconds": samples[0].seconds,
                    "positions_per_second": median.work / median.seconds,
                    "speedup": *cpu_seconds / median.seconds,
                    // Buffers in shared memory are counted in the host's bytes already.
                    "peak_bytes": if adapter.is_some_and(|adapter| adapter.shares_memory) { host_bytes } else { host_bytes + gpu_bytes },
                    "gpu_peak_bytes": gpu_bytes,
                    "agrees": agrees,
                    "phases": PHASES.iter().map(|phase| (phase.replace(' ', "_"), json!(seconds(phase)))).collect::<Record>(),
                });
                let fields = answer(&request, fields);
                sink.result(&fields, || row(&mut columns, &fields))
            })
        });
        sink.close(outcome)?;
        if differing.is_empty() {
            Ok(())
        } else {
            Err(Error::Mismatch(format!("THE ANSWERS DIFFER in: {}", differing.join(", "))))
        }
    }
}
