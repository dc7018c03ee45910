//! Puts a case to the program, and compares named fields of its records with the model.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::draw::{Case, Measure, Question, Source, State};
use super::model::{Bin, Histogram, Move, Pieces, Side, Values};
use crate::Desk;

const RULE_FILE: &str = "rules.toml";
const TABLE: &str = "table.zkt";
const SAMPLES: u64 = 200;

/// Far above the rounding of either side, and far below the effect of one wrong move.
const TOLERANCE: f64 = 1e-9;

pub fn compare(desk: &Desk, case: &Case, device: &str) {
    if let Source::File(text) = &case.source {
        desk.write(RULE_FILE, text);
    }
    let trial = Trial { desk, case, device, commands: RefCell::default() };
    match case.question {
        Question::Solve => {
            trial.solve("");
        }
        Question::SolveWithStats => trial.solve_with_stats(),
        Question::SavedTable => trial.saved_table(),
        Question::ExactLengths => trial.exact_lengths(),
        Question::FloatLengths(measure) => {
            trial.lengths_with_histogram(measure, "float");
        }
        Question::Moments(measure) => {
            trial.lengths(measure, "moments");
        }
        Question::Analyze => trial.analyze(),
        Question::Positions => trial.positions(),
        Question::Edges => trial.edges(),
        Question::Strategy => trial.strategy(),
        Question::Layers => trial.layers(),
        Question::Threshold => trial.threshold(),
        Question::Estimate => trial.estimate(),
        Question::Simulate => trial.simulate(),
    }
}

struct Trial<'a> {
    desk: &'a Desk,
    case: &'a Case,
    device: &'a str,
    commands: RefCell<Vec<String>>,
}

/// Whichever assertion fails, this says how to see the failure again.
impl Drop for Trial<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        for command in self.commands.borrow().iter() {
            eprintln!("$ zeckon {command} --format jsonl");
        }
        if let Source::File(text) = &self.case.source {
            eprintln!("$ cat {RULE_FILE}\n{text}");
        }
    }
}

/// Running the program.
impl Trial<'_> {
    fn run(&self, command: &str) -> Vec<Value> {
        self.commands.borrow_mut().push(command.to_owned());
        self.desk.records(command)
    }

    /// Runs `command` on the case's game, with no start.
    fn run_on_game(&self, command: &str) -> Vec<Value> {
        let case = self.case;
        let mut words = vec![command.to_owned()];
        words.push(match case.source {
            Source::Nacci { c, k } => format!("--game {c},{k}"),
            Source::File(_) => format!("--rules {RULE_FILE}"),
            Source::Recurrence(list) => {
                format!("--recurrence {}", Vec::from_iter(list.iter().map(usize::to_string)).join(","))
            }
            Source::NonConstant => "--game nonconstant".into(),
            Source::Quilt => "--game quilt".into(),
        });
        words.push(format!("--variant {}", case.variant));
        words.push(format!("--teams {}", String::from_iter(&case.seating.sides)));
        if case.seating.misere {
            words.push("--misere".to_owned());
        }
        if case.start.seat > 0 {
            words.push(format!("--to-move {}", case.start.seat + 1));
        }
        if let Some(engine) = case.engine {
            words.push(format!("--engine {engine}"));
        }
        if case.double_check {
            words.push("--double-check".to_owned());
        }
        if case.question != Question::Estimate {
            words.push(format!("--device {}", self.device));
        }
        self.run(&words.join(" "))
    }

    /// Runs `command` on the case's game and start.
    fn ask(&self, command: &str) -> Vec<Value> {
        let start = &self.case.start;
        let n = self.case.n();
        let argument = if self.case.from { format!("--from '{}'", start.position) } else { n.to_string() };
        let records = self.run_on_game(&format!("{command} {argument}"));
        for record in &records {
            expect(record, "n", n);
            expect(record, "start", start.position.to_string());
            expect(record, "to_move", start.seat + 1);
        }
        records
    }
}

