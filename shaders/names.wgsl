// Names of blocks and their ranks, as in `sweep/names.rs`. A sum is a value and a level.

alias Name = array<i32, max(TERMS, 1u)>;

// The names of this sum that use high terms 0 to `term` only.
fn ways(term: u32, sum: vec2<i32>) -> u32 {
    if sum.x < 0 {
        return 0u;
    }
    let band = launch.args.bands + 3u * u32(sum.x);
    let at = u32(sum.y) - tables[band + 1u];
    if at >= tables[band + 2u] {
        return 0u;
    }
    return tables[launch.args.ways + (tables[band] + at) * TERMS + term];
}

fn unrank(whole: vec2<i32>, index: u32) -> Name {
    var name = Name();
    var sum = whole;
    var rank = index;
    for (var above = TERMS; above > 1u; above--) {
        let term = above - 1u;
        var count = 0;
        var more = ways(term, sum - high_terms[term]);
        while rank < more {
            count++;
            sum -= high_terms[term];
            more = ways(term, sum - high_terms[term]);
        }
        rank -= more;
        name[term] = count;
    }
    name[0] = sum.y;
    return name;
}

// The rank of the name after a step, or NONE if a count goes negative.
fn rank_after(name: Name, step: u32) -> u32 {
    var rank = 0u;
    var sum = vec2(0);
    for (var term = 0u; term < TERMS; term++) {
        let count = name[term] + bitcast<i32>(tables[launch.args.changes + step * TERMS + term]);
        if count < 0 {
            return NONE;
        }
        if term >= 2u {
            rank += ways(term, sum - high_terms[term]);
        }
        sum += count * high_terms[term];
    }
    return rank;
}
