//! The first four moments of the length, from a few numbers for each position.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Measure;
use super::summary::{Mixture, Summary};
use super::walk::{Step, Visitor, walk};
use crate::Result;
use crate::game::Rules;
use crate::layers::Stream;
use crate::run::Run;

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
    finished: Mixture,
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
        let (seats, nodes, mut edges) = (self.seats, step.nodes(chunk), 0);
        let (mut mixtures, mut residues) = (vec![Mixture::EMPTY; nodes.len()], vec![0.0; nodes.len() * seats]);
        if step.is_start() {
            mixtures[0].add(&Summary::point(0, 1.0, 0), &mut residues[..1], &[1.0]);
        }
        step.edges(
            chunk,
            #[inline(always)]
            |node, kept, parent, len| {
                let (parts, extras) = (&kept.summaries[parent..][..len], &kept.residues[parent * seats..]);
                for (t, (mixture, part)) in mixtures[node..].iter_mut().zip(parts).enumerate() {
                    // A constant length lets the usual case unroll.
                    match seats {
                        2 => mixture.add(part, &mut residues[2 * (node + t)..][..2], &extras[2 * t..][..2]),
                        _ => mixture.add(
                            part,
                            &mut residues[seats * (node + t)..][..seats],
                            &extras[seats * t..][..seats],
                        ),
                    }
                }
                edges += len as u64;
            },
        );
        let (mut summaries, mut cells, mut widest) = (Vec::with_capacity(nodes.len()), 0, 1);
        for (node, (mixture, residues)) in mixtures.iter().zip(residues.chunks_exact_mut(seats)).enumerate() {
            if mixture.is_empty() {
                summaries.push(Summary::default());
                continue;
            }
            let turns = if step.is_start() { 0 } else { nodes.turns(node) };
            let summary = mixture.finish(residues, nodes.divisor(node), turns);
            (1..seats).filter(|_| turns == 1).for_each(|residue| residues.swap(0, residue));
            (cells, widest) =
                (cells + u64::from(summary.longest - summary.shortest + 1), widest.max(nodes.divisor(node)));
            summaries.push(summary);
        }
        (Kept { summaries, residues, cells }, nodes.ends().collect(), edges, widest)
    }

    fn finish_games(&mut self, summary: &Summary, residues: &[f64]) {
        self.finished.add(summary, &mut self.survey.residues, residues);
        self.survey.ends += 1;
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
    let mut surveyor = Surveyor {
        survey: Survey { residues: vec![0.0; seats], ..Survey::default() },
        finished: Mixture::EMPTY,
        seats,
        held: [0; 3],
    };
    walk(rules, stream, measure, "moments", &mut surveyor, run)?;
    surveyor.survey.summary = surveyor.finished.finish(&mut surveyor.survey.residues, 1, 0);
    Ok(surveyor.survey)
}
