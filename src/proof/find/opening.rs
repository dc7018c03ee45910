//! The positions that play from N ones reaches, with the moves that each keeps however many ones are added.

use indexmap::IndexSet;

use crate::error::Result;
use crate::game::{GeneralRules, MoveVector, Position, value};
use crate::run::Run;

/// What a position takes here besides its counts, and what a move takes, with room for their lists to double.
const POSITION_BYTES: usize = 256;
const MOVE_BYTES: usize = 8;

pub struct Opening {
    pub total: u64,
    terms: Vec<u64>,
    /// The ordinary moves that some position has all the pieces for, but for ones.
    moves: Vec<MoveVector>,
    /// From the start, by the fewest moves that reach them.
    states: IndexSet<State>,
    pub nodes: Vec<Node>,
    pub bytes: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct State {
    counts: Vec<u32>,
    /// Within an accelerated turn, the index of its move.
    repeating: Option<usize>,
}

pub struct Node {
    pub children: Vec<u32>,
    pub is_closed: bool,
    /// An earlier position that has this one as a child.
    pub parent: usize,
}

impl Opening {
    /// None if it has more than `most_positions`.
    pub fn new(rules: &GeneralRules, total: u64, most_positions: usize, run: &Run) -> Result<Option<Self>> {
        let mut opening = Self::of_start(rules, total);
        let position_bytes = POSITION_BYTES + size_of::<u32>() * opening.terms.len();
        let stage = format!("the opening of n = {total}");
        let mut index = 0;
        while index < opening.nodes.len() {
            if opening.nodes.len() > most_positions {
                return Ok(None);
            }
            run.tick(&stage, index as u64, None)?;
            let known = opening.nodes.len();
            opening.expand(rules, index);
            let new_positions = opening.nodes.len() - known;
            opening.bytes += (new_positions * position_bytes + opening.nodes[index].children.len() * MOVE_BYTES) as u64;
            run.hold(opening.bytes)?;
            index += 1;
        }
        Ok(Some(opening))
    }

    fn of_start(rules: &GeneralRules, total: u64) -> Self {
        let may_matter = |played: &&MoveVector| {
            let beside_ones = value(&rules.terms, &played.take) - u128::from(played.take[0]);
            !played.is_last_resort && (rules.has_labels() || beside_ones <= u128::from(total))
        };
        // The rules may list a move twice.
        let mut moves = Vec::from_iter(IndexSet::<_>::from_iter(rules.moves.iter().filter(may_matter).cloned()));
        let width = moves.iter().map(MoveVector::top_term).fold(rules.one, usize::max) + 1;
        for played in &mut moves {
            played.take.truncate(width);
            played.give.truncate(width);
        }
        let mut counts = vec![0; width];
        counts[rules.one] = total as u32;
        Self {
            total,
            terms: rules.terms[..width].to_vec(),
            moves,
            states: IndexSet::from([State { counts, repeating: None }]),
            nodes: vec![Node { children: Vec::new(), is_closed: false, parent: 0 }],
            bytes: 0,
        }
    }

    fn expand(&mut self, rules: &GeneralRules, index: usize) {
        let State { counts, repeating } = &self.states[index];
        let mut plenty = counts.clone();
        plenty[rules.one] = u32::MAX;
        let mut may_gain_a_move = false;
        let mut children = Vec::new();
        if repeating.is_some() {
            children.push(State { counts: counts.clone(), repeating: None });
        } else {
            may_gain_a_move = (0..plenty.len()).any(|term| plenty[term] > 0 && rules.unlisted.may_begin_at(term));
        }
        for (played, vector) in self.moves.iter().enumerate() {
            if repeating.is_none_or(|only| only == played) && vector.finds_pieces(&plenty) {
                match vector.play(counts) {
                    Some(counts) => children.push(State { counts, repeating: rules.accelerated.then_some(played) }),
                    None => may_gain_a_move = true,
                }
            }
        }

        self.nodes[index].is_closed = !children.is_empty() && !may_gain_a_move;
        for child in children {
            let (child, is_new) = self.states.insert_full(child);
            if is_new {
                self.nodes.push(Node { children: Vec::new(), is_closed: false, parent: index });
            }
            if !self.nodes[index].children.contains(&(child as u32)) {
                self.nodes[index].children.push(child as u32);
            }
        }
    }

    /// Whether a new turn begins at `position`, as it always does unless play is accelerated.
    pub fn begins_turn(&self, position: usize) -> bool {
        self.states[position].repeating.is_none()
    }

    /// As a certificate has it.
    pub fn name(&self, position: usize) -> String {
        let State { counts, repeating } = &self.states[position];
        let after = repeating.map(|played| format!(" after {}", self.moves[played].name(&self.terms)));
        Position::new(&self.terms, counts).to_string() + &after.unwrap_or_default()
    }
}
