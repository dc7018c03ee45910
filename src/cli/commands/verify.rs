//! The `verify` command: whether a saved table is whole and right.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::json;
use zeckon::records::Record;
use zeckon::text::visible;
use zeckon::{Request, Result, Table};

use crate::cli::args::game::seated_request;
use crate::cli::args::quantity;
use crate::cli::args::resources::ResourceArgs;
use crate::cli::context::Context;
use crate::cli::output::offering::Offering;
use crate::cli::output::options::OutputArgs;
use crate::cli::record::answer;
use crate::cli::text::numbers::grouped;
use crate::cli::text::words::title;

/// Check that a saved table is whole, and prove it right: every value must follow from its moves
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon solve 100 --save n100.zkt
  zeckon verify n100.zkt
  zeckon verify n100.zkt --sample 1000")]
pub struct VerifyCommand {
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

impl VerifyCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let mut sink = self.output.check(offering())?.open(context)?;
        let passed = self.verify(context)?;
        let outcome = sink.write(&passed.record(), || {
            let file = visible(&self.file.to_string_lossy());
            format!("{file}: {}\nThe table passes every checksum, and {}.\n", title(&passed.request), passed.in_words())
        });
        sink.close(outcome)
    }

    fn verify(&self, context: &Context) -> Result<PassedTable> {
        let began = Instant::now();
        let table = Table::open(&self.file)?;
        let resources = ResourceArgs { threads: self.threads, memory: self.memory, ..ResourceArgs::default() };
        let checked = resources.solver(context)?.verify(&table, self.sample)?;
        Ok(PassedTable {
            request: seated_request(table.game(), table.seating(), table.start().clone()),
            positions: table.positions(),
            checked,
            seconds: began.elapsed().as_secs_f64(),
        })
    }
}

fn offering() -> Offering {
    Offering::about_some_game().with(&["positions", "checked", "proved", "seconds"]).showing(&[
        "game",
        "variant",
        "seats",
        "n",
        "positions",
        "checked",
        "proved",
    ])
}

/// A table in which no fault was found.
struct PassedTable {
    request: Request,
    positions: u64,
    /// The positions whose values were checked against their moves.
    checked: u64,
    seconds: f64,
}

impl PassedTable {
    fn is_proved(&self) -> bool {
        self.checked == self.positions
    }

    fn record(&self) -> Record {
        let fields = json!({
            "positions": self.positions.to_string(),
            "checked": self.checked.to_string(),
            "proved": self.is_proved(),
            "seconds": self.seconds,
        });
        answer(&self.request, fields)
    }

    fn in_words(&self) -> String {
        let positions = grouped(&self.positions.to_string());
        if self.is_proved() {
            return format!("all {positions} values follow from their moves, which proves it");
        }
        format!("{} random values of {positions} follow from their moves", grouped(&self.checked.to_string()))
    }
}
