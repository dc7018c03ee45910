//! The `devices` command: the GPU adapters of this machine.

use clap::Args;
use zeckon::text::size;
use zeckon::{AdapterInfo, Devices, Observer, Result, records};

use crate::cli::Context;
use crate::cli::output::{OutputArgs, Schema};
use crate::cli::text::LabelledLines;

/// List the GPU adapters of this machine
#[derive(Args)]
#[command(after_help = "Examples:\n  zeckon devices\n  zeckon devices --format json")]
pub struct DevicesCommand {
    #[command(flatten)]
    pub output: OutputArgs,
}

impl DevicesCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let schema = Schema::new(records::adapter(&AdapterInfo::default()));
        let main_fields = ["index", "adapter", "backend", "driver", "memory_bytes"];
        let mut sink = self.output.check(schema.showing(&main_fields))?.open(context)?;
        let devices = Devices::find();
        if let Some(advice) = &devices.advice {
            context.console.note(advice);
        } else if devices.adapters.is_empty() {
            context.console.note("no GPU adapter was found; everything runs on the CPU");
        }
        let outcome =
            devices.adapters.iter().try_for_each(|adapter| sink.write(&records::adapter(adapter), || in_full(adapter)));
        sink.close(outcome)
    }
}

fn in_full(adapter: &AdapterInfo) -> String {
    let mut lines = LabelledLines::default();
    lines.add("driver", format!("{} ({})", adapter.driver, adapter.backend));
    lines.add("largest binding", size(adapter.binding as f64));
    if let Some(bytes) = adapter.memory {
        lines.add("memory", size(bytes as f64));
    }
    if let Some(bytes) = adapter.free_memory {
        lines.add("free", size(bytes as f64));
    }
    format!("gpu:{}  {}\n{lines}", adapter.index, adapter.name)
}
