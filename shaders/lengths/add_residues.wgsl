// Counts modulo primes below 2^31, so that two residues add up without overflow. A cell has a residue for each of the
// `primes()`, which the host defines.

fn cell_of(node: ListedNode, cell: u32) -> Cell {
    var sum = Cell();
    for (var parent = 0u; parent < parent_count(node); parent++) {
        sum += term(node, parent, cell);
        // If the sum is below the prime already, the difference wraps round and is the larger.
        sum = min(sum, sum - primes());
    }
    return sum;
}
