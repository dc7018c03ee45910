// Stage 2, a thread for each *strip* of eight neighbouring rows: ORs together its children in other blocks. It takes
// the same word of all eight at once, so that their loads from a child go out together.
// The host declares SLOTS, the pages that it binds, and `load`. Slot 0 is the page being written.

const STRIP_ROWS = 8u;

// A number for each row of a strip, and a truth for each.
struct Eight {
    upper: vec4<u32>,
    lower: vec4<u32>,
}

struct Mask {
    upper: vec4<bool>,
    lower: vec4<bool>,
}

struct Strip {
    block: u32,
    plane: u32,
    column: u32,
    // The greatest of its rows.
    top_row: u32,
}

@group(0) @binding(5) var<storage, read> children: array<Child>;
@group(0) @binding(6) var<storage, read> links: array<u32>;

fn either(a: Eight, b: Eight) -> Eight {
    return Eight(a.upper | b.upper, a.lower | b.lower);
}

fn only(mask: Mask, values: Eight) -> Eight {
    return Eight(select(vec4(0u), values.upper, mask.upper), select(vec4(0u), values.lower, mask.lower));
}

fn plus(values: Eight, amount: u32) -> Eight {
    return Eight(values.upper + amount, values.lower + amount);
}

// A job's strips are numbered as if every column were as long as the longest.
// The block varies fastest, so that neighbouring threads touch neighbouring words.
fn strip_of(job: GroupJob, index: u32) -> Strip {
    let strips = job.r / S3 / STRIP_ROWS + 1u;
    let in_block = index / job.blocks;
    let slice = in_block / strips;
    let column = job.r - S4 * (slice / PLANES);
    return Strip(index % job.blocks, slice % PLANES, column, column - S3 * STRIP_ROWS * (in_block % strips));
}

// Negative values wrap round.
fn rows_from(top_row: u32) -> Eight {
    return Eight(top_row - S3 * vec4(0u, 1u, 2u, 3u), top_row - S3 * vec4(4u, 5u, 6u, 7u));
}

// Which of the `rows` are in the column and have this word: those whose values lie in `least..=column`.
fn have_word(column: u32, rows: Eight, word: u32) -> Mask {
    let least = select(word * WORD_VALUE, column + 1u, word >= row_words(column));
    let values = vec4(column + 1u - least);
    return Mask(rows.upper - least < values, rows.lower - least < values);
}

// The first words of the `rows`. Only those of rows that are in the column mean anything.
fn row_starts(column: u32, rows: Eight) -> Eight {
    let top = column_start(column) + starts[select(0u, rows.upper.x, i32(rows.upper.x) > 0)].row;
    let upper = rows.upper / WORD_VALUE + 1u;
    let lower = rows.lower / WORD_VALUE + 1u;
    let fourth = top - upper.y - upper.z - upper.w;
    return Eight(top - running_sums(vec4(0u, upper.yzw)), fourth - running_sums(lower));
}

fn running_sums(terms: vec4<u32>) -> vec4<u32> {
    return vec4(terms.x, terms.x + terms.y, terms.x + terms.y + terms.z, terms.x + terms.y + terms.z + terms.w);
}

// The plane that a strip reads in a child block.
struct ChildPlane {
    slot: u32,
    at: u32,
    // From one word to the next.
    stride: u32,
}

fn child_words(plane: ChildPlane, places: Eight) -> Eight {
    return load(plane.slot, plane.at + places.upper * plane.stride, plane.at + places.lower * plane.stride);
}

fn shifted_child_words(strip: Strip, word: u32, child: u32, plane: ChildPlane) -> Eight {
    let shift = children[child].shift;
    let column = strip.column + u32(shift.column);
    if column > children[child].r {
        return Eight();
    }
    let rows = rows_from(strip.top_row + u32(shift.row));
    let near_index = word + near_word(shift);
    let places = plus(row_starts(column, rows), near_index);
    let has_near = have_word(column, rows, near_index);
    let near = only(has_near, child_words(plane, only(has_near, places)));
    let any = Eight(from_near(near.upper, shift), from_near(near.lower, shift));
    if skipped_bits(shift) == 0u {
        return any;
    }
    let has_far = have_word(column, rows, near_index + 1u);
    let far = only(has_far, child_words(plane, only(has_far, plus(places, 1u))));
    return either(any, Eight(from_far(far.upper, shift), from_far(far.lower, shift)));
}

