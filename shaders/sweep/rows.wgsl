// Where the rows of a block are, as in `src/engines/sweep/layout/geometry.rs`. Rows and columns are known by their values.
// The host declares S2, S3, S4, PLANES, REVERSED and PYRAMIDS.
//
// No load here or in the stages is under a branch of its own, since a compiler would then wait for each before it
// issued the next. A word that does not exist is loaded from a place that does, and then dropped.

// The value that a row gains with each word.
const WORD_VALUE = 32u * S2;

// The words before a row of some value in its column, and before a column of that value in its plane.
struct WordsBefore {
    row: u32,
    column: u32,
}

// By value.
@group(0) @binding(3) var<storage, read> starts: array<WordsBefore>;
@group(0) @binding(4) var<storage, read_write> own_page: array<u32>;

fn row_words(row: u32) -> u32 {
    return row / WORD_VALUE + 1u;
}

fn column_start(column: u32) -> u32 {
    if PYRAMIDS {
        return starts[column].column;
    }
    return 0u;
}

// A change in the count of S2 takes a word's children from two: the `near` one, and the one after it.
fn near_word(shift: BlockShift) -> u32 {
    return u32(shift.s2 >> 5u);
}

fn skipped_bits(shift: BlockShift) -> u32 {
    return u32(shift.s2) & 31u;
}

fn from_near(words: vec4<u32>, shift: BlockShift) -> vec4<u32> {
    let by = vec4(skipped_bits(shift));
    return select(words << by, words >> by, REVERSED);
}

// Only for a shift that skips some bits.
fn from_far(words: vec4<u32>, shift: BlockShift) -> vec4<u32> {
    let by = vec4((32u - skipped_bits(shift)) & 31u);
    return select(words >> by, words << by, REVERSED);
}
