// Computes the bands of a layer, as `src/lengths/pass/` describes. A team of neighbouring threads takes the
// neighbouring cells of one band, so that its loads and stores fall side by side.
//
// The host declares TEAM, WIDTH_BITS, the type `Cell`, and `load` and `store` over the buffers of cells. The file that
// follows this one declares `cell_of`. The structures are documented in `src/lengths/pass/twins.rs`.

struct BandArgs {
    prime: u32,
}
alias Args = BandArgs;

struct ListedNode {
    first_parent: u32,
    parents: u32,
    slot: u32,
    at: u32,
    width: u32,
    factor_shift: u32,
    factor_mantissa: vec2<u32>,
}

struct ListedParent {
    at: u32,
    packed: u32,
}

const WIDTH_MASK = (1u << WIDTH_BITS) - 1u;

@group(0) @binding(2) var<storage, read> nodes: array<ListedNode>;
@group(0) @binding(3) var<storage, read> parents: array<ListedParent>;

// What the parent of this `index` adds to a `cell` of the node's band.
fn term(node: ListedNode, index: u32, cell: u32) -> Cell {
    let parent = parents[node.first_parent + index];
    let slot = parent.packed >> (2u * WIDTH_BITS);
    let offset = (parent.packed >> WIDTH_BITS) & WIDTH_MASK;
    let width = parent.packed & WIDTH_MASK;
    // A cell before the parent's first wraps round, and fails the test too.
    let own_cell = cell - offset;
    if own_cell < width {
        return load(slot, parent.at + own_cell);
    }
    return Cell();
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = thread_index(group, local);
    if thread < launch.threads {
        let node = nodes[thread / TEAM];
        for (var cell = thread % TEAM; cell < node.width; cell += TEAM) {
            store(node.slot, node.at + cell, cell_of(node, cell));
        }
    }
    report(local, 0u, 0u);
}
