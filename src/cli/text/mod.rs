//! Text for people: what each command builds its `table` format from.

pub mod layout;
pub mod numbers;
pub mod words;
