//! Many look-ups at once. They are made in the order of the table, so that each block is read once for all of them.

use super::cursor::Cursor;
use crate::error::{Result, refuse};
use crate::game::{MoverVerdict, Rules};
use crate::run::Run;

/// The most rows that are sorted together.
const LARGEST_BATCH: usize = 1 << 22;
/// The steps between two looks at the observer. Each may take a block of its own.
const REPORT_EVERY: u64 = 256;

/// A row, and the number of its position in the table.
struct Lookup {
    position: u64,
    row: usize,
}

/// Tells the observer how far the work is. Each row takes two steps: one to find its position, and one to read that.
struct Progress<'a> {
    run: &'a Run<'a>,
    rows: u64,
    steps: u64,
}

impl Progress<'_> {
    fn step(&mut self) -> Result<()> {
        if self.steps.is_multiple_of(REPORT_EVERY) {
            self.run.step("looking up", self.steps / 2, Some(self.rows))?;
        }
        self.steps += 1;
        Ok(())
    }
}

/// Whether the mover wins at each row of `counts`, by `verdict`.
pub fn mover_wins_each(
    mut cursor: Cursor,
    rules: &Rules,
    counts: &[u32],
    verdict: &MoverVerdict,
    run: &Run,
) -> Result<Vec<bool>> {
    let width = rules.terms.len();
    if !counts.len().is_multiple_of(width) {
        refuse!("{} counts make no whole rows of {width}, one for each term", counts.len());
    }
    let rows = counts.len() / width;
    let mut progress = Progress { run, rows: rows as u64, steps: 0 };
    // The other half of the memory is for the blocks.
    let batch_rows = (run.memory as usize / 2 / size_of::<Lookup>()).clamp(1, LARGEST_BATCH);

    let mut answers = vec![false; rows];
    for first in (0..rows).step_by(batch_rows) {
        let end = rows.min(first + batch_rows);
        let mut lookups = Vec::with_capacity(end - first);
        for row in first..end {
            progress.step()?;
            let counts = &counts[row * width..][..width];
            let Some(position) = cursor.find(counts)? else {
                let start = rules.position(&rules.start);
                refuse!(
                    "row {row}, {}, is not in this table of what can be reached from {start}",
                    rules.position(counts)
                );
            };
            lookups.push(Lookup { position, row });
        }
        lookups.sort_unstable_by_key(|lookup| lookup.position);
        for Lookup { position, row } in lookups {
            progress.step()?;
            answers[row] = verdict.mover_wins(cursor.value(verdict.index, position)?);
        }
    }
    Ok(answers)
}
