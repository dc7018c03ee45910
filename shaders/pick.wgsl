// Copies evenly spaced words out of a buffer, a thread for each, so that the host can read them in one piece.
// The structures are documented in `src/gpu/samples.rs`.

struct PickArgs {
    first_pick: u32,
    picks: u32,
}
alias Args = PickArgs;

struct Pick {
    first_thread: u32,
    at: u32,
    stride: u32,
    to: u32,
}

@group(0) @binding(2) var<storage, read> picks: array<Pick>;
@group(0) @binding(3) var<storage, read> source: array<u32>;
@group(0) @binding(4) var<storage, read_write> picked: array<u32>;

fn pick_of(thread: u32) -> Pick {
    var first = launch.args.first_pick;
    var last = first + launch.args.picks - 1u;
    while first < last {
        let middle = (first + last + 1u) >> 1u;
        let has_begun = picks[middle].first_thread <= thread;
        first = select(first, middle, has_begun);
        last = select(middle - 1u, last, has_begun);
    }
    return picks[first];
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    if thread < launch.threads {
        let pick = pick_of(thread);
        let word = thread - pick.first_thread;
        picked[pick.to + word] = source[pick.at + word * pick.stride];
    }
    report(local, 0u, 0u);
}
