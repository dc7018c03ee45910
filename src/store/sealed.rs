//! A *sealed line* of a checkpoint: the magic, the version, a checksum, and JSON.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::damaged;
use crate::Result;

const MAGIC: &str = "zeckon-checkpoint";
/// Version 2 added the stretch of a sweep.
const VERSION: u32 = 2;

fn checksum(json: &str) -> String {
    format!("{:08x}", crc32fast::hash(json.as_bytes()))
}

pub fn seal(content: &impl Serialize) -> String {
    let json = serde_json::to_string(content).expect("plain data has a JSON form");
    format!("{MAGIC} {VERSION} {} {json}\n", checksum(&json))
}

/// The content of a `line` of the file `path`. If it is damaged, the error ends in `remedy`.
pub fn unseal<T: DeserializeOwned>(path: &Path, line: &[u8], remedy: &str) -> Result<T> {
    let broken = || damaged(path, format!("this checkpoint file is damaged; {remedy}"));
    let text = str::from_utf8(line).ok().and_then(|line| line.strip_suffix('\n')).ok_or_else(broken)?;
    let fields: Vec<&str> = text.splitn(4, ' ').collect();
    let [MAGIC, version, stored_checksum, json] = fields[..] else { return Err(broken()) };
    match version.parse::<u32>() {
        Ok(1..=VERSION) if stored_checksum == checksum(json) => serde_json::from_str(json).map_err(|_| broken()),
        Ok(newer) if newer > VERSION => {
            Err(damaged(path, format!("this checkpoint has version {newer}; this program reads up to {VERSION}")))
        }
        _ => Err(broken()),
    }
}
