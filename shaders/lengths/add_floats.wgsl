// The numbers of `src/engines/lengths/floats.rs`, bit for bit and under the same names. Each is a (low, high) pair of words.

const GUARD_BITS = 6u;
// Of the 48 bits of fraction, those in the high word.
const HIGH_FRACTION_BITS = 16u;
const HIGH_LEADING_ONE = 1u << HIGH_FRACTION_BITS;
const ROUNDED_BITS = 31u - HIGH_FRACTION_BITS;
const ALIGNED_ZEROS = ROUNDED_BITS - GUARD_BITS;

fn low_word(number: vec2<u32>) -> u32 {
    return number.x;
}

fn high_word(number: vec2<u32>) -> u32 {
    return number.y;
}

fn biased_exponent(number: Cell) -> u32 {
    return high_word(number) >> HIGH_FRACTION_BITS;
}

fn aligned(number: Cell, largest_exponent: u32) -> vec2<u32> {
    let mantissa = vec2(low_word(number), (high_word(number) & (HIGH_LEADING_ONE - 1u)) | HIGH_LEADING_ONE);
    let gap = largest_exponent - biased_exponent(number);
    return wide_right(wide_left(mantissa, GUARD_BITS), min(gap, 63u));
}

fn top_of_product(left: vec2<u32>, right: vec2<u32>) -> vec2<u32> {
    var top = wide_product(high_word(left), high_word(right));
    top = wide_add(top, vec2(high_word(wide_product(high_word(left), low_word(right))), 0u));
    top = wide_add(top, vec2(high_word(wide_product(low_word(left), high_word(right))), 0u));
    return top;
}

// The sum is at least 2^54, so its leading one is in the high word.
fn packed(sum: vec2<u32>, largest_exponent: u32, node: ListedNode) -> Cell {
    let zeros = countLeadingZeros(high_word(sum));
    let product = top_of_product(wide_left(sum, zeros), node.factor_mantissa);
    let product_zeros = ~high_word(product) >> 31u;
    let with_half_bit = wide_right(wide_left(product, product_zeros), ROUNDED_BITS - 1u);
    let rounded = wide_right(wide_add(with_half_bit, vec2(1u, 0u)), 1u);
    // This is 1 too low. The leading one of `rounded` adds that 1, and a carry out of the rounding adds another.
    let exponent = largest_exponent + (ALIGNED_ZEROS - 1u) - zeros - node.factor_shift - product_zeros;
    return wide_add(vec2(0u, exponent << HIGH_FRACTION_BITS), rounded);
}

fn cell_of(node: ListedNode, cell: u32) -> Cell {
    var largest_exponent = 0u;
    for (var parent = 0u; parent < parent_count(node); parent++) {
        largest_exponent = max(largest_exponent, biased_exponent(term(node, parent, cell)));
    }
    if largest_exponent == 0u {
        return Cell();
    }
    var sum = vec2(0u);
    for (var parent = 0u; parent < parent_count(node); parent++) {
        sum = wide_add(sum, aligned(term(node, parent, cell), largest_exponent));
    }
    return packed(sum, largest_exponent, node);
}
