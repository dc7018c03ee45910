// Writes each claimed key at its rank, the number of claimed keys below it, with the set of moves that lead to it.
//
// Most ranges have no claim within the workgroup's bracket. They add the same to the rank of all its keys, and only the
// others, the *mingled* ones, are searched for each key.

@group(0) @binding(5) var<storage, read> claims: array<u32>;
@group(0) @binding(6) var<storage, read> slot_sets: array<MoveSet>;
@group(0) @binding(7) var<storage, read_write> keys: array<Key>;
@group(0) @binding(8) var<storage, read_write> sets: array<MoveSet>;

// The part of the rank that all keys of the workgroup share, modulo 2^32.
var<workgroup> shared_rank: atomic<u32>;
var<workgroup> mingled: array<u32, MAX_RANGES>;
var<workgroup> mingled_count: atomic<u32>;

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

// A range adds to a key's rank the claims before the key's place in it, less those before its first slot. This takes
// off the latter, and adds the former where all keys of the workgroup agree on it.
fn survey_range(other: u32, own: u32) {
    let range = ranges[other];
    var to_all = 0u - claims_before(range.first_slot);
    if other != own {
        let bracket = bracket_in(range, ranges[own]);
        let below = claims_before(range.first_slot + bracket.low);
        if below == claims_before(range.first_slot + bracket.high) {
            to_all += below;
        } else {
            brackets[other] = bracket;
            mingled[atomicAdd(&mingled_count, 1u)] = other;
        }
    }
    atomicAdd(&shared_rank, to_all);
}

fn place(own: SlotRange, index: u32) {
    let key = child_at(own, index);
    var rank = atomicLoad(&shared_rank) + claims_before(own.first_slot + index);
    let count = atomicLoad(&mingled_count);
    for (var listed = 0u; listed < count; listed++) {
        let other = mingled[listed];
        let range = ranges[other];
        rank += claims_before(range.first_slot + search(range, brackets[other], key));
    }
    // If there is too little room, the host has the piece made again.
    if rank < launch.args.room {
        keys[rank] = key;
        for (var word = 0u; word < SET_WORDS; word++) {
            let own_move = select(0u, 1u << (own.played & 31u), word == own.played >> 5u);
            sets[rank][word] = slot_sets[own.first_set + index][word] | own_move;
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let slot = begin_invocation(group, local);
    let own = range_of(slot);
    let index = slot - ranges[own].first_slot;
    let has_key = slot < launch.threads && has_claimed(slot);
    if has_key {
        take_part(index);
    }
    workgroupBarrier();
    if local < launch.args.ranges && anyone_takes_part() {
        survey_range(local, own);
    }
    workgroupBarrier();
    if has_key {
        place(ranges[own], index);
    }
    report(local, 0u, 0u);
}
