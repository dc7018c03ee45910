// 64-bit unsigned arithmetic on (low, high) pairs, since only 32-bit integers are portable.

fn wide_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

fn wide_product(a: u32, b: u32) -> vec2<u32> {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let middle = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u));
}

// Shifts are by 0 to 63. The bits that cross move in two steps, because WGSL takes a shift of 32 for 0.
fn wide_left(a: vec2<u32>, by: u32) -> vec2<u32> {
    if by >= 32u {
        return vec2(0u, a.x << (by - 32u));
    }
    return vec2(a.x << by, (a.y << by) | ((a.x >> 1u) >> (31u - by)));
}

fn wide_right(a: vec2<u32>, by: u32) -> vec2<u32> {
    if by >= 32u {
        return vec2(a.y >> (by - 32u), 0u);
    }
    return vec2((a.x >> by) | ((a.y << 1u) << (31u - by)), a.y >> by);
}
