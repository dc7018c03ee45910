// What the host tells the sweep's three stages. `src/engines/sweep/kernel/gpu/shader_structs.rs` explains each field.

// `common.wgsl` knows the parameters of a dispatch by this name.
alias Args = RoundArgs;

struct RoundArgs {
    first_job: u32,
    jobs: u32,
    level: u32,
    cells: u32,
    first_page: u32,
    first_column: u32,
    end_column: u32,
    first_row: u32,
    end_row: u32,
    end_r: u32,
    end_block: u32,
    end_word: u32,
    end_bit: u32,
    end_planes: u32,
}

// A group to be solved. Word w of plane p of block b is at `at + (p * plane_words + w) * blocks + b`.
struct GroupJob {
    first_block: u32,
    first_strip: u32,
    value: u32,
    r: u32,
    at: u32,
    blocks: u32,
    plane_words: u32,
    first_link: u32,
    first_child: u32,
    whole_children: u32,
    aligned_children: u32,
    children: u32,
}

// What a step does within a block.
struct BlockShift {
    column: i32,
    row: i32,
    s2: i32,
    turn: u32,
}

// The group that a step leads to.
struct Child {
    page: u32,
    at: u32,
    blocks: u32,
    plane_words: u32,
    r: u32,
    step: u32,
    shift: BlockShift,
}

@group(0) @binding(2) var<storage, read> jobs: array<GroupJob>;

// The job of a thread, where each block has one thread, or else each strip.
fn job_of(thread: u32, by_strip: bool) -> GroupJob {
    var first = launch.args.first_job;
    var last = first + launch.args.jobs - 1u;
    while first < last {
        let middle = (first + last + 1u) >> 1u;
        let has_begun = select(jobs[middle].first_block, jobs[middle].first_strip, by_strip) <= thread;
        first = select(first, middle, has_begun);
        last = select(middle - 1u, last, has_begun);
    }
    return jobs[first];
}
