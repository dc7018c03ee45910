// The source keys of one piece of a layer, and searches in them. Shared by `claim` and `place`.

struct Args {
    spans: u32,
    // Where the sums over 256, 256^2 and 256^3 slots start in `claims`.
    sums_1: u32,
    sums_2: u32,
    sums_3: u32,
}

// The sorted keys from which one move may lead into the piece.
struct Span {
    played: u32,
    first_key: u32,
    len: u32,
    // A multiple of the workgroup size. At least one idle slot follows the last key.
    first_slot: u32,
}

@group(0) @binding(3) var<storage, read> spans: array<Span>;
@group(0) @binding(4) var<storage, read> sources: array<Key>;

fn span_of(slot: u32) -> u32 {
    var s = 0u;
    while s + 1u < launch.args.spans && spans[s + 1u].first_slot <= slot {
        s++;
    }
    return s;
}

fn play(key: Key, played: u32) -> Key {
    return plus(minus(key, rules.moves[played].take), rules.moves[played].give);
}

struct Search {
    // How many keys of the span lead to something smaller.
    before: u32,
    // Whether the next one leads to the key itself.
    found: bool,
}

// Compares source + give with key + take, which needs no legal move: the guard bits hold the sums.
fn search(span: Span, key: Key) -> Search {
    let give = rules.moves[span.played].give;
    let goal = plus(key, rules.moves[span.played].take);
    var low = 0u;
    var high = span.len;
    while low < high {
        let middle = (low + high) >> 1u;
        if below(plus(sources[span.first_key + middle], give), goal) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    let found = low < span.len && holds(key, give) && !below(goal, plus(sources[span.first_key + low], give));
    return Search(low, found);
}