// The words of an aligned child that is smaller than its parent, and so lacks some of the `own` places.
fn smaller_child_words(child: u32, plane: ChildPlane, own: Eight) -> Eight {
    let words = vec4(children[child].plane_words);
    let exists = Mask(own.upper < words, own.lower < words);
    return only(exists, child_words(plane, only(exists, own)));
}

// The OR of the children of one word of each row, which lie at the `own` places.
fn gather(job: GroupJob, strip: Strip, word: u32, own: Eight) -> Eight {
    var any = Eight();
    let first_smaller = job.first_child + job.whole_children;
    let first_shifted = job.first_child + job.aligned_children;
    // Each link is loaded a turn early, so that it arrives while the child before is awaited.
    var link_at = job.first_link + strip.block;
    var next_link = links[link_at];
    for (var child = job.first_child; child < job.first_child + job.children; child++) {
        let link = next_link;
        link_at += job.blocks;
        next_link = links[link_at];
        if link == NONE {
            continue;
        }
        let page = children[child].page;
        let blocks = children[child].blocks;
        let turned = (strip.plane + children[child].shift.turn) % PLANES;
        let at = link + turned * children[child].plane_words * blocks;
        let plane = ChildPlane(page - launch.args.first_page, at, blocks);
        // In later passes, slot 0 is still the own page, and not page `first_page`.
        if (plane.slot >= SLOTS) | ((plane.slot == 0u) & (page > 0u)) {
            continue;
        }
        if child < first_smaller {
            any = either(any, child_words(plane, own));
        } else if child < first_shifted {
            any = either(any, smaller_child_words(child, plane, own));
        } else {
            any = either(any, shifted_child_words(strip, word, child, plane));
        }
    }
    return any;
}

// What stands for the children of the position with no move, if that is at one of these places.
fn end_bits(strip: Strip, own: Eight) -> Eight {
    let bit = (launch.args.end_planes >> strip.plane & 1u) << launch.args.end_bit;
    let word = vec4(launch.args.end_word);
    return only(Mask(own.upper == word, own.lower == word), Eight(vec4(bit), vec4(bit)));
}

fn store(at: vec4<u32>, words: vec4<u32>, exists: vec4<bool>) {
    if exists.x {
        own_page[at.x] = words.x;
    }
    if exists.y {
        own_page[at.y] = words.y;
    }
    if exists.z {
        own_page[at.z] = words.z;
    }
    if exists.w {
        own_page[at.w] = words.w;
    }
}

fn gather_strip(thread: u32) {
    let job = job_of(thread, true);
    let strip = strip_of(job, thread - job.first_strip);
    if strip.top_row > strip.column {
        return;
    }
    let rows = rows_from(strip.top_row);
    let first_words = row_starts(strip.column, rows);
    let plane_start = job.at + strip.plane * job.plane_words * job.blocks + strip.block;
    for (var word = 0u; word < row_words(strip.top_row); word++) {
        let exists = have_word(strip.column, rows, word);
        let own = only(exists, plus(first_words, word));
        var any = gather(job, strip, word, own);
        let at = Eight(plane_start + own.upper * job.blocks, plane_start + own.lower * job.blocks);
        if (job.r == launch.args.end_r) & (strip.block == launch.args.end_block) {
            any = either(any, end_bits(strip, own));
        }
        if launch.args.first_page > 0u {
            any = either(any, load(0u, at.upper, at.lower));
        }
        store(at.upper, any.upper, exists.upper);
        store(at.lower, any.lower, exists.lower);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    if thread < launch.threads {
        gather_strip(thread);
    }
    report(local, 0u, 0u);
}
