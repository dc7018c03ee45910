// Plays one game in each thread for a bounded number of draws, as `lengths/simulate/cpu.rs` does, and counts the games
// that are over. The host declares TERMS and `turn` from the move list.

struct Args {
    draws: u32,
}

// By word and then game: the length, the generator and the counts.
@group(0) @binding(2) var<storage, read_write> states: array<u32>;

var<private> turns: u32;
var<private> generator: vec4<u32>;
var<private> counts: array<u32, TERMS>;

fn rotated(x: u32, by: u32) -> u32 {
    return (x << by) | (x >> (32u - by));
}

fn draw() -> u32 {
    let s = generator;
    generator = vec4(s.x ^ s.w ^ s.y, s.y ^ s.z ^ s.x, s.z ^ s.x ^ (s.y << 9u), rotated(s.w ^ s.y, 11u));
    return rotated(s.x + s.w, 7u) + s.x;
}

// A uniform pick below `total`, or NONE if this draw would be biased.
fn pick(random: u32, total: u32) -> u32 {
    let product = wide_product(random, total);
    if product.x < total && product.x < (0u - total) % total {
        return NONE;
    }
    return product.y;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let game = thread_index(group, local);
    let games = launch.threads;
    var over = false;
    if game < games {
        turns = states[game];
        for (var word = 0u; word < 4u; word++) {
            generator[word] = states[(1u + word) * games + game];
        }
        for (var term = 0u; term < TERMS; term++) {
            counts[term] = states[(5u + term) * games + game];
        }
        for (var draws = 0u; draws < launch.args.draws && !over; draws++) {
            over = turn(draw()) == 0u;
        }
        states[game] = turns;
        for (var word = 0u; word < 4u; word++) {
            states[(1u + word) * games + game] = generator[word];
        }
        for (var term = 0u; term < TERMS; term++) {
            states[(5u + term) * games + game] = counts[term];
        }
    }
    report(local, u32(over), 0u);
}
