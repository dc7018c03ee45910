// Stage 3, a thread for each block: plays the moves within it, row by row and up to four words at a time.
// The host declares FIRST_PARITY, the first of `parities`, and `inner_children`,
// which ORs together `inner_child` for each such step.

// One plane of a row.
struct Row {
    block: u32,
    plane: u32,
    column: u32,
    value: u32,
}

// The bits of positions that are clear, and those that are set. The host knows what they must add up to.
alias Counts = vec2<u32>;

// By word of a row, modulo PLANES, and plane: the running parity of the changes of camp.
@group(0) @binding(5) var<storage, read> parities: array<u32>;

// G of a word, by the carries of one addition. `src/engines/sweep/kernel/carry.rs` derives it, in the same names.
fn settle(any: u32, parity: u32, unused: u32) -> u32 {
    let stops = any | unused;
    let known = (~(parity << 1u) & ~unused) | (parity & unused);
    let generate = stops & known;
    let kill = stops & ~known;
    return (generate | (~stops & (kill - generate))) ^ parity;
}

// Where a row starts in the page, and its words. A row that does not exist has none, and starts somewhere harmless.
struct Span {
    at: u32,
    words: u32,
}

fn span_of(job: GroupJob, row: Row) -> Span {
    let exists = (row.value <= row.column) & (row.column <= job.r);
    let column = select(job.r, row.column, exists);
    let start = column_start(column) + starts[select(0u, row.value, exists)].row;
    let at = job.at + (row.plane * job.plane_words + start) * job.blocks + row.block;
    return Span(at, select(0u, row_words(row.value), exists));
}

// A word of a row, or 0 if it has no such word. Negative numbers have wrapped round, and so fail the test.
fn word_of(job: GroupJob, span: Span, word: u32) -> u32 {
    let exists = word < span.words;
    return select(0u, own_page[span.at + select(0u, word, exists) * job.blocks], exists);
}

fn words_of(job: GroupJob, span: Span, words: vec4<u32>) -> vec4<u32> {
    return vec4(
        word_of(job, span, words.x),
        word_of(job, span, words.y),
        word_of(job, span, words.z),
        word_of(job, span, words.w),
    );
}

// The children of four neighbouring words of a row by a step within the block.
fn inner_child(job: GroupJob, row: Row, words: vec4<u32>, shift: BlockShift) -> vec4<u32> {
    let plane = (row.plane + shift.turn) % PLANES;
    let span = span_of(job, Row(row.block, plane, row.column + u32(shift.column), row.value + u32(shift.row)));
    let wanted = words + near_word(shift);
    let near = words_of(job, span, wanted);
    if skipped_bits(shift) == 0u {
        return near;
    }
    let beyond = word_of(job, span, select(wanted.x, wanted.w, REVERSED) + 1u);
    let far = select(vec4(beyond, near.xyz), vec4(near.yzw, beyond), REVERSED);
    return from_near(near, shift) | from_far(far, shift);
}

// The bits of no position in a word of a row; all of them, in a word that the row lacks.
fn unused_bits(row: u32, word: u32) -> u32 {
    let last = row_words(row) - 1u;
    let spare = 31u - row / S2 % 32u;
    let in_last = ~select(NONE << spare, NONE >> spare, REVERSED);
    return select(select(0u, in_last, word == last), NONE, word > last);
}

fn parity_of(row: Row, word: u32) -> u32 {
    if PLANES == 1u {
        return FIRST_PARITY;
    }
    // The changes of camp repeat after PLANES counts, and so after PLANES words.
    return parities[word % PLANES * PLANES + row.plane];
}

// What has been settled of a row.
struct Progress {
    // G at the child, by the move inside the row, of the next word's bit 0.
    carry: u32,
    counts: Counts,
}

// Settles a word, if the row has it.
fn settle_word(job: GroupJob, row: Row, own: Span, word: u32, any: u32, before: Progress) -> Progress {
    let unused = unused_bits(row.value, word);
    let g = settle(any | before.carry, parity_of(row, word), unused);
    if word < own.words {
        own_page[own.at + word * job.blocks] = g;
    }
    return Progress(g >> 31u, before.counts + countOneBits(vec2(~g & ~unused, g)));
}

// Settles the two or four words that come after `done` others.
fn settle_run(job: GroupJob, row: Row, own: Span, done: u32, is_four: bool, before: Progress) -> Progress {
    // Each word needs the one before it in this order. Beyond the row they wrap round, or pass its end.
    let turns = done + vec4(0u, 1u, 2u, 3u);
    let words = select(own.words - 1u - turns, turns, REVERSED);
    let any = words_of(job, own, words) | inner_children(job, row, words);
    var progress = settle_word(job, row, own, words.x, any.x, before);
    progress = settle_word(job, row, own, words.y, any.y, progress);
    if is_four {
        progress = settle_word(job, row, own, words.z, any.z, progress);
        progress = settle_word(job, row, own, words.w, any.w, progress);
    }
    return progress;
}

fn settle_row(job: GroupJob, row: Row) -> Counts {
    let own = span_of(job, row);
    var progress = Progress();
    var done = 0u;
    for (; done + 2u < own.words; done += 4u) {
        progress = settle_run(job, row, own, done, true, progress);
    }
    if done < own.words {
        progress = settle_run(job, row, own, done, false, progress);
    }
    return progress.counts;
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
            for (var plane = 0u; plane < PLANES; plane++) {
                counts += settle_row(job, Row(block, plane, column, row));
            }
        }
    }
    return counts;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    var counts = Counts();
    if thread < launch.threads {
        counts = settle_block(thread);
    }
    report(local, counts.x, counts.y);
}