/// Winners and counts.
impl Trial<'_> {
    fn solve(&self, options: &str) -> Value {
        let Case { game, seating, start, .. } = self.case;
        let record = only(self.ask(&format!("solve {options}")));
        expect(&record, "winner", winner_number(self.case.winner()));
        expect(&record, "decomposition", Pieces::greedy(&game.terms, self.case.n()).to_string());
        self.expect_size(&record);
        if seating.is_two_players() {
            let values = game.best_play(&start.position, seating.misere);
            let losing = values.values().filter(|value| !value.mover_wins).count();
            expect(&record, "losing_positions", losing.to_string());
        }
        match self.case.engine {
            Some("auto") => {}
            engine => expect(&record, "engine", engine),
        }
        assert_eq!(record["checked_by"].is_string(), self.case.double_check, "checked_by in {record}");
        record
    }

    fn expect_size(&self, record: &Value) {
        let positions = self.reachable();
        let moves: usize = positions.iter().map(|position| self.case.game.turns(position).len()).sum();
        expect(record, "positions", positions.len().to_string());
        expect(record, "moves", moves.to_string());
    }

    fn solve_with_stats(&self) {
        let record = self.solve("--stats");
        expect_extremes(&record, &self.histogram());
        self.expect_grundy_and_best_play(&record, "best_play_length");
    }

    fn expect_grundy_and_best_play(&self, record: &Value, length_field: &str) {
        let Case { game, seating, start, .. } = self.case;
        let grundy = if seating.misere { None } else { Some(game.grundy(&start.position)) };
        expect(record, "grundy", grundy);
        if seating.is_two_players() {
            expect(record, length_field, game.best_play(&start.position, seating.misere)[&start.position].length);
        }
    }

    fn threshold(&self) {
        let Case { game, seating, .. } = self.case;
        let up_to = self.case.n();
        let record = only(self.run_on_game(&format!("threshold --up-to {up_to}")));
        let winner = self.case.winner();
        let last_exception = (1..up_to).rfind(|&n| game.winner(&game.usual_start(n), seating, 0) != winner);
        expect(&record, "checked_up_to", up_to);
        expect(&record, "winner", winner_number(winner));
        expect(&record, "last_exception", last_exception);
        expect(&record, "holds_from", last_exception.unwrap_or(0) + 1);
        if record["settled"] == true {
            assert!((up_to + 1..up_to + 4).all(|n| game.winner(&game.usual_start(n), seating, 0) == winner));
        }
    }

    fn estimate(&self) {
        let record = only(self.ask("estimate"));
        // Other games may chance to be (c,k) games up to n, and then a formula applies too.
        if self.case.reaches_every_partition() || !record["positions"].is_null() {
            self.expect_size(&record);
        }
    }
}

