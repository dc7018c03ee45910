//! How finely the work of a sweep is cut up.

/// The sizes by which work is cut up. They change no result, and the tests vary them from tiny up to these defaults.
#[derive(Clone, Copy, Debug)]
pub struct Grain {
    /// Words that go into or out of a kernel at once.
    pub parcel_words: usize,
    /// Words of a layer that make it worth waking another thread.
    pub thread_words: usize,
    /// Lines of a block that a CPU gathers before it needs them, so that memory is read in streams.
    pub lines_ahead: usize,
    /// Words in one submission to a GPU: few enough for watchdogs, and for Ctrl-C.
    pub submission_words: usize,
}

impl Grain {
    pub const DEFAULT: Self =
        Self { parcel_words: 1 << 19, thread_words: 1 << 14, lines_ahead: 256, submission_words: 1 << 28 };
}
