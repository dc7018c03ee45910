//! The first four moments of the length, from a few numbers for each position.
//!
//! Each node keeps the weight, mean and *central* moments of the games that reach it. A mixture's central moments
//! follow from its parts' and their small offsets from the common mean, so no large powers are ever subtracted.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Measure;
use super::walk::{Step, Visitor, walk};
use crate::Result;
use crate::game::Rules;
use crate::layers::Stream;
use crate::run::Run;

/// A distribution of lengths, in brief. Its total weight is `weight` times 2 to the `exponent`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    weight: f64,
    exponent: i64,
    pub mean: f64,
    /// The second, third and fourth central moments.
    pub central: [f64; 3],
    pub shortest: u32,
    pub longest: u32,
}

impl Summary {
    /// One length, of weight `weight` times 2 to the `exponent`.
    pub fn point(length: u32, weight: f64, exponent: i64) -> Self {
        Self { weight, exponent, mean: length.into(), central: [0.0; 3], shortest: length, longest: length }
    }

    pub fn log2_weight(&self) -> f64 {
        self.weight.log2() + self.exponent as f64
    }

    /// The mixture of `parts`, which may not be empty. `shares` gets the probability of each.
    #[inline(always)]
    pub fn mix<'a>(parts: impl Iterator<Item = &'a Self> + Clone, shares: &mut Vec<f64>) -> Self {
        let (mut all, mut origin) = (Self { exponent: i64::MIN, shortest: u32::MAX, ..Self::default() }, 0.0);
        for part in parts.clone() {
            origin = if part.exponent > all.exponent { part.mean } else { origin };
            all.exponent = all.exponent.max(part.exponent);
            (all.shortest, all.longest) = (all.shortest.min(part.shortest), all.longest.max(part.longest));
        }
        shares.clear();
        for part in parts.clone() {
            let weight = part.weight * f64::from_bits(((1023 + part.exponent - all.exponent).max(0) as u64) << 52);
            shares.push(weight);
            all.weight += weight;
            all.mean += weight * (part.mean - origin);
        }
        let scale = all.weight.recip();
        all.mean = origin + all.mean * scale;
        for (part, share) in parts.zip(shares) {
            *share *= scale;
            let (d, [m2, m3, m4]) = (part.mean - all.mean, part.central);
            all.central[0] += *share * (m2 + d * d);
            all.central[1] += *share * (m3 + d * (3.0 * m2 + d * d));
            all.central[2] += *share * (m4 + d * (4.0 * m3 + d * (6.0 * m2 + d * d)));
        }
        all
    }

    /// Divides the weight, brings it back between 1 and 2, and adds `turns` to every length.
    #[inline(always)]
    fn passed_on(self, divisor: u32, turns: u32) -> Self {
        let bits = (self.weight / f64::from(divisor)).to_bits();
        Self {
            weight: f64::from_bits(bits & ((1 << 52) - 1) | 1023 << 52),
            exponent: self.exponent + (bits >> 52) as i64 - 1023,
            mean: self.mean + f64::from(turns),
            central: self.central,
            shortest: self.shortest + turns,
            longest: self.longest + turns,
        }
    }
}

/// What one pass over a game finds.
#[derive(Default)]
pub struct Survey {
    pub summary: Summary,
    /// The probability of each length modulo the number of seats.
    pub residues: Vec<f64>,
    pub layers: u64,
    pub ends: u64,
    /// The largest divisor of any node.
    pub widest: u32,
    /// The most lengths, from shortest to longest and summed over nodes, that were in the window at once.
    pub cells: u64,
    /// The most nodes in the window, the most layers, and the most parents in one layer.
    pub nodes: u64,
    pub window_layers: u64,
    pub parents: u64,
    /// The most bytes that the stream itself held.
    pub stream_bytes: u64,
}

struct Kept {
    summaries: Vec<Summary>,
    /// By node and residue.
    residues: Vec<f64>,
    cells: u64,
}

struct Surveyor {
    survey: Survey,
    seats: usize,
    /// The cells, nodes and layers now in the window.
    held: [u64; 3],
}

/// The bytes that each node in the window takes.
pub fn node_bytes(seats: usize) -> usize {
    size_of::<Summary>() + 8 * seats
}

