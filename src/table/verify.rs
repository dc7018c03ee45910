//! Proves a table, and keeps its file as a draft until that is whole. The proof: if every value follows from its
//! children's, then by induction from the ends all are right.
//!
//! Nothing here comes from an engine. Moves are played on plain counts, by a second statement of what is legal, and
//! children are found by the table's own order.
//!
//! Most tables are proved [by whole columns](super::verify_columns). In any other, and in a sample, positions are
//! checked up to 64 at a time. In a table that is not keyed, a *streak* of consecutive positions differs
//! only in the two smallest terms: member j has j more pieces of S2 than the first, and j S2 fewer ones. A move adds
//! one vector to them all, so the members where it is legal are consecutive, and so are their children.

use std::hash::{BuildHasher, RandomState};
use std::io::Seek;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::cursor::Cursor;
use super::format::{UNFINISHED, low_bits};
use super::header::{ContestPlanes, GameSetup, Header};
use super::read::TableFile;
use super::verify_columns::{ColumnChecker, ColumnSizes};
use crate::error::{AtPath, Result, refuse};
use crate::game::{Game, MoveVector, Ranking};
use crate::run::{Observer, Run};
use crate::store::{Partial, real_name};

/// A cursor holds two blocks, and a third while it decompresses it.
const BLOCKS_IN_A_CURSOR: usize = 3;

/// `len` consecutive positions, of which the first has the number `first` and these `counts`.
#[derive(Clone, Copy)]
struct Streak<'a> {
    first: u64,
    counts: &'a [u32],
    len: usize,
}

/// One thread's means to check positions.
struct Checker<'a> {
    table: &'a TableFile,
    /// S2; or 1 where streaks have one member, as in a keyed table or a game without a second term.
    second_term: i64,
    own_cursor: Cursor,
    /// One for each move, since each move's children come in order.
    child_cursors: Vec<Cursor>,
    /// The counts of a streak's first member after the moves so far. They are negative if it cannot play them.
    moved: Vec<i64>,
    first_child: Vec<u32>,
    /// By plane, with a bit for each member: whether some child has its bit set.
    some_child: Vec<u64>,
}

impl<'a> Checker<'a> {
    fn new(table: &'a Arc<TableFile>) -> Self {
        let rules = table.header.rules();
        let cursor = || Cursor::new(table.clone(), 0);
        Self {
            table,
            second_term: if table.header.is_keyed { 1 } else { rules.terms.get(1).map_or(1, |&term| term as i64) },
            own_cursor: cursor(),
            child_cursors: rules.moves.iter().map(|_| cursor()).collect(),
            moved: vec![0; rules.terms.len()],
            first_child: vec![0; rules.terms.len()],
            some_child: vec![0; table.header.planes()],
        }
    }

    /// The `members` that, after the moves so far, have the pieces that `played` takes.
    fn able_to_play(&self, played: &MoveVector, members: Range<i64>) -> Range<i64> {
        let spare = |term: usize| self.moved.get(term).map_or(0, |count| count - i64::from(played.take[term]));
        if (2..self.moved.len()).any(|term| spare(term) < 0) {
            return 0..0;
        }
        let first_with_enough_twos = -spare(1);
        let last_with_enough_ones = spare(0).div_euclid(self.second_term);
        members.start.max(first_with_enough_twos)..members.end.min(last_with_enough_ones + 1)
    }

    /// Sets `first_child` to the counts of `member` after the moves so far.
    fn aim_at(&mut self, member: i64) {
        for (child, &moved) in self.first_child.iter_mut().zip(&self.moved) {
            *child = moved as u32;
        }
        if member > 0 {
            self.first_child[0] = (self.moved[0] - member * self.second_term) as u32;
            self.first_child[1] = (self.moved[1] + member) as u32;
        }
    }

