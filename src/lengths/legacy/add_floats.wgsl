// The wide-range numbers of `lengths/float.rs`, bit for bit.

const GUARD = 6u;

fn cell_of(node: Node, t: u32) -> vec2<u32> {
    var largest = 0u;
    for (var parent = 0u; parent < node.parents; parent++) {
        largest = max(largest, parent_cell(node, parent, t).y >> 16u);
    }
    if largest == 0u {
        return vec2(0u);
    }
    var sum = vec2(0u);
    for (var parent = 0u; parent < node.parents; parent++) {
        let cell = parent_cell(node, parent, t);
        let mantissa = wide_left(vec2(cell.x, (cell.y & 0xffffu) | 0x10000u), GUARD);
        sum = wide_add(sum, wide_right(mantissa, min(largest - (cell.y >> 16u), 63u)));
    }
    let zeros = countLeadingZeros(sum.y);
    let normal = wide_left(sum, zeros);
    var product = wide_product(normal.y, node.factor.y);
    product = wide_add(product, vec2(wide_product(normal.y, node.factor.x).y, 0u));
    product = wide_add(product, vec2(wide_product(normal.x, node.factor.y).y, 0u));
    let short = ~product.y >> 31u;
    let rounded = wide_right(wide_add(wide_right(wide_left(product, short), 14u), vec2(1u, 0u)), 1u);
    return wide_add(vec2(0u, (largest + 14u - GUARD - zeros - node.shift - short) << 16u), rounded);
}
