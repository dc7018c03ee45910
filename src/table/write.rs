//! Writes a table, compressing its blocks on all cores.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use rayon::prelude::*;

use super::{Block, Header, MAGIC, PREFIX, UNFINISHED, VERSION};
use crate::Result;
use crate::error::AtPath;
use crate::run::Run;

const LEVEL: i32 = 1;

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Writes to `file`, which `path` names in errors, the blocks that `block` makes from their numbers.
pub fn write(
    file: &File,
    path: &Path,
    header: &Header,
    run: &Run,
    block: impl Fn(usize) -> Result<Block> + Sync,
) -> Result<()> {
    let (mut out, json) = (BufWriter::new(file), sealed(header.encode()));
    // The prefix is written last, so an unfinished file is never taken for a table.
    out.write_all(&[&UNFINISHED[..], &json].concat()).at(path)?;
    let (mut offset, mut index) = ((PREFIX + json.len()) as u64, Vec::new());
    let (blocks, batch) = (header.blocks() as usize, rayon::current_num_threads() * (16 / header.planes()).max(1));
    for first in (0..blocks).step_by(batch) {
        run.step("writing the table", header.span(first).0, Some(header.positions))?;
        let compress = |number: usize| {
            let Block { bits, keys, .. } = block(number)?;
            let raw: Vec<u8> = [bytemuck::cast_slice(&bits), bytemuck::cast_slice(&keys)].concat();
            Ok((zstd::bulk::compress(&raw, LEVEL).at(path)?, keys[..header.key_words()].to_vec()))
        };
        for (bytes, first_key) in
            (first..blocks.min(first + batch)).into_par_iter().map(compress).collect::<Result<Vec<_>>>()?
        {
            out.write_all(&bytes).at(path)?;
            offset += bytes.len() as u64;
            index.extend(
                [bytes.len() as u32, crc32fast::hash(&bytes)]
                    .iter()
                    .chain(&first_key)
                    .flat_map(|word| word.to_le_bytes()),
            );
        }
    }
    let index = sealed(index);
    let sizes = [VERSION, json.len() as u32 - 4].map(u32::to_le_bytes).concat();
    let prefix = [&MAGIC[..], &sizes, &(offset + index.len() as u64).to_le_bytes(), &offset.to_le_bytes()].concat();
    out.write_all(&index)
        .and_then(|()| out.rewind())
        .and_then(|()| out.write_all(&sealed(prefix)))
        .and_then(|()| out.flush())
        .at(path)
}
