//! Proves a table: if every value follows from its children's, then by induction from the ends all are right.
//!
//! Nothing here comes from an engine. Moves are played on plain counts, and children are found by the table's own
//! order. Up to 64 positions that differ only in S1 and S2 are checked together, as their children are consecutive too.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::table::{Cursor, TableFile};
use crate::{Error, Result, Solver, Table};

pub(super) fn missing(table: &TableFile, counts: &[u32]) -> Error {
    let position = table.header.rules.position(counts);
    Error::Mismatch(format!("{}: the table is wrong: it lacks {position}, which play can reach", table.path.display()))
}

struct Checker<'a> {
    /// One for the positions themselves, then one for each move, since each move's children come in order.
    cursors: Vec<Cursor<'a>>,
    child: Vec<i64>,
    found: Vec<u32>,
    /// By plane: the OR of the children.
    any: Vec<u64>,
}

impl<'a> Checker<'a> {
    fn new(table: &'a TableFile) -> Self {
        let cursors = (0..=table.header.rules.moves.len()).map(|_| table.cursor(0)).collect();
        Self { cursors, child: Vec::new(), found: Vec::new(), any: vec![0; table.header.planes()] }
    }

    /// Checks `len` positions from number `first` on: `counts`, and those with 1, 2, ... more of S2.
    fn check(&mut self, first: u64, counts: &[u32], len: usize) -> Result<()> {
        let table = self.cursors[0].table;
        let (rules, mut movable) = (&table.header.rules, 0);
        let s2 = rules.terms.get(1).map_or(1, |&term| term as i64);
        self.any.fill(0);
        for (m, cursor) in rules.moves.iter().zip(&mut self.cursors[1..]) {
            if counts.iter().zip(&m.take).skip(2).any(|(count, take)| count < take) {
                continue;
            }
            self.child.clear();
            self.child.extend(counts.iter().map(|&count| i64::from(count)));
            let mut legal = 0..len as i64;
            loop {
                let spare = |i: usize| self.child.get(i).map_or(0, |count| count - i64::from(m.take[i]));
                legal = legal.start.max(-spare(1))..legal.end.min(spare(0).div_euclid(s2) + 1);
                if legal.is_empty() || (2..counts.len()).any(|i| spare(i) < 0) {
                    break;
                }
                self.child
                    .iter_mut()
                    .zip(m.give.iter().zip(&m.take))
                    .for_each(|(count, (&give, &take))| *count += i64::from(give) - i64::from(take));
                self.found.clear();
                self.found.extend(self.child.iter().map(|&count| count as u32));
                if legal.start > 0 {
                    self.found[0] = (self.child[0] - legal.start * s2) as u32;
                    self.found[1] = (self.child[1] + legal.start) as u32;
                }
                let (child, children) = (
                    cursor.find(&self.found)?.ok_or_else(|| missing(table, &self.found))?,
                    (legal.end - legal.start) as usize,
                );
                for (plane, any) in self.any.iter_mut().enumerate() {
                    *any |= cursor.bits(plane, child, children)? << legal.start;
                }
                movable |= !0u64 >> (64 - children) << legal.start;
                if !rules.accelerated {
                    break;
                }
            }
        }
        for (contest, plane) in table.header.first_planes() {
            for seat in 0..contest.period {
                let moved = self.any[plane + (seat + 1) % contest.period]
                    ^ if contest.changes >> seat & 1 == 1 { !0 } else { 0 };
                let expected = (moved & movable | if rules.misere { 0 } else { !movable }) & !0 >> (64 - len);
                let wrong = expected ^ self.cursors[0].bits(plane + seat, first, len)?;
                if wrong != 0 {
                    let position = rules.position(&self.cursors[0].counts(first + u64::from(wrong.trailing_zeros()))?);
                    let path = table.path.display();
                    return Err(Error::Mismatch(format!(
                        "{path}: the table is wrong: the value of {position} does not follow from its moves"
                    )));
                }
            }
        }
        Ok(())
    }

    fn check_block(&mut self, number: usize) -> Result<()> {
        let table = self.cursors[0].table;
        let ((mut at, len), terms) = (table.header.span(number), &table.header.rules.terms);
        let end = at + len as u64;
        let mut counts = self.cursors[0].counts(at)?;
        while at < end {
            let Some((ranking, &s2)) = table.ranking.as_ref().zip(terms.get(1)) else {
                counts = self.cursors[0].counts(at)?;
                self.check(at, &counts, 1)?;
                at += 1;
                continue;
            };
            let run = (u64::from(counts[0]) / s2 + 1).min(64).min(end - at);
            self.check(at, &counts, run as usize)?;
            counts[0] -= ((run - 1) * s2) as u32;
            counts[1] += run as u32 - 1;
            ranking.advance(&mut counts, 1);
            at += run;
        }
        Ok(())
    }
}

/// Checks every checksum, and then every position or a random `sample` of them. Returns how many were checked.
pub fn verify(solver: &Solver, table: &Table, sample: Option<u64>) -> Result<u64> {
    let table = &table.0;
    let (header, run, done) = (&table.header, solver.run(None), AtomicU64::new(0));
    let blocks = || (0..header.blocks() as usize).into_par_iter();
    let block_bytes = header.block_positions * (header.planes() + 32 * header.key_words()) / 8;
    run.hold((solver.pool.current_num_threads() * (header.rules.moves.len() + 1) * 3 * block_bytes) as u64)?;
    solver.pool.install(|| {
        let advance = |stage, by: u64, total| run.step(stage, done.fetch_add(by, Relaxed) + by, Some(total));
        blocks()
            .try_for_each(|number| table.compressed(number).and_then(|_| advance("checksums", 1, header.blocks())))?;
        table.cursor(0).find(&header.rules.start)?.ok_or_else(|| missing(table, &header.rules.start))?;
        done.store(0, Relaxed);
        match sample.filter(|&sample| sample < header.positions) {
            None => blocks().try_for_each_init(
                || Checker::new(table),
                |checker, number| {
                    checker
                        .check_block(number)
                        .and_then(|()| advance("verifying", header.span(number).1 as u64, header.positions))
                },
            )?,
            Some(sample) => {
                // One from each of `sample` equal parts: no position twice, and the blocks in order.
                let (random, edge) = (RandomState::new(), |part: u64| {
                    (u128::from(part) * u128::from(header.positions) / u128::from(sample)) as u64
                });
                (0..sample).into_par_iter().try_for_each_init(
                    || Checker::new(table),
                    |checker, part| {
                        let position = edge(part) + random.hash_one(part) % (edge(part + 1) - edge(part));
                        let counts = checker.cursors[0].counts(position)?;
                        checker.check(position, &counts, 1).and_then(|()| advance("verifying", 1, sample))
                    },
                )?
            }
        }
        Ok(done.load(Relaxed))
    })
}
