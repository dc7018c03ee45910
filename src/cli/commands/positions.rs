//! The `positions` command: the positions of a solved game as rows of counts, and the conditions that pick some.

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use zeckon::{Entry, Request, Result};

use crate::cli::args::solved::SolvedGameArgs;
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::output::options::{Offering, OutputArgs};
use crate::cli::record::{Record, question};
use crate::cli::text::layout::{TextColumn, TextTable};
use crate::cli::text::words::title;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PositionKind {
    /// The side to move cannot force a win
    Losing,
    /// It can
    Winning,
}

/// List positions as rows of counts with their values, to hunt for patterns
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon positions 20 --only losing
  zeckon positions 60 --only losing --where 's1<=3,s4=0' --format csv")]
pub struct PositionsCommand {
    /// Keep one kind of position
    #[arg(long)]
    only: Option<PositionKind>,

    /// Conditions on the counts s1, s2, ..., with =, !=, <, <=, > or >=, such as 's1<=3,s4=0'
    #[arg(long = "where", value_name = "CONDITIONS", value_delimiter = ',', value_parser = CountCondition::parse)]
    conditions: Vec<CountCondition>,

    #[command(flatten)]
    solved: SolvedGameArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl PositionsCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let mut inquiry = self.solved.whole_inquiry()?;
        self.solved.note_unused_search(context);
        let terms = inquiry.request.terms()?;
        self.check_conditions(terms.len())?;
        let solver = self.solved.solver(context)?;
        let mut sink = self.output.check(Offering::Records)?.open(context)?;
        let table = inquiry.take_table(&solver)?;

        let mut row = PositionRow::new(&inquiry.request, &terms);
        let outcome = solver.visit_positions(&table, inquiry.request.to_move, |entry| {
            if !self.keeps(&entry) {
                return Ok(());
            }
            row.fill(&entry);
            sink.push(&row.record, || row.table.row_of(&row.record))
        });
        sink.close(outcome)
    }

    fn check_conditions(&self, terms: usize) -> Result<()> {
        for CountCondition { term, .. } in &self.conditions {
            if *term > terms {
                return refusal(format!("there is no s{term}: this game has the counts s1 to s{terms}"));
            }
        }
        Ok(())
    }

    /// The counts come first, since the value costs more to look up.
    fn keeps(&self, entry: &Entry) -> bool {
        if !self.conditions.iter().all(|condition| condition.holds(entry.counts())) {
            return false;
        }
        match self.only {
            Some(PositionKind::Losing) => !entry.mover_wins(),
            Some(PositionKind::Winning) => entry.mover_wins(),
            None => true,
        }
    }
}

/// One record that is filled anew for each position, since there may be billions.
struct PositionRow {
    record: Record,
    /// The first fields, which stay the same.
    question_fields: usize,
    table: TextTable,
}

impl PositionRow {
    fn new(request: &Request, terms: &[u64]) -> Self {
        let mut names: Vec<String> = (1..=terms.len()).map(|i| format!("s{i}")).collect();
        let legend: Vec<String> = names.iter().zip(terms).map(|(name, term)| format!("{name}: {term}")).collect();
        names.extend(["layer", "mover_wins"].map(String::from));

        let digits_of_n = request.start.total().to_string().len();
        let columns = names.iter().map(|name| TextColumn::wide(name, digits_of_n)).collect();
        let table = TextTable::new(format!("{}; counts of {}", title(request), legend.join(", ")), columns);

        let mut record = question(request);
        let question_fields = record.len();
        record.extend(names.into_iter().map(|name| (name, Value::Null)));
        Self { record, question_fields, table }
    }

    fn fill(&mut self, entry: &Entry) {
        let counts = entry.counts().iter().map(|&count| json!(count));
        let values = counts.chain([json!(entry.layer()), json!(entry.mover_wins())]);
        for (field, value) in self.record.values_mut().skip(self.question_fields).zip(values) {
            *field = value;
        }
    }
}

/// Such as `s1<=3`.
#[derive(Clone)]
struct CountCondition {
    /// From 1.
    term: usize,
    relation: Relation,
    bound: u32,
}

#[derive(Clone, Copy)]
enum Relation {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
}

impl Relation {
    fn of_sign(sign: &str) -> Option<Self> {
        Some(match sign {
            "=" => Self::Equal,
            "!=" | "≠" => Self::Unequal,
            "<" => Self::Below,
            "<=" | "≤" => Self::AtMost,
            ">" => Self::Above,
            ">=" | "≥" => Self::AtLeast,
            _ => return None,
        })
    }
}

impl CountCondition {
    fn parse(text: &str) -> Result<Self, String> {
        let plain = text.to_lowercase().replace(' ', "").replace("==", "=");
        Self::parse_plain(&plain).ok_or(format!("'{text}' is not a condition; write one such as s1<=3 or s4=0"))
    }

    fn parse_plain(plain: &str) -> Option<Self> {
        let is_of_a_number = |character: char| character.is_ascii_digit() || character == '+';
        let rest = plain.strip_prefix('s')?;
        let (term, rest) = rest.split_at(rest.find(|character| !is_of_a_number(character))?);
        let (sign, bound) = rest.split_at(rest.find(is_of_a_number)?);
        let term: std::num::NonZeroUsize = term.parse().ok()?;
        Some(Self { term: term.get(), relation: Relation::of_sign(sign)?, bound: bound.parse().ok()? })
    }

    fn holds(&self, counts: &[u32]) -> bool {
        let count = counts[self.term - 1];
        match self.relation {
            Relation::Equal => count == self.bound,
            Relation::Unequal => count != self.bound,
            Relation::Below => count < self.bound,
            Relation::AtMost => count <= self.bound,
            Relation::Above => count > self.bound,
            Relation::AtLeast => count >= self.bound,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sign_keeps_its_counts() {
        let spellings: [(&[&str], &[u32]); 6] = [
            (&["s2=1", "S2 == 1"], &[1]),
            (&["s2!=1", "s2≠1"], &[0, 2]),
            (&["s2<1"], &[0]),
            (&["s2<=1", "s2 ≤ 1"], &[0, 1]),
            (&["s2>1"], &[2]),
            (&["s2>=1", "s2≥1"], &[1, 2]),
        ];
        for (texts, expected) in spellings {
            for text in texts {
                let condition = CountCondition::parse(text).unwrap();
                let kept: Vec<u32> = (0..3).filter(|&count| condition.holds(&[9, count])).collect();
                assert_eq!(kept, expected, "{text}");
            }
        }
        for text in ["", "s0=1", "s1", "s1=", "s=1", "t1=1", "s1=<1", "s1=-1", "s1=1=1"] {
            assert!(CountCondition::parse(text).is_err(), "{text}");
        }
    }
}
