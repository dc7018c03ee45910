//! Random requests, all of which must work.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::model::{ENOUGH_TERMS, Game, Move, Pieces, Rules, Seat, Seating, Side, Variant};

/// SplitMix64, so that a seed means the same cases whatever the versions of the dependencies.
pub struct Dice(pub u64);

impl Dice {
    pub fn roll(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^= bits >> 31;
        let choices = range.end() - range.start() + 1;
        range.start() + (bits % choices as u64) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.roll(1..=odds) == 1
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.roll(0..=items.len() - 1)].clone()
    }

    /// Some way to write `total` as a sum of `terms`.
    fn partition(&mut self, terms: &[usize], total: usize) -> Pieces {
        let mut values = Vec::new();
        let mut rest = total;
        while rest > 0 {
            let fitting = terms.partition_point(|&term| term <= rest);
            let piece = self.pick(&terms[..fitting]);
            values.push(piece);
            rest -= piece;
        }
        Pieces::new(values)
    }
}

/// A command, with those of its options that change what is compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Solve,
    SolveWithStats,
    SavedTable,
    ExactLengths,
    FloatLengths(Measure),
    Moments(Measure),
    Analyze,
    Positions,
    Edges,
    Strategy,
    Layers,
    Threshold,
    Estimate,
    Simulate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Games,
    Random,
}

impl Question {
    pub const ALL: [Self; 16] = [
        Self::Solve,
        Self::SolveWithStats,
        Self::SavedTable,
        Self::ExactLengths,
        Self::FloatLengths(Measure::Games),
        Self::FloatLengths(Measure::Random),
        Self::Moments(Measure::Games),
        Self::Moments(Measure::Random),
        Self::Analyze,
        Self::Positions,
        Self::Edges,
        Self::Strategy,
        Self::Layers,
        Self::Threshold,
        Self::Estimate,
        Self::Simulate,
    ];

    /// The engines that answer this of a game that the sweep can play. None, if the command has no `--engine`.
    fn engines(self) -> &'static [&'static str] {
        match self {
            Self::Solve | Self::SolveWithStats | Self::Threshold => &["auto", "graph", "sweep", "reference"],
            Self::ExactLengths => &["auto", "graph", "reference"],
            Self::FloatLengths(_) | Self::Moments(_) | Self::Layers => &["auto", "graph"],
            Self::SavedTable | Self::Analyze | Self::Positions | Self::Edges | Self::Strategy => {
                &["auto", "graph", "sweep"]
            }
            Self::Estimate | Self::Simulate => &[],
        }
    }
}

#[derive(Clone, Copy)]
pub enum Family {
    Nacci,
    RuleFile,
    /// The game of a recurrence, the non-constant game or the Quilt game.
    Other,
}

/// How the program is told the rules.
pub enum Source {
    Nacci { c: usize, k: usize },
    File(String),
    Recurrence(&'static [usize]),
    NonConstant,
    Quilt,
}

/// A position, and the seat to move in it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    pub position: Pieces,
    pub seat: Seat,
}

pub struct Case {
    pub question: Question,
    pub source: Source,
    pub variant: Variant,
    pub game: Game,
    pub seating: Seating,
    pub start: State,
    /// Whether the start is given by `--from` instead of by n.
    pub from: bool,
    pub engine: Option<&'static str>,
    pub double_check: bool,
    /// What to look up in a saved table.
    pub probe: State,
}

