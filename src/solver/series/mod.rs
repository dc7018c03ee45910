//! One query over many n and seatings, in shards and with a checkpoint. The program and Python both run their ranges here.

mod identity;
mod requests;
mod run;
mod totals;

pub use requests::{Series, name_for};
pub use run::SeriesRun;
pub use totals::{Progression, Totals};
