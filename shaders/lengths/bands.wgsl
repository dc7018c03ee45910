// Computes the bands of a layer, as `src/engines/lengths/pass/` describes. A team of neighbouring threads takes the
// neighbouring cells of one band, so that its loads and stores fall side by side.
//
// The host declares TEAM, WIDTH_BITS, the type `Cell`, and `load` and `store` over the buffers of cells. The file that
// follows this one declares `cell_of`. The structures are documented in `src/engines/lengths/pass/shader_structs.rs`.

struct BandArgs {
    primes: vec4<u32>,
    parents_before: u32,
    buffer_bits: u32,
}
alias Args = BandArgs;

struct ListedBand {
    low_address: u32,
    packed: u32,
}

struct ListedNode {
    band: ListedBand,
    first_parent: u32,
    factor_shift: u32,
    factor_mantissa: vec2<u32>,
}

const WIDTH_MASK = (1u << WIDTH_BITS) - 1u;

@group(0) @binding(2) var<storage, read> nodes: array<ListedNode>;
@group(0) @binding(3) var<storage, read> parents: array<ListedBand>;

fn width(band: ListedBand) -> u32 {
    return band.packed & WIDTH_MASK;
}

fn offset(band: ListedBand) -> u32 {
    return (band.packed >> WIDTH_BITS) & WIDTH_MASK;
}

fn parent_count(node: ListedNode) -> u32 {
    return offset(node.band);
}

// A buffer has at least 4 cells and fewer than 2^32, so neither shift is by 32.
fn slot_of(band: ListedBand) -> u32 {
    let high_address = band.packed >> (2u * WIDTH_BITS);
    return (high_address << (32u - launch.args.buffer_bits)) | (band.low_address >> launch.args.buffer_bits);
}

fn place_in_buffer(band: ListedBand) -> u32 {
    return band.low_address & ((1u << launch.args.buffer_bits) - 1u);
}

// What the parent of this `index` adds to a `cell` of the node's band.
fn term(node: ListedNode, index: u32, cell: u32) -> Cell {
    let parent = parents[node.first_parent - launch.args.parents_before + index];
    // A cell before the parent's first wraps round, and fails the test too.
    let own_cell = cell - offset(parent);
    if own_cell < width(parent) {
        return load(slot_of(parent), place_in_buffer(parent) + own_cell);
    }
    return Cell();
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    if thread < launch.threads {
        let node = nodes[thread / TEAM];
        for (var cell = thread % TEAM; cell < width(node.band); cell += TEAM) {
            store(slot_of(node.band), place_in_buffer(node.band) + cell, cell_of(node, cell));
        }
    }
    report(local, 0u, 0u);
}
