//! The WGSL that shaders share, and the constants that specialise them.

use std::fmt::Display;

/// The start of every shader.
pub(super) const COMMON: &str = include_str!("../../shaders/common.wgsl");

/// 64-bit arithmetic, for the shaders that want it.
pub const WIDE: &str = include_str!("../../shaders/wide.wgsl");

/// Invocations in a workgroup, as in `shaders/common.wgsl`.
pub const WORKGROUP: u64 = 256;

/// A WGSL declaration of a `u32` constant.
pub fn constant(name: &str, value: impl Display) -> String {
    format!("const {name} = {value}u;\n")
}

/// A WGSL declaration of an array of `element`, padded to the one element that WGSL requires.
pub fn constant_array<T: Display>(name: &str, element: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    let array = format!("array<{element}, {}>", values.len().max(1));
    // A private variable, because not every back end can index a constant at run time.
    format!("var<private> {name}: {array} = {array}({});\n", values.join(", "))
}
