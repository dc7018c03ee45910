// Solves one block in each thread, a word at a time; `sweep/shape.rs` and `sweep/board.rs` give the mathematics.
// The host declares the terms, the steps (changes of row, column and j, and the turn of planes) and `load`.

struct Args {
    first_job: u32,
    jobs: u32,
    level: u32,
    n: u32,
    // The part of each block to solve, counted in the order of solving.
    first_word: u32,
    end_word: u32,
    // The first pass starts from nothing, and only the last one settles.
    first_pass: u32,
    last_pass: u32,
    // The position with no move; its value is NONE if it is not in this layer.
    end_value: u32,
    end_block: u32,
    end_at: u32,
    // Offsets into `tables`, which starts with that position's bit for each plane.
    parity: u32,
    changes: u32,
    shapes: u32,
    bands: u32,
    ways: u32,
}

// A group of blocks. Word w of plane p of block b is at `at + (p * words + w) * blocks + b`.
struct Child {
    slot: u32,
    at: u32,
    blocks: u32,
    words: u32,
}

@group(0) @binding(2) var<storage, read> tables: array<u32>;
// For each job: its first thread, place, blocks and value; then its `Child` by each step.
@group(0) @binding(3) var<storage, read> jobs: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> own_page: array<u32>;

fn row_words(value: u32) -> u32 {
    return value / S2 / 32u + 1u;
}

fn column_words(value: u32) -> u32 {
    return tables[launch.args.shapes + 2u * value];
}

fn block_words(value: u32) -> u32 {
    return tables[launch.args.shapes + 2u * value + 1u];
}

fn row_start(column: u32, row: u32) -> u32 {
    return block_words(column) - column_words(column) + column_words(row) - row_words(row);
}

// The least value, of those `term` apart up to `top`, whose entry in the shapes (0: column, 1: block) passes `word`.
fn first_beyond(entry: u32, top: u32, term: u32, word: u32) -> u32 {
    var low = 0u;
    var high = top / term;
    while low < high {
        let middle = (low + high) >> 1u;
        if tables[launch.args.shapes + 2u * (top % term + middle * term) + entry] > word {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return top % term + low * term;
}

// Where the job of a thread starts in `jobs`.
fn job_of(thread: u32) -> u32 {
    var low = launch.args.first_job;
    var high = low + launch.args.jobs - 1u;
    while low < high {
        let middle = (low + high + 1u) >> 1u;
        if jobs[middle * (STEPS + 1u)].x <= thread {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return low * (STEPS + 1u);
}

fn child_of(job: u32, step: u32) -> Child {
    let entry = jobs[job + 1u + step];
    return Child(entry.x, entry.y, entry.z, entry.w);
}

fn child_word(child: Child, rank: u32, plane: u32, word: u32) -> u32 {
    return load(child.slot, child.at + (plane * child.words + word) * child.blocks + rank);
}

// The children by a shifted step of the 32 positions in word `w` of a row.
fn shifted(child: Child, rank: u32, step: vec4<i32>, plane: u32, place: vec2<u32>, w: u32) -> u32 {
    let row = place.x + u32(step.x);
    let column = place.y + u32(step.y);
    // Negative values have wrapped round, and fail these tests too.
    if column > launch.args.n || row > column || block_words(column) > child.words {
        return 0u;
    }
    let start = row_start(column, row);
    let turned = (plane + u32(step.w)) % PLANES;
    let near = w + u32(step.z >> 5u);
    let bits = u32(step.z) & 31u;
    var any = 0u;
    if near < row_words(row) {
        let word = child_word(child, rank, turned, start + near);
        any = select(word << bits, word >> bits, REVERSED);
    }
    if bits != 0u && near + 1u < row_words(row) {
        let word = child_word(child, rank, turned, start + near + 1u);
        any |= select(word >> (32u - bits), word << (32u - bits), REVERSED);
    }
    return any;
}

// The carry chain: G of a word, from the OR of the other children and G of the bit before it.
fn settle(any: u32, parity: u32, valid: u32, carry: u32) -> u32 {
    let fresh = any | ~valid;
    let generate = (any & ~(parity << 1u) & valid) | (parity & ~valid);
    let sum = (generate | ~fresh) + generate + carry;
    return (generate | ~(fresh | sum)) ^ parity;
}

// Returns the positions settled and the bits set.
fn solve(thread: u32) -> vec2<u32> {
    let job = job_of(thread);
    let head = jobs[job];
    let rank = thread - head.x;
    let r = launch.args.n - head.w;
    let words = block_words(r);
    if launch.args.first_word >= words {
        return vec2(0u);
    }
    let name = unrank(vec2(i32(head.w), i32(launch.args.level)), rank);
    var ranks: array<u32, max(STEPS, 1u)>;
    for (var step = 0u; step < STEPS; step++) {
        ranks[step] = NONE;
        if child_of(job, step).slot != NONE {
            ranks[step] = rank_after(name, step);
        }
    }
    let is_end = head.w == launch.args.end_value && rank == launch.args.end_block;

    // Rows are solved in the order of memory, or against it if reversed, and the words of a row the other way round.
    let begin = select(launch.args.first_word, words - 1u - launch.args.first_word, REVERSED);
    var column = first_beyond(1u, r, S4, begin);
    var row = first_beyond(0u, column, S3, begin - (block_words(column) - column_words(column)));
    var w = row_words(row) - 1u - (begin - row_start(column, row));
    var counts = vec2(0u);
    for (var done = launch.args.first_word; done < min(words, launch.args.end_word); done++) {
        let word = row_start(column, row) + w;
        let last = w + 1u == row_words(row);
        let unused = select(0u, 31u - row / S2 % 32u, last);
        let valid = select(NONE << unused, NONE >> unused, REVERSED);
        for (var plane = 0u; plane < PLANES; plane++) {
            let own = head.y + (plane * words + word) * head.z + rank;
            var any = 0u;
            if launch.args.first_pass == 0u {
                any = own_page[own];
            } else if is_end && word == launch.args.end_at {
                any = tables[plane];
            }
            for (var step = 0u; step < ALIGNED; step++) {
                let child = child_of(job, step);
                if ranks[step] != NONE && word < child.words {
                    any |= child_word(child, ranks[step], (plane + 1u) % PLANES, word);
                }
            }
            for (var step = ALIGNED; step < STEPS; step++) {
                if ranks[step] != NONE {
                    any |= shifted(child_of(job, step), ranks[step], steps[step], plane, vec2(row, column), w);
                }
            }
            if launch.args.last_pass != 0u {
                var carry = 0u;
                if select(!last, w > 0u, REVERSED) {
                    carry = own_page[select(own + head.z, own - head.z, REVERSED)] >> 31u;
                }
                any = settle(any, tables[launch.args.parity + w * PLANES + plane], valid, carry);
                counts += vec2(select(0u, 32u - unused, plane == 0u), countOneBits(any));
            }
            own_page[own] = any;
        }
        if REVERSED {
            w = select(w + 1u, 0u, last);
            if last && row < S3 {
                column -= S4;
                row = column;
            } else if last {
                row -= S3;
            }
        } else if w > 0u {
            w--;
        } else {
            row += S3;
            if row > column {
                column += S4;
                row = column % S3;
            }
            w = row_words(row) - 1u;
        }
    }
    return counts;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = thread_index(group, local);
    var counts = vec2(0u);
    if thread < launch.threads {
        counts = solve(thread);
    }
    report(local, counts.x, counts.y);
}
