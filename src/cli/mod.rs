//! The command line. It reads options, asks the library through its public API, and shows the answers.
//!
//! | Where | Its job |
//! |---|---|
//! | `program`, `launch`, `neighbours`, `exit` | from the arguments to the exit status: alone, as a shard or as a rank |
//! | `commands/` | a file or a folder for each command |
//! | `args/`, `files`, `input`, `prompt` | the options that commands share, the files that they name, and what is typed |
//! | `series` | a command over many n, and how it ends |
//! | `output/` | results for programs, and their formats |
//! | `text/`, `histogram`, `plane`, `plot/`, `picture_format` | results for people |
//! | `console`, `progress`, `stderr`, `signals` | what is shown and heard while the work runs |

mod args;
mod commands;
mod console;
mod context;
mod errors;
mod exit;
mod files;
mod histogram;
mod input;
mod launch;
mod neighbours;
mod output;
mod picture_format;
mod plane;
mod plot;
mod program;
mod progress;
mod prompt;
mod series;
mod signals;
mod stderr;
mod text;

pub use program::main;
