//! Win and loss for every position of the ordered game, at one bit each.
//!
//! Play from n ones reaches every *list* of terms that adds up to n. For any piece above 1 can be taken apart by
//! undoing a merge, and that leads back from any list to the ones. So a position needs no key, only its *rank*.
//!
//! # Ranks
//!
//! Lists are sorted by their last piece, then by the one before, and so on. The lists that share an *ending* then lie
//! in one range, in the order of their *beginnings*, which are all lists of the value that is left. At n = 4:
//!
//! ```text
//!     rank     0        1      2      3    4      5    6
//!     list     1 1 1 1  2 1 1  1 2 1  3 1  1 1 2  2 2  1 3
//!              '------- end in 1 -------'  ' end in 2 '
//! ```
//!
//! Every move leaves a larger piece at the right of the two that it takes, so it raises the rank, and the table can be
//! solved from its end. A move on the first two pieces of an ending changes nothing else, and so maps the whole range
//! of that ending onto another, in order. That is one OR of two runs of [`bits`].
//!
//! The search therefore goes down the tree of endings. On its way it ORs into each range the children by the move
//! that has just been fixed. Once the beginnings are so few that they fit a word, what remains are the moves among
//! them, which are those of a small game. Until a list is solved, its bit says whether a lost child has been found.
//! From then on it says whether it is lost.

mod bits;

use self::bits::{BitRun, ListRanks, SmallGame, WORD_BITS, lowest};
use crate::error::{Error, Result};
use crate::game::OrderedRules;
use crate::run::Run;

/// Progress is reported after each range of at least so many lists.
const REPORTED_LISTS: usize = 1 << 22;

/// The memory of the table of a game with so many `positions`.
pub fn table_bytes(positions: f64) -> f64 {
    positions / 8.0
}

/// The two-player game from n ones, solved.
pub struct OrderedTable {
    /// By rank: whether the player to move loses.
    bits: BitRun,
    /// As the search has counted them.
    pub positions: u64,
    pub moves: u64,
    pub losing_positions: u64,
}

/// One more piece before an ending. Ranks are counted from the first list that has the ending.
#[derive(Clone, Copy)]
struct Extension {
    /// The lists that have the piece.
    first: usize,
    lists: usize,
    /// The first of their children by the move on that piece and the next, if those two have one.
    first_child: Option<usize>,
    /// The value that is left for their beginnings, and the index of the ending that they have.
    left: usize,
    ending: usize,
}

/// All that matters of an ending is the value that it leaves, and its first piece.
struct EndingTree {
    /// The extensions of each, last in rank first. The empty ending comes last.
    endings: Vec<Vec<Extension>>,
    /// By value, as far as there are any.
    small_games: Vec<SmallGame>,
}

impl EndingTree {
    fn new(rules: &OrderedRules, ranks: &ListRanks, small_game_lists: usize) -> Self {
        let n = rules.n as usize;
        let term_count = rules.terms.len();
        let extension = |value: usize, piece: usize, next: Option<usize>| {
            let left = value - ranks.term(piece);
            let first_child = next.and_then(|next| {
                let with_next = value + ranks.term(next);
                let given = rules.pair_move(piece as u32, next as u32)?;
                Some(ranks.first_with(with_next, given) - ranks.first_with(with_next, &[next as u32]))
            });
            let first = ranks.first_with(value, &[piece as u32]);
            Extension { first, lists: ranks.lists(left), first_child, left, ending: left * term_count + piece }
        };
        let ending = |value, next| ranks.last_pieces(value).rev().map(|piece| extension(value, piece, next)).collect();

        let mut endings = vec![Vec::new(); n * term_count];
        for value in 0..n {
            for next in ranks.last_pieces(n - value) {
                endings[value * term_count + next] = ending(value, Some(next));
            }
        }
        endings.push(ending(n, None));
        let small_values = (0..=n).take_while(|&value| ranks.lists(value) <= small_game_lists);
        Self { endings, small_games: small_values.map(|value| SmallGame::new(rules, ranks, value)).collect() }
    }
}

impl OrderedTable {
    /// The caller has seen to it that the table fits.
    pub fn solve(rules: &OrderedRules, run: &Run) -> Result<Self> {
        Self::with_small_games_of(WORD_BITS, rules, run)
    }

