//! The file of a table, from before the search until it takes its name.

use std::io::Seek;
use std::path::Path;

use super::table::Table;
use super::verify::verify;
use crate::error::{AtPath, refuse};
use crate::store::{Partial, real_name};
use crate::table::{TableFile, UNFINISHED};
use crate::{Observer, Result, Solver};

/// Claims `path`, or refuses it if a table cannot be written there.
pub fn claim(path: &Path, observer: &dyn Observer) -> Result<Partial> {
    let mut draft = Partial::claim(path)?;
    if !draft.is_direct() {
        draft.discard_earlier_with(&UNFINISHED)?;
        return Ok(draft);
    }
    let mut file = draft.begin(observer)?;
    let found = file.metadata().at(path)?;
    if found.is_file() && found.len() == 0 {
        // A descriptor of a file that the shell has just made.
        return Partial::claim(&real_name(path));
    }
    if found.is_file() || file.rewind().is_err() {
        refuse!("a table is not written in order, so it cannot go to {}; name a file", path.display());
    }
    Ok(draft)
}

/// Reads the table back and proves it. Returns false if it went to a device, which gives nothing back.
pub fn prove(solver: &Solver, draft: &mut Partial) -> Result<bool> {
    if !draft.is_regular() {
        return Ok(false);
    }
    let file = draft.begin(&*solver.observer)?.try_clone().at(&draft.path)?;
    let table = Table(TableFile::open(file, &draft.path)?);
    verify(solver, &table, None)?;
    Ok(true)
}