impl Case {
    pub fn draw(dice: &mut Dice, question: Question, family: Family, variant: Variant) -> Self {
        let drawn = match family {
            Family::Nacci => draw_nacci(dice),
            Family::RuleFile => draw_rule_file(dice, variant),
            Family::Other => draw_other(dice, variant),
        };
        let game = Game::new(&drawn.rules, variant);
        let seating = draw_seating(dice, question);

        // Tiny games have the edge cases, and large ones the rest.
        let n = if dice.one_in(8) { dice.roll(1..=4) } else { dice.roll(5..=drawn.largest_n) };
        let may_start_elsewhere = question != Question::Threshold;
        let from = may_start_elsewhere && dice.one_in(3);
        let position = if from { draw_position(dice, &game, variant, n) } else { game.usual_start(n) };
        let seat = if may_start_elsewhere && dice.one_in(2) { draw_seat(dice, &seating) } else { 0 };
        let probe = draw_probe(dice, &game, &position, &seating);

        let may_double_check = matches!(question, Question::Solve | Question::SolveWithStats | Question::SavedTable);
        let double_check = may_double_check && dice.one_in(2);
        let start = State { position, seat };
        let source = drawn.source;
        let mut case =
            Self { question, source, variant, game, seating, start, from, engine: None, double_check, probe };
        case.engine = draw_engine(dice, &case);

        // Where nobody can force a win there is no strategy to list.
        if question == Question::Strategy && case.winner().is_none() {
            return Self::draw(dice, question, family, variant);
        }
        case
    }

    pub fn n(&self) -> usize {
        self.start.position.total()
    }

    pub fn winner(&self) -> Option<Side> {
        self.game.winner(&self.start.position, &self.seating, self.start.seat)
    }

    /// Whether play is sure to reach every partition of n, as the sweep and the counting formulas need.
    pub fn reaches_every_partition(&self) -> bool {
        let has_carries = matches!(self.source, Source::Nacci { .. } | Source::Recurrence(_) | Source::NonConstant);
        let has_hole = matches!(self.variant, Variant::BlackHole(_));
        has_carries && !has_hole && !self.from
    }

    pub fn can_be_swept(&self) -> bool {
        self.reaches_every_partition() && self.variant != Variant::Accelerated
    }
}

/// Each variant once.
pub fn draw_variants(dice: &mut Dice) -> [Variant; 4] {
    let hole = dice.roll(2..=FEWEST_TERMS);
    [Variant::Standard, Variant::Reversed, Variant::Accelerated, Variant::BlackHole(hole)]
}

pub fn draw_seating(dice: &mut Dice, question: Question) -> Seating {
    // With more seats, `graph` lists only a strategy.
    let two_players = question == Question::Edges || dice.one_in(3);
    let side_count = if two_players { 2 } else { dice.pick(&[2, 2, 3, 4]) };
    let letters = &['A', 'B', 'C', 'D'][..side_count];
    let mut sides = letters.to_vec();
    if !two_players {
        for _ in 0..dice.roll(0..=4) {
            let place = dice.roll(0..=sides.len());
            sides.insert(place, dice.pick(letters));
        }
    }
    Seating { sides, misere: side_count == 2 && dice.one_in(3) }
}

fn draw_seat(dice: &mut Dice, seating: &Seating) -> Seat {
    dice.roll(0..=seating.sides.len() - 1)
}

fn draw_probe(dice: &mut Dice, game: &Game, start: &Pieces, seating: &Seating) -> State {
    let mut positions = game.positions(start);
    // The empty board is printed, but cannot be typed.
    positions.retain(|position| position.total() > 0);
    State { position: dice.pick(&positions), seat: draw_seat(dice, seating) }
}

fn draw_position(dice: &mut Dice, game: &Game, variant: Variant, n: usize) -> Pieces {
    let terms = match variant {
        Variant::BlackHole(index) => &game.terms[..index - 1],
        _ => &game.terms,
    };
    // With large pieces alone, most games would be over at once.
    let ones = dice.roll(0..=n / 2);
    let mut values = vec![1; ones];
    values.extend(dice.partition(terms, n - ones).values());
    Pieces::new(values)
}

fn draw_engine(dice: &mut Dice, case: &Case) -> Option<&'static str> {
    let mut engines = case.question.engines().to_vec();
    if !case.can_be_swept() {
        engines.retain(|&engine| engine != "sweep");
    }
    if engines.is_empty() { None } else { Some(dice.pick(&engines)) }
}

struct DrawnRules {
    source: Source,
    rules: Rules,
    /// Keeps the brute force quick, and its counts of games within 128 bits.
    largest_n: usize,
}