    /// ORs the children by one move into `some_child`, and returns the members where it is legal, as bits.
    fn gather(&mut self, streak: Streak, move_index: usize) -> Result<u64> {
        let rules = self.table.header.rules();
        let played = &rules.moves[move_index];
        let lacks_large_piece = streak.counts.iter().zip(&played.take).skip(2).any(|(count, take)| count < take);
        // A game with a last resort is not complete, so its table is keyed.
        let is_held_back = played.is_last_resort && !rules.is_legal(move_index, streak.counts);
        if lacks_large_piece || is_held_back {
            return Ok(0);
        }
        for (moved, &count) in self.moved.iter_mut().zip(streak.counts) {
            *moved = count.into();
        }
        let mut legal = 0;
        let mut members = self.able_to_play(played, 0..streak.len as i64);
        while !members.is_empty() {
            for ((moved, &give), &take) in self.moved.iter_mut().zip(&played.give).zip(&played.take) {
                *moved += i64::from(give) - i64::from(take);
            }
            self.aim_at(members.start);
            let cursor = &mut self.child_cursors[move_index];
            let first_child = cursor.find_reachable(&self.first_child)?;
            let children = (members.end - members.start) as usize;
            for (plane, some_child) in self.some_child.iter_mut().enumerate() {
                *some_child |= cursor.bits(plane, first_child, children)? << members.start;
            }
            legal |= low_bits(children) << members.start;
            if !rules.accelerated {
                break;
            }
            members = self.able_to_play(played, members);
        }
        Ok(legal)
    }

    /// Fails unless each member's G is what [`Contest`](crate::game::Contest) defines it to be.
    fn check(&mut self, streak: Streak) -> Result<()> {
        let header = &self.table.header;
        self.some_child.fill(0);
        let mut has_move = 0;
        for move_index in 0..header.rules().moves.len() {
            has_move |= self.gather(streak, move_index)?;
        }
        let set_at_ends = if header.rules().misere { 0 } else { !has_move };
        for ContestPlanes { contest, first } in &header.contests {
            for seat in 0..contest.period {
                let some_child = self.some_child[first + (seat + 1) % contest.period];
                let camp_changes = (contest.changes >> seat) & 1 == 1;
                let with_a_move = if camp_changes { !some_child } else { some_child };
                let expected = ((with_a_move & has_move) | set_at_ends) & low_bits(streak.len);
                let wrong = expected ^ self.own_cursor.bits(first + seat, streak.first, streak.len)?;
                if wrong != 0 {
                    return self.report(streak.first + u64::from(wrong.trailing_zeros()));
                }
            }
        }
        Ok(())
    }

    fn report(&mut self, wrong_position: u64) -> Result<()> {
        Err(self.table.does_not_follow(&self.own_cursor.counts(wrong_position)?))
    }

    fn check_one(&mut self, position: u64) -> Result<()> {
        let counts = self.own_cursor.counts(position)?;
        self.check(Streak { first: position, counts: &counts, len: 1 })
    }

    fn check_all(&mut self, mut positions: Range<u64>) -> Result<()> {
        let (Some(ranking), 2..) = (&self.table.ranking, self.moved.len()) else {
            return positions.try_for_each(|position| self.check_one(position));
        };
        let second_term = self.second_term as u32;
        let mut counts = ranking.unrank(positions.start);
        while !positions.is_empty() {
            let left = (positions.end - positions.start).min(64) as u32;
            let len = left.min(counts[0] / second_term + 1);
            self.check(Streak { first: positions.start, counts: &counts, len: len as usize })?;
            // To the streak's last member, and one on.
            counts[0] -= (len - 1) * second_term;
            counts[1] += len - 1;
            ranking.advance(&mut counts, 1);
            positions.start += u64::from(len);
        }
        Ok(())
    }
}

/// The progress of a stage that all threads share.
struct SharedStage<'a> {
    name: &'static str,
    total: u64,
    done: AtomicU64,
    run: &'a Run<'a>,
}

impl<'a> SharedStage<'a> {
    fn new(name: &'static str, total: u64, run: &'a Run<'a>) -> Self {
        Self { name, total, done: AtomicU64::new(0), run }
    }

    fn advance(&self, by: u64) -> Result<()> {
        let done = self.done.fetch_add(by, Relaxed) + by;
        self.run.step(self.name, done, Some(self.total))
    }
}

