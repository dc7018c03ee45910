//! Pictures. Each is drawn as SVG on a `page`, and a `picture` saves that as SVG, PNG or PDF.

mod axes;
pub mod game_graph;
pub mod growth;
pub mod histogram;
mod layered;
pub mod options;
pub mod page;
pub mod picture;
pub mod rates;
