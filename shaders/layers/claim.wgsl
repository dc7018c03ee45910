// Removes duplicates: a slot claims the key that it leads to if its move is legal and no earlier move leads there.
// Reports the number of claims.

@group(0) @binding(5) var<storage, read_write> claims: array<u32>;

const MARK_WORDS = WORKGROUP / 32u;

// A bit for each slot of the workgroup.
var<workgroup> marks: array<atomic<u32>, MARK_WORDS>;

fn claims_its_key(slot: u32) -> bool {
    let own = range_of(slot);
    let range = ranges[own];
    if slot - range.first_slot >= range.len {
        return false;
    }
    let parent = key_in_slot(range, slot);
    if !holds(parent, rules.moves[range.played].take) {
        return false;
    }
    let key = play(parent, range.played);
    for (var earlier = 0u; earlier < own; earlier++) {
        // A move cannot lead to a key that lacks what it gives, and that test is cheaper than the search.
        if holds(key, rules.moves[ranges[earlier].played].give) && search(ranges[earlier], key).found {
            return false;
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
    let slot = thread_index(group, local);
    let claimed = slot < launch.threads && claims_its_key(slot);
    if claimed {
        atomicOr(&marks[local >> 5u], 1u << (local & 31u));
    }
    workgroupBarrier();
    if slot < launch.threads && local < MARK_WORDS {
        store_marks(slot - local, local);
    }
    report(local, u32(claimed), 0u);
}
