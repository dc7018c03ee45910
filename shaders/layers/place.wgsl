// Writes each claimed key at its rank, the number of claimed keys below it, with the set of moves that lead to it.

@group(0) @binding(5) var<storage, read> claims: array<u32>;
@group(0) @binding(6) var<storage, read_write> keys: array<Key>;
@group(0) @binding(7) var<storage, read_write> sets: array<MoveSet>;

fn has_claimed(slot: u32) -> bool {
    return ((claims[marks_at(slot)] >> (slot & 31u)) & 1u) == 1u;
}

// Those in its word of marks, then in its 256, its 256^2 and its 256^3 slots, and then before these.
fn claims_before(slot: u32) -> u32 {
    let at = marks_at(slot);
    let lower_bits = (1u << (slot & 31u)) - 1u;
    return countOneBits(claims[at] & lower_bits)
        + claims[at + 1u]
        + claims[launch.args.first_sums + (slot >> 8u)]
        + claims[launch.args.second_sums + (slot >> 16u)]
        + claims[launch.args.third_sums + (slot >> 24u)];
}

fn place(key: Key) {
    var rank = 0u;
    var arrivals = MoveSet();
    for (var index = 0u; index < launch.args.ranges; index++) {
        let range = ranges[index];
        let result = search(range, key);
        rank += claims_before(range.first_slot + result.before) - claims_before(range.first_slot);
        arrivals[range.played >> 5u] |= u32(result.found) << (range.played & 31u);
    }
    keys[rank] = key;
    sets[rank] = arrivals;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let slot = thread_index(group, local);
    if slot < launch.threads && has_claimed(slot) {
        let own = ranges[range_of(slot)];
        place(play(key_in_slot(own, slot), own.played));
    }
    report(local, 0u, 0u);
}
