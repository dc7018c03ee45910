//! Text for people, read and written as the library does it: for a front end that wants to speak alike.

pub(crate) mod fields;
pub(crate) mod quantities;
mod settings;
mod visible;

pub use quantities::{needed_size, parse_duration, parse_size, range_ends, rising_range, size, whole_number};
pub use settings::reword_settings;
pub use visible::{explained, harmless, is_deceptive, shortened, visible};
