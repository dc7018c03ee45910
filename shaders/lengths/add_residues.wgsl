// Counts modulo a prime below 2^31, so that two residues add up without overflow.

fn cell_of(node: ListedNode, cell: u32) -> u32 {
    var sum = 0u;
    for (var parent = 0u; parent < node.parents; parent++) {
        sum += term(node, parent, cell);
        // If the sum is below the prime already, the difference wraps round and is the larger.
        sum = min(sum, sum - launch.args.prime);
    }
    return sum;
}
