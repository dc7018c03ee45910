//! One move of a rule file, such as `2 S[i] -> S[i-2] + S[i+1] for i >= 3`. It stands for a move at each i.
//!
//! ```text
//! pattern = sum "->" sum [ [","] "for" range ]
//! sum     = "" | "0" | "nothing" | summand { "+" summand }
//! summand = [ count ["*"] ] "S[" ( number | "i" | "i+" number | "i-" number ) "]"
//! range   = "i" ( ">=" | ">" | "=" | "==" | "<=" | "<" ) number
//!         | number ( "<=" | "<" ) "i" [ ( "<=" | "<" ) number ]
//! ```
//!
//! An error says what is wrong, for the caller to place. It quotes nothing, as the text is respelled here.

use std::ops::RangeInclusive;

use super::move_vector::MoveVector;
use super::position::MAX_TOTAL;

/// Signs as they are typeset, and as the grammar has them.
const RESPELLINGS: [(&str, &str); 6] = [("→", "->"), ("∧", "+"), ("≥", ">="), ("≤", "<="), ("−", "-"), ("–", "-")];

#[derive(Clone, Debug, PartialEq)]
pub struct MovePattern {
    take: Vec<Summand>,
    give: Vec<Summand>,
    /// The values of i. A pattern without i has just one.
    range: RangeInclusive<i64>,
}

/// So many pieces of one term, such as `2 S[i-1]`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Summand {
    count: u32,
    subscript: Subscript,
}

/// The number of a term, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Subscript {
    Fixed(i64),
    IPlus(i64),
}

impl Subscript {
    fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix('i') {
            None => Some(Self::Fixed(number(text)?)),
            Some("") => Some(Self::IPlus(0)),
            Some(offset) if offset.starts_with(['+', '-']) => Some(Self::IPlus(number(offset)?)),
            Some(_) => None,
        }
    }

    fn at(self, i: i64) -> i64 {
        match self {
            Self::Fixed(number) => number,
            Self::IPlus(offset) => i + offset,
        }
    }
}

impl MovePattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let plain = respelled(text)?;
        let (body, range) = match plain.split_once("for") {
            Some((body, condition)) => (body.trim_end_matches(','), Some(parse_range(condition)?)),
            None => (plain.as_str(), None),
        };
        let has_range = range.is_some();
        let (take, give) = body.split_once("->").ok_or("there is no '->' between what it takes and gives")?;
        let pattern =
            Self { take: parse_sum(take, "takes")?, give: parse_sum(give, "gives")?, range: range.unwrap_or(0..=0) };
        if pattern.take.is_empty() {
            return Err("it takes nothing".into());
        }
        let uses_i = pattern.subscripts().any(|subscript| matches!(subscript, Subscript::IPlus(_)));
        if uses_i && !has_range {
            return Err("it uses i without a range; add one such as 'for i >= 2'".into());
        }
        if has_range && !uses_i {
            return Err("it has a range but does not use i".into());
        }
        match pattern.first_indices().min() {
            Some(index) if index < 1 => Err(format!("bad index: it reaches S[{index}], and terms start at S[1]")),
            _ => Ok(pattern),
        }
    }

    fn subscripts(&self) -> impl Iterator<Item = Subscript> {
        self.take.iter().chain(&self.give).map(|summand| summand.subscript)
    }

    /// The term numbers in its first instance.
    pub fn first_indices(&self) -> impl Iterator<Item = i64> {
        self.subscripts().map(|subscript| subscript.at(*self.range.start()))
    }

    /// Its instances that stay within the first `term_count` terms.
    pub fn instances(&self, term_count: usize) -> impl Iterator<Item = MoveVector> {
        self.range.clone().map_while(move |i| {
            let take = counts(&self.take, i, term_count)?;
            let give = counts(&self.give, i, term_count)?;
            Some(MoveVector { take, give })
        })
    }
}

