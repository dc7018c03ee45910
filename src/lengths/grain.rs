//! How finely work is cut up, and when it is shared among threads.

/// The sizes by which work is cut up. They change no result, and the tests vary them from tiny up to these defaults.
#[derive(Clone, Copy, Debug)]
pub struct LengthsGrain {
    /// A chunk of a layer has 2 to this power of positions. It is at least 6, so that a chunk is whole words of a
    /// plane.
    pub chunk_bits: u32,
    /// Cells in a page, unless the bands are too wide for that or the window too small.
    pub page_cells: usize,
    /// Words of lists in one submission to a GPU.
    pub list_words: usize,
}

impl LengthsGrain {
    /// The mixtures of a chunk take 512 · 64 B = 32 KiB, about a first-level cache. A page of residues takes 128 KiB,
    /// and stays in the second level while it is written. 16 MiB of lists keep a submission short for watchdogs.
    pub const DEFAULT: Self = Self { chunk_bits: 9, page_cells: 1 << 15, list_words: 1 << 22 };

    #[inline(always)]
    pub fn chunk_positions(self) -> usize {
        1 << self.chunk_bits
    }
}

/// A woken thread searches the queues of all the others for work. With more threads than this for each task, the
/// searching costs more than the tasks.
const MOST_THREADS_PER_TASK: usize = 16;

/// The `with_min_len` of a loop that is worth so many `tasks`, each a full chunk or page. A loop that is too small to
/// share is never split, so it stays on the calling thread and wakes no other.
pub fn least_share(tasks: usize) -> usize {
    let is_worth_sharing = tasks >= 2 && tasks * MOST_THREADS_PER_TASK >= rayon::current_num_threads();
    if is_worth_sharing { 1 } else { usize::MAX }
}
