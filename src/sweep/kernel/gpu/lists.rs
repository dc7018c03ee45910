//! The sizes of the lists on the device: of jobs, of their child groups, and of each block's links to its children.

use super::twins::{Child, GroupJob};
use crate::sweep::layout::WORD_BYTES;
use crate::sweep::schedule::Load;

/// The most jobs in one submission.
const MAX_JOBS: usize = 1 << 11;
/// The most links in one round, unless one group has more.
const MAX_LINKS: usize = 1 << 27;

pub const JOB_WORDS: usize = size_of::<GroupJob>() / WORD_BYTES;
pub const CHILD_WORDS: usize = size_of::<Child>() / WORD_BYTES;

/// How many entries the lists have.
pub struct ListSizes {
    pub jobs: usize,
    pub children: usize,
    /// Gathering loads one list of links beyond the last that a round uses.
    pub links: usize,
    pub links_in_round: usize,
}

impl ListSizes {
    pub fn new(steps: usize, n: usize, load: &Load, binding_words: usize) -> Self {
        // A layer has about n groups at most, and a few layers should fit one submission.
        let jobs = MAX_JOBS.min(4 * n);
        let spare_links = load.most_blocks_in_group;
        let most_links = MAX_LINKS.min(binding_words.saturating_sub(spare_links));
        // A round should take a whole layer, unless its links would be large beside the window.
        let wanted_links = (load.most_blocks_in_layer * steps).min(load.peak_words / 8).min(most_links);
        let links_in_round = wanted_links.max(load.most_blocks_in_group * steps);
        Self { jobs, children: jobs * steps, links: links_in_round + spare_links, links_in_round }
    }
}

/// The bytes that the kernel needs on the device, besides the window and the geometry.
pub fn scratch_bytes(steps: usize, n: usize, load: &Load) -> usize {
    let lists = ListSizes::new(steps, n, load, usize::MAX);
    WORD_BYTES * (lists.jobs * JOB_WORDS + lists.children * CHILD_WORDS + lists.links)
}

/// The most words that cannot be spread over several buffers: a group, its links, or the `entries` of the table N.
pub fn largest_buffer_words(steps: usize, entries: usize, load: &Load) -> usize {
    load.largest_group.max(load.most_blocks_in_group * (steps + 1)).max(entries)
}
