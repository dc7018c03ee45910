// The slots of one piece of a layer, and searches among them, for `claim` and `place`. `layers/gpu/mod.rs` tells how
// the stages fit together, and `shader_structs.rs` there documents the structures.

struct SlotArgs {
    ranges: u32,
    first_sums: u32,
    second_sums: u32,
    third_sums: u32,
    room: u32,
}

alias Args = SlotArgs;

struct SlotRange {
    played: u32,
    first_key: u32,
    len: u32,
    first_slot: u32,
    first_set: u32,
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

fn parent_at(range: SlotRange, index: u32) -> Key {
    return feeder_keys[range.first_key + index];
}

// Only where the range's move is legal.
fn child_at(range: SlotRange, index: u32) -> Key {
    return plus(minus(parent_at(range, index), rules.moves[range.played].take), rules.moves[range.played].give);
}

// Where `claims` has the marks of the 32 slots around this one. The next word counts the marks before those in their
// workgroup.
fn marks_at(slot: u32) -> u32 {
    return 2u * (slot >> 5u);
}

// The least and the greatest that a search may find.
struct Bracket {
    low: u32,
    high: u32,
}

// How many keys of the range would lead to something below `key`. It compares parent + give with key + take, which
// needs no legal move: the guard bits hold the sums.
fn search(range: SlotRange, bracket: Bracket, key: Key) -> u32 {
    let give = rules.moves[range.played].give;
    let goal = plus(key, rules.moves[range.played].take);
    var low = bracket.low;
    var high = bracket.high;
    while low < high {
        let middle = (low + high) >> 1u;
        let lies_below = is_below(plus(parent_at(range, middle), give), goal);
        low = select(low, middle + 1u, lies_below);
        high = select(middle, high, lies_below);
    }
    return low;
}

// For what `search` has found, and a `key` that holds what the range's move gives. Where the sums are equal, the parent
// then holds what the move takes.
fn leads_to(range: SlotRange, index: u32, key: Key) -> bool {
    let played = rules.moves[range.played];
    if index >= range.len {
        return false;
    }
    let parent = parent_at(range, index);
    return !is_below(plus(key, played.take), plus(parent, played.give)) && !is_held_back(parent, range.played);
}

// The slots of a workgroup are of one range, and lead to ascending keys. So in any other range, all its searches end
// between those for its first key and its last. One invocation for each range finds these two, and the others search
// only between them.

const MAX_RANGES = 32u * SET_WORDS;

// By range.
var<workgroup> brackets: array<Bracket, MAX_RANGES>;
// Of the slots that will search: the complement of the first one's index, and one more than the last one's.
var<workgroup> first_searcher_flipped: atomic<u32>;
var<workgroup> end_of_searchers: atomic<u32>;

fn take_part(index: u32) {
    atomicMax(&first_searcher_flipped, ~index);
    atomicMax(&end_of_searchers, index + 1u);
}

fn anyone_takes_part() -> bool {
    return atomicLoad(&end_of_searchers) != 0u;
}

// For the slots of the range `own` that take part.
fn bracket_in(range: SlotRange, own: SlotRange) -> Bracket {
    let low = search(range, Bracket(0u, range.len), child_at(own, ~atomicLoad(&first_searcher_flipped)));
    let high = search(range, Bracket(low, range.len), child_at(own, atomicLoad(&end_of_searchers) - 1u));
    return Bracket(low, high);
}
