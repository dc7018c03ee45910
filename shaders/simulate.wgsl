// Plays one game in each thread for a bounded number of draws, as `src/simulate/cpu.rs` does, and counts the games that
// are over. `src/simulate/shader.rs` declares the constants, and writes `turn` from the list of moves.

struct SimulateArgs {
    draws: u32,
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
var<private> generator: Generator;
var<private> counts: array<u32, TERMS>;

fn state_index(row: u32, game: u32) -> u32 {
    return row * launch.threads + game;
}

fn load_game(game: u32) {
    turns = states[state_index(TURNS_ROW, game)];
    generator.s0 = states[state_index(FIRST_GENERATOR_ROW, game)];
    generator.s1 = states[state_index(FIRST_GENERATOR_ROW + 1u, game)];
    generator.s2 = states[state_index(FIRST_GENERATOR_ROW + 2u, game)];
    generator.s3 = states[state_index(FIRST_GENERATOR_ROW + 3u, game)];
    for (var term = 0u; term < TERMS; term++) {
        counts[term] = states[state_index(FIRST_COUNT_ROW + term, game)];
    }
}

fn store_game(game: u32) {
    states[state_index(TURNS_ROW, game)] = turns;
    states[state_index(FIRST_GENERATOR_ROW, game)] = generator.s0;
    states[state_index(FIRST_GENERATOR_ROW + 1u, game)] = generator.s1;
    states[state_index(FIRST_GENERATOR_ROW + 2u, game)] = generator.s2;
    states[state_index(FIRST_GENERATOR_ROW + 3u, game)] = generator.s3;
    for (var term = 0u; term < TERMS; term++) {
        states[state_index(FIRST_COUNT_ROW + term, game)] = counts[term];
    }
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

// A uniform pick below `total`, or NO_PICK if this draw would be biased. `src/simulate/generator.rs` has the proof.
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

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let game = thread_index(group, local);
    var is_over = false;
    if game < launch.threads {
        load_game(game);
        for (var draws = 0u; draws < launch.args.draws && !is_over; draws++) {
            let options = turn(draw());
            is_over = options == 0u;
        }
        store_game(game);
    }
    report(local, u32(is_over), 0u);
}
