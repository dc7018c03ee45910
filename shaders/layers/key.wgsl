// Packed positions, as `layers/packing.rs` explains them.
//
// The host declares `Lanes`, a vector of two or four lanes; LANE_NUMBERS, which is (0, 1, ..) as such a vector;
// VECTORS, their number in a key; and SET_WORDS.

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

// The last lane that differs decides.
fn is_below(a: Key, b: Key) -> bool {
    var below = false;
    for (var vector = 0u; vector < VECTORS; vector++) {
        // Each lane outweighs all before it together.
        let weight = Lanes(1u) << LANE_NUMBERS;
        let lower = dot(select(Lanes(0u), weight, a[vector] < b[vector]), Lanes(1u));
        let higher = dot(select(Lanes(0u), weight, a[vector] > b[vector]), Lanes(1u));
        below = select(lower > higher, below, lower == higher);
    }
    return below;
}
