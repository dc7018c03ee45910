// Packed positions, as in `layers/packing.rs`. The host declares `Lanes`, LANE_NUMBERS, VECTORS and SET_WORDS.

alias Key = array<Lanes, VECTORS>;

struct Move {
    take: Key,
    give: Key,
}

struct Rules {
    guard: Key,
    moves: array<Move>,
}

@group(0) @binding(2) var<storage, read> rules: Rules;

fn plus(a: Key, b: Key) -> Key {
    var sum = a;
    for (var v = 0u; v < VECTORS; v++) {
        sum[v] += b[v];
    }
    return sum;
}

fn minus(a: Key, b: Key) -> Key {
    var difference = a;
    for (var v = 0u; v < VECTORS; v++) {
        difference[v] -= b[v];
    }
    return difference;
}

// Whether `key` holds all of `pieces`: subtracting them borrows from no guard bit.
fn holds(key: Key, pieces: Key) -> bool {
    var enough = true;
    for (var v = 0u; v < VECTORS; v++) {
        let guard = rules.guard[v];
        enough &= all((((key[v] | guard) - pieces[v]) & guard) == guard);
    }
    return enough;
}

fn below(a: Key, b: Key) -> bool {
    var less = false;
    for (var v = 0u; v < VECTORS; v++) {
        // The last lane that differs decides, so weigh each lane above all before it.
        let weight = Lanes(1u) << LANE_NUMBERS;
        let lower = dot(select(Lanes(0u), weight, a[v] < b[v]), Lanes(1u));
        let higher = dot(select(Lanes(0u), weight, a[v] > b[v]), Lanes(1u));
        less = select(lower > higher, less, lower == higher);
    }
    return less;
}
