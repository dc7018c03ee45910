// Turns the keys and sets of a piece into planes of arrivals and departures, laid out as in `layers/planes.rs`, and
// into its outline. Reports the number of claims, and that of the keys that are above the one before, the first
// included.
//
// Each invocation finds the two sets of moves of one position. Then the workgroup transposes them: each invocation
// gathers one move's bit from the sets of 32 positions into a word of a plane.

struct LinkArgs {
    room: u32,
    moves: u32,
    total_at: u32,
    first_arrival: u32,
    first_departure: u32,
}

alias Args = LinkArgs;

@group(0) @binding(3) var<storage, read> keys: array<Key>;
@group(0) @binding(4) var<storage, read> sets: array<MoveSet>;
@group(0) @binding(5) var<storage, read> claims: array<u32>;
// It starts with the outline: the two words of a `LegalSpan` for each move.
@group(0) @binding(6) var<storage, read_write> planes: array<atomic<u32>>;

// The host declares TILE, the positions in one line of a plane.
const TILE_WORDS = TILE / 32u;
// The words of one plane that a workgroup's positions fill: half a line.
const OWN_WORDS = WORKGROUP / 32u;

// Each invocation's set of arriving moves, then each one's set of legal moves. Past the last position they are empty.
var<workgroup> own_sets: array<MoveSet, 2u * WORKGROUP>;

fn legal_moves(key: Key) -> MoveSet {
    var legal = MoveSet();
    for (var played = 0u; played < launch.args.moves; played++) {
        legal[played >> 5u] |= u32(is_legal_at(key, played)) << (played & 31u);
    }
    return legal;
}

// Widens the span in which a move is legal by the positions from `first` on that have these `bits`.
fn outline(played: u32, first: u32, bits: u32) {
    atomicMax(&planes[2u * played], ~(first + firstTrailingBit(bits)));
    atomicMax(&planes[2u * played + 1u], first + firstLeadingBit(bits) + 1u);
}

// Writes the bits of a move in the 32 sets from `32 * word` on. The workgroup's positions start at `first`.
fn write_word(first: u32, played: u32, word: u32) {
    var bits = 0u;
    for (var bit = 0u; bit < 32u; bit++) {
        let has_move = (own_sets[32u * word + bit][played >> 5u] >> (played & 31u)) & 1u;
        bits |= has_move << bit;
    }
    let are_departures = word >= OWN_WORDS;
    let table = select(launch.args.first_arrival, launch.args.first_departure, are_departures);
    let line = first / TILE * launch.args.moves + played;
    atomicStore(&planes[table + TILE_WORDS * line + (first % TILE) / 32u + word % OWN_WORDS], bits);
    if are_departures && bits != 0u {
        outline(played, first + 32u * (word - OWN_WORDS), bits);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let index = begin_invocation(group, local);
    let claimed = claims[launch.args.total_at];
    let len = select(0u, claimed, claimed <= launch.args.room);
    var ascends = false;
    if index < len {
        let key = keys[index];
        ascends = index == 0u || is_below(keys[index - 1u], key);
        own_sets[local] = sets[index];
        own_sets[WORKGROUP + local] = legal_moves(key);
    }
    workgroupBarrier();
    let first = index - local;
    if first - first % TILE < len {
        let words_per_move = 2u * OWN_WORDS;
        for (var task = local; task < words_per_move * launch.args.moves; task += WORKGROUP) {
            write_word(first, task / words_per_move, task % words_per_move);
        }
    }
    report(local, select(0u, claimed, index == 0u), u32(ascends));
}
