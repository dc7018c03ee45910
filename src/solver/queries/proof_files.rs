//! Proofs on their way to files, and back from them.

use std::io;
use std::path::{Path, PathBuf};

use crate::error::{AtPath, Error, Result, refuse};
use crate::game::Game;
use crate::proof::{Certificate, Proof};
use crate::solver::{Request, Solver};
use crate::store::{Partial, append_whole, real_name};

/// The files that proofs are written to. None takes its name before [`ProofFiles::close`].
pub struct ProofFiles {
    files: Vec<ProofFile>,
}

struct ProofFile {
    path: PathBuf,
    draft: Partial,
    text_of: fn(&Proof) -> Result<String>,
    has_proof: bool,
}

impl ProofFiles {
    /// Claims a file for the `certificates` of the proofs of `requests`, and one for the proof in `lean`, of which there
    /// can be only one.
    pub fn claim(certificates: Option<&Path>, lean: Option<&Path>, requests: &[Request]) -> Result<Self> {
        if let Some(path) = lean {
            let [request] = requests else { refuse!("`lean` writes one theorem; name one game and one seating") };
            Proof::check_lean(&request.game)?;
            let names = |path| [real_name(path), Partial::draft_name(&real_name(path))];
            if certificates.is_some_and(|other| names(other).iter().any(|name| names(path).contains(name))) {
                refuse!("`certificate` and `lean` would share a file; give each a name of its own");
            }
        }
        let mut files = Vec::new();
        let mut add = |path: &Path, text_of| -> Result<()> {
            if path == "-" {
                refuse!("a proof cannot go to '-'; name a file, or /dev/stdout");
            }
            Game::spare_rule_file(path, "proof")?;
            files.push(ProofFile { path: path.to_owned(), draft: Partial::claim(path)?, text_of, has_proof: false });
            Ok(())
        };
        certificates.map_or(Ok(()), |path| add(path, |proof| Ok(proof.certificate())))?;
        lean.map_or(Ok(()), |path| add(path, Proof::lean))?;
        Ok(Self { files })
    }

    /// Writes `proof` after those before it. From then on the drafts stay if the run ends early.
    pub fn add(&mut self, solver: &Solver, proof: &Proof) -> Result<()> {
        for file in &mut self.files {
            let text = (file.text_of)(proof)?;
            append_whole(file.draft.begin(&*solver.observer)?, text.as_bytes()).at(&file.path)?;
            file.draft.keep();
            file.has_proof = true;
        }
        Ok(())
    }

    /// Gives the files their names, if the `outcome` of the run is good. It fails if there was no proof to write, and
    /// leaves them as they were.
    pub fn close(self, solver: &Solver, outcome: Result<()>) -> Result<()> {
        if outcome.is_err() {
            for draft in self.files.iter().filter_map(|file| file.draft.kept()) {
                solver.observer.note(&format!("the proofs so far are kept in {}", draft.display()));
            }
            return outcome;
        }
        for mut file in self.files {
            if !file.has_proof {
                return Err(io::Error::other("no proof was found, so this file was not written")).at(&file.path);
            }
            file.draft.commit(&*solver.observer)?;
        }
        Ok(())
    }
}

impl Solver {
    /// Checks each certificate in the file at `path`, and hands its proof to `visit`. The first that does not prove what
    /// it says is an [`Error::Mismatch`], which names the step that fails.
    pub fn verify_certificates(&self, path: &Path, mut visit: impl FnMut(Proof) -> Result<()>) -> Result<()> {
        let run = self.runner().run(None);
        let mut number = 0;
        Certificate::read_each(path, &run, |certificate| {
            number += 1;
            visit(Proof::check(certificate, &run).map_err(|error| match error {
                Error::Mismatch(fault) => {
                    Error::Mismatch(format!("certificate {number} of {} is no proof: {fault}", path.display()))
                }
                other => other,
            })?)
        })
    }
}