/// Lengths of games.
impl Trial<'_> {
    fn lengths(&self, measure: Measure, method: &str) -> Value {
        let Case { seating, start, .. } = self.case;
        let measure_name = match measure {
            Measure::Games => "games",
            Measure::Random => "random",
        };
        let record = only(self.ask(&format!("lengths --measure {measure_name} --method {method}")));
        let histogram = self.histogram();
        let probabilities = probabilities(&histogram, measure);
        expect_extremes(&record, &histogram);
        expect_moments(&record, &probabilities);
        for seat in seating.seats() {
            let mut chance = 0.0;
            for (&length, probability) in &probabilities {
                if seating.has_won(seating.sides[seat], seating.after(start.seat, length)) {
                    chance += probability;
                }
            }
            expect_near(&record["win_probability"][seat], chance, "win_probability");
        }
        record
    }

    fn lengths_with_histogram(&self, measure: Measure, method: &str) -> Value {
        let record = self.lengths(measure, method);
        let probabilities = probabilities(&self.histogram(), measure);
        let bins = list(&record, "histogram");
        assert_eq!(bins.len(), probabilities.len(), "the number of lengths in {record}");
        for (bin, (&length, &probability)) in bins.iter().zip(&probabilities) {
            expect(bin, "length", length);
            expect_near(&bin["probability"], probability, "probability");
            // The logarithm holds the far tails to the tolerance too.
            expect_near(&bin["log10_probability"], probability.log10(), "log10_probability");
        }
        record
    }

    fn exact_lengths(&self) {
        let record = self.lengths_with_histogram(Measure::Games, "exact");
        let histogram = self.histogram();
        expect(&record, "games", all_games(&histogram).to_string());
        for (bin, expected) in list(&record, "histogram").iter().zip(histogram.values()) {
            expect(bin, "count", expected.games.to_string());
        }
        if self.case.engine != Some("reference") {
            expect(&only(self.ask("lengths --method count")), "games", all_games(&histogram).to_string());
        }

        let Case { game, start, .. } = self.case;
        self.expect_counts_of("splits", |played| game.splits.contains(played));
        self.expect_counts_of("combines", |played| !game.splits.contains(played));
        if let Some(turn) = game.turns(&start.position).last() {
            self.expect_counts_of(&turn.played.name(), |played| *played == turn.played);
        }
    }

    fn expect_counts_of(&self, name: &str, counts: impl Fn(&Move) -> bool) {
        let record = only(self.ask(&format!("lengths --count '{name}'")));
        let histogram = self.case.game.lengths(&self.case.start.position, counts);
        let bin = |(length, bin): (&usize, &Bin)| json!({ "length": length, "count": bin.games.to_string() });
        expect_in_any_order(list(&record, "histogram"), &Vec::from_iter(histogram.iter().map(bin)));
        expect(&record, "counted", name);
    }

    fn simulate(&self) {
        let record = only(self.ask(&format!("simulate --samples {SAMPLES}")));
        let possible = self.histogram();
        let mut played = BTreeSet::new();
        let mut samples = 0;
        for bin in list(&record, "histogram") {
            let length = integer(bin, "length");
            assert!(possible.contains_key(&length), "no game has {length} moves");
            played.insert(length);
            samples += integer(bin, "count");
        }
        assert_eq!(samples as u64, SAMPLES, "the games in {record}");
        expect(&record, "sample_min", played.first().copied());
        expect(&record, "sample_max", played.last().copied());
    }
}