fn draw_nacci(dice: &mut Dice) -> DrawnRules {
    let c = dice.pick(&[1, 1, 2, 3]);
    let k = dice.roll(1..=3);
    DrawnRules { source: Source::Nacci { c, k }, rules: Rules::nacci(c, k), largest_n: 28 * c }
}

fn draw_other(dice: &mut Dice, variant: Variant) -> DrawnRules {
    let largest_n = 24;
    let (source, rules) = match dice.roll(0..=3) {
        0 => (Source::NonConstant, Rules::carries(vec![1, 2, 5, 17, 73], largest_n)),
        // Its last resort has a meaning only in standard play.
        1 | 2 if variant == Variant::Standard => (Source::Quilt, Rules::quilt()),
        _ => {
            let coefficients = dice.pick::<&[usize]>(&[&[2], &[2, 1], &[3, 1], &[1, 0, 1], &[2, 0, 1], &[1, 2]]);
            (Source::Recurrence(coefficients), Rules::recurrence(coefficients, largest_n))
        }
    };
    DrawnRules { source, rules, largest_n }
}

/// Every list of terms is this long, so that a black hole or a range has a term to lie on.
const FEWEST_TERMS: usize = 4;

/// The rules cannot cycle: each move lowers the total, or keeps it and raises the sum of the squares of the pieces.
fn draw_rule_file(dice: &mut Dice, variant: Variant) -> DrawnRules {
    let mut file = if dice.one_in(2) { RuleFile::with_listed_terms(dice) } else { RuleFile::with_recurrence(dice) };
    // One move that needs only ones lets play begin.
    file.add_move(Move::new(vec![1; file.rules.terms[1]], vec![file.rules.terms[1]]));
    for _ in 0..dice.roll(2..=6) {
        file.add_exchange(dice);
    }
    if variant != Variant::Reversed && dice.one_in(2) {
        file.add_losses(dice);
    }
    if variant == Variant::Reversed && file.moves_a_greedy_decomposition() {
        return draw_rule_file(dice, variant);
    }
    DrawnRules { source: Source::File(file.text()), rules: file.rules, largest_n: 20 }
}

/// The text of a rule file and its meaning, built side by side so that nothing here has to parse it.
struct RuleFile {
    keys: String,
    lines: Vec<String>,
    rules: Rules,
}

/// `count` pieces of the term `S[i + offset]`.
#[derive(Clone, Copy)]
struct Pile {
    count: usize,
    offset: isize,
}

impl RuleFile {
    fn new(keys: String, terms: Vec<usize>) -> Self {
        Self { keys, lines: Vec::new(), rules: Rules { terms, moves: BTreeSet::new(), last_resort: None } }
    }

    fn with_listed_terms(dice: &mut Dice) -> Self {
        let mut terms = vec![1];
        for known in 1..dice.roll(FEWEST_TERMS..=6) {
            terms.push(terms[known - 1] + dice.roll(1..=known + 1));
        }
        Self::new(format!("terms = {terms:?}\n"), terms)
    }

    /// S(i+1) = a Si + b S(i-1), with a combine and perhaps a split that follow from it.
    fn with_recurrence(dice: &mut Dice) -> Self {
        let a = dice.pick(&[1, 1, 2]);
        let b = dice.roll(1..=a);
        let mut terms = vec![1, dice.roll(2..=3)];
        let keys = format!("terms = {terms:?}\nrecurrence = [{a}, {b}]\n");
        for known in 2..ENOUGH_TERMS {
            terms.push(a * terms[known - 1] + b * terms[known - 2]);
        }
        let mut file = Self::new(keys, terms);
        let next = Pile { count: 1, offset: 1 };
        file.add_pattern(dice, 2, &[Pile { count: b, offset: -1 }, Pile { count: a, offset: 0 }], &[next]);
        if dice.one_in(2) {
            let gives = [Pile { count: b, offset: -2 }, Pile { count: a - b, offset: -1 }, next];
            file.add_pattern(dice, 3, &[Pile { count: a + 1, offset: 0 }], &gives);
        }
        file
    }

