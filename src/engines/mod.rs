//! The engines. Each reads a game as plain [`Rules`](crate::game::Rules), and knows nothing of requests.
//!
//! | Engine | What it finds |
//! |---|---|
//! | [`sweep`] | Win and loss for a complete game, a word of positions at a time. |
//! | [`layers`] | The positions of any game, as a stream of sorted layers with two bits for each position and move. |
//! | [`graph`] | Any value that follows from a position's children, by a backward fold over all those layers. |
//! | [`lengths`] | Histograms and moments of the length of games, pushed forward along the layers. |
//! | [`simulate`] | The lengths of games that are played out. |
//! | [`ordered`] | Win and loss for the ordered game, whose positions are lists. |
//! | [`reference`](mod@reference) | All but the samples, plainly and slowly. Everything else is tested against it. |
//!
//! Each but the last two has one driver, with a CPU and a GPU kernel under it that give identical bits. Its shaders are
//! under its name in `shaders/`. [`prefetch`] is no engine: it has the cache hints that CPU kernels share.

pub mod graph;
pub mod layers;
pub mod lengths;
pub mod ordered;
pub mod prefetch;
pub mod reference;
pub mod simulate;
pub mod sweep;
