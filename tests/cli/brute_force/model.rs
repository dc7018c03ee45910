//! The games as the manual defines them, and their values by memoised recursion. Nothing here is meant to be fast.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A multiset of terms, in ascending order: a position, or one side of a move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pieces(Vec<usize>);

impl Pieces {
    pub fn new(mut values: Vec<usize>) -> Self {
        values.sort_unstable();
        Self(values)
    }

    pub fn greedy(terms: &[usize], total: usize) -> Self {
        let mut values = Vec::new();
        let mut rest = total;
        for &term in terms.iter().rev() {
            while term <= rest {
                values.push(term);
                rest -= term;
            }
        }
        Self::new(values)
    }

    pub fn values(&self) -> &[usize] {
        &self.0
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }

    /// The runs of equal pieces.
    pub fn piles(&self) -> impl Iterator<Item = &[usize]> {
        self.0.chunk_by(usize::eq)
    }

    /// The position after a move, if the pieces that it takes are there.
    pub fn after(&self, played: &Move) -> Option<Self> {
        let mut values = self.0.clone();
        for taken in played.takes.values() {
            let place = values.iter().position(|value| value == taken)?;
            values.remove(place);
        }
        values.extend(played.gives.values());
        Some(Self::new(values))
    }

    /// As in the name of a move: `1+1+2`, or with five or more equal pieces `1^5+2`.
    fn as_sum(&self) -> String {
        if self.0.is_empty() {
            return "0".to_owned();
        }
        let mut words = Vec::new();
        for equal in self.piles() {
            if equal.len() >= 5 {
                words.push(format!("{}^{}", equal[0], equal.len()));
            } else {
                words.extend(equal.iter().map(usize::to_string));
            }
        }
        words.join("+")
    }
}

/// As a position is written: `1^3 2 5^2`.
impl fmt::Display for Pieces {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return out.write_str("{}");
        }
        let mut words = Vec::new();
        for equal in self.piles() {
            let term = equal[0];
            let count = equal.len();
            // A bare integer would mean that many ones.
            if count > 1 || self.0.len() == 1 {
                words.push(format!("{term}^{count}"));
            } else {
                words.push(term.to_string());
            }
        }
        out.write_str(&words.join(" "))
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub takes: Pieces,
    pub gives: Pieces,
}

impl Move {
    pub fn new(takes: Vec<usize>, gives: Vec<usize>) -> Self {
        Self { takes: Pieces::new(takes), gives: Pieces::new(gives) }
    }

    pub fn reversed(&self) -> Self {
        Self { takes: self.gives.clone(), gives: self.takes.clone() }
    }

    pub fn name(&self) -> String {
        format!("{}->{}", self.takes.as_sum(), self.gives.as_sum())
    }
}

/// Terms and moves, before any variant. Of endless terms it holds enough to pass every total in these tests.
pub struct Rules {
    pub terms: Vec<usize>,
    /// A set, since a move that is described twice counts once.
    pub moves: BTreeSet<Move>,
    /// A move that is legal only where none of the others is.
    pub last_resort: Option<Move>,
}

pub const ENOUGH_TERMS: usize = 10;

impl Rules {
    /// The table "Terms and moves" of `docs/rules.md`.
    pub fn nacci(c: usize, k: usize) -> Self {
        let mut terms = vec![1];
        for known in 1..ENOUGH_TERMS {
            let sum: usize = terms.iter().rev().take(k + 1).sum();
            terms.push(if known <= k { c * sum + 1 } else { c * sum });
        }
        let s = |i: usize| terms[i - 1];
        let mut moves = BTreeSet::new();
        for i in 1..ENOUGH_TERMS {
            let mut run = if i <= k { vec![1] } else { Vec::new() };
            for j in i.saturating_sub(k).max(1)..=i {
                run.extend(vec![s(j); c]);
            }
            moves.insert(Move::new(run, vec![s(i + 1)]));

            let mut gives = vec![s(i + 1)];
            if i == k + 1 {
                gives.push(1);
            } else if i > k + 1 {
                gives.extend(vec![s(i - k - 1); c]);
            }
            moves.insert(Move::new(vec![s(i); c + 1], gives));
        }
        Self { terms, moves, last_resort: None }
    }

    /// The carries of `terms` that a total of `most` can pay for, as "Any recurrence" in `docs/rules.md` defines them.
    pub fn carries(terms: Vec<usize>, most: usize) -> Self {
        let greedy = |values: &[usize]| Pieces::greedy(&terms, values.iter().sum());
        let is_greedy = |values: &[usize]| Pieces::new(values.to_vec()) == greedy(values);
        let mut moves = BTreeSet::new();
        // A carry is some greedy pieces and one more.
        for total in 1..most {
            for &term in terms.iter().filter(|&term| total + term <= most) {
                let takes = [Pieces::greedy(&terms, total).values(), &[term]].concat();
                let without = |left_out: usize| [&takes[..left_out], &takes[left_out + 1..]].concat();
                if !is_greedy(&takes) && (0..takes.len()).all(|left_out| is_greedy(&without(left_out))) {
                    moves.insert(Move { gives: greedy(&takes), takes: Pieces::new(takes) });
                }
            }
        }
        Self { terms, moves, last_resort: None }
    }

