// The last dispatch of every submission. It adds the submission's nonce to the tally, so that the host can tell a
// submission that ran from one that was only reported as done.

struct Args {
    nonce: u32,
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    if thread == 0u {
        atomicAdd(&tally.nonces, launch.args.nonce);
    }
    report(local, 0u, 0u);
}
