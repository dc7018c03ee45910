// Where the rows of a block are, as in `src/sweep/layout/shape.rs`. Rows and columns are known by their values.
// The host declares S2, S3, S4, PLANES and REVERSED.
//
// No load here or in the stages is under a branch, since a compiler would then wait for each before it issued the
// next. A word that does not exist is loaded from a place that does, and then dropped.

struct Extent {
    column_words: u32,
    plane_words: u32,
}

// By value.
@group(0) @binding(3) var<storage, read> extents: array<Extent>;
@group(0) @binding(4) var<storage, read_write> own_page: array<u32>;

fn row_words(row: u32) -> u32 {
    return row / (32u * S2) + 1u;
}

fn column_start(column: u32) -> u32 {
    return extents[column].plane_words - extents[column].column_words;
}

// The place of a word in its plane, or NONE if the column has no such row or the row no such word.
// Negative numbers have wrapped round, and so fail the tests.
fn place(column: u32, row: u32, word: u32) -> u32 {
    let has_row = row <= column;
    let row_start = extents[select(0u, row, has_row)].column_words - row_words(row);
    return select(NONE, column_start(column) + row_start + word, has_row & (word < row_words(row)));
}

fn places(column: u32, rows: vec4<u32>, words: vec4<u32>) -> vec4<u32> {
    return vec4(
        place(column, rows.x, words.x),
        place(column, rows.y, words.y),
        place(column, rows.z, words.z),
        place(column, rows.w, words.w),
    );
}

// A change in the count of S2 takes a word's children from two: the `near` one, and the one after it.
fn near_word(shift: Shift) -> u32 {
    return u32(shift.s2 >> 5u);
}

fn skipped_bits(shift: Shift) -> u32 {
    return u32(shift.s2) & 31u;
}

fn from_near(words: vec4<u32>, shift: Shift) -> vec4<u32> {
    let by = vec4(skipped_bits(shift));
    return select(words << by, words >> by, REVERSED);
}

// Only for a shift that skips some bits.
fn from_far(words: vec4<u32>, shift: Shift) -> vec4<u32> {
    let by = vec4((32u - skipped_bits(shift)) & 31u);
    return select(words >> by, words << by, REVERSED);
}
