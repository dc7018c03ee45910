//! What the driver asks of a kernel.

use std::ops::AddAssign;

use super::parcel::Parcel;
use crate::error::Result;
use crate::run::Run;
use crate::sweep::layout::Group;

/// What a kernel has solved.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelTally {
    pub positions: u64,
    /// The bits of G that are set.
    pub set_bits: u64,
}

impl AddAssign for KernelTally {
    fn add_assign(&mut self, other: Self) {
        self.positions += other.positions;
        self.set_bits += other.set_bits;
    }
}

pub trait SweepKernel: Send {
    /// Solves groups of one layer, given with the largest blocks first. The work may still be under way on return.
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()>;
    /// By member of the board: what was solved since the last call, all of which has then passed its checks.
    fn tally(&mut self) -> Result<Vec<KernelTally>>;
    /// Fills the parcel with the words of its groups, once they have passed their checks.
    fn read(&mut self, parcel: &mut Parcel) -> Result<()>;
    /// Takes in groups that were solved elsewhere.
    fn write(&mut self, parcel: &Parcel, run: &Run) -> Result<()>;
    /// Takes in a group with any words, for a trial of speed.
    fn invent(&mut self, group: Group, run: &Run) -> Result<()>;
    /// Gives up a group that no parent needs any more.
    fn release(&mut self, group: Group);

    /// Whether the next tally is sure to fail.
    fn has_failed(&self) -> bool {
        false
    }
}