impl Surveyor {
    /// What is kept of a chunk; then its ends, its parents and its largest divisor.
    #[inline(always)]
    fn chunk(&self, step: &Step<Kept>, chunk: usize) -> (Kept, Vec<usize>, u64, u32) {
        let (seats, mut shares) = (self.seats, Vec::new());
        let nodes = step.nodes(chunk, |parent| {
            let (kept, node) = (&step.kept[parent.source as usize][parent.chunk as usize], parent.node as usize);
            (std::slice::from_ref(&kept.summaries[node]), &kept.residues[node * seats..][..seats])
        });
        let mut kept = Kept {
            summaries: vec![Summary::default(); nodes.len()],
            residues: vec![0.0; nodes.len() * seats],
            cells: 0,
        };
        let (mut edges, mut widest) = (0, 1);
        for (node, (summary, residues)) in
            kept.summaries.iter_mut().zip(kept.residues.chunks_exact_mut(seats)).enumerate()
        {
            let (parents, turns) = (nodes.parents(node), nodes.turns(node));
            if step.is_start() && node == 0 {
                (*summary, residues[0]) = (Summary::point(0, 1.0, 0).passed_on(nodes.divisor(0), 0), 1.0);
            } else if parents.is_empty() {
                continue;
            } else {
                *summary = Summary::mix(parents.iter().map(|(summary, _)| &summary[0]), &mut shares)
                    .passed_on(nodes.divisor(node), turns);
                for before in 0..seats {
                    let after = before + turns as usize;
                    residues[if after == seats { 0 } else { after }] =
                        parents.iter().zip(&shares).map(|((_, residues), share)| share * residues[before]).sum();
                }
            }
            kept.cells += u64::from(summary.longest - summary.shortest + 1);
            (edges, widest) = (edges + parents.len() as u64, widest.max(nodes.divisor(node)));
        }
        (kept, nodes.ends().collect(), edges, widest)
    }

    fn finish_games(&mut self, summary: &Summary, residues: &[f64]) {
        let (survey, mut shares) = (&mut self.survey, Vec::new());
        let before = if survey.ends == 0 { Summary { weight: 0.0, ..*summary } } else { survey.summary };
        survey.summary = Summary::mix([&before, summary].into_iter(), &mut shares).passed_on(1, 0);
        survey.residues.iter_mut().zip(residues).for_each(|(all, part)| *all = shares[0] * *all + shares[1] * part);
        survey.ends += 1;
    }
}

impl Visitor for Surveyor {
    type Kept = Kept;

    fn visit(&mut self, step: &Step<Kept>, other_bytes: u64, run: &Run) -> Result<Vec<Kept>> {
        run.hold(
            other_bytes + (self.held[1] + (step.layer.len() * step.width) as u64) * node_bytes(self.seats) as u64,
        )?;
        let chunks =
            (0..step.chunks()).into_par_iter().map(|chunk| dispatch!(Level::new(), _ => self.chunk(step, chunk)));
        let (mut layer, mut parents) = (Vec::new(), 0);
        for (kept, ends, edges, widest) in run.timed("moments", || chunks.collect::<Vec<_>>()) {
            ends.into_iter().for_each(|end| {
                self.finish_games(&kept.summaries[end], &kept.residues[end * self.seats..][..self.seats])
            });
            self.held = [self.held[0] + kept.cells, self.held[1] + kept.summaries.len() as u64, self.held[2]];
            (parents, self.survey.widest) = (parents + edges, self.survey.widest.max(widest));
            layer.push(kept);
        }
        self.held[2] += 1;
        let survey = &mut self.survey;
        survey.layers += 1;
        survey.cells = survey.cells.max(self.held[0]);
        survey.nodes = survey.nodes.max(self.held[1]);
        survey.window_layers = survey.window_layers.max(self.held[2]);
        survey.parents = survey.parents.max(parents);
        survey.stream_bytes = survey.stream_bytes.max(other_bytes);
        Ok(layer)
    }

    fn release(&mut self, layer: Vec<Kept>) {
        for kept in layer {
            self.held[0] -= kept.cells;
            self.held[1] -= kept.summaries.len() as u64;
        }
        self.held[2] -= 1;
    }
}

pub fn survey(rules: &Rules, stream: Stream, measure: Measure, seats: usize, run: &Run) -> Result<Survey> {
    let mut surveyor =
        Surveyor { survey: Survey { residues: vec![0.0; seats], ..Survey::default() }, seats, held: [0; 3] };
    walk(rules, stream, measure, "moments", &mut surveyor, run)?;
    Ok(surveyor.survey)
}
