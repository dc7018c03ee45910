// Counts modulo a prime below 2^31.

fn cell_of(node: Node, t: u32) -> u32 {
    var sum = 0u;
    for (var parent = 0u; parent < node.parents; parent++) {
        sum += parent_cell(node, parent, t);
        sum = min(sum, sum - launch.args.prime);
    }
    return sum;
}
