//! The structures that the host shares with `shaders/lengths/`.

use bytemuck::{Pod, Zeroable};

use super::pages::WIDTH_BITS;

/// The bits that [`ListedParent::packed`] has left for a slot.
pub const SLOT_BITS: u32 = u32::BITS - 2 * WIDTH_BITS;

/// The parameters of one dispatch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BandArgs {
    /// That of the channel, or 0 for floats.
    pub prime: u32,
}

/// A node to be computed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ListedNode {
    /// Its parents in the list of parents.
    pub first_parent: u32,
    pub parents: u32,
    /// Its band: the buffer, the first cell there, and the number of cells.
    pub slot: u32,
    pub at: u32,
    pub width: u32,
    /// The [`Reciprocal`](crate::lengths::floats::Reciprocal) of its divisor.
    pub factor_shift: u32,
    pub factor_mantissa: u64,
}

/// A band that is added to a node's. There is one for each edge, so it is kept to two words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ListedParent {
    /// Its first cell in its buffer.
    pub at: u32,
    /// From the top: the slot of its buffer, its offset in the node's band, and its width.
    pub packed: u32,
}

impl ListedParent {
    pub fn new(slot: u32, at: u32, offset: u32, width: u32) -> Self {
        Self { at, packed: slot << (2 * WIDTH_BITS) | offset << WIDTH_BITS | width }
    }
}
