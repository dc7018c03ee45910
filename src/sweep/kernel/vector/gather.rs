//! The aligned steps, which are most of all steps: their children are ORed as they lie in the window.
//!
//! This is where the kernel waits for memory. Most planes are too short for the processor to notice that they are read
//! in order, so their lines are asked for in advance.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};

use super::lanes::Lanes;
use super::line::{CacheLine, LINE_WORDS, prefetch};
use crate::sweep::layout::Board;

/// The lines that are ORed together in registers.
const RUN: usize = 4;
/// How many lines before it is needed a line is asked for.
const LEAD: usize = 24;

/// Sets the given `lines` of every plane of every lane to the OR of its aligned children. `children` is scratch.
#[inline(always)]
pub fn gather<'w, S: Simd>(
    simd: S,
    board: &Board,
    lanes: &mut Lanes<'w>,
    lines: Range<usize>,
    children: &mut Vec<&'w [CacheLine]>,
) {
    let within = |plane: &'w [CacheLine]| plane.get(lines.start..lines.end.min(plane.len())).unwrap_or_default();
    for plane in 0..board.planes {
        let turned = (plane + 1) % board.planes;
        for (index, lane) in lanes.blocks.iter().enumerate() {
            let own = &mut *lanes.own[plane][index];
            let end = lines.end.min(own.len());
            let Some(own) = own.get_mut(lines.start..end) else { continue };
            if let Some(next) = lanes.blocks.get(index + 1) {
                for child in &lanes.aligned[next.aligned.clone()] {
                    within(child.plane(turned)).iter().take(LEAD).for_each(prefetch);
                }
            }

            children.clear();
            children.extend(lanes.aligned[lane.aligned.clone()].iter().map(|child| within(child.plane(turned))));
            children.extend(lanes.sources.iter().map(|source| within(source.planes[plane][index])));
            let (aligned, sources) = children.split_at(lane.aligned.len());
            join(simd, own, aligned, sources);

            let end_line = board.end.word / LINE_WORDS;
            if lane.has_end && lines.contains(&end_line) {
                own[end_line - lines.start].0[board.end.word % LINE_WORDS] |= board.end_bits[plane];
            }
        }
    }
}

/// Sets `own` to the OR of the `aligned` children, which may be shorter, and asks for as much of the `sources`.
#[inline(always)]
fn join<S: Simd>(simd: S, own: &mut [CacheLine], aligned: &[&[CacheLine]], sources: &[&[CacheLine]]) {
    let zero = u32x16::splat(simd, 0);
    let prefetch_run = |plane: &[CacheLine], at: usize| {
        if let Some(run) = plane.get(at..).and_then(<[CacheLine]>::first_chunk::<RUN>) {
            run.iter().for_each(prefetch);
        }
    };
    let in_all = aligned.iter().fold(own.len(), |least, child| least.min(child.len()));
    let in_runs = in_all / RUN * RUN;
    for at in (0..in_runs).step_by(RUN) {
        let mut any = [zero; RUN];
        for child in aligned {
            for (any, line) in any.iter_mut().zip(&child[at..at + RUN]) {
                *any |= line.load(simd);
            }
            prefetch_run(child, at + LEAD);
        }
        for (line, any) in own[at..at + RUN].iter_mut().zip(any) {
            line.store(any);
        }
        for source in sources {
            prefetch_run(source, at);
        }
    }
    for (at, line) in own.iter_mut().enumerate().skip(in_runs) {
        let mut any = zero;
        for child in aligned {
            any |= child.get(at).unwrap_or(&CacheLine::ZERO).load(simd);
        }
        line.store(any);
        sources.iter().filter_map(|source| source.get(at)).for_each(prefetch);
    }
}
