//! The fixed parts of a table file, as bytes. Every integer is little-endian.

use bytemuck::{Pod, Zeroable};

pub const MAGIC: [u8; 8] = *b"ZECKONT\n";
pub const LATEST_VERSION: u32 = 2;
pub const CHECKSUM_BYTES: usize = size_of::<u32>();
/// A [`Prefix`] and its checksum.
pub const PREFIX_BYTES: usize = size_of::<Prefix>() + CHECKSUM_BYTES;
/// How a table starts until it is whole.
pub const UNFINISHED: [u8; PREFIX_BYTES] = [0; PREFIX_BYTES];

/// The first bytes of a file.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Prefix {
    pub magic: [u8; 8],
    pub version: u32,
    /// Without its checksum.
    pub header_bytes: u32,
    pub file_bytes: u64,
    pub index_offset: u64,
}

impl Prefix {
    /// Where the first block begins.
    pub fn blocks_offset(&self) -> u64 {
        (PREFIX_BYTES + CHECKSUM_BYTES) as u64 + u64::from(self.header_bytes)
    }
}

/// What the index says of one block. In a keyed table the block's first key follows.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct IndexEntry {
    pub compressed_bytes: u32,
    pub checksum: u32,
}

/// `content`, and then its checksum.
pub fn sealed(content: &[u8]) -> Vec<u8> {
    [content, &crc32fast::hash(content).to_le_bytes()].concat()
}

/// The content of `bytes`, if they end with its checksum.
pub fn unsealed(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content)
}
