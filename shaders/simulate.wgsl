// Plays one game in each thread for a bounded number of draws, as `src/engines/simulate/cpu.rs` does, and counts the games that
// are over. `src/engines/simulate/gpu.rs` declares the constants and the counts, and `turn_code.rs` there writes `turn`.

struct SimulateArgs {
    draws: u32,
    zero: u32,
}
alias Args = SimulateArgs;

// The games between dispatches: a matrix with a column for each.
@group(0) @binding(2) var<storage, read_write> states: array<u32>;

// The state of xoshiro128++.
struct Generator {
    s0: u32,
    s1: u32,
    s2: u32,
    s3: u32,
}

// This thread's game.
var<private> turns: u32;
var<private> counted_turns: u32;
var<private> generator: Generator;

fn state_index(row: u32, game: u32) -> u32 {
    return row * launch.threads + game;
}

fn load_game(game: u32) {
    turns = states[state_index(TURNS_ROW, game)];
    counted_turns = states[state_index(LENGTH_ROW, game)];
    generator.s0 = states[state_index(FIRST_GENERATOR_ROW, game)];
    generator.s1 = states[state_index(FIRST_GENERATOR_ROW + 1u, game)];
    generator.s2 = states[state_index(FIRST_GENERATOR_ROW + 2u, game)];
    generator.s3 = states[state_index(FIRST_GENERATOR_ROW + 3u, game)];
    load_counts(game);
}

fn store_game(game: u32, is_over: bool) {
    states[state_index(OVER_ROW, game)] = u32(is_over);
    states[state_index(TURNS_ROW, game)] = turns;
    states[state_index(LENGTH_ROW, game)] = counted_turns;
    states[state_index(FIRST_GENERATOR_ROW, game)] = generator.s0;
    states[state_index(FIRST_GENERATOR_ROW + 1u, game)] = generator.s1;
    states[state_index(FIRST_GENERATOR_ROW + 2u, game)] = generator.s2;
    states[state_index(FIRST_GENERATOR_ROW + 3u, game)] = generator.s3;
    store_counts(game);
}

fn rotated_left(word: u32, by: u32) -> u32 {
    return (word << by) | (word >> (32u - by));
}

fn draw() -> u32 {
    let word = rotated_left(generator.s0 + generator.s3, 7u) + generator.s0;
    let shifted = generator.s1 << 9u;
    generator.s2 ^= generator.s0;
    generator.s3 ^= generator.s1;
    generator.s1 ^= generator.s2;
    generator.s0 ^= generator.s3;
    generator.s2 ^= shifted;
    generator.s3 = rotated_left(generator.s3, 11u);
    return word;
}

// A uniform pick below `total`, or NO_PICK if this draw would be biased. `src/engines/simulate/playout.rs` has the proof.
fn pick(random: u32, total: u32) -> u32 {
    let product = wide_product(random, total);
    let low = product.x;
    let high = product.y;
    // The negation is 2^32 - total, which has the remainder of 2^32.
    if low < total && low < (0u - total) % total {
        return NO_PICK;
    }
    return high;
}

// Whether the seat to move has a fixed strategy, and what that prefers. `src/engines/simulate/strategy.rs` explains flips.
fn flip() -> u32 {
    return flips[turns % FLIPS];
}

fn is_fixed() -> bool {
    return flip() != NO_FLIP;
}

fn prefers_splits() -> bool {
    return (flip() & SPLIT) != 0u;
}

fn prefers_largest() -> bool {
    return (flip() & 1u) != 0u;
}

// The set bit of `bits` that has `below` set bits below it; or 0 if there is none. It halves the word five times.
fn nth_set_bit(bits: u32, below: u32) -> u32 {
    let in_16 = narrowed(BitSearch(0u, below), bits, 16u);
    let in_8 = narrowed(in_16, bits, 8u);
    let in_4 = narrowed(in_8, bits, 4u);
    let in_2 = narrowed(in_4, bits, 2u);
    let found = narrowed(in_2, bits, 1u);
    return select(0u, 1u << found.first, below < countOneBits(bits));
}

// The bit lies at `first` or above, with so many set bits `below` it from there on.
struct BitSearch {
    first: u32,
    below: u32,
}

fn narrowed(search: BitSearch, bits: u32, half: u32) -> BitSearch {
    let in_lower = countOneBits((bits >> search.first) & ((1u << half) - 1u));
    let is_in_upper = search.below >= in_lower;
    return BitSearch(search.first + select(0u, half, is_in_upper), search.below - select(0u, in_lower, is_in_upper));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let game = begin_invocation(group, local);
    var is_over = false;
    if game < launch.threads {
        load_game(game);
        for (var draws = 0u; draws < launch.args.draws && !is_over; draws++) {
            let options = turn(draw());
            is_over = options == 0u;
        }
        // A compiler that knew this for the same column would keep every address of `load_game` through the loop,
        // which doubles the registers.
        store_game(game + launch.args.zero, is_over);
    }
    report(local, u32(is_over), 0u);
}