    /// The game of `--recurrence`, up to a total of `most`: the carries, and each sum for its term.
    pub fn recurrence(coefficients: &[usize], most: usize) -> Self {
        let mut terms = vec![1];
        let mut sums = Vec::new();
        while terms.len() < ENOUGH_TERMS {
            let mut pieces = if terms.len() < coefficients.len() { vec![1] } else { Vec::new() };
            for (&term, &coefficient) in terms.iter().rev().zip(coefficients) {
                pieces.extend(vec![term; coefficient]);
            }
            terms.push(pieces.iter().sum());
            sums.push(Move::new(pieces, vec![terms[terms.len() - 1]]));
        }
        let mut rules = Self::carries(terms, most);
        rules.moves.extend(sums);
        rules
    }

    /// The moves of `quilt.toml` that a total of up to 24 can pay for, written out by their values.
    pub fn quilt() -> Self {
        let names = "1 2>3, 2 3>5, 3 4>7, 4 5>9, 5 7>12, 7 9>16, 9 12>21, 1 3>4, 2 7>9, 3 9>12, 4 12>16, 5 16>21, \
            1 1>2, 2 2>4, 3 3>2 4, 4 4>1 7, 4 4>3 5, 5 5>1 9, 7 7>2 12, 7 7>5 9, 9 9>2 16, 12 12>3 21, \
            1 4>5, 2 5>7, 3 7>1 9, 4 9>1 12, 5 12>1 16, 7 16>2 21";
        let values = |side: &str| side.split(' ').map(|value| value.parse().unwrap()).collect();
        let named = |name: &str| name.split_once('>').map(|(takes, gives)| Move::new(values(takes), values(gives)));
        let moves = names.split(", ").filter_map(named).collect();
        Self { terms: vec![1, 2, 3, 4, 5, 7, 9, 12, 16, 21, 28], moves, last_resort: named("1 5>2 4") }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Standard,
    Reversed,
    Accelerated,
    /// The index of the hole's term, from 1.
    BlackHole(usize),
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Standard => out.write_str("standard"),
            Self::Reversed => out.write_str("reversed"),
            Self::Accelerated => out.write_str("accelerated"),
            Self::BlackHole(index) => write!(out, "black-hole:S{index}"),
        }
    }
}

/// One thing that the mover may do.
pub struct Turn {
    pub name: String,
    pub to: Pieces,
    /// The move that it makes, once or more.
    pub played: Move,
}

/// A value for each position that play can reach.
pub type Values<T> = BTreeMap<Pieces, T>;

/// Rules under a variant.
pub struct Game {
    pub terms: Vec<usize>,
    moves: BTreeSet<Move>,
    /// The moves that give more than one piece in standard play, counting lost value as one.
    pub splits: BTreeSet<Move>,
    last_resort: Option<Move>,
    variant: Variant,
}

impl Game {
    pub fn new(rules: &Rules, variant: Variant) -> Self {
        let mut moves = BTreeSet::new();
        let mut splits = BTreeSet::new();
        for original in &rules.moves {
            let mut varied = original.clone();
            match variant {
                Variant::Reversed => varied = original.reversed(),
                Variant::BlackHole(index) => varied.gives.0.retain(|&piece| piece < rules.terms[index - 1]),
                Variant::Standard | Variant::Accelerated => {}
            }
            let loses_value = original.gives.total() < original.takes.total();
            if original.gives.values().len() + usize::from(loses_value) > 1 {
                splits.insert(varied.clone());
            }
            moves.insert(varied);
        }
        splits.extend(rules.last_resort.clone());
        Self { terms: rules.terms.clone(), moves, splits, last_resort: rules.last_resort.clone(), variant }
    }

    pub fn usual_start(&self, n: usize) -> Pieces {
        if self.variant == Variant::Reversed { Pieces::greedy(&self.terms, n) } else { Pieces(vec![1; n]) }
    }

    /// How many moves can be played, each counted once however often it can be repeated.
    pub fn single_moves(&self, from: &Pieces) -> usize {
        self.legal_moves(from).len()
    }

    fn legal_moves(&self, from: &Pieces) -> Vec<&Move> {
        let is_legal = |played: &&Move| from.after(played).is_some();
        let ordinary = Vec::from_iter(self.moves.iter().filter(is_legal));
        if ordinary.is_empty() { self.last_resort.iter().filter(is_legal).collect() } else { ordinary }
    }

    pub fn turns(&self, from: &Pieces) -> Vec<Turn> {
        let most_times = if self.variant == Variant::Accelerated { usize::MAX } else { 1 };
        let mut turns = Vec::new();
        for played in self.legal_moves(from) {
            let mut position = from.clone();
            for times in 1..=most_times {
                let Some(next) = position.after(played) else { break };
                position = next;
                let mut name = played.name();
                if times > 1 {
                    name += &format!(" x{times}");
                }
                turns.push(Turn { name, to: position.clone(), played: played.clone() });
            }
        }
        turns
    }

