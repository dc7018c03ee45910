//! How finely work is cut up, and when it is shared among threads.

/// The sizes by which work is cut up. They change no result, and the tests vary them from tiny up to these defaults.
#[derive(Clone, Copy, Debug)]
pub struct LengthsGrain {
    /// A chunk of a layer has 2 to this power of positions. It is from 6 to 9, so that a chunk is whole words of a
    /// plane, and within one tile.
    pub chunk_bits: u32,
    /// A page has at most 2 to this power of cells, unless the bands are too wide for that.
    pub page_bits: u32,
    /// The most bytes in a part of a script, but for its last layer.
    pub part_bytes: usize,
    /// Words of lists in one submission to a GPU.
    pub list_words: usize,
}

impl LengthsGrain {
    /// The mixtures of a chunk take 36 KiB, about a first-level cache. A page of residues takes 128 KiB, and stays in
    /// the second level while it is written. A part has enough layers for a thread to profit by what it has cached.
    /// 16 MiB of lists keep a submission short for watchdogs.
    pub const DEFAULT: Self = Self { chunk_bits: 9, page_bits: 15, part_bytes: 32 << 20, list_words: 1 << 22 };

    #[inline(always)]
    pub fn chunk_positions(self) -> usize {
        1 << self.chunk_bits
    }
}

/// A woken thread searches the queues of all the others for work. With more threads than this for each task, the
/// searching costs more than the tasks.
const MOST_THREADS_PER_TASK: usize = 16;

/// Whether work of so many `tasks`, each a full chunk or page, is worth waking other threads for.
pub fn is_worth_sharing(tasks: usize) -> bool {
    tasks >= 2 && tasks * MOST_THREADS_PER_TASK >= rayon::current_num_threads()
}

/// The `with_min_len` of a loop of so many `tasks`. One that is too small to share is never split, so it stays on the
/// calling thread.
pub fn least_share(tasks: usize) -> usize {
    if is_worth_sharing(tasks) { 1 } else { usize::MAX }
}
