//! The shape in which `api/` calls this folder.

use super::peers::Peers;

impl dyn Peers + '_ {
    /// [`Peers::local_rank`] and [`Peers::local_ranks`].
    pub fn on_this_machine(&self) -> (usize, usize) {
        (self.local_rank(), self.local_ranks())
    }
}
