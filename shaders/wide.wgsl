// 64-bit unsigned arithmetic, since only 32-bit integers are portable. A number is a `vec2<u32>` of its low word and
// its high word, and results are modulo 2^64.

fn wide_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    let carry = u32(low < a.x);
    return vec2(low, a.y + b.y + carry);
}

// Long multiplication with digits of 16 bits. A product of two digits with two more added is at most
// (2^16 - 1)^2 + 2 (2^16 - 1) = 2^32 - 1, so no step overflows.
fn wide_product(a: u32, b: u32) -> vec2<u32> {
    let a_low = a & 0xffffu;
    let a_high = a >> 16u;
    let b_low = b & 0xffffu;
    let b_high = b >> 16u;

    let bottom = a_low * b_low;
    let first_middle = a_high * b_low + (bottom >> 16u);
    let second_middle = a_low * b_high + (first_middle & 0xffffu);
    let top = a_high * b_high + (first_middle >> 16u) + (second_middle >> 16u);
    return vec2(a * b, top);
}

// Shifts are by 0 to 63. The bits that cross from one word to the other move by 32 - `by` in two steps, because a
// shift by 32 is not portable.
fn wide_left(a: vec2<u32>, by: u32) -> vec2<u32> {
    if by >= 32u {
        return vec2(0u, a.x << (by - 32u));
    }
    let crossing = (a.x >> 1u) >> (31u - by);
    return vec2(a.x << by, (a.y << by) | crossing);
}

fn wide_right(a: vec2<u32>, by: u32) -> vec2<u32> {
    if by >= 32u {
        return vec2(a.y >> (by - 32u), 0u);
    }
    let crossing = (a.y << 1u) << (31u - by);
    return vec2((a.x >> by) | crossing, a.y >> by);
}
