// Stage 3 of a fold, a thread for each block: plays the moves within it, a position at a time, and counts the classes.
// The host declares `inner_cells`, which joins `inner_cell` over those moves.

// The classes that a thread counts at once. Those of neighbours are close, so each has a slot by its low bits.
const OPEN_CLASSES = 32u;

struct OwnBlock {
    // Its first word, and the distances between its words and between its planes.
    at: u32,
    stride: u32,
    plane_stride: u32,
    r: u32,
}

@group(0) @binding(5) var<storage, read_write> classes: array<TallySum>;

var<private> open_classes: array<u32, OPEN_CLASSES>;
var<private> open_counts: array<u32, OPEN_CLASSES>;

fn close_class(slot: u32) {
    let count = open_counts[slot];
    open_counts[slot] = 0u;
    if (count > 0u) & (open_classes[slot] < CLASSES) {
        let before = atomicAdd(&classes[open_classes[slot]].low, count);
        if sum_carries(before, count) {
            atomicAdd(&classes[open_classes[slot]].high, 1u);
        }
    }
}

fn count_class(found: u32) {
    let slot = found % OPEN_CLASSES;
    if open_classes[slot] != found {
        close_class(slot);
        open_classes[slot] = found;
    }
    open_counts[slot]++;
}

fn word_of(own: OwnBlock, plane: u32, place: u32) -> u32 {
    return own.at + plane * own.plane_stride + place / CELLS_IN_WORD * own.stride;
}

fn inner_cell(own: OwnBlock, spot: Spot, plane: u32, played: u32, shift: BlockShift) -> u32 {
    let place = child_place(spot, shift, own.r);
    let word = own_page[word_of(own, plane, select(place, 0u, place == NONE))];
    return select((word >> shift_of(place)) & mask_of(played, plane), 0u, place == NONE);
}

fn settle_position(own: OwnBlock, spot: Spot, has_end: bool) {
    let place = place_of(spot);
    var cells = Cells();
    for (var plane = 0u; plane < PLANES; plane++) {
        let gathered = (own_page[word_of(own, plane, place)] >> shift_of(place)) & ALL_BITS;
        cells[plane] = join(gathered, inner_cells(own, spot, plane));
    }
    cells = settled(cells);
    for (var plane = 0u; plane < PLANES; plane++) {
        cells[plane] = select(cells[plane], end_cells[plane] & ALL_BITS, has_end & (place == launch.args.end_word));
        let at = word_of(own, plane, place);
        own_page[at] = (own_page[at] & ~(ALL_BITS << shift_of(place))) | (cells[plane] << shift_of(place));
    }
    if CLASSES > 0u {
        count_class(class_of(cells));
    }
}

// The position that is solved after this one. After the last, it is none of the block's.
fn next_spot(spot: Spot) -> Spot {
    if REVERSED {
        if spot.j < spot.row / S2 {
            return Spot(spot.column, spot.row, spot.j + 1u);
        }
        let column = select(spot.column - S4, spot.column, spot.row >= S3);
        return Spot(column, select(column, spot.row - S3, spot.row >= S3), 0u);
    }
    if spot.j > 0u {
        return Spot(spot.column, spot.row, spot.j - 1u);
    }
    let column = select(spot.column + S4, spot.column, spot.row < spot.column);
    let row = select(column % S3, spot.row + S3, spot.row < spot.column);
    return Spot(column, row, row / S2);
}

// Returns how many positions it has solved.
fn settle_block(thread: u32) -> u32 {
    let job = job_of(thread, false);
    let block = thread - job.first_block;
    let own = OwnBlock(job.at + block, job.blocks, job.plane_words * job.blocks, job.r);
    let has_end = (job.r == launch.args.end_r) & (block == launch.args.end_block);
    let positions = positions_of(job.r);
    let first = launch.args.first_row;
    let count = min(launch.args.end_row, positions) - first;

    // Rows are solved in the order in which they lie, or against it, and each row the other way round.
    var spot = spot_at(job.r, select(first, positions - 1u - first, REVERSED));
    spot.j = spot.row / S2 - spot.j;
    for (var solved = 0u; solved < count; solved++) {
        settle_position(own, spot, has_end);
        spot = next_spot(spot);
    }
    for (var slot = 0u; slot < OPEN_CLASSES; slot++) {
        close_class(slot);
    }
    return count;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    var solved = 0u;
    if thread < launch.threads {
        solved = settle_block(thread);
    }
    report(local, solved * PLANES, 0u);
}
