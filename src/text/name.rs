//! The names of choices, such as an engine or a method.

use std::fmt::Display;

/// The one of `choices` that prints as `text`, whatever the case of its letters and the spaces around it.
pub fn named<T: Display>(text: &str, choices: impl IntoIterator<Item = T>) -> Option<T> {
    choices.into_iter().find(|choice| choice.to_string().eq_ignore_ascii_case(text.trim()))
}
