// Shared by every shader. Each declares its own `Args`, binds its buffers from 2 up, and ends with `report`.

const WORKGROUP = 256u;
const NONE = 0xffffffffu;

struct Launch {
    threads: u32,
    // Workgroups in one row of the grid.
    columns: u32,
    // The number 3, which the compiler must not know.
    probe: u32,
    @align(16) args: Args,
}

@group(0) @binding(0) var<uniform> launch: Launch;
// Three 64-bit sums: the invocations that finished, and the two that a shader passes to `report`.
@group(0) @binding(1) var<storage, read_write> tally: array<atomic<u32>, 6>;

// The same sums for one workgroup; the last two in 16-bit halves, which cannot overflow.
var<workgroup> partial: array<atomic<u32>, 5>;

fn thread_index(group: vec3<u32>, local: u32) -> u32 {
    return (group.y * launch.columns + group.x) * WORKGROUP + local;
}

fn add_to_tally(at: u32, low: u32, high: u32) {
    let carry = u32(atomicAdd(&tally[at], low) > ~low);
    if high + carry != 0u {
        atomicAdd(&tally[at + 1u], high + carry);
    }
}

fn flush_halves(at: u32, low: u32, high: u32) {
    if (low | high) != 0u {
        let sum = low + (high << 16u);
        add_to_tally(at, sum, (high >> 16u) + u32(sum < low));
    }
}

// Every invocation calls this last, in uniform control flow.
fn report(local: u32, first: u32, second: u32) {
    // A driver that has run out of loop iterations cuts this loop short too.
    var rounds = 0u;
    while rounds < launch.probe {
        rounds++;
    }
    if rounds != 3u {
        atomicAdd(&partial[0], 1u);
    }
    if first != 0u {
        atomicAdd(&partial[1], first & 0xffffu);
        atomicAdd(&partial[2], first >> 16u);
    }
    if second != 0u {
        atomicAdd(&partial[3], second & 0xffffu);
        atomicAdd(&partial[4], second >> 16u);
    }
    workgroupBarrier();
    if local == 0u {
        add_to_tally(0u, WORKGROUP - atomicLoad(&partial[0]), 0u);
        flush_halves(2u, atomicLoad(&partial[1]), atomicLoad(&partial[2]));
        flush_halves(4u, atomicLoad(&partial[3]), atomicLoad(&partial[4]));
    }
}
