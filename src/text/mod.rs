//! Text for people, read and written as the library does it: for a front end that wants to speak alike.

pub(crate) mod number;
mod settings;
mod size;
mod visible;

pub use number::whole_number;
pub use settings::reword_settings;
pub use size::size;
pub use visible::{explained, is_deceptive, visible};
