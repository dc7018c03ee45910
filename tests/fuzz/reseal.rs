//! Mends the checksums of a table after its bytes were changed, following `docs/formats.md`.

fn integer(bytes: &[u8], at: usize, len: usize) -> Option<usize> {
    Some(bytes.get(at..at.checked_add(len)?)?.iter().rev().fold(0, |high, &byte| high << 8 | usize::from(byte)))
}

fn seal(bytes: &mut [u8], covered: std::ops::Range<usize>, at: usize) -> Option<()> {
    let checksum = crc32fast::hash(bytes.get(covered)?).to_le_bytes();
    bytes.get_mut(at..at + 4).map(|place| place.copy_from_slice(&checksum))
}

/// Goes as far as the structure allows. Only the first block is mended.
pub fn reseal(bytes: &mut [u8]) -> Option<()> {
    seal(bytes, 0..32, 32)?;
    let (header_end, index) = (36 + integer(bytes, 12, 4)?, integer(bytes, 24, 8)?);
    seal(bytes, 36..header_end, header_end)?;
    seal(bytes, header_end + 4..header_end + 4 + integer(bytes, index, 4)?, index + 4)?;
    seal(bytes, index..bytes.len() - 4, bytes.len() - 4)
}
