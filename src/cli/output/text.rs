//! Words, numbers and columns for people.

use serde_json::Value;
use zeckon::{Game, Request, Seating, Variant};

/// `5192004` as `5,192,004`.
pub fn grouped(digits: &str) -> String {
    let with_comma = |(index, digit): (usize, char)| {
        (index > 0 && (digits.len() - index).is_multiple_of(3)).then_some(',').into_iter().chain([digit])
    };
    digits.chars().enumerate().flat_map(with_comma).collect()
}

/// Three significant figures, with a metric prefix from a thousand up.
pub fn rounded(number: f64) -> String {
    let power = (number.max(1.0).log10() / 3.0).min(5.0) as usize;
    let number = number / 1000f64.powi(power as i32);
    let decimals = (2.0 - number.max(1e-4).log10().floor()).max(0.0) as usize;
    format!("{number:.decimals$}{}", ["", " k", " M", " G", " T", " P"][power])
}

/// A field of a record.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::String(text) if !text.bytes().all(|byte| byte.is_ascii_digit()) => text.clone(),
        Value::String(digits) if digits.len() > 30 => {
            format!("about {}.{}e{}", &digits[..1], &digits[1..7], digits.len() - 1)
        }
        Value::String(digits) => grouped(digits),
        Value::Number(number) => {
            number.as_f64().filter(|_| number.is_f64()).map_or(number.to_string(), |number| format!("{number:.6}"))
        }
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join("  "),
        Value::Object(_) => value.to_string(),
    }
}

/// `Fibonacci game, reversed, seats AAB`.
pub fn describe(game: &Game, seating: &Seating) -> String {
    let mut words = match game.parameters() {
        Some((1, 1)) => "Fibonacci game".into(),
        Some((1, 2)) => "Tribonacci game".into(),
        Some(_) => format!("({game})-nacci game"),
        None => format!("Rules \"{game}\""),
    };
    words.extend((game.variant() != Variant::Standard).then(|| format!(", {}", game.variant())));
    words.extend(game.is_misere().then_some(", misère"));
    words.extend((*seating != Seating::default()).then(|| format!(", seats {seating}")));
    words
}

/// The game with its start.
pub fn title(request: &Request) -> String {
    let n = request.start.total();
    let mut words = format!("{}, n = {n}", describe(&request.game, &request.seating));
    words.extend(
        request.game.start(n).is_ok_and(|usual| usual != request.start).then(|| format!(", from {}", request.start)),
    );
    words.extend((request.to_move != 1).then(|| format!(", seat {} to move", request.to_move)));
    words
}

/// `player 2`, `alliance A` or `nobody`.
pub fn side_name(seating: &Seating, side: Option<u8>) -> String {
    let Some(side) = side else { return "nobody".into() };
    let letter = char::from(b'@' + side);
    match (1..).zip(seating.seats()).filter(|(_, seat)| **seat == side).collect::<Vec<(u8, _)>>()[..] {
        [(seat, _)] if seat == side => format!("player {seat}"),
        [(seat, _)] => format!("player {seat} ({letter})"),
        _ => format!("alliance {letter}"),
    }
}

/// A Grundy value belongs to the position, and says who wins only between two players.
pub fn grundy_label(seating: &Seating) -> &'static str {
    if seating.seats().len() == 2 { "Grundy value" } else { "Grundy value (two-player game)" }
}

/// Indented lines of a label and a value.
pub fn pairs<'a>(lines: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let lines: Vec<_> = lines.into_iter().collect();
    let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    lines.iter().map(|(label, value)| format!("  {label:width$}  {value}\n")).collect()
}

/// Right-aligned columns for rows that are written as they come, so each has a width fixed in advance.
pub struct Columns {
    columns: Vec<(String, usize)>,
    heading: Option<String>,
}

impl Columns {
    /// `heading` goes above the first row; it may be empty.
    pub fn new<'a>(heading: String, columns: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        Self {
            columns: columns.into_iter().map(|(name, width)| (name.to_owned(), width.max(name.len()))).collect(),
            heading: Some(heading),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) -> String {
        let line = |cells: &mut dyn Iterator<Item = String>| {
            cells.zip(&self.columns).map(|(cell, (_, width))| format!("{cell:>width$}")).collect::<Vec<_>>().join("  ")
                + "\n"
        };
        let heading = self.heading.take().map(|heading| if heading.is_empty() { heading } else { heading + "\n" });
        let above =
            heading.map(|heading| heading + &line(&mut self.columns.iter().map(|(name, _)| name.replace('_', " "))));
        above.unwrap_or_default() + &line(&mut cells.into_iter())
    }

    /// The row of the fields that the columns are named after.
    pub fn fields(&mut self, record: &super::Record) -> String {
        let show = |name: &String| match &record[name] {
            Value::Number(seconds) if name == "seconds" => format!("{:.3}", seconds.as_f64().unwrap_or(0.0)),
            value => cell(value),
        };
        let cells: Vec<String> = self.columns.iter().map(|(name, _)| show(name)).collect();
        self.row(cells)
    }
}
