// The folds of `src/engines/sweep/numbers/folds.rs`, which explains them.
// The host declares QUANTITY, CELL_BITS, PLANES, CLASSES, the PERIOD and the CHANGES of a contest, and `end_cells`.

const GRUNDY = 0u;
const DEPTH = 1u;
const DISTANCES = 2u;
const ACCELERATED = 3u;

const ALL_BITS = 0xffffffffu >> (32u - CELL_BITS);
const TOP_BIT = CELL_BITS - 1u;

// The cells of one position.
alias Cells = array<u32, PLANES>;

fn join(one: u32, other: u32) -> u32 {
    return select(max(one, other), one | other, QUANTITY == GRUNDY || QUANTITY == ACCELERATED);
}

// The bits that are taken from a child by the move `played`.
fn mask_of(played: u32, plane: u32) -> u32 {
    if QUANTITY == ACCELERATED {
        return u32(plane / PERIOD == played / TOP_BIT) << (played % TOP_BIT);
    }
    return ALL_BITS;
}

// The cells of a position, from the join of its children.
fn settled(children: Cells) -> Cells {
    var cells = children;
    if QUANTITY == GRUNDY {
        var carry = 1u;
        for (var plane = 0u; plane < PLANES; plane++) {
            let cell = cells[plane];
            cells[plane] = (cell + carry) & ~cell & ALL_BITS;
            carry &= u32(cell == ALL_BITS);
        }
    } else if QUANTITY == DEPTH || QUANTITY == DISTANCES {
        cells[0] = (~cells[0] - 1u + 2u * (cells[0] >> TOP_BIT)) & ALL_BITS;
        // Plane 1 has the most moves, and plane 2 the complement of the fewest.
        for (var plane = 1u; plane < PLANES; plane++) {
            cells[plane] = (cells[plane] + select(ALL_BITS, 1u, plane == 1u)) & ALL_BITS;
        }
    } else {
        var some_child = 0u;
        for (var plane = 0u; plane < PLANES; plane++) {
            some_child |= u32(cells[plane] != 0u) << (plane % PERIOD);
        }
        let own = ((some_child >> 1u) | ((some_child & 1u) << (PERIOD - 1u))) ^ CHANGES;
        for (var plane = 0u; plane < PLANES; plane++) {
            cells[plane] |= ALL_BITS * ((own >> (plane % PERIOD)) & 1u);
        }
    }
    return cells;
}

fn class_of(of_position: Cells) -> u32 {
    var cells = of_position;
    var found = 0u;
    if QUANTITY == GRUNDY {
        found = PLANES * CELL_BITS;
        for (var plane = 0u; plane < PLANES; plane++) {
            found = select(found, plane * CELL_BITS + countTrailingZeros(cells[plane]), cells[plane] != 0u);
        }
    } else if QUANTITY == DEPTH {
        found = 2u * min(cells[0], cells[0] ^ ALL_BITS) + (cells[0] >> TOP_BIT);
    } else if QUANTITY == ACCELERATED {
        for (var seat = 0u; seat < PERIOD; seat++) {
            found += cells[seat] >> TOP_BIT;
        }
    }
    return found;
}
