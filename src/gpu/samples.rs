//! Samples of a device's work, on their way to the host, which does that work again.
//!
//! A kernel overwrites its inputs soon, and cannot wait for the host each time. So it has them copied, with the result,
//! into one buffer, which comes back with the next trip that it makes anyway.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::batch::{Batch, Dispatch};
use super::buffer::{Buffer, Span};
use super::device::Gpu;
use super::pipeline::Access::{Read, Write};
use super::pipeline::Pipeline;
use crate::error::Result;

const PICK: &str = include_str!("../../shaders/pick.wgsl");

/// There is room for a run of words for every so many words.
const WORDS_PER_RUN: usize = 16;
const PICK_WORDS: usize = size_of::<Pick>() / size_of::<u32>();
/// The loads for a word, most of them in the search for its run.
const WORK_PER_WORD: u64 = 8;

/// Evenly spaced words of a buffer.
#[derive(Clone, Copy)]
pub struct WordRun {
    /// The buffer's index among those that [`Sampler::copy`] is given.
    pub buffer: usize,
    pub at: usize,
    pub stride: usize,
    pub words: usize,
}

/// A [`WordRun`] as the shader has it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pick {
    first_thread: u32,
    at: u32,
    stride: u32,
    /// Where its words go.
    to: u32,
}

/// The picks of one dispatch, within their list.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PickArgs {
    first_pick: u32,
    picks: u32,
}

/// A piece of work that is to be checked.
struct Sample<T> {
    task: T,
    /// The sample's entries among the `places` of the sampler.
    runs: Range<usize>,
}

/// Collects samples, each a task of the type `T` with the words that it read and wrote.
pub struct Sampler<T> {
    gpu: Gpu,
    pipeline: Pipeline,
    list: Buffer,
    picked: Buffer,
    samples: Vec<Sample<T>>,
    /// Where each run goes in `picked`.
    places: Vec<Range<usize>>,
    /// The last of those runs, which are not yet copied.
    waiting: Vec<WordRun>,
}

/// The size of a [`Sampler`].
#[derive(Clone, Copy)]
pub struct SamplerSize {
    pub words: usize,
    runs: usize,
}

impl SamplerSize {
    /// Until it is half full, it has room for `usual_words` and for a sample of the `most_words` in the `most_runs`.
    pub fn new(usual_words: usize, most_words: usize, most_runs: usize) -> Self {
        Self { words: 2 * (usual_words + most_words), runs: 2 * (usual_words / WORDS_PER_RUN + most_runs) }
    }

    pub fn device_bytes(self) -> usize {
        size_of::<u32>() * self.words + size_of::<Pick>() * self.runs
    }

    /// The words come back through a staging buffer, and each run is listed a few times.
    pub fn host_bytes(self) -> usize {
        2 * size_of::<u32>() * self.words + 4 * size_of::<WordRun>() * self.runs
    }
}