/// Strategies.
impl Trial<'_> {
    fn analyze(&self) {
        let start = &self.case.start;
        let record = only(self.run_on_game(&format!("analyze '{}'", start.position)));
        self.expect_analysis(&record, start);
        // A sweep leaves only a table, which has neither number.
        if self.case.engine != Some("sweep") {
            self.expect_grundy_and_best_play(&record, "moves_to_end");
            if self.case.seating.is_two_players() {
                expect(&record, "moves_to_end", list(&record, "best_line").len());
            }
        }
    }

    fn saved_table(&self) {
        self.solve(&format!("--save {TABLE}"));

        let verdict = only(self.run(&format!("verify {TABLE}")));
        expect(&verdict, "proved", true);
        expect(&verdict, "checked", self.reachable().len().to_string());

        let probe = &self.case.probe;
        let command = format!("analyze '{}' --to-move {} --table {TABLE}", probe.position, probe.seat + 1);
        self.expect_analysis(&only(self.run(&command)), probe);
    }

    fn expect_analysis(&self, record: &Value, state: &State) {
        let Case { game, seating, .. } = self.case;
        let winner = game.winner(&state.position, seating, state.seat);
        let mover = seating.sides[state.seat];
        expect(record, "winner", winner_number(winner));
        expect(record, "mover_wins", winner == Some(mover));

        let wins = self.forced_wins(mover);
        let mut options = Vec::new();
        for turn in game.turns(&state.position) {
            let winning_move = wins[&turn.to][seating.next(state.seat)];
            options.push(json!({ "move": turn.name, "position": turn.to.to_string(), "winning_move": winning_move }));
        }
        expect_in_any_order(list(record, "options"), &options);
        self.expect_line(list(record, "line"), state, winner);
        assert_eq!(record["best_line"].is_null(), record["moves_to_end"].is_null(), "{record}");
    }

    /// Many lines are equally good. Each is a whole game, in which the winner never lets go of the win.
    fn expect_line(&self, line: &[Value], from: &State, winner: Option<Side>) {
        let Case { game, seating, .. } = self.case;
        let wins = winner.map(|side| self.forced_wins(side));
        let mut state = from.clone();
        for name in line {
            let turn = game.turns(&state.position).into_iter().find(|turn| *name == turn.name);
            let Some(turn) = turn else { panic!("the line plays {name} in {}", state.position) };
            state = State { position: turn.to, seat: seating.next(state.seat) };
            if let Some(wins) = &wins {
                assert!(wins[&state.position][state.seat], "the line gives up the win by {name}");
            }
        }
        assert!(game.turns(&state.position).is_empty(), "the line stops at {}", state.position);
    }

    fn positions(&self) {
        let Case { game, seating, start, .. } = self.case;
        let mut listed = Vec::new();
        for record in self.ask("positions") {
            let mut values = Vec::new();
            for (place, &term) in game.terms.iter().enumerate() {
                // Terms that are not in play have no field.
                let count = record[format!("s{}", place + 1)].as_u64().unwrap_or(0);
                values.extend(vec![term; count as usize]);
            }
            listed.push((Pieces::new(values), record["mover_wins"].as_bool().unwrap()));
        }
        let wins = self.forced_wins(seating.sides[start.seat]);
        let mut expected: Vec<_> = wins.into_iter().map(|(position, wins)| (position, wins[start.seat])).collect();
        // The order of a table: by the count of the largest term, then of the next.
        expected.sort_by_key(|(position, _)| Vec::from_iter(position.values().iter().rev().copied()));
        assert_eq!(listed, expected);
    }

    fn edges(&self) {
        let Case { game, seating, start, .. } = self.case;
        let values = game.best_play(&start.position, seating.misere);
        let mut edges = Vec::new();
        for (from, value) in &values {
            for turn in game.turns(from) {
                edges.push(json!({
                    "from": from.to_string(),
                    "move": turn.name,
                    "to": turn.to.to_string(),
                    "mover_wins": value.mover_wins,
                    "winning_move": !values[&turn.to].mover_wins,
                }));
            }
        }
        expect_in_any_order(&self.ask("graph"), &edges);
    }

    /// Any winning move will do, so this follows the program's choices from the start, and allows no other edge.
    fn strategy(&self) {
        let Case { game, seating, start, .. } = self.case;
        let records = self.ask("graph --winning-only");
        let winner = self.case.winner().unwrap();
        let wins = self.forced_wins(winner);
        let mut edges = Vec::new();
        let mut seen = BTreeSet::from([start.clone()]);
        let mut waiting = vec![start.clone()];
        while let Some(state) = waiting.pop() {
            assert!(wins[&state.position][state.seat], "the strategy gives up the win at {}", state.position);
            let from = state.position.to_string();
            let seat = state.seat + 1;
            let mut turns = game.turns(&state.position);
            if seating.sides[state.seat] == winner && !turns.is_empty() {
                let chosen = records.iter().find(|record| record["from"] == from && record["seat"] == seat);
                turns.retain(|turn| chosen.is_some_and(|record| record["move"] == turn.name));
                assert_eq!(turns.len(), 1, "the legal moves that the strategy gives seat {seat} in {from}");
            }
            for turn in turns {
                edges.push(json!({ "seat": seat, "from": from, "move": turn.name, "to": turn.to.to_string() }));
                let next = State { position: turn.to, seat: seating.next(state.seat) };
                if seen.insert(next.clone()) {
                    waiting.push(next);
                }
            }
        }
        expect_in_any_order(&records, &edges);
    }

    /// The manual leaves open which layer a position is in, so only the totals are compared.
    fn layers(&self) {
        let records = self.ask("graph --what layers");
        let total = |field| records.iter().map(|record| integer(record, field)).sum::<usize>();
        let positions = self.reachable();
        let moves: usize = positions.iter().map(|position| self.case.game.single_moves(position)).sum();
        assert_eq!(total("positions"), positions.len(), "the positions of all layers");
        assert_eq!(total("moves"), moves, "the moves of all layers");
    }
}

