//! A kernel that keeps its failure for later.
//!
//! Ranks wait for each other's groups, so one that fails cannot just stop if the others are to go on without their
//! GPUs. It does no more work, passes on zeros, and reports the failure when all ranks next take their totals. Nothing
//! is saved or shown before they have.

use super::interface::{KernelTally, SweepKernel};
use super::parcel::Parcel;
use crate::error::{Error, Result};
use crate::run::Run;
use crate::sweep::layout::Group;

pub struct PatientKernel<'a>(pub Result<Box<dyn SweepKernel + 'a>>);

impl PatientKernel<'_> {
    fn attempt(&mut self, work: impl FnOnce(&mut dyn SweepKernel) -> Result<()>) -> Result<()> {
        if let Ok(kernel) = &mut self.0
            && let Err(failure) = work(&mut **kernel)
        {
            self.0 = Err(failure);
        }
        Ok(())
    }
}

impl SweepKernel for PatientKernel<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        self.attempt(|kernel| kernel.solve(groups, run))
    }

    fn tally(&mut self) -> Result<Vec<KernelTally>> {
        match &mut self.0 {
            Ok(kernel) => kernel.tally(),
            Err(failure) => Err(std::mem::replace(failure, Error::Cancelled)),
        }
    }

    fn read(&mut self, parcel: &mut Parcel) -> Result<()> {
        self.attempt(|kernel| kernel.read(parcel))
    }

    fn write(&mut self, parcel: &Parcel, run: &Run) -> Result<()> {
        self.attempt(|kernel| kernel.write(parcel, run))
    }

    fn invent(&mut self, group: Group, run: &Run) -> Result<()> {
        self.attempt(|kernel| kernel.invent(group, run))
    }

    fn release(&mut self, group: Group) {
        if let Ok(kernel) = &mut self.0 {
            kernel.release(group);
        }
    }

    fn has_failed(&self) -> bool {
        self.0.is_err()
    }
}