impl<T: Sync> Sampler<T> {
    pub fn new(gpu: &Gpu, size: SamplerSize) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            pipeline: gpu.pipeline("pick", &[PICK], &[Read, Read, Write])?,
            list: gpu.buffer(size.runs * PICK_WORDS)?,
            picked: gpu.buffer(size.words)?,
            samples: Vec::new(),
            places: Vec::new(),
            waiting: Vec::new(),
        })
    }

    fn words(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }

    /// Whether it is time to [`check`](Self::check).
    pub fn is_half_full(&self) -> bool {
        2 * self.words() > self.picked.words() || 2 * self.places.len() * PICK_WORDS > self.list.words()
    }

    /// Adds a sample, and says whether there was room for it.
    pub fn add(&mut self, task: T, runs: &[WordRun]) -> bool {
        let words: usize = runs.iter().map(|run| run.words).sum();
        let entries = self.places.len()..self.places.len() + runs.len();
        if self.words() + words > self.picked.words() || entries.end * PICK_WORDS > self.list.words() {
            return false;
        }
        for run in runs {
            self.places.push(self.words()..self.words() + run.words);
        }
        self.waiting.extend(runs);
        self.samples.push(Sample { task, runs: entries });
        true
    }

    /// Records the copying of the samples that were added since the last call, as `buffers` are at this point.
    pub fn copy(&mut self, batch: &mut Batch, buffers: &[&Buffer]) -> Result<()> {
        let mut first_pick = self.places.len() - self.waiting.len();
        let mut runs: Vec<_> = self.waiting.drain(..).zip(&self.places[first_pick..]).collect();
        runs.sort_by_key(|(run, _)| run.buffer);
        for of_one_buffer in runs.chunk_by(|(one, _), (other, _)| one.buffer == other.buffer) {
            let mut threads = 0;
            let mut picks = Vec::with_capacity(of_one_buffer.len());
            for (run, place) in of_one_buffer {
                let [first_thread, at, stride, to] = [threads, run.at, run.stride, place.start].map(|word| word as u32);
                picks.push(Pick { first_thread, at, stride, to });
                threads += run.words;
            }
            self.gpu.write(&self.list, first_pick * PICK_WORDS, bytemuck::cast_slice(&picks))?;
            batch.dispatch(Dispatch {
                pipeline: &self.pipeline,
                threads,
                work: WORK_PER_WORD * threads as u64,
                args: &PickArgs { first_pick: first_pick as u32, picks: picks.len() as u32 },
                buffers: &[&self.list, buffers[of_one_buffer[0].0.buffer], &self.picked],
            })?;
            first_pick += picks.len();
        }
        Ok(())
    }

    /// Makes a trip, and fails unless every sample `is_right`, given the words of its runs. Returns what the batch has
    /// [`reported`](super::ReadBack::reported).
    pub fn check(&mut self, batch: &mut Batch, is_right: impl Fn(&T, &[&[u32]]) -> bool + Sync) -> Result<[u64; 2]> {
        assert!(self.waiting.is_empty(), "every sample was copied");
        batch.load(&[Span { buffer: &self.picked, at: 0, words: self.words() }], 0)?;
        let Self { gpu, samples, places, .. } = self;
        let mut wrong = 0;
        let reported = batch.finish_with(|words| {
            let is_wrong = |sample: &&Sample<T>| {
                let runs: Vec<&[u32]> = places[sample.runs.clone()].iter().map(|place| &words[place.clone()]).collect();
                !is_right(&sample.task, &runs)
            };
            wrong = samples.par_iter().filter(is_wrong).count();
        })?;
        if wrong > 0 {
            let samples = samples.len();
            return Err(gpu.failed(format!("the CPU got other values for {wrong} of {samples} samples of its work")));
        }
        samples.clear();
        places.clear();
        Ok(reported)
    }
}

/// The seconds that `gpu` takes to copy one word with a shader. No kernel can make a word in less.
pub fn seconds_to_copy_a_word(gpu: &Gpu) -> Result<f64> {
    const WORDS: usize = 1 << 20;
    let source = gpu.buffer(WORDS)?;
    let mut batch = gpu.batch()?;
    let mut sampler = Sampler::new(gpu, SamplerSize::new(0, WORDS, 1))?;
    let mut time = |words| {
        let began = std::time::Instant::now();
        sampler.add((), &[WordRun { buffer: 0, at: 0, stride: 1, words }]);
        sampler.copy(&mut batch, &[&source])?;
        batch.finish()?;
        Ok(began.elapsed().as_secs_f64())
    };
    // The first trip may have to compile, and the second shows what any trip costs.
    let [_, for_nothing, for_all]: [Result<f64>; 3] = [1, 1, WORDS].map(&mut time);
    Ok((for_all? - for_nothing?).max(0.0) / WORDS as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::assert_twin;

    #[test]
    fn every_field_is_where_the_shader_has_it() {
        assert_twin!(PICK, Pick { first_thread, at, stride, to });
        assert_twin!(PICK, PickArgs { first_pick, picks });
    }
}
