// Stage 3, a thread for each block: plays the moves within it, row by row and four words at a time.
// The host declares `inner_children`, which ORs together `inner_child` for each such step.

// One plane of a row.
struct Row {
    block: u32,
    plane: u32,
    column: u32,
    value: u32,
}

struct Counts {
    positions: u32,
    set_bits: u32,
}

// By word of a row and plane: the running parity of the changes of camp.
@group(0) @binding(5) var<storage, read> parities: array<u32>;

// The carry chain, which `src/sweep/kernel/carry.rs` derives.
fn settle(any: u32, parity: u32, unused: u32) -> u32 {
    let generate = (any & ~(parity << 1u) & ~unused) | (parity & unused);
    let propagate = ~(any | unused);
    let sum = (generate | propagate) + generate;
    return (generate | (propagate & ~sum)) ^ parity;
}

// A place that is NONE gives the first word of the plane.
fn addresses(job: Job, block: u32, plane: u32, wanted: vec4<u32>) -> vec4<u32> {
    let in_plane = select(wanted, vec4(0u), wanted == vec4(NONE));
    return job.at + (plane * job.plane_words + in_plane) * job.blocks + block;
}

fn own_words(job: Job, block: u32, plane: u32, wanted: vec4<u32>) -> vec4<u32> {
    let at = addresses(job, block, plane, wanted);
    let words = vec4(own_page[at.x], own_page[at.y], own_page[at.z], own_page[at.w]);
    return select(words, vec4(0u), wanted == vec4(NONE));
}

// The children of some words of a row by a step within the block.
fn inner_child(job: Job, row: Row, words: vec4<u32>, shift: Shift) -> vec4<u32> {
    let has_column = row.column + u32(shift.column) <= job.r;
    let column = select(0u, row.column + u32(shift.column), has_column);
    let rows = vec4(select(NONE, row.value + u32(shift.row), has_column));
    let plane = (row.plane + shift.turn) % PLANES;
    let near = words + near_word(shift);
    var any = from_near(own_words(job, row.block, plane, places(column, rows, near)), shift);
    if skipped_bits(shift) != 0u {
        any |= from_far(own_words(job, row.block, plane, places(column, rows, near + 1u)), shift);
    }
    return any;
}

// The bits of no position in some words of a row; all of them, in a word that the row lacks.
fn unused_bits(row: u32, words: vec4<u32>) -> vec4<u32> {
    let last = vec4(row_words(row) - 1u);
    let spare = 31u - row / S2 % 32u;
    let in_last = ~select(NONE << spare, NONE >> spare, REVERSED);
    return select(select(vec4(0u), vec4(in_last), words == last), vec4(NONE), words > last);
}

fn parity_of(row: Row, word: u32) -> u32 {
    return parities[min(word, row_words(row.value) - 1u) * PLANES + row.plane];
}

// Returns the bits set.
fn settle_row(job: Job, row: Row) -> u32 {
    let len = row_words(row.value);
    var set_bits = 0u;
    var g = vec4(0u);
    for (var done = 0u; done < len; done += 4u) {
        // Each word needs the one before it in this order. Beyond the row they wrap round, or pass its end.
        let turns = done + vec4(0u, 1u, 2u, 3u);
        let words = select(len - 1u - turns, turns, REVERSED);
        let own = places(row.column, vec4(row.value), words);
        let any = own_words(job, row.block, row.plane, own) | inner_children(job, row, words);
        let unused = unused_bits(row.value, words);
        g.x = settle(any.x | (g.w >> 31u), parity_of(row, words.x), unused.x);
        g.y = settle(any.y | (g.x >> 31u), parity_of(row, words.y), unused.y);
        g.z = settle(any.z | (g.y >> 31u), parity_of(row, words.z), unused.z);
        g.w = settle(any.w | (g.z >> 31u), parity_of(row, words.w), unused.w);
        set_bits += dot(countOneBits(g), vec4(1u));

        let at = addresses(job, row.block, row.plane, own);
        own_page[at.x] = g.x;
        if own.y != NONE {
            own_page[at.y] = g.y;
        }
        if own.z != NONE {
            own_page[at.z] = g.z;
        }
        if own.w != NONE {
            own_page[at.w] = g.w;
        }
    }
    return set_bits;
}

// Of the values `term` apart up to `top`, the one that is solved at this turn: children come first.
fn at_turn(top: u32, term: u32, turn: u32) -> u32 {
    return select(top % term + term * turn, top - term * turn, REVERSED);
}

fn settle_block(thread: u32) -> Counts {
    let job = job_of(thread, false);
    let block = thread - job.first_block;
    var counts = Counts();
    let end_column = min(launch.args.end_column, job.r / S4 + 1u);
    for (var column_turn = launch.args.first_column; column_turn < end_column; column_turn++) {
        let column = at_turn(job.r, S4, column_turn);
        let end_row = min(launch.args.end_row, column / S3 + 1u);
        for (var row_turn = launch.args.first_row; row_turn < end_row; row_turn++) {
            let row = at_turn(column, S3, row_turn);
            counts.positions += row / S2 + 1u;
            for (var plane = 0u; plane < PLANES; plane++) {
                counts.set_bits += settle_row(job, Row(block, plane, column, row));
            }
        }
    }
    return counts;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = thread_index(group, local);
    var counts = Counts();
    if thread < launch.threads {
        counts = settle_block(thread);
    }
    report(local, counts.positions, counts.set_bits);
}
