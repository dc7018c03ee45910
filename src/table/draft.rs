//! The file of a table, from before the search until it takes its name.

use std::io::Seek;
use std::path::Path;
use std::sync::Arc;

use super::format::UNFINISHED;
use super::read::TableFile;
use super::verify::verify;
use crate::error::{AtPath, Result, refuse};
use crate::game::Game;
use crate::run::{Observer, Run};
use crate::store::{Partial, real_name};

/// Claims `path`, or refuses it if a table cannot be written there.
pub fn claim(path: &Path, observer: &dyn Observer) -> Result<Partial> {
    if path.is_file() && Game::from_rule_file(path).is_ok() {
        refuse!("{} is a rule file, which the table would replace; give the table another name", path.display());
    }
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
pub fn prove(draft: &mut Partial, run: &Run) -> Result<bool> {
    if !draft.is_regular() {
        return Ok(false);
    }
    let file = draft.begin(run.observer)?.try_clone().at(&draft.path)?;
    verify(&Arc::new(TableFile::open(file, &draft.path)?), None, run)?;
    Ok(true)
}
