// Packed positions, as `layers/packing.rs` explains them.
//
// The host declares `Lanes`, a vector of two or four lanes; VECTOR_LANES, which says how many; VECTORS, their number in
// a key; SET_WORDS; the set `last_resorts`; and RIVALS, which is the number of moves, or 0 if that set is empty.

alias Key = array<Lanes, VECTORS>;
// A bit for each move.
alias MoveSet = array<u32, SET_WORDS>;

struct PackedMove {
    take: Key,
    give: Key,
}

struct MoveTable {
    // The key with all guard bits set, and no other.
    guard: Key,
    moves: array<PackedMove>,
}

@group(0) @binding(2) var<storage, read> rules: MoveTable;

fn plus(a: Key, b: Key) -> Key {
    var sum = a;
    for (var vector = 0u; vector < VECTORS; vector++) {
        sum[vector] += b[vector];
    }
    return sum;
}

fn minus(a: Key, b: Key) -> Key {
    var difference = a;
    for (var vector = 0u; vector < VECTORS; vector++) {
        difference[vector] -= b[vector];
    }
    return difference;
}

// Whether `key` holds all of `pieces`: subtracting them borrows from no guard bit.
fn holds(key: Key, pieces: Key) -> bool {
    var enough = true;
    for (var vector = 0u; vector < VECTORS; vector++) {
        let guard = rules.guard[vector];
        let guard_left = ((key[vector] | guard) - pieces[vector]) & guard;
        enough &= all(guard_left == guard);
    }
    return enough;
}

fn is_last_resort(played: u32) -> bool {
    return ((last_resorts[played >> 5u] >> (played & 31u)) & 1u) == 1u;
}

// Whether a move is a last resort, and `key` has an ordinary move.
fn is_held_back(key: Key, played: u32) -> bool {
    var has_ordinary_move = false;
    if RIVALS > 0u && is_last_resort(played) {
        for (var rival = 0u; rival < RIVALS && !has_ordinary_move; rival++) {
            has_ordinary_move = !is_last_resort(rival) && holds(key, rules.moves[rival].take);
        }
    }
    return has_ordinary_move;
}

fn is_legal_at(key: Key, played: u32) -> bool {
    return holds(key, rules.moves[played].take) && !is_held_back(key, played);
}

// The last lane that differs decides.
fn is_below(a: Key, b: Key) -> bool {
    var below = false;
    for (var vector = 0u; vector < VECTORS; vector++) {
        let lower = a[vector] < b[vector];
        let equal = a[vector] == b[vector];
        for (var lane = 0u; lane < VECTOR_LANES; lane++) {
            below = lower[lane] | (equal[lane] & below);
        }
    }
    return below;
}