fn check_checksums(table: &TableFile, run: &Run) -> Result<()> {
    let stage = SharedStage::new("checksums", table.header.blocks() as u64, run);
    (0..table.header.blocks()).into_par_iter().try_for_each(|number| {
        table.compressed(number)?;
        stage.advance(1)
    })
}

/// The numbers below `count`, for no more than so many threads at once.
fn shared_among(threads: usize, count: usize) -> impl ParallelIterator<Item = usize> {
    let least_share = if threads < rayon::current_num_threads() { count.div_ceil(threads) } else { 1 };
    (0..count).into_par_iter().with_min_len(least_share)
}

fn check_every_position(table: &Arc<TableFile>, checkers: usize, run: &Run) -> Result<u64> {
    let header = &table.header;
    let stage = SharedStage::new("verifying", header.positions, run);
    if let Some(sizes) = &ColumnSizes::of(table) {
        let check_block =
            |checker: &mut ColumnChecker, number| stage.advance(checker.check_all(header.positions_of(number))?);
        shared_among(checkers, header.blocks()).try_for_each_init(|| ColumnChecker::new(table, sizes), check_block)?;
        return Ok(stage.done.into_inner());
    }
    let check_block = |checker: &mut Checker, number| {
        checker.check_all(header.positions_of(number))?;
        stage.advance(header.block_len(number) as u64)
    };
    shared_among(checkers, header.blocks()).try_for_each_init(|| Checker::new(table), check_block)?;
    Ok(stage.done.into_inner())
}

/// Takes one position from each of `size` equal parts, so that none comes twice and the blocks come in order.
fn check_sample(table: &Arc<TableFile>, size: u64, checkers: usize, run: &Run) -> Result<u64> {
    let stage = SharedStage::new("verifying", size, run);
    let random = RandomState::new();
    let start_of = |part: u64| (u128::from(part) * u128::from(table.header.positions) / u128::from(size)) as u64;
    let check_part = |checker: &mut Checker, part: usize| {
        let part = part as u64;
        let len = start_of(part + 1) - start_of(part);
        checker.check_one(start_of(part) + random.hash_one(part) % len)?;
        stage.advance(1)
    };
    shared_among(checkers, size as usize).try_for_each_init(|| Checker::new(table), check_part)?;
    Ok(stage.done.into_inner())
}

fn checker_bytes(header: &Header) -> u64 {
    // One more stands for the columns that are being compared.
    let cursors = header.rules().moves.len() + 2;
    (cursors * BLOCKS_IN_A_CURSOR * header.block_bytes()) as u64
}

/// The least that [`verify`] needs for a complete game of so many `positions`. With more it uses more threads.
pub fn proof_bytes(setup: &GameSetup, positions: u64) -> f64 {
    Ranking::bytes_for(&setup.rules) + checker_bytes(&Header::new(setup, positions)) as f64
}

/// Checks every checksum, and then every position or a random `sample` of them. Returns how many were checked.
pub fn verify(table: &Arc<TableFile>, sample: Option<u64>, run: &Run) -> Result<u64> {
    let header = &table.header;
    let each = checker_bytes(header);
    let checkers = ((run.memory / each) as usize).clamp(1, rayon::current_num_threads());
    run.hold(checkers as u64 * each)?;
    check_checksums(table, run)?;
    Cursor::new(table.clone(), 0).find_reachable(&header.rules().start)?;
    match sample {
        Some(size) if size < header.positions => check_sample(table, size, checkers, run),
        _ => check_every_position(table, checkers, run),
    }
}

/// Claims `path`, or refuses it if a table cannot be written there.
pub fn claim_draft(path: &Path, observer: &dyn Observer) -> Result<Partial> {
    Game::spare_rule_file(path, "table")?;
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
pub fn prove_draft(draft: &mut Partial, run: &Run) -> Result<bool> {
    if !draft.is_regular() {
        return Ok(false);
    }
    let file = draft.begin(run.observer)?.try_clone().at(&draft.path)?;
    verify(&Arc::new(TableFile::open(file, &draft.path)?), None, run)?;
    Ok(true)
}
