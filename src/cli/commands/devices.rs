use clap::Args;
use serde_json::json;
use zeckon::internal::{adapters, missing_driver, size};
use zeckon::{Observer, Result};

use crate::cli::Context;
use crate::cli::output::{OutputArgs, pairs, record};

/// List the GPU adapters of this machine
#[derive(Args)]
#[command(after_help = "Examples:\n  zeckon devices\n  zeckon devices --format json")]
pub struct Devices {
    #[command(flatten)]
    pub output: OutputArgs,
}

impl Devices {
    pub fn run(self, context: &Context) -> Result<()> {
        let (mut sink, adapters) = (self.output.open(context, &[])?, adapters());
        if let Some(advice) = missing_driver(&adapters) {
            context.console.note(advice);
        } else if adapters.is_empty() {
            context.console.note("no GPU adapter was found; everything runs on the CPU");
        }
        let outcome = adapters.iter().map(|adapter| &adapter.info).try_for_each(|info| {
            let fields = json!({
                "version": env!("CARGO_PKG_VERSION"),
                "index": info.index,
                "adapter": info.name,
                "backend": info.backend,
                "driver": info.driver,
                "software": info.software,
                "binding_bytes": info.binding,
                "memory_bytes": info.memory,
                "free_bytes": info.free_memory,
            });
            sink.result(&record(fields), || {
                let lines = [
                    ("driver", format!("{} ({})", info.driver, info.backend)),
                    ("largest binding", size(info.binding as f64)),
                ];
                let memory = info.memory.map(|bytes| ("memory", size(bytes as f64)));
                let free = info.free_memory.map(|bytes| ("free", size(bytes as f64)));
                format!("gpu:{}  {}\n{}", info.index, info.name, pairs(lines.into_iter().chain(memory).chain(free)))
            })
        });
        sink.close(outcome)
    }
}
