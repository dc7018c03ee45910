//! What the readers of all formats share, and the *sealed line* of a checkpoint: the magic, the version, a checksum,
//! and JSON.

use std::fs::File;
use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// The error for a file that cannot be believed.
pub fn damaged(path: &Path, reason: impl Into<String>) -> Error {
    Error::Damaged { path: path.to_owned(), reason: reason.into() }
}

/// Fills `bytes` from `offset` on. Threads may read one file together.
#[cfg(unix)]
pub fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
pub fn read_at(file: &File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    let mut filled = 0;
    while filled < bytes.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut bytes[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            more => filled += more,
        }
    }
    Ok(())
}

const MAGIC: &str = "zeckon-checkpoint";
/// `docs/formats.md` says how the versions differ.
const VERSION: u32 = 4;

/// The remedy for a damaged file that holds only work.
pub const REDO: &str = "delete it to do its part of the work again";

fn checksum(json: &str) -> String {
    format!("{:08x}", crc32fast::hash(json.as_bytes()))
}

/// The line that holds `content`, with its line feed.
pub fn seal(content: &impl Serialize) -> String {
    let json = serde_json::to_string(content).expect("plain data has a JSON form");
    format!("{MAGIC} {VERSION} {} {json}\n", checksum(&json))
}

/// Whether `line` is of the version that is written.
pub fn is_current(line: &[u8]) -> bool {
    line.starts_with(format!("{MAGIC} {VERSION} ").as_bytes())
}

/// The content of a `line` of the file `path`. If it is damaged, the error ends in `remedy`.
pub fn unseal<T: DeserializeOwned>(path: &Path, line: &[u8], remedy: &str) -> Result<T> {
    let broken = || damaged(path, format!("this checkpoint file is damaged; {remedy}"));
    let text = str::from_utf8(line).map_err(|_| broken())?;
    let text = text.strip_suffix('\n').ok_or_else(broken)?;
    let fields: Vec<&str> = text.splitn(4, ' ').collect();
    let [MAGIC, version, stored_checksum, json] = fields[..] else { return Err(broken()) };

    let version: u32 = version.parse().map_err(|_| broken())?;
    if version > VERSION {
        let reason = format!("this checkpoint has version {version}; this program reads up to {VERSION}");
        return Err(damaged(path, reason));
    }
    if version == 0 || stored_checksum != checksum(json) {
        return Err(broken());
    }
    serde_json::from_str(json).map_err(|_| broken())
}
