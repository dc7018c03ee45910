//! One sweep: a geometry at one n, for one contest.
//!
//! A contest of period p has p *planes*. With σ the change that the move inside a row makes to j, plane u holds
//! G(u + σj) at count j, so that this move stays in its plane. Along a row, with A the OR of all other children and
//! d the changes of camp, G = (A or the previous G) xor d. Let P be the running parity of d. Then X = G xor P is set
//! afresh where A is and copies its neighbour elsewhere, which is what the carry of an addition does.

use std::sync::Arc;

use super::geometry::{Geometry, Step};
use super::names::Sum;
use super::shape::LINE;
use crate::game::{Contest, Rules};

/// The blocks whose names have one value and one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pub sum: Sum,
    pub cell: usize,
    pub blocks: usize,
    /// The value left for the low terms.
    pub r: usize,
}

/// Where a position is.
#[derive(Clone, Copy)]
pub struct Spot {
    pub group: Group,
    pub block: usize,
    pub word: usize,
    /// Its count of S2.
    pub j: usize,
}

pub struct Board {
    pub geometry: Arc<Geometry>,
    pub n: usize,
    pub planes: usize,
    pub layers: usize,
    pub start: Spot,
    /// The position with no move, and for each plane the bit of A that gives it its value.
    pub end: Spot,
    pub end_bits: Vec<u32>,
    /// P, by plane and word of a row.
    pub parity: Vec<Vec<u32>>,
}

impl Board {
    pub fn new(geometry: Arc<Geometry>, rules: &Rules, contest: &Contest) -> Self {
        let (n, planes, shape) = (rules.n as usize, contest.period, &geometry.shape);
        let spot = |counts: &[u32]| Self::spot(&geometry, n, counts);
        let (ones, greedy) = rules.extremes();
        let end = spot(if rules.reversed { &ones } else { &greedy });
        let seat =
            |plane: usize, j: usize| if rules.reversed { plane + planes - j % planes } else { plane + j } % planes;
        let end_bit =
            |plane| ((contest.end(rules.misere) ^ contest.changes) >> seat(plane, end.j) & 1) << shape.bit(end.j);
        let parity = |plane: usize, word: usize| {
            let changes: u32 =
                (32 * word..32 * word + 32).map(|j| (contest.changes >> seat(plane, j) & 1) << shape.bit(j)).sum();
            [1, 2, 4, 8, 16].iter().fold(changes, |parity, by| parity ^ parity << by)
        };
        Self {
            n,
            planes,
            layers: spot(&greedy).group.sum.1 as usize + 1,
            start: spot(&rules.start),
            end,
            end_bits: (0..planes).map(end_bit).collect(),
            parity: (0..planes).map(|plane| (0..shape.rows[n].len).map(|word| parity(plane, word)).collect()).collect(),
            geometry,
        }
    }

    fn spot(geometry: &Geometry, n: usize, counts: &[u32]) -> Spot {
        let (names, name) = (&geometry.names, counts.get(geometry.shape.low..).unwrap_or_default());
        let group = Self::find(geometry, n, names.sum(name.iter().map(|&count| count.into())));
        let (word, j) = geometry.shape.locate(counts);
        Spot {
            group: group.expect("every position has a group"),
            block: names.rank(|i| name[i].into()) as usize,
            word,
            j,
        }
    }

    pub fn locate(&self, counts: &[u32]) -> Spot {
        Self::spot(&self.geometry, self.n, counts)
    }

    #[inline]
    fn find(geometry: &Geometry, n: usize, sum: Sum) -> Option<Group> {
        let cell = geometry.names.cell(sum)?;
        let blocks = geometry.names.counts[cell] as usize;
        Some(Group { sum, cell, blocks, r: n.checked_sub(sum.0 as usize)? }).filter(|_| blocks > 0)
    }

    #[inline]
    pub fn group(&self, sum: Sum) -> Option<Group> {
        Self::find(&self.geometry, self.n, sum)
    }

    /// The layer of a level, and the level of a layer. Layers are solved from 0 up, children first.
    pub fn layer(&self, level: usize) -> usize {
        if self.geometry.shape.reversed { level } else { self.layers - 1 - level }
    }

    /// The groups of a layer, largest blocks first.
    pub fn groups(&self, layer: usize) -> Vec<Group> {
        let (level, names) = (self.layer(layer) as i64, &self.geometry.names);
        // No high term is worth more for its level than the first.
        let most = names.terms.first().map_or(0, |first| first.0 * level).min(self.n as i64);
        // Nor is any worth less than the last.
        let least = names.terms.last().map_or(0, |last| last.0 / last.1 * level);
        (least..=most).filter_map(|value| Self::find(&self.geometry, self.n, (value, level))).collect()
    }

    /// The group that `step` leads to from `group`, if some name there can pay for it.
    #[inline]
    pub fn child(&self, group: Group, step: &Step) -> Option<Group> {
        let left = (group.sum.0 - step.taken.0, group.sum.1 - step.taken.1);
        (self.geometry.names.count(left) > 0).then(|| Self::find(&self.geometry, self.n, step.after(group.sum)))?
    }

    /// The other group that has `group` as its child by `step`.
    #[inline]
    pub fn parent(&self, group: Group, step: &Step) -> Option<Group> {
        let before = (group.sum.0 - step.change.0, group.sum.1 - step.change.1);
        Self::find(&self.geometry, self.n, before).filter(|&parent| step.leaves() && self.child(parent, step).is_some())
    }

    /// How many planes further on a plane finds its children by `step`.
    pub fn turn(&self, step: &Step) -> usize {
        let along = if self.geometry.shape.reversed { -step.shift } else { step.shift };
        (1 - along).rem_euclid(self.planes as isize) as usize
    }

    /// The words of one block on the host: its planes in turn, each padded to whole lines.
    pub fn block_words(&self, group: Group) -> usize {
        self.planes * LINE * self.geometry.shape.lines(group.r)
    }

    pub fn words(&self, group: Group) -> usize {
        group.blocks * self.block_words(group)
    }

    pub fn positions(&self, group: Group) -> u64 {
        group.blocks as u64 * self.geometry.shape.positions[group.r]
    }

    /// The plane that holds G(`seat`) at count `j`.
    pub fn plane(&self, seat: usize, j: usize) -> usize {
        let along = j % self.planes;
        (seat + if self.geometry.shape.reversed { along } else { self.planes - along }) % self.planes
    }

    /// G at `spot`, from the words of its group.
    pub fn value(&self, spot: Spot, words: &[u32]) -> u32 {
        let block = &words[spot.block * self.block_words(spot.group)..];
        let word = |seat| block[self.plane(seat, spot.j) * self.block_words(spot.group) / self.planes + spot.word];
        (0..self.planes).map(|seat| (word(seat) >> self.geometry.shape.bit(spot.j) & 1) << seat).sum()
    }
}