    /// Gives each position the value that `rule` makes of the values after each of its turns.
    fn evaluate<T>(&self, start: &Pieces, rule: impl Fn(&[&T]) -> T) -> Values<T> {
        let mut known = Values::new();
        self.visit(start, &|_, after| rule(after), &mut known);
        known
    }

    fn visit<T>(&self, position: &Pieces, rule: &impl Fn(&[Turn], &[&T]) -> T, known: &mut Values<T>) {
        if known.contains_key(position) {
            return;
        }
        let turns = self.turns(position);
        for turn in &turns {
            self.visit(&turn.to, rule, known);
        }
        let after: Vec<&T> = turns.iter().map(|turn| &known[&turn.to]).collect();
        let value = rule(&turns, &after);
        known.insert(position.clone(), value);
    }

    pub fn positions(&self, start: &Pieces) -> Vec<Pieces> {
        self.evaluate(start, |_| ()).into_keys().collect()
    }

    /// For each position and each seat to move, whether `side` can force a win against all other seats together.
    pub fn forced_wins(&self, start: &Pieces, seating: &Seating, side: Side) -> Values<Vec<bool>> {
        self.evaluate(start, |after: &[&Vec<bool>]| {
            let mut wins = Vec::new();
            for seat in seating.seats() {
                let next = seating.next(seat);
                wins.push(if after.is_empty() {
                    seating.has_won(side, seat)
                } else if seating.sides[seat] == side {
                    after.iter().any(|wins| wins[next])
                } else {
                    after.iter().all(|wins| wins[next])
                });
            }
            wins
        })
    }

    pub fn winner(&self, start: &Pieces, seating: &Seating, to_move: Seat) -> Option<Side> {
        let sides = BTreeSet::from_iter(seating.sides.clone());
        sides.into_iter().find(|&side| self.forced_wins(start, seating, side)[start][to_move])
    }

    pub fn grundy(&self, start: &Pieces) -> usize {
        let least_missing = |after: &[&usize]| (0..).find(|value| !after.contains(&value)).unwrap();
        self.evaluate(start, least_missing)[start]
    }

    /// Two lone players, of whom the winner hurries and the loser stalls.
    pub fn best_play(&self, start: &Pieces, misere: bool) -> Values<BestPlay> {
        self.evaluate(start, |after: &[&BestPlay]| {
            let fastest_win = after.iter().filter(|next| !next.mover_wins).map(|next| next.length).min();
            let slowest_loss = after.iter().map(|next| next.length).max();
            if let Some(length) = fastest_win {
                BestPlay { mover_wins: true, length: length + 1 }
            } else if let Some(length) = slowest_loss {
                BestPlay { mover_wins: false, length: length + 1 }
            } else {
                BestPlay { mover_wins: misere, length: 0 }
            }
        })
    }

    /// The games from `start`, by the number of their turns whose move `counts`.
    pub fn lengths(&self, start: &Pieces, counts: impl Fn(&Move) -> bool) -> Histogram {
        let rule = |turns: &[Turn], after: &[&Histogram]| {
            let mut histogram = Histogram::new();
            if turns.is_empty() {
                histogram.insert(0, Bin { games: 1, chance: 1.0 });
            }
            for (turn, &rest_of_game) in turns.iter().zip(after) {
                for (length, rest) in rest_of_game {
                    let bin = histogram.entry(length + usize::from(counts(&turn.played))).or_default();
                    bin.games += rest.games;
                    bin.chance += rest.chance / turns.len() as f64;
                }
            }
            histogram
        };
        let mut histograms = Values::new();
        self.visit(start, &rule, &mut histograms);
        histograms.remove(start).unwrap()
    }
}

pub struct BestPlay {
    pub mover_wins: bool,
    pub length: usize,
}

/// The games of one length.
#[derive(Default)]
pub struct Bin {
    pub games: u128,
    /// The chance that random play is one of them.
    pub chance: f64,
}

pub type Histogram = BTreeMap<usize, Bin>;

/// Counted from 0, though the program counts from 1.
pub type Seat = usize;

/// A letter of a seating.
pub type Side = char;

/// Who moves when, and whether the last mover wins or loses.
pub struct Seating {
    pub sides: Vec<Side>,
    pub misere: bool,
}

impl Seating {
    pub fn seats(&self) -> std::ops::Range<Seat> {
        0..self.sides.len()
    }

    pub fn is_two_players(&self) -> bool {
        self.sides.len() == 2
    }

    pub fn next(&self, seat: Seat) -> Seat {
        self.after(seat, 1)
    }

    pub fn after(&self, seat: Seat, turns: usize) -> Seat {
        (seat + turns) % self.sides.len()
    }

    /// Whether `side` has won, when seat `stuck` is to move and cannot.
    pub fn has_won(&self, side: Side, stuck: Seat) -> bool {
        let last_mover = self.after(stuck, self.sides.len() - 1);
        let moved_last = self.sides[last_mover] == side;
        moved_last != self.misere
    }
}
