//! A proof as data that nothing has checked yet, and its file. `docs/formats.md` gives the format.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{AtPath, Error, Result};
use crate::game::{Ending, Side, Winner};
use crate::run::Run;

pub const FORMAT: &str = "zeckon certificate";
pub const VERSION: u32 = 1;
/// A file takes at most so many times its size while it is read and checked.
pub const BYTES_PER_FILE_BYTE: u64 = 64;
/// How much of a file tells a certificate from a table.
const FIRST_BYTES: u64 = 256;

/// Who can force a win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome(
    /// The side that can, or `None` if nobody can.
    #[serde(with = "Winner")]
    pub Option<Side>,
);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    pub format: String,
    pub version: u32,
    pub game: String,
    pub rules: Option<String>,
    pub variant: String,
    pub misere: bool,
    pub seats: String,
    /// N.
    pub proved_from: u64,
    /// None if the claims leave some team undecided.
    pub winner: Option<Outcome>,
    pub ending: Ending,
    /// As they are at n = N. The first is the start, and each other is one move from an earlier one.
    pub positions: Vec<String>,
    pub claims: Vec<Claim>,
}

/// That a team can force a win for every n >= N, or that it cannot for any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub team: char,
    pub wins: bool,
    /// They lead from the opposite to a contradiction.
    pub parts: Vec<Part>,
}

/// Some steps. A part that supposes something is a *case*: it must end in a contradiction, and is then forgotten but for
/// that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub suppose: Vec<Fact>,
    pub steps: Vec<(Fact, Reason)>,
}

/// That some seats can force a win from a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(usize, u32)", into = "(usize, u32)")]
pub struct Fact {
    /// An index into the positions.
    pub position: usize,
    /// Bit t stands for the seat that moves t turns after the one to move.
    pub seats: u32,
}

impl From<(usize, u32)> for Fact {
    fn from((position, seats): (usize, u32)) -> Self {
        Self { position, seats }
    }
}

impl From<Fact> for (usize, u32) {
    fn from(fact: Fact) -> Self {
        (fact.position, fact.seats)
    }
}

/// Names a clause, which is a list of facts of which at least one is true.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// The fact holds if its seats win after the move to the position with this index.
    Move(Fact, usize),
    /// If the fact holds, its seats win after one of the moves.
    Closed(Fact),
    /// If the fact holds, these seats win too.
    Subset(Fact, u32),
    /// The case with this index, among those of the claim, cannot be.
    Case(usize),
}

/// Whether the file at `path` begins as a file of certificates does, and a table does not.
pub fn is_certificate(path: &Path) -> bool {
    let mut start = Vec::new();
    // A pipe would lose what is read here.
    let is_read =
        path.is_file() && File::open(path).and_then(|file| file.take(FIRST_BYTES).read_to_end(&mut start)).is_ok();
    is_read && encoding_rs::UTF_8.decode(&start).0.trim_start().starts_with('{')
}

impl Certificate {
    /// One line of a file.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a certificate has a JSON form") + "\n"
    }

    /// Hands each certificate of the file at `path` to `visit`.
    pub fn read_each(path: &Path, run: &Run, mut visit: impl FnMut(Self) -> Result<()>) -> Result<()> {
        run.hold(BYTES_PER_FILE_BYTE.saturating_mul(fs::metadata(path).at(path)?.len()))?;
        let bytes = fs::read(path).at(path)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let damaged = |reason: String| Error::Damaged { path: path.to_owned(), reason };
        let malformed = |error: serde_json::Error| damaged(format!("this is not a whole certificate: {error}"));
        if text.trim().is_empty() {
            return Err(damaged("this is not a certificate: it is empty".into()));
        }
        let whole = serde_json::Deserializer::from_str(&text).into_iter::<Self>();
        let headers = serde_json::Deserializer::from_str(&text).into_iter::<Header>();
        for (header, certificate) in headers.zip(whole) {
            // The version comes first, so that a later version is not blamed for its keys.
            let Header { format, version } = header.map_err(malformed)?;
            if format != FORMAT {
                return Err(damaged("this is neither a table nor a certificate".into()));
            }
            if version != VERSION {
                let reason = format!("this is a version {version} certificate; this program reads version {VERSION}");
                return Err(damaged(reason));
            }
            visit(certificate.map_err(malformed)?)?;
        }
        Ok(())
    }
}

/// What every version of the format has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    format: Value,
    version: Value,
}
