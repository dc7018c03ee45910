// A team of neighbouring threads computes the neighbouring cells of one band, as in `lengths/bands.rs`.
// The host declares TEAM, `Cell`, `load` and `store`; the stage that follows declares `cell_of`.

struct Args {
    // Where the parents start in `lists`.
    parents: u32,
    prime: u32,
}

struct Node {
    first_parent: u32,
    parents: u32,
    shift: u32,
    factor: vec2<u32>,
}

// Four pairs for each node; then for each parent its first cell, and its slot, offset and length in 4, 14 and 14 bits.
@group(0) @binding(2) var<storage, read> lists: array<vec2<u32>>;

// What a parent adds to cell `t`.
fn parent_cell(node: Node, index: u32, t: u32) -> Cell {
    let parent = lists[launch.args.parents + node.first_parent + index];
    let own = t - ((parent.y >> 14u) & 0x3fffu);
    if own < (parent.y & 0x3fffu) {
        return load(parent.y >> 28u, parent.x + own);
    }
    return Cell();
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = thread_index(group, local);
    if thread < launch.threads {
        let at = thread / TEAM * 4u;
        let place = lists[at + 1u];
        let node = Node(lists[at].x, lists[at].y, lists[at + 2u].y, lists[at + 3u]);
        for (var t = thread % TEAM; t < lists[at + 2u].x; t += TEAM) {
            store(place.x, place.y + t, cell_of(node, t));
        }
    }
    report(local, 0u, 0u);
}
