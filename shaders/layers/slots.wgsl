// The slots of one piece of a layer, and searches among them, for `claim` and `place`. `layers/gpu/mod.rs` tells how
// the stages fit together, and `twins.rs` there documents the structures.

struct SlotArgs {
    ranges: u32,
    first_sums: u32,
    second_sums: u32,
    third_sums: u32,
}

alias Args = SlotArgs;

struct SlotRange {
    played: u32,
    first_key: u32,
    len: u32,
    first_slot: u32,
}

@group(0) @binding(3) var<storage, read> ranges: array<SlotRange>;
@group(0) @binding(4) var<storage, read> feeder_keys: array<Key>;

// The index of the range that a slot is in, or that it idles after.
fn range_of(slot: u32) -> u32 {
    var index = 0u;
    while index + 1u < launch.args.ranges && ranges[index + 1u].first_slot <= slot {
        index++;
    }
    return index;
}

fn key_in_slot(range: SlotRange, slot: u32) -> Key {
    return feeder_keys[range.first_key + slot - range.first_slot];
}

// Only for a legal move.
fn play(key: Key, played: u32) -> Key {
    return plus(minus(key, rules.moves[played].take), rules.moves[played].give);
}

// Where `claims` has the marks of the 32 slots around this one. The next word counts the marks before those in their
// workgroup.
fn marks_at(slot: u32) -> u32 {
    return 2u * (slot >> 5u);
}

struct Search {
    // How many keys of the range would lead to something smaller.
    before: u32,
    // Whether the next one leads to the key itself.
    found: bool,
}

// Looks for the key from which the range's move leads to `key`. It compares parent + give with key + take, which
// needs no legal move: the guard bits hold the sums.
fn search(range: SlotRange, key: Key) -> Search {
    let give = rules.moves[range.played].give;
    let goal = plus(key, rules.moves[range.played].take);
    var low = 0u;
    var high = range.len;
    while low < high {
        let middle = (low + high) >> 1u;
        if is_below(plus(feeder_keys[range.first_key + middle], give), goal) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    // Where the sums are equal, the parent holds what the move takes exactly if the key holds what it gives.
    let found = low < range.len && holds(key, give) && !is_below(goal, plus(feeder_keys[range.first_key + low], give));
    return Search(low, found);
}
