//! Text for people, read and written as the library does it: for a front end that wants to speak alike.

mod duration;
pub(crate) mod fields;
pub(crate) mod number;
mod settings;
mod size;
mod visible;

pub use duration::parse_duration;
pub use number::{rising_range, whole_number};
pub use settings::reword_settings;
pub use size::{needed_size, parse_size, size};
pub use visible::{explained, harmless, is_deceptive, shortened, visible};
