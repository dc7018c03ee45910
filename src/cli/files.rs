//! The files that a command line names, checked against each other before any is touched.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use zeckon::Result;
use zeckon::internal::{Checkpoint, Partial, real_name};

use super::refusal;

#[derive(Default)]
pub struct Files {
    /// The files that are written.
    pub outputs: Vec<PathBuf>,
    /// Whether a picture or a table is asked for besides the records.
    pub has_more_than_records: bool,
    /// The real names of all files, and of the drafts of those that are written.
    taken: Vec<PathBuf>,
    checkpoint: Option<PathBuf>,
}

impl Files {
    /// Only the rank that `writes` needs to reach the outputs.
    pub fn check(matches: &ArgMatches, writes: bool) -> Result<Self> {
        let mut files = Self::default();
        let Some((_, matches)) = matches.subcommand() else { return Ok(files) };
        let mut outputs = Vec::new();
        for option in matches.ids().map(|id| id.as_str()) {
            let Ok(Some(path)) = matches.try_get_one::<PathBuf>(option) else { continue };
            match option {
                "output" if path == "-" => {}
                "output" => outputs.push(path),
                "plot" => {
                    files.has_more_than_records = true;
                    outputs.push(path);
                }
                // `solve` checks the name that each n gives it.
                "save" => files.has_more_than_records = true,
                _ => {
                    files.taken.push(real_name(path));
                    if option == "checkpoint" {
                        files.checkpoint = Some(real_name(path));
                    }
                }
            }
        }
        for path in outputs {
            files.check_output(path, writes)?;
            files.taken.extend(names_of_output(path));
            files.outputs.push(path.clone());
        }
        Ok(files)
    }

    /// Refuses an output that would replace an input or another output, or that cannot be written.
    pub fn check_output(&self, path: &Path, writes: bool) -> Result<()> {
        let names = names_of_output(path);
        if let Some(name) = names.iter().find(|name| self.taken.contains(name)) {
            let name = if *name == names[0] { path } else { name }.display();
            return refusal(format!(
                "{name} is named twice, so one use would overwrite the other; give the output another name"
            ));
        }
        if let Some(checkpoint) = &self.checkpoint
            && names[0].parent() == Some(checkpoint)
        {
            if Checkpoint::reserves(&names[0].file_name().unwrap_or_default().to_string_lossy()) {
                return refusal(format!("the checkpoint uses names like {}; give the output another", path.display()));
            }
            if !checkpoint.exists() {
                return Ok(());
            }
        }
        if writes { Partial::check(path) } else { Ok(()) }
    }
}

fn names_of_output(path: &Path) -> [PathBuf; 2] {
    let name = real_name(path);
    [name.clone(), Partial::draft_name(&name)]
}
