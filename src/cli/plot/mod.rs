//! Pictures. Each is drawn as SVG on a `page`, and a `picture` saves that as SVG, PNG or PDF.

pub mod census;
pub mod game_graph;
mod growth;
mod histogram;
mod layered;
mod overlay;
pub mod page;
pub mod picture;
pub mod plot_series;
pub mod rates;
pub mod slice;
