//! What every command is run with.

use std::sync::Arc;

use zeckon::{Cluster, Neighbours};

use super::console::Console;
use super::files::Files;

pub struct Context {
    pub console: Arc<Console>,
    pub cluster: Cluster,
    pub neighbours: Neighbours,
    pub files: Files,
}

impl Context {
    /// Whether this is the rank that writes.
    pub fn leads(&self) -> bool {
        self.cluster.rank() == 0
    }

    /// Whether this process does the whole job.
    pub fn is_alone(&self) -> bool {
        self.cluster.ranks() == 1
    }
}
