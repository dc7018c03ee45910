// Turns new keys into planes of arrivals and departures, laid out as in `layers/planes.rs`, and counts the keys that
// are above the one before.

struct Args {
    len: u32,
    moves: u32,
    // Where the departures start in `planes`.
    departures: u32,
}

@group(0) @binding(3) var<storage, read> keys: array<Key>;
@group(0) @binding(4) var<storage, read> sets: array<array<u32, SET_WORDS>>;
@group(0) @binding(5) var<storage, read_write> planes: array<u32>;

// Each invocation's set of arriving moves, then each one's set of legal moves.
var<workgroup> own_sets: array<array<u32, SET_WORDS>, 2u * WORKGROUP>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let index = thread_index(group, local);
    var ascending = false;
    if index < launch.args.len {
        let key = keys[index];
        ascending = index == 0u || below(keys[index - 1u], key);
        var legal = array<u32, SET_WORDS>();
        for (var m = 0u; m < launch.args.moves; m++) {
            legal[m >> 5u] |= u32(holds(key, rules.moves[m].take)) << (m & 31u);
        }
        own_sets[local] = sets[index];
        own_sets[WORKGROUP + local] = legal;
    }
    workgroupBarrier();
    // The workgroup owns 8 of the 16 words in each line of its tile.
    let first = index - local;
    for (var job = local; first < launch.threads && job < 16u * launch.args.moves; job += WORKGROUP) {
        let m = job >> 4u;
        let word = job & 15u;
        var bits = 0u;
        for (var bit = 0u; bit < 32u; bit++) {
            bits |= ((own_sets[32u * word + bit][m >> 5u] >> (m & 31u)) & 1u) << bit;
        }
        let line = (first >> 9u) * launch.args.moves + m;
        planes[(word >> 3u) * launch.args.departures + 16u * line + ((first >> 5u) & 8u) + (word & 7u)] = bits;
    }
    report(local, u32(ascending), 0u);
}
