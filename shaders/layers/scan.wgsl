// Replaces each run of 256 numbers by its exclusive prefix sums, and writes the run's total.
// No workgroup waits for another, which could hang: the host scans the totals in a further dispatch.

struct ScanArgs {
    first: u32,
    totals: u32,
}

alias Args = ScanArgs;

@group(0) @binding(2) var<storage, read_write> numbers: array<u32>;

var<workgroup> sums: array<u32, WORKGROUP>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    var own = 0u;
    if thread < launch.threads {
        own = numbers[launch.args.first + thread];
    }
    // Before each round, the sum of the last `stride` numbers up to this thread's own.
    var sum = own;
    for (var stride = 1u; stride < WORKGROUP; stride <<= 1u) {
        sums[local] = sum;
        workgroupBarrier();
        if local >= stride {
            sum += sums[local - stride];
        }
        workgroupBarrier();
    }
    if thread < launch.threads {
        numbers[launch.args.first + thread] = sum - own;
    }
    let run_has_numbers = thread - local < launch.threads;
    if local == WORKGROUP - 1u && run_has_numbers {
        numbers[launch.args.totals + thread / WORKGROUP] = sum;
    }
    report(local, 0u, 0u);
}
