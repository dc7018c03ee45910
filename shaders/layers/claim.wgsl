// Removes duplicates: a slot claims the key that it leads to if its move is legal and no earlier move leads there.
// Otherwise it adds its move to the set of the slot that does claim the key.

@group(0) @binding(5) var<storage, read_write> claims: array<u32>;
@group(0) @binding(6) var<storage, read_write> slot_sets: array<atomic<u32>>;

const MARK_WORDS = WORKGROUP / 32u;

// A bit for each slot of the workgroup.
var<workgroup> marks: array<atomic<u32>, MARK_WORDS>;

// For a slot of the range `own` that leads to `key`.
fn claims_its_key(own: u32, key: Key) -> bool {
    for (var earlier = 0u; earlier < own; earlier++) {
        let range = ranges[earlier];
        // A move cannot lead to a key that lacks what it gives, and that test is cheaper than the search.
        if holds(key, rules.moves[range.played].give) {
            let index = search(range, brackets[earlier], key);
            if leads_to(range, index, key) {
                let played = ranges[own].played;
                atomicOr(&slot_sets[(range.first_set + index) * SET_WORDS + (played >> 5u)], 1u << (played & 31u));
                return false;
            }
        }
    }
    return true;
}

// Writes one word of the workgroup's marks with the count of those before it, and after the last word their total.
fn store_marks(first_slot: u32, word: u32) {
    var before = 0u;
    for (var earlier = 0u; earlier < word; earlier++) {
        before += countOneBits(atomicLoad(&marks[earlier]));
    }
    let own = atomicLoad(&marks[word]);
    let at = marks_at(first_slot + 32u * word);
    claims[at] = own;
    claims[at + 1u] = before;
    if word == MARK_WORDS - 1u {
        claims[launch.args.first_sums + first_slot / WORKGROUP] = before + countOneBits(own);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let slot = begin_invocation(group, local);
    let own = range_of(slot);
    let range = ranges[own];
    let index = slot - range.first_slot;
    let is_legal = index < range.len && is_legal_at(parent_at(range, index), range.played);
    if is_legal {
        take_part(index);
    }
    workgroupBarrier();
    if local < own && anyone_takes_part() {
        brackets[local] = bracket_in(ranges[local], range);
    }
    workgroupBarrier();
    if is_legal && claims_its_key(own, child_at(range, index)) {
        atomicOr(&marks[local >> 5u], 1u << (local & 31u));
    }
    workgroupBarrier();
    if slot < launch.threads && local < MARK_WORDS {
        store_marks(slot - local, local);
    }
    report(local, 0u, 0u);
}
