//! Where records go, and in which format.
//!
//! A command has its `options` checked against its `schema`, opens a `sink`, and hands that each record together with
//! its own text for people. The sink has `shaping` make rows of the record and `format` turn those into text, and the
//! `outlet` delivers that whole or not at all.
//!
//! **To add a format, edit `format.rs`.** It has the `Format` enum, each format's extensions, and the writer; the
//! compiler names every `match` that lacks the addition. A writer of more than a few lines goes in a file beside it, as
//! `csv_rows`, `latex` and `b_file` do. No command needs to change. List the format in `docs/commands.md`, and test it
//! in `tests/cli/output.rs`.

mod b_file;
mod csv_rows;
mod drafts;
pub mod format;
mod latex;
mod latex_text;
pub mod options;
mod outlet;
pub mod schema;
mod shaping;
pub mod sink;