/// The count of each term in `sum` at `i`, unless it reaches beyond `term_count` terms.
fn counts(sum: &[Summand], i: i64, term_count: usize) -> Option<Vec<u32>> {
    let mut counts = vec![0; term_count];
    for summand in sum {
        let term = summand.subscript.at(i) as usize - 1;
        *counts.get_mut(term)? += summand.count;
    }
    Some(counts)
}

/// `text` in lower case, in plain signs and without spaces.
fn respelled(text: &str) -> Result<String, String> {
    let mut plain = text.to_lowercase();
    for (typed, meant) in RESPELLINGS {
        plain = plain.replace(typed, meant);
    }
    let words: Vec<&str> = plain.split_whitespace().collect();
    let is_digit = |character: char| character.is_ascii_digit();
    if words.windows(2).any(|pair| pair[0].ends_with(is_digit) && pair[1].starts_with(is_digit)) {
        return Err("two numbers stand side by side".into());
    }
    Ok(words.concat())
}

fn number(text: &str) -> Option<i64> {
    let number: i64 = text.parse().ok()?;
    (number.unsigned_abs() <= MAX_TOTAL).then_some(number)
}

/// `verb` says, for messages, whether the move takes or gives this sum.
fn parse_sum(mut text: &str, verb: &str) -> Result<Vec<Summand>, String> {
    let malformed = || format!("what it {verb} is not a sum of terms such as 2 S[i] + S[i-1]");
    let mut sum = Vec::new();
    if ["", "0", "nothing"].contains(&text) {
        return Ok(sum);
    }
    let mut room = MAX_TOTAL as i64;
    loop {
        let (count, rest) = text.split_once("s[").ok_or_else(malformed)?;
        let (subscript, rest) = rest.split_once(']').ok_or_else(malformed)?;
        let count = if count.is_empty() { 1 } else { count.trim_end_matches('*').parse().map_err(|_| malformed())? };
        if !(1..=room).contains(&count) {
            return Err(format!("a side must have from 1 to {MAX_TOTAL} pieces"));
        }
        room -= count;
        let Some(subscript) = Subscript::parse(subscript) else {
            return Err(format!("bad index in what it {verb}; write S[3], S[i], S[i+1] or S[i-2]"));
        };
        sum.push(Summand { count: count as u32, subscript });
        if rest.is_empty() {
            return Ok(sum);
        }
        text = rest.strip_prefix('+').ok_or_else(malformed)?;
    }
}

fn parse_range(text: &str) -> Result<RangeInclusive<i64>, String> {
    match bounds(text) {
        None => Err("what follows 'for' is not a range; end it in 'for i >= 2' or 'for 2 <= i <= 5'".into()),
        Some(range) if range.is_empty() => Err("its range is empty".into()),
        Some(range) => Ok(range),
    }
}

fn bounds(text: &str) -> Option<RangeInclusive<i64>> {
    let (before, after) = text.split_once('i')?;
    let bound = after.trim_start_matches(['<', '=', '>']);
    let relation = &after[..after.len() - bound.len()];
    let has_lower_bound = !before.is_empty();
    let low = if has_lower_bound { lower_bound(before)? } else { 1 };
    Some(match relation {
        "<=" => low..=number(bound)?,
        "<" => low..=number(bound)? - 1,
        "" if has_lower_bound && bound.is_empty() => low..=i64::MAX,
        _ if has_lower_bound => return None,
        ">=" => number(bound)?..=i64::MAX,
        ">" => number(bound)? + 1..=i64::MAX,
        "=" | "==" => number(bound)?..=number(bound)?,
        _ => return None,
    })
}

/// The least i that `2<=` or `1<` allows.
fn lower_bound(text: &str) -> Option<i64> {
    match text.split_once('<')? {
        (bound, "=") => number(bound),
        (bound, "") => Some(number(bound)? + 1),
        _ => None,
    }
}
