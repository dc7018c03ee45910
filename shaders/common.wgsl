// Shared by every shader. Each declares its own `Args`, binds its buffers from 2 up, starts with
// `begin_invocation` and ends with `report`.
// The structures that the host shares are documented in `src/gpu/shader_structs.rs`.
//
// `report` counts the invocations that ran to their end, and adds up two numbers from each. A workgroup first adds up
// its own, so that only one of its invocations contends for the tally of the whole batch.

const WORKGROUP = 256u;
// A number that stands for nothing.
const NONE = 0xffffffffu;
// The value of `launch.probe`.
const LOOP_PROBE = 3u;

struct Launch {
    threads: u32,
    columns: u32,
    probe: u32,
    first_thread: u32,
    @align(16) args: Args,
}

struct TallySum {
    low: atomic<u32>,
    high: atomic<u32>,
}

struct BatchTally {
    finished: TallySum,
    reported: array<TallySum, 2>,
    nonces: atomic<u32>,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read_write> tally: BatchTally;

// The sums of the low and of the high 16 bits of one workgroup's numbers. Each is below 256 * 2^16, so neither carries.
struct HalvedSum {
    low: atomic<u32>,
    high: atomic<u32>,
}

var<workgroup> workgroup_reported: array<HalvedSum, 2>;
var<workgroup> workgroup_cut_short: atomic<u32>;

// Every invocation calls this first, and gets its number. It has work only if that is below `launch.threads`.
fn begin_invocation(group: vec3<u32>, local: u32) -> u32 {
    // Some drivers have every thread zero the workgroup's memory, and a late one would erase what an early one wrote.
    workgroupBarrier();
    return launch.first_thread + (group.y * launch.columns + group.x) * WORKGROUP + local;
}

// A driver that has run out of loop iterations cuts this loop short too.
fn loops_still_run() -> bool {
    var rounds = 0u;
    while rounds < launch.probe {
        rounds++;
    }
    return rounds == LOOP_PROBE;
}

// Whether a + b passes 32 bits.
fn sum_carries(a: u32, b: u32) -> bool {
    return a > ~b;
}

fn add_to_workgroup_sum(which: u32, number: u32) {
    if number != 0u {
        atomicAdd(&workgroup_reported[which].low, number & 0xffffu);
        atomicAdd(&workgroup_reported[which].high, number >> 16u);
    }
}

fn tally_finished_invocations() {
    let finished = WORKGROUP - atomicLoad(&workgroup_cut_short);
    let before = atomicAdd(&tally.finished.low, finished);
    if sum_carries(before, finished) {
        atomicAdd(&tally.finished.high, 1u);
    }
}

fn tally_workgroup_sum(which: u32) {
    let low_halves = atomicLoad(&workgroup_reported[which].low);
    let high_halves = atomicLoad(&workgroup_reported[which].high);
    if (low_halves | high_halves) == 0u {
        return;
    }
    // The two words of low_halves + 2^16 high_halves.
    let low = low_halves + (high_halves << 16u);
    var high = (high_halves >> 16u) + u32(sum_carries(low_halves, high_halves << 16u));

    let before = atomicAdd(&tally.reported[which].low, low);
    high += u32(sum_carries(before, low));
    if high != 0u {
        atomicAdd(&tally.reported[which].high, high);
    }
}

// Every invocation calls this last, in uniform control flow. `Batch::finish` returns the sums of `first` and `second`.
fn report(local: u32, first: u32, second: u32) {
    if !loops_still_run() {
        atomicAdd(&workgroup_cut_short, 1u);
    }
    add_to_workgroup_sum(0u, first);
    add_to_workgroup_sum(1u, second);
    workgroupBarrier();
    if local == 0u {
        tally_finished_invocations();
        tally_workgroup_sum(0u);
        tally_workgroup_sum(1u);
    }
}
