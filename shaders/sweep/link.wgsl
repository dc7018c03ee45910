// Stage 1, a thread for each block: finds its name, and from that its child by each step.
// `src/engines/sweep/layout/names.rs` derives the ranks. The host declares TERMS and `high_terms`.

// A value and a level, which add as a vector.
alias Grade = vec2<i32>;
alias Name = array<i32, max(TERMS, 1u)>;
// The index 1, but valid in a game that has no such term.
const SECOND = u32(TERMS > 1u);

struct ValueRange {
    first_cell: u32,
    first_value: u32,
    values: u32,
}

@group(0) @binding(3) var<storage, read> children: array<Child>;
// By job, child group and block: the first word of the child block, or NONE if the move is illegal.
@group(0) @binding(4) var<storage, read_write> links: array<u32>;
// By level.
@group(0) @binding(5) var<storage, read> ranges: array<ValueRange>;
// N, by term and cell.
@group(0) @binding(6) var<storage, read> way_counts: array<u32>;
// By step.
@group(0) @binding(7) var<storage, read> name_changes: array<Name>;

fn value_of(grade: Grade) -> i32 {
    return grade.x;
}

fn level_of(grade: Grade) -> i32 {
    return grade.y;
}

// The names of this grade that use high terms 0 to `term` only. It has no branch, so that the loads of a rank overlap.
fn ways(term: u32, grade: Grade) -> u32 {
    let range = ranges[max(level_of(grade), 0)];
    let above_least = u32(value_of(grade)) - range.first_value;
    let exists = (level_of(grade) >= 0) & (above_least < range.values);
    let cell = select(0u, range.first_cell + above_least, exists);
    return select(0u, way_counts[term * launch.args.cells + cell], exists);
}

fn area(one: Grade, other: Grade) -> i32 {
    return value_of(one) * level_of(other) - level_of(one) * value_of(other);
}

fn unrank(grade: Grade, whole_rank: u32) -> Name {
    var name = Name();
    var left = grade;
    var rank = whole_rank;
    for (var above = TERMS; above > 2u; above--) {
        let term = above - 1u;
        var count = 0;
        var with_more = ways(term, left - high_terms[term]);
        while rank < with_more {
            count++;
            left -= high_terms[term];
            with_more = ways(term, left - high_terms[term]);
        }
        rank -= with_more;
        name[term] = count;
    }
    // The two lowest terms share what is left, by Cramer's rule. Products may wrap, but an `area` is small.
    if TERMS > 1u {
        name[SECOND] = area(high_terms[0], left) / area(high_terms[0], high_terms[SECOND]);
        left -= name[SECOND] * high_terms[SECOND];
    }
    name[0] = value_of(left) / max(value_of(high_terms[0]), 1);
    return name;
}

// The rank of the name after a step, or NONE if a count goes negative.
fn rank_after(name: Name, step: u32) -> u32 {
    var after = name_changes[step];
    var signs = 0;
    for (var term = 0u; term < TERMS; term++) {
        after[term] += name[term];
        signs |= after[term];
    }
    if signs < 0 {
        return NONE;
    }
    var rank = 0u;
    var below = Grade();
    for (var term = 0u; term < TERMS; term++) {
        if term >= 2u {
            rank += ways(term, below - high_terms[term]);
        }
        below += after[term] * high_terms[term];
    }
    return rank;
}

fn link(thread: u32) {
    let job = job_of(thread, false);
    let block = thread - job.first_block;
    let name = unrank(Grade(i32(job.value), i32(launch.args.level)), block);
    for (var index = 0u; index < job.children; index++) {
        let child = children[job.first_child + index];
        let rank = rank_after(name, child.step);
        links[job.first_link + index * job.blocks + block] = select(child.at + rank, NONE, rank == NONE);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let thread = begin_invocation(group, local);
    if thread < launch.threads {
        link(thread);
    }
    report(local, 0u, 0u);
}
