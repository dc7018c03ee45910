//! How finely the work of a sweep is cut up.

/// The sizes by which work is cut up. They change no result, and the tests vary them from tiny up to these defaults.
#[derive(Clone, Copy, Debug)]
pub struct Grain {
    /// Words that go into or out of a kernel at once.
    pub parcel_words: usize,
    /// Words of a layer that make it worth waking another thread.
    pub thread_words: usize,
    /// Lines of a block that a CPU gathers at once, while it fetches as many more.
    pub span_lines: usize,
    /// Words of a block that a CPU loads, solves and stores at once.
    pub chunk_words: usize,
    /// Instructions that a CPU may keep, however small its window.
    pub kept_instructions: usize,
    /// Words of a window that stay in a CPU's caches until they are read again.
    pub cached_words: usize,
    /// Words that a GPU takes through its three stages together.
    pub round_words: usize,
}

impl Grain {
    pub const DEFAULT: Self = Self {
        parcel_words: 1 << 19,
        thread_words: 1 << 14,
        span_lines: 32,
        chunk_words: 512,
        kept_instructions: 1 << 15,
        cached_words: 1 << 22,
        round_words: 1 << 28,
    };
}
