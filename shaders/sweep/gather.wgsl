// Stage 2, a thread for each tile: ORs together its children in other blocks. A *tile* is the same word of eight
// neighbouring rows. Tiles do not depend on each other, and the eight loads from a child go out together.
// The host declares SLOTS, the pages that it binds, and `load`. Slot 0 is the page being written.

const TILE_ROWS = 8u;

// A number for each row of a tile.
struct Eight {
    upper: vec4<u32>,
    lower: vec4<u32>,
}

struct Tile {
    block: u32,
    plane: u32,
    column: u32,
    // The greatest of its rows.
    top_row: u32,
    word: u32,
}

@group(0) @binding(5) var<storage, read> children: array<Child>;
@group(0) @binding(6) var<storage, read> links: array<u32>;

// A job's tiles are numbered as if every row were as long as the longest, and every column too.
// The block varies fastest, so that neighbouring threads touch neighbouring words.
fn tile_of(job: Job, index: u32) -> Tile {
    let words = row_words(job.r);
    let bands = job.r / S3 / TILE_ROWS + 1u;
    let in_block = index / job.blocks;
    let band = in_block / words;
    let slice = band / bands;
    let column = job.r - S4 * (slice / PLANES);
    return Tile(index % job.blocks, slice % PLANES, column, column - S3 * TILE_ROWS * (band % bands), in_block % words);
}

fn tile_places(column: u32, top_row: u32, word: u32) -> Eight {
    return Eight(
        places(column, top_row - S3 * vec4(0u, 1u, 2u, 3u), vec4(word)),
        places(column, top_row - S3 * vec4(4u, 5u, 6u, 7u), vec4(word)),
    );
}

fn either(a: Eight, b: Eight) -> Eight {
    return Eight(a.upper | b.upper, a.lower | b.lower);
}

// The words at `wanted` in a plane of a child block, and 0 for those beyond it.
fn child_words(child: Child, slot: u32, plane_start: u32, wanted: Eight) -> Eight {
    let has_upper = wanted.upper < vec4(child.plane_words);
    let has_lower = wanted.lower < vec4(child.plane_words);
    let words = load(
        slot,
        plane_start + select(vec4(0u), wanted.upper, has_upper) * child.blocks,
        plane_start + select(vec4(0u), wanted.lower, has_lower) * child.blocks,
    );
    return Eight(select(vec4(0u), words.upper, has_upper), select(vec4(0u), words.lower, has_lower));
}

fn shifted_child_words(tile: Tile, child: Child, slot: u32, plane_start: u32) -> Eight {
    let shift = child.shift;
    let column = tile.column + u32(shift.column);
    if column > child.r {
        return Eight();
    }
    let top_row = tile.top_row + u32(shift.row);
    let word = tile.word + near_word(shift);
    let near = child_words(child, slot, plane_start, tile_places(column, top_row, word));
    let any = Eight(from_near(near.upper, shift), from_near(near.lower, shift));
    if skipped_bits(shift) == 0u {
        return any;
    }
    let far = child_words(child, slot, plane_start, tile_places(column, top_row, word + 1u));
    return either(any, Eight(from_far(far.upper, shift), from_far(far.lower, shift)));
}

// The OR of a tile's children in the pages of this pass.
fn gather(job: Job, tile: Tile, own: Eight) -> Eight {
    var any = Eight();
    for (var index = 0u; index < job.children; index++) {
        let child = children[job.first_child + index];
        let link = links[job.first_link + index * job.blocks + tile.block];
        let slot = child.page - launch.args.first_page;
        // In later passes, slot 0 is still the own page, and not page `first_page`.
        let is_bound = (slot < SLOTS) & ((slot > 0u) | (child.page == 0u));
        if (link == NONE) | !is_bound {
            continue;
        }
        let plane_start = link + (tile.plane + child.shift.turn) % PLANES * child.plane_words * child.blocks;
        if index < job.aligned_children {
            any = either(any, child_words(child, slot, plane_start, own));
        } else {
            any = either(any, shifted_child_words(tile, child, slot, plane_start));
        }
    }
    return any;
}

fn store(job: Job, tile: Tile, word: u32, gathered: u32) {
    if word == NONE {
        return;
    }
    let at = job.at + (tile.plane * job.plane_words + word) * job.blocks + tile.block;
    var earlier = 0u;
    if launch.args.first_page > 0u {
        earlier = own_page[at];
    }
    own_page[at] = gathered | earlier;
}

// What stands for the children of the position with no move, if that is in the tile.
fn end_bits(job: Job, tile: Tile, own: Eight) -> Eight {
    let is_end_block = (job.r == launch.args.end_r) & (tile.block == launch.args.end_block);
    let bit = (u32(is_end_block) & (launch.args.end_planes >> tile.plane)) << launch.args.end_bit;
    let word = vec4(launch.args.end_word);
    return Eight(select(vec4(0u), vec4(bit), own.upper == word), select(vec4(0u), vec4(bit), own.lower == word));
}

fn gather_tile(thread: u32) {
    let job = job_of(thread, true);
    let tile = tile_of(job, thread - job.first_tile);
    if (tile.top_row > tile.column) | (tile.word >= row_words(tile.top_row)) {
        return;
    }
    let own = tile_places(tile.column, tile.top_row, tile.word);
    let any = either(gather(job, tile, own), end_bits(job, tile, own));
    store(job, tile, own.upper.x, any.upper.x);
    store(job, tile, own.upper.y, any.upper.y);
    store(job, tile, own.upper.z, any.upper.z);
    store(job, tile, own.upper.w, any.upper.w);
    store(job, tile, own.lower.x, any.lower.x);
    store(job, tile, own.lower.y, any.lower.y);
    store(job, tile, own.lower.z, any.lower.z);
    store(job, tile, own.lower.w, any.lower.w);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = thread_index(group, local);
    if thread < launch.threads {
        gather_tile(thread);
    }
    report(local, 0u, 0u);
}
