// Writes each claimed key at its rank, the number of claimed keys below it, with the set of moves that lead to it.

@group(0) @binding(5) var<storage, read> claims: array<u32>;
@group(0) @binding(6) var<storage, read_write> keys: array<Key>;
@group(0) @binding(7) var<storage, read_write> sets: array<array<u32, SET_WORDS>>;

fn claims_before(slot: u32) -> u32 {
    let word = 2u * (slot >> 5u);
    return countOneBits(claims[word] & ((1u << (slot & 31u)) - 1u)) + claims[word + 1u]
        + claims[launch.args.sums_1 + (slot >> 8u)]
        + claims[launch.args.sums_2 + (slot >> 16u)]
        + claims[launch.args.sums_3 + (slot >> 24u)];
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let slot = thread_index(group, local);
    if slot < launch.threads && ((claims[2u * (slot >> 5u)] >> (slot & 31u)) & 1u) == 1u {
        let own = spans[span_of(slot)];
        let key = play(sources[own.first_key + slot - own.first_slot], own.played);
        var rank = 0u;
        var arrivals = array<u32, SET_WORDS>();
        for (var s = 0u; s < launch.args.spans; s++) {
            let span = spans[s];
            let result = search(span, key);
            rank += claims_before(span.first_slot + result.before) - claims_before(span.first_slot);
            arrivals[span.played >> 5u] |= u32(result.found) << (span.played & 31u);
        }
        keys[rank] = key;
        sets[rank] = arrivals;
    }
    report(local, 0u, 0u);
}
