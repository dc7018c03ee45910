use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::json;
use zeckon::internal::{verify, visible};
use zeckon::{Engine, Result, Table};

use crate::cli::Context;
use crate::cli::args::{Resources, quantity, request};
use crate::cli::output::{OutputArgs, answer, grouped, title};

/// Check that a saved table is whole, and prove it right: every value must follow from its moves
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon solve 100 --save n100.zkt
  zeckon verify n100.zkt
  zeckon verify n100.zkt --sample 1000")]
pub struct Verify {
    /// A table written by solve --save
    file: PathBuf,

    /// After all checksums, check only K random positions
    #[arg(long, value_name = "K", value_parser = quantity::count)]
    sample: Option<u64>,

    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "T")]
    threads: Option<usize>,

    /// Host memory, such as 8G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = quantity::bytes)]
    memory: Option<u64>,

    #[command(flatten)]
    output: OutputArgs,
}

impl Verify {
    pub fn run(self, context: &Context) -> Result<()> {
        let (sink, began, table) = (self.output.open(context, &[])?, Instant::now(), Table::open(&self.file)?);
        let solver =
            Resources { threads: self.threads, memory: self.memory, ..Resources::default() }.solver(context)?;
        let (checked, positions) = (verify(&solver, &table, self.sample)?.to_string(), table.positions().to_string());
        let request = request(table.game().clone(), table.start().clone(), table.seating().clone(), 1, Engine::Auto);
        let fields = json!({ "positions": positions, "checked": checked, "proved": checked == positions, "seconds": began.elapsed().as_secs_f64() });
        sink.only(&answer(&request, fields), || {
            let values = match checked == positions {
                true => format!("all {} values follow from their moves, which proves it", grouped(&positions)),
                false => {
                    format!("{} random values of {} follow from their moves", grouped(&checked), grouped(&positions))
                }
            };
            format!(
                "{}: {}\nThe table passes every checksum, and {values}.\n",
                visible(&self.file.to_string_lossy()),
                title(&request)
            )
        })
    }
}
