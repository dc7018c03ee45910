//! From a request to its result: check, plan, run.
//!
//! 1. *Check* (`request.rs`). A [`Request`] becomes a `CheckedRequest`, which has the rules of its game.
//! 2. *Plan* (`plan.rs`). A [`Query`] says which jobs it takes. `memory.rs` sizes a job and gives a `Plan`: an engine, an
//!    order, a device and the bytes needed. An estimate shows that plan, and a run is refused if it does not fit.
//! 3. *Run*. The query has an engine follow the plan, and moves to the CPU if a GPU fails.
//!
//! The result is one struct, of which `records.rs` makes the fields for the program and for Python.
//!
//! | Where | Its job |
//! |---|---|
//! | `queries/` | A file for each thing that can be asked, with its options, its result, its planning and its run |
//! | `series/` | Any query over many n and seatings, in shards and with a checkpoint |
//! | `machine/` | The [`Solver`] itself: its threads, its memory and its GPU |
//! | `runner.rs` | A solver, with all that differs from one job to the next |
//! | `routes.rs`, `solution.rs` | Which engine finds who wins, how each is called, and what it finds |
//! | `race.rs` | Whether a GPU is faster than the CPU for a job |

mod machine;
mod memory;
mod plan;
mod queries;
mod race;
pub mod records;
mod request;
mod routes;
mod runner;
mod series;
mod solution;
#[cfg(test)]
mod tests;

// What the queries are made of.
use memory::{Forecasts, Job, Plan, Route, Site, Sizer};
use plan::{
    Done, admit, admit_graph_job, admit_reference, check_ordered, execute, naming_largest, on_best_device,
    plan_and_execute,
};
use race::GpuWork;
use request::{CheckedRequest, GameRules};
use routes::{
    Attempt, check_disk, choose, engine_for, follow, slot, sweep_carrying, sweep_contests, sweep_job,
    sweep_on_best_device, swept_size,
};
use runner::{Cost, Runner};

pub use machine::{Devices, Neighbours, Options, Solver};
pub use queries::*;
pub use records::VERSION;
pub use request::{Count, Engine, Request};
pub use runner::Profile;
pub use series::{Progression, Series, SeriesRun, Totals};
pub use solution::{Solution, Stats};
