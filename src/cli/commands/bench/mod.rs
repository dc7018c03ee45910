//! The `bench` command: the same jobs, timed on the CPU and on a GPU.
//!
//! `plan` decides which jobs run at which n, and refuses what cannot run. `timing` runs a `job` on each device of the
//! `machine`, and `report` turns the times into records, a table and a picture.

mod job;
mod machine;
mod plan;
mod report;
mod timing;

use std::path::PathBuf;

use clap::Args;
use zeckon::{Error, Observer, Result};

use crate::cli::args::totals::Totals;
use crate::cli::args::{GameArgs, Resources};
use crate::cli::output::{OutputArgs, Sink};
use crate::cli::plot::Picture;
use crate::cli::{Context, refusal};
use job::Job;
use machine::Machine;
use plan::Plan;
use report::Report;
use timing::Runs;

/// Time the same jobs on the CPU and on a GPU, and check that their answers agree
#[derive(Args)]
#[command(
    after_help = "With --device auto the GPU is the first card, or else a software driver, which gets smaller jobs.

Examples:
  zeckon bench
  zeckon bench --job sweep --n 200 --repeat 5 --format json
  zeckon bench --job sweep --game tribonacci --n 100..300:100 --plot rates.png"
)]
pub struct Bench {
    /// The jobs to run [default: all that can answer the game]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    job: Vec<Job>,

    /// The n of every job: one (200), several (10,20,30) or a range (200..1000:200) [default: about a second's work]
    #[arg(long, num_args = 1.., allow_negative_numbers = true)]
    n: Vec<String>,

    /// Timed runs of each job, after one to warm up
    #[arg(long, value_name = "R", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,

    /// Leave out the run that warms up, so that the first timed run also compiles the GPU's kernels
    #[arg(long)]
    no_warm_up: bool,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    output: OutputArgs,

    /// Draw each job's rate against n, for each device, to a .svg, .png or .pdf file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

impl Bench {
    /// The n that were asked for, if any were.
    fn totals(&self) -> Result<Option<Totals>> {
        if self.n.is_empty() {
            return Ok(None);
        }
        let text = self.n.concat();
        if text.replace(',', "").trim().is_empty() || text.contains('^') {
            return refusal("give --n a number or a range, such as 200 or 200..1000:200");
        }
        let totals = Totals::parse(&self.n)?;
        if totals.is_open() {
            return refusal("bench needs a range with an end, such as --n 200..1000:200");
        }
        Ok(Some(totals))
    }

    pub fn run(self, context: &Context) -> Result<()> {
        let totals = self.totals()?;
        let game = self.game.game()?;
        let seating = self.game.seating()?;
        let machine = Machine::open(context, &self.resources)?;
        let plan = Plan::new(context, &machine, game, seating, &self.job, totals)?;
        let mut sink = self.output.open(context, &[])?;
        let picture = self.plot.as_deref().map(Picture::at).transpose()?;
        if machine.has_software_driver() {
            context.console.note("this adapter is a software driver: its times say nothing about a GPU");
        }

        let runs = Runs { repeat: self.repeat, warm_up: !self.no_warm_up };
        let mut report = Report::new(&machine, plan.describe(), runs);
        let outcome = time_all(context, &machine, &plan, runs, &mut report, &mut sink);
        // A disagreement outranks a reader that has gone.
        sink.close(outcome).or_else(|error| report.verdict().and(Err(error)))?;
        if let Some(picture) = picture {
            picture.save(context, report.draw())?;
        }
        report.verdict()
    }
}

/// Times each job at each n on each device, and writes each record as soon as it is known.
fn time_all(
    context: &Context,
    machine: &Machine,
    plan: &Plan,
    runs: Runs,
    report: &mut Report,
    sink: &mut Sink,
) -> Result<()> {
    for &job in &plan.jobs {
        for n in plan.sizes(context, machine, job)? {
            if context.console.cancelled() {
                return Err(Error::Cancelled);
            }
            let request = plan.request(job, n)?;
            let on_cpu = runs.time(job, &machine.cpu, &request)?;
            let work = on_cpu.median.work(&machine.cpu.solver, &request)?;
            let case = report::Case { job, request: &request, work, on_cpu: &on_cpu };
            report.add(sink, &case, &machine.cpu, &on_cpu)?;
            if let Some(gpu) = &machine.gpu {
                let on_gpu = runs.time(job, gpu, &request)?;
                report.add(sink, &case, gpu, &on_gpu)?;
            }
        }
    }
    Ok(())
}