/// The model, from the case's start.
impl Trial<'_> {
    fn reachable(&self) -> Vec<Pieces> {
        self.case.game.positions(&self.case.start.position)
    }

    fn histogram(&self) -> Histogram {
        self.case.game.lengths(&self.case.start.position, |_| true)
    }

    fn forced_wins(&self, side: Side) -> Values<Vec<bool>> {
        self.case.game.forced_wins(&self.case.start.position, &self.case.seating, side)
    }
}

/// A = 1, or 0 for nobody.
fn winner_number(winner: Option<Side>) -> u32 {
    winner.map_or(0, |letter| u32::from(letter) - u32::from('A') + 1)
}

fn all_games(histogram: &Histogram) -> u128 {
    histogram.values().map(|bin| bin.games).sum()
}

/// The probability of each length.
type Distribution = BTreeMap<usize, f64>;

fn probabilities(histogram: &Histogram, measure: Measure) -> Distribution {
    let games = all_games(histogram) as f64;
    let mut probabilities = Distribution::new();
    for (&length, bin) in histogram {
        let probability = match measure {
            Measure::Games => bin.games as f64 / games,
            Measure::Random => bin.chance,
        };
        probabilities.insert(length, probability);
    }
    probabilities
}

fn only(mut records: Vec<Value>) -> Value {
    assert_eq!(records.len(), 1, "the number of records");
    records.remove(0)
}

fn list<'a>(record: &'a Value, field: &str) -> &'a [Value] {
    record[field].as_array().unwrap_or_else(|| panic!("no list {field} in {record}"))
}

/// A number, or a count that is written as a string.
fn integer(record: &Value, field: &str) -> usize {
    crate::plain(&record[field]).parse().unwrap_or_else(|_| panic!("no integer {field} in {record}"))
}

#[track_caller]
fn expect(record: &Value, field: &str, expected: impl Into<Value>) {
    assert_eq!(record.get(field), Some(&expected.into()), "{field} in {record}");
}

#[track_caller]
fn expect_near(found: &Value, expected: f64, name: &str) {
    let allowed = TOLERANCE * expected.abs().max(1.0);
    let is_near = found.as_f64().is_some_and(|found| (found - expected).abs() <= allowed);
    assert!(is_near, "{name} is {found}, and should be {expected}");
}

fn expect_extremes(record: &Value, histogram: &Histogram) {
    expect(record, "shortest", histogram.keys().min().copied());
    expect(record, "longest", histogram.keys().max().copied());
}

fn expect_moments(record: &Value, probabilities: &Distribution) {
    let moment = |about: f64, power: i32| -> f64 {
        probabilities.iter().map(|(&length, probability)| probability * (length as f64 - about).powi(power)).sum()
    };
    let mean = moment(0.0, 1);
    let variance = moment(mean, 2);
    expect_near(&record["mean"], mean, "mean");
    expect_near(&record["variance"], variance, "variance");
    if probabilities.len() == 1 {
        expect(record, "skewness", Value::Null);
        expect(record, "excess_kurtosis", Value::Null);
    } else {
        expect_near(&record["skewness"], moment(mean, 3) / variance.powf(1.5), "skewness");
        expect_near(&record["excess_kurtosis"], moment(mean, 4) / variance.powi(2) - 3.0, "excess_kurtosis");
    }
}

/// Compares the fields that the `expected` objects have. These all differ, and have the same fields.
#[track_caller]
fn expect_in_any_order(found: &[Value], expected: &[Value]) {
    assert_eq!(found.len(), expected.len(), "the number of moves listed");
    let Some(first) = expected.first() else { return };
    let fields = first.as_object().unwrap();
    let row = |item: &Value| Vec::from_iter(fields.keys().map(|field| item[field].to_string()));
    let rows: BTreeSet<_> = found.iter().map(row).collect();
    for item in expected {
        assert!(rows.contains(&row(item)), "{item} is not listed");
    }
}