    /// As [`OrderedTable::solve`], with small games of at most so many lists, from 1 to 64.
    fn with_small_games_of(small_game_lists: usize, rules: &OrderedRules, run: &Run) -> Result<Self> {
        let ranks = ListRanks::new(&rules.terms, rules.n as usize);
        let lists = ranks.lists(rules.n as usize);
        run.hold(table_bytes(lists as f64) as u64)?;
        let tree = EndingTree::new(rules, &ranks, small_game_lists);
        let mut table = Self { bits: BitRun::zeros(lists), positions: 0, moves: 0, losing_positions: 0 };
        if rules.misere {
            // The last list is the only one without a move.
            table.bits.flip(lists - 1, 1);
        }
        let report = |positions| run.step("solving", positions, Some(lists as u64));
        run.timed("sweep", || table.solve_ending(&tree, tree.endings.len() - 1, 0, &report))?;

        let game_size = rules.size();
        if game_size.positions != table.positions.into() || game_size.moves != table.moves.into() {
            return Err(Error::Mismatch("internal check failed: the search and the formula count other games".into()));
        }
        Ok(table)
    }

    /// Solves the lists that have an `ending`, whose ranks begin `at`.
    fn solve_ending(
        &mut self,
        tree: &EndingTree,
        ending: usize,
        at: usize,
        report: &impl Fn(u64) -> Result<()>,
    ) -> Result<()> {
        for extension in &tree.endings[ending] {
            let first = at + extension.first;
            if extension.first_child.is_some() {
                self.moves += extension.lists as u64;
            }
            if let Some(small_game) = tree.small_games.get(extension.left) {
                let lost_children = extension.first_child.map_or(0, |child| self.bits.word_at(at + child));
                self.solve_small_game(small_game, &tree.endings[extension.ending], first, lost_children);
                continue;
            }
            if let Some(child) = extension.first_child {
                self.bits.join(first, at + child, extension.lists);
            }
            self.solve_ending(tree, extension.ending, first, report)?;
            if extension.lists >= REPORTED_LISTS {
                report(self.positions)?;
            }
        }
        Ok(())
    }

    /// Solves the lists that have an `ending` and fit a word. The `lost_children` are by the move on its first two
    /// pieces.
    #[inline(always)]
    fn solve_small_game(&mut self, small_game: &SmallGame, ending: &[Extension], at: usize, lost_children: u64) {
        let found = self.bits.word_at(at) & small_game.all;
        let mut won = found | lost_children;
        for extension in ending {
            if let Some(child) = extension.first_child {
                won |= (self.bits.word_at(at + child) & lowest(extension.lists)) << extension.first;
                self.moves += extension.lists as u64;
            }
        }
        let lost = small_game.lost(won);
        self.bits.flip(at, found ^ lost);
        self.positions += u64::from(small_game.all.count_ones());
        self.moves += small_game.moves;
        self.losing_positions += u64::from(lost.count_ones());
    }

    /// Whether the player to move loses at the list of this `rank`. The start has rank 0.
    pub fn is_lost(&self, rank: usize) -> bool {
        self.bits.word_at(rank) & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::reference::Reference;
    use crate::game::{Game, Variant};

    #[test]
    fn whole_tables_equal_the_reference_with_small_games_of_every_size() {
        let run = &Run::unlimited();
        for (n, misere) in (1..=17).flat_map(|n| [(n, false), (n, true)]) {
            let game = Game::fibonacci().with_variant(Variant::Ordered).with_misere(misere);
            let rules = OrderedRules::new(&game, &game.start(n).unwrap()).unwrap();
            let reference = Reference::explore(&rules, run).unwrap();
            let losing = reference.losing();
            let ranks = ListRanks::new(&rules.terms, n as usize);
            for small_game_lists in [1, 2, 4, 7, 14, 26, 64] {
                let table = OrderedTable::with_small_games_of(small_game_lists, &rules, run).unwrap();
                assert_eq!((table.positions, table.moves), (losing.len() as u64, reference.moves()));
                assert_eq!(table.losing_positions, losing.iter().filter(|&&is_lost| is_lost).count() as u64);
                for (list, &is_lost) in reference.positions.iter().zip(&losing) {
                    assert_eq!(table.is_lost(ranks.first_with(n as usize, list)), is_lost, "{list:?}");
                }
            }
        }
    }
}
