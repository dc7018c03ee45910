//! Mends the checksums of a table after its bytes were changed, following `docs/formats.md`.

use std::ops::Range;

const CHECKSUM_BYTES: usize = 4;
/// The fixed fields at the start of a table, which the first checksum follows.
const PREAMBLE_BYTES: usize = 32;
const HEADER_LENGTH: Range<usize> = 12..16;
const INDEX_OFFSET: Range<usize> = 24..32;
/// An entry of the index starts with the length of its block, and then has the block's checksum.
const BLOCK_LENGTH_BYTES: usize = 4;

/// A little-endian field.
fn integer(bytes: &[u8], field: Range<usize>) -> Option<usize> {
    Some(bytes.get(field)?.iter().rev().fold(0, |high, &byte| high << 8 | usize::from(byte)))
}

/// Writes the checksum of `covered` at the offset `at`.
fn seal(bytes: &mut [u8], covered: Range<usize>, at: usize) -> Option<()> {
    let checksum = crc32fast::hash(bytes.get(covered)?);
    bytes.get_mut(at..at + CHECKSUM_BYTES)?.copy_from_slice(&checksum.to_le_bytes());
    Some(())
}

/// Goes as far as the structure allows. Only the first block is mended.
pub fn reseal(bytes: &mut [u8]) -> Option<()> {
    seal(bytes, 0..PREAMBLE_BYTES, PREAMBLE_BYTES)?;

    let header_start = PREAMBLE_BYTES + CHECKSUM_BYTES;
    let header_end = header_start + integer(bytes, HEADER_LENGTH)?;
    seal(bytes, header_start..header_end, header_end)?;

    let index = integer(bytes, INDEX_OFFSET)?;
    let block_checksum = index.checked_add(BLOCK_LENGTH_BYTES)?;
    let block_start = header_end + CHECKSUM_BYTES;
    let block_end = block_start + integer(bytes, index..block_checksum)?;
    seal(bytes, block_start..block_end, block_checksum)?;

    let index_end = bytes.len() - CHECKSUM_BYTES;
    seal(bytes, index..index_end, index_end)
}
