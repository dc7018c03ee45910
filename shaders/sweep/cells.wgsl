// Where the cells of a block are, as in `src/engines/sweep/layout/cells.rs`. Rows and columns are known by their values.
// The host declares S2, S3, S4 and REVERSED.

const CELLS_IN_WORD = 32u / CELL_BITS;

// The cells before a row of some value in its column, and before a column of that value in its plane.
struct WordsBefore {
    row: u32,
    column: u32,
}

// A position within its block, with its count j of S2.
struct Spot {
    column: u32,
    row: u32,
    j: u32,
}

// By value.
@group(0) @binding(3) var<storage, read> starts: array<WordsBefore>;
@group(0) @binding(4) var<storage, read_write> own_page: array<u32>;

fn place_of(spot: Spot) -> u32 {
    return starts[spot.column].column + starts[spot.row].row + spot.j;
}

// The positions of a block that has the value r.
fn positions_of(r: u32) -> u32 {
    return place_of(Spot(r, r, r / S2)) + 1u;
}

// Of the columns or the rows from `top` down by `term`, the last that begins at `place` or before.
fn last_begun(top: u32, term: u32, place: u32, is_column: bool) -> u32 {
    var first = 0u;
    var last = top / term;
    while first < last {
        let middle = (first + last + 1u) >> 1u;
        let before = starts[top % term + middle * term];
        let has_begun = select(before.row, before.column, is_column) <= place;
        first = select(first, middle, has_begun);
        last = select(middle - 1u, last, has_begun);
    }
    return top % term + first * term;
}

fn spot_at(r: u32, place: u32) -> Spot {
    let column = last_begun(r, S4, place, true);
    let in_column = place - starts[column].column;
    let row = last_begun(column, S3, in_column, false);
    return Spot(column, row, in_column - starts[row].row);
}

// The place that `shift` leads to in a block of the value r, or NONE if a count would go negative.
fn child_place(spot: Spot, shift: BlockShift, r: u32) -> u32 {
    // A negative number wraps round, and so fails its test.
    let child = Spot(spot.column + bitcast<u32>(shift.column), spot.row + bitcast<u32>(shift.row), spot.j + bitcast<u32>(shift.s2));
    let exists = (child.column <= r) & (child.row <= child.column) & (child.j <= child.row / S2);
    let place = place_of(Spot(min(child.column, r), min(child.row, r), child.j));
    return select(NONE, place, exists);
}

// How far a cell lies from the lowest bit of its word.
fn shift_of(place: u32) -> u32 {
    return (place % CELLS_IN_WORD) * CELL_BITS;
}
