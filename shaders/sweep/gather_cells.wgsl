// Stage 2 of a fold, a thread for each word: joins the children of its cells in other blocks.
// The host declares SLOTS, the pages that it binds, and `load`. Slot 0 is the page being written.

@group(0) @binding(5) var<storage, read> children: array<Child>;
@group(0) @binding(6) var<storage, read> links: array<u32>;

// The children of one cell that lie in the pages of this pass.
fn gather(job: GroupJob, block: u32, plane: u32, spot: Spot) -> u32 {
    var joined = 0u;
    for (var index = 0u; index < job.children; index++) {
        let child = children[job.first_child + index];
        let slot = child.page - launch.args.first_page;
        if (slot >= SLOTS) | ((slot == 0u) & (child.page > 0u)) {
            continue;
        }
        let link = links[job.first_link + index * job.blocks + block];
        let place = child_place(spot, child.shift, child.r);
        let is_legal = (link != NONE) & (place != NONE);
        let at = link + (plane * child.plane_words + place / CELLS_IN_WORD) * child.blocks;
        // The move that stays in its row has the index 0, and the steps follow it.
        let cell = (load(slot, select(0u, at, is_legal)) >> shift_of(place)) & mask_of(child.step + 1u, plane);
        joined = join(joined, select(0u, cell, is_legal));
    }
    return joined;
}

fn gather_word(thread: u32) {
    let job = job_of(thread, true);
    let within = thread - job.first_strip;
    let block = within % job.blocks;
    let plane = within / job.blocks / job.plane_words;
    let first_place = within / job.blocks % job.plane_words * CELLS_IN_WORD;
    let before = select(0u, own_page[job.at + within], launch.args.first_page > 0u);
    var word = 0u;
    for (var place = first_place; place < min(first_place + CELLS_IN_WORD, positions_of(job.r)); place++) {
        let cell = join((before >> shift_of(place)) & ALL_BITS, gather(job, block, plane, spot_at(job.r, place)));
        word |= cell << shift_of(place);
    }
    own_page[job.at + within] = word;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    if thread < launch.threads {
        gather_word(thread);
    }
    report(local, 0u, 0u);
}
