//! One move of a rule file, such as `2 S[i] -> S[i-2] + S[i+1] for i >= 3`.

use std::ops::RangeInclusive;

use super::{MAX_TOTAL, MoveVector};

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    take: Vec<Pieces>,
    give: Vec<Pieces>,
    range: RangeInclusive<i64>,
}

/// `count` of the term numbered `offset`, or i + `offset` if `relative`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Pieces {
    count: u32,
    relative: bool,
    offset: i64,
}

impl Pieces {
    fn index(self, i: i64) -> i64 {
        self.offset + if self.relative { i } else { 0 }
    }
}

impl Pattern {
    /// The error says what is wrong, for the caller to place. It quotes nothing, as the text is respelled here.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut plain = text.to_lowercase();
        for (typed, meant) in [("→", "->"), ("∧", "+"), ("≥", ">="), ("≤", "<="), ("−", "-"), ("–", "-")] {
            plain = plain.replace(typed, meant);
        }
        let words: Vec<&str> = plain.split_whitespace().collect();
        let digit = |c: char| c.is_ascii_digit();
        if words.windows(2).any(|pair| pair[0].ends_with(digit) && pair[1].starts_with(digit)) {
            return Err("two numbers stand side by side".into());
        }
        let plain = words.concat();
        let (body, range) = match plain.split_once("for") {
            Some((body, condition)) => (body.trim_end_matches(','), Some(parse_range(condition)?)),
            None => (plain.as_str(), None),
        };
        let (take, give) = body.split_once("->").ok_or("there is no '->' between what it takes and gives")?;
        let pattern = Self {
            take: parse_side(take, "takes")?,
            give: parse_side(give, "gives")?,
            range: range.clone().unwrap_or(0..=0),
        };
        if pattern.take.is_empty() {
            return Err("it takes nothing".into());
        }
        match (pattern.pieces().any(|pieces| pieces.relative), range) {
            (true, None) => return Err("it uses i without a range; add one such as 'for i >= 2'".into()),
            (false, Some(_)) => return Err("it has a range but does not use i".into()),
            _ => {}
        }
        match pattern.first_indices().min() {
            Some(index) if index < 1 => Err(format!("bad index: it reaches S[{index}], and terms start at S[1]")),
            _ => Ok(pattern),
        }
    }

    fn pieces(&self) -> impl Iterator<Item = Pieces> {
        self.take.iter().chain(&self.give).copied()
    }

    /// The term numbers in its first instance.
    pub fn first_indices(&self) -> impl Iterator<Item = i64> {
        self.pieces().map(|pieces| pieces.index(*self.range.start()))
    }

    /// Its instances that stay within the first `len` terms.
    pub fn instances(&self, len: usize) -> impl Iterator<Item = MoveVector> {
        let counts = move |side: &[Pieces], i: i64| {
            let mut counts = vec![0u32; len];
            for pieces in side {
                let count = counts.get_mut(pieces.index(i) as usize - 1)?;
                *count += pieces.count;
            }
            Some(counts)
        };
        self.range
            .clone()
            .map_while(move |i| Some(MoveVector { take: counts(&self.take, i)?, give: counts(&self.give, i)? }))
    }
}

fn number(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| number.unsigned_abs() <= MAX_TOTAL)
}

fn parse_side(mut text: &str, verb: &str) -> Result<Vec<Pieces>, String> {
    let mut side: Vec<Pieces> = Vec::new();
    if ["", "0", "nothing"].contains(&text) {
        return Ok(side);
    }
    loop {
        let malformed = || format!("what it {verb} is not a sum of terms such as 2 S[i] + S[i-1]");
        let (count, rest) = text.split_once("s[").ok_or_else(malformed)?;
        let (index, rest) = rest.split_once(']').ok_or_else(malformed)?;
        let count = if count.is_empty() { 1 } else { count.trim_end_matches('*').parse().map_err(|_| malformed())? };
        let before: i64 = side.iter().map(|pieces| i64::from(pieces.count)).sum();
        if !(1..=MAX_TOTAL as i64 - before).contains(&count) {
            return Err(format!("a side must have from 1 to {MAX_TOTAL} pieces"));
        }
        let offset = match index.strip_prefix('i') {
            Some("") => Some(0),
            Some(offset) if offset.starts_with(['+', '-']) => number(offset),
            _ => number(index),
        };
        let offset = offset.ok_or(format!("bad index in what it {verb}; write S[3], S[i], S[i+1] or S[i-2]"))?;
        side.push(Pieces { count: count as u32, relative: index.starts_with('i'), offset });
        if rest.is_empty() {
            return Ok(side);
        }
        text = rest.strip_prefix('+').ok_or_else(malformed)?;
    }
}

fn parse_range(text: &str) -> Result<RangeInclusive<i64>, String> {
    let malformed = || "what follows 'for' is not a range; end it in 'for i >= 2' or 'for 2 <= i <= 5'".to_owned();
    let number = |text| number(text).ok_or_else(malformed);
    let (before, after) = text.split_once('i').ok_or_else(malformed)?;
    let (mut low, mut high) = (1, i64::MAX);
    if !before.is_empty() {
        let (bound, strict) =
            before.split_once('<').filter(|(_, rest)| ["", "="].contains(rest)).ok_or_else(malformed)?;
        low = number(bound)? + i64::from(strict.is_empty());
    }
    let (relation, bound) = after.split_at(after.find(|c| !"<=>".contains(c)).unwrap_or(after.len()));
    match (before.is_empty(), relation) {
        (false, "") if bound.is_empty() => {}
        (true, ">=") => low = number(bound)?,
        (true, ">") => low = number(bound)? + 1,
        (true, "=" | "==") => (low, high) = (number(bound)?, number(bound)?),
        (_, "<=") => high = number(bound)?,
        (_, "<") => high = number(bound)? - 1,
        _ => return Err(malformed()),
    }
    if low > high { Err("its range is empty".into()) } else { Ok(low..=high) }
}
