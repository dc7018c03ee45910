// Removes duplicates: a slot claims its new key if its move is legal and no earlier move leads there.

// For every 32 slots, their claims and the claims before them in the workgroup; then the sums.
@group(0) @binding(5) var<storage, read_write> claims: array<u32>;

var<workgroup> marks: array<atomic<u32>, 8>;

fn claims_its_key(slot: u32) -> bool {
    let own = span_of(slot);
    let span = spans[own];
    if slot - span.first_slot >= span.len {
        return false;
    }
    let source = sources[span.first_key + slot - span.first_slot];
    if !holds(source, rules.moves[span.played].take) {
        return false;
    }
    let key = play(source, span.played);
    for (var s = 0u; s < own; s++) {
        if holds(key, rules.moves[spans[s].played].give) && search(spans[s], key).found {
            return false;
        }
    }
    return true;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let slot = thread_index(group, local);
    let claimed = slot < launch.threads && claims_its_key(slot);
    if claimed {
        atomicOr(&marks[local >> 5u], 1u << (local & 31u));
    }
    workgroupBarrier();
    if slot < launch.threads && local < 8u {
        var before = 0u;
        for (var w = 0u; w < local; w++) {
            before += countOneBits(atomicLoad(&marks[w]));
        }
        let own = atomicLoad(&marks[local]);
        let word = slot / WORKGROUP * 8u + local;
        claims[2u * word] = own;
        claims[2u * word + 1u] = before;
        if local == 7u {
            claims[launch.args.sums_1 + slot / WORKGROUP] = before + countOneBits(own);
        }
    }
    report(local, u32(claimed), 0u);
}