    fn small_pieces(&self, dice: &mut Dice) -> Vec<usize> {
        let count = dice.roll(2..=3);
        (0..count).map(|_| dice.pick(&self.rules.terms[..3])).collect()
    }

    /// A move that keeps the total. It may give back a piece that it takes, or repeat another line.
    fn add_exchange(&mut self, dice: &mut Dice) {
        let squares = |pieces: &Pieces| pieces.values().iter().map(|value| value * value).sum::<usize>();
        let takes = Pieces::new(self.small_pieces(dice));
        let gives = dice.partition(&self.rules.terms, takes.total());
        let exchange = Move { takes, gives };
        if squares(&exchange.gives) > squares(&exchange.takes) {
            self.add_move(exchange);
        } else if squares(&exchange.gives) < squares(&exchange.takes) {
            self.add_move(exchange.reversed());
        }
    }

    fn add_losses(&mut self, dice: &mut Dice) {
        self.keys += "lossy = true\n";
        let takes = Pieces::new(self.small_pieces(dice));
        let kept = if dice.one_in(3) { 0 } else { dice.roll(1..=takes.total() - 1) };
        let gives = dice.partition(&self.rules.terms, kept);
        self.add_move(Move { takes, gives });
        if dice.one_in(2) {
            let takes = [Pile { count: 1, offset: 0 }, Pile { count: 1, offset: 1 }];
            self.add_pattern(dice, 2, &takes, &[Pile { count: 1, offset: -1 }]);
        }
    }

    fn add_move(&mut self, added: Move) {
        self.lines.push(format!("{} -> {}", self.spell(&added.takes), self.spell(&added.gives)));
        self.rules.moves.insert(added);
    }

    fn spell(&self, pieces: &Pieces) -> String {
        let mut words = Vec::new();
        for equal in pieces.piles() {
            let index = self.rules.terms.binary_search(&equal[0]).unwrap() + 1;
            words.push(format!("{} S[{index}]", equal.len()));
        }
        if words.is_empty() { "nothing".to_owned() } else { words.join(" + ") }
    }

    /// A move for each i of a range from `first`. No pile may lie above `S[i+1]`, and one must lie on it.
    fn add_pattern(&mut self, dice: &mut Dice, first: usize, takes: &[Pile], gives: &[Pile]) {
        let mut last = self.rules.terms.len() - 1;
        let mut range = format!("i >= {first}");
        if dice.one_in(3) {
            last = dice.roll(first..=FEWEST_TERMS - 1);
            range = if last == first { format!("i = {first}") } else { format!("{first} <= i <= {last}") };
        }
        self.lines.push(format!("{} -> {} for {range}", spell_piles(takes), spell_piles(gives)));
        for i in first..=last {
            self.rules.moves.insert(Move::new(self.pieces_at(i, takes), self.pieces_at(i, gives)));
        }
    }

    fn pieces_at(&self, i: usize, piles: &[Pile]) -> Vec<usize> {
        let mut values = Vec::new();
        for pile in piles {
            let index = i.checked_add_signed(pile.offset).unwrap();
            values.extend(vec![self.rules.terms[index - 1]; pile.count]);
        }
        values
    }

    /// Such rules cannot be reversed. Every part of a greedy decomposition is itself greedy, so this covers each n.
    fn moves_a_greedy_decomposition(&self) -> bool {
        let is_greedy = |pieces: &Pieces| *pieces == Pieces::greedy(&self.rules.terms, pieces.total());
        self.rules.moves.iter().any(|candidate| is_greedy(&candidate.takes))
    }

    fn text(&self) -> String {
        format!("{}moves = {:#?}\n", self.keys, self.lines)
    }
}

fn spell_piles(piles: &[Pile]) -> String {
    let mut words = Vec::new();
    for pile in piles.iter().filter(|pile| pile.count > 0) {
        let index = if pile.offset == 0 { "i".to_owned() } else { format!("i{:+}", pile.offset) };
        let count = if pile.count == 1 { String::new() } else { format!("{} ", pile.count) };
        words.push(format!("{count}S[{index}]"));
    }
    words.join(" + ")
}
