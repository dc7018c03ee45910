//! Games that users bring: the text of a rule file, checked once for every n. `docs/rule-files.md` gives the format.

use std::collections::HashSet;

use serde::Deserialize;
use toml::Spanned;

use super::move_pattern::Pattern;
use super::move_vector::{truncated, value};
use super::{MAX_TOTAL, MoveVector, cycle};
use crate::error::refuse;
use crate::text::is_deceptive;
use crate::{Error, Result};

/// The largest rule file that is read.
pub const MAX_RULE_FILE_BYTES: usize = 64 << 10;
const MAX_TERMS: usize = 64;
const MAX_PATTERNS: usize = 128;
/// Cycles are sought among this many moves on the smallest terms; each n checks its own monovariant again.
const CYCLE_MOVES: usize = 256;
const VERSION: i64 = 1;

#[derive(Debug)]
pub struct RuleFile {
    pub text: String,
    pub name: String,
    terms: Vec<u64>,
    /// The recurrence goes on beyond `terms`, to this term.
    next_term: Option<u64>,
    moves: Vec<MoveVector>,
}

/// Two files are the same game however they are laid out, and in whatever order they list the moves.
impl PartialEq for RuleFile {
    fn eq(&self, other: &Self) -> bool {
        self.terms == other.terms && HashSet::<&MoveVector>::from_iter(&self.moves) == HashSet::from_iter(&other.moves)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(rename = "version")]
    _version: Option<i64>,
    name: Option<String>,
    terms: Spanned<Vec<i64>>,
    recurrence: Option<Spanned<Vec<i64>>>,
    #[serde(default)]
    lossy: bool,
    moves: Spanned<Vec<Spanned<String>>>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<i64>>,
}

impl RuleFile {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_RULE_FILE_BYTES {
            refuse!("a rule file may be at most {} KiB", MAX_RULE_FILE_BYTES >> 10);
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line = |offset: usize| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let at = |offset: usize, cause: &str| Error::Request(format!("line {}: {cause}", line(offset)));
        let syntax = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let code = text.lines().nth(line(offset) - 1).and_then(|line| line.split('#').next()).unwrap_or_default();
            match code.chars().find(|&character| is_deceptive(character) && character != '\t') {
                Some(character) => at(offset, &format!("{}; the line has '{character}'", error.message())),
                None => at(offset, error.message()),
            }
        };

        // The version comes first, so that a newer file is not blamed for its newer keys.
        let versioned: Versioned = toml::from_str(&text).map_err(syntax)?;
        if let Some(version) = versioned.version.filter(|version| *version.get_ref() != VERSION) {
            let cause =
                format!("this is a version {} rule file; this program reads version {VERSION}", version.get_ref());
            return Err(at(version.span().start, &cause));
        }
        let fields: Fields = toml::from_str(&text).map_err(syntax)?;
        let name = fields.name.unwrap_or("unnamed".into());
        if name.is_empty() || name.len() > 200 || name.contains(char::is_control) {
            return Err(at(text.find("name").unwrap_or(0), "the name must be one line of 1 to 200 bytes"));
        }
        let mut terms = given_terms(fields.terms.get_ref()).map_err(|cause| at(fields.terms.span().start, &cause))?;
        let mut next_term = None;
        if let Some(recurrence) = &fields.recurrence {
            next_term =
                extend(&mut terms, recurrence.get_ref()).map_err(|cause| at(recurrence.span().start, &cause))?;
        }
        if !(1..=MAX_PATTERNS).contains(&fields.moves.get_ref().len()) {
            return Err(at(fields.moves.span().start, &format!("there must be from 1 to {MAX_PATTERNS} moves")));
        }

        let mut found: Vec<(MoveVector, usize)> = Vec::new();
        for written in fields.moves.get_ref() {
            let offset = written.span().start;
            let instances = instances(written.get_ref(), &terms, fields.lossy)
                .map_err(|cause| at(offset, &format!("move \"{}\": {cause}", written.get_ref())))?;
            found.extend(instances.into_iter().map(|m| (m, offset)));
        }
        found.sort_by_key(|(m, _)| (0..terms.len()).rfind(|&i| m.take[i] + m.give[i] > 0));
        let (moves, offsets): (Vec<MoveVector>, Vec<usize>) = found.into_iter().unzip();
        if let Some(cycle) = cycle::find(&moves[..moves.len().min(CYCLE_MOVES)], terms.len()) {
            let name = |&m: &usize| format!("{} (line {})", moves[m].name(&terms), line(offsets[m]));
            let names: Vec<String> = cycle.iter().map(name).collect();
            refuse!("these rules can cycle, so they have no monovariant; these moves cancel out: {}", names.join(", "));
        }
        Ok(Self { text, name, terms, next_term, moves })
    }

    pub fn known_terms(&self) -> Vec<u64> {
        self.terms.iter().copied().take_while(|&term| term <= MAX_TOTAL).collect()
    }

    pub fn terms(&self, n: u64) -> Result<Vec<u64>> {
        if let Some(next) = self.next_term.filter(|&next| next <= n) {
            refuse!(
                "these rules have more than {MAX_TERMS} terms up to n = {n}; the largest n they allow is {}",
                next - 1
            );
        }
        Ok(self.terms.iter().copied().take_while(|&term| term <= n).collect())
    }

    /// The distinct moves that a total of `n` can pay for, on its `terms`.
    pub fn moves(&self, terms: &[u64], n: u64) -> Vec<MoveVector> {
        let affordable = self.moves.iter().filter(|m| value(&self.terms, &m.take) <= u128::from(n));
        truncated(affordable.cloned().collect(), terms.len())
    }
}

fn given_terms(given: &[i64]) -> Result<Vec<u64>, String> {
    if given.first() != Some(&1) || given.len() > MAX_TERMS {
        return Err(format!("the terms must start with 1, and at most {MAX_TERMS} may be listed"));
    }
    match given.windows(2).find(|pair| pair[1] <= pair[0]) {
        Some(pair) => Err(format!("the terms must increase, but {} follows {}", pair[1], pair[0])),
        None => Ok(given.iter().map(|&term| term as u64).collect()),
    }
}

/// Continues `terms` as far as they are kept, and returns the first that is not, if it fits 63 bits.
fn extend(terms: &mut Vec<u64>, recurrence: &[i64]) -> Result<Option<u64>, String> {
    if !(1..=terms.len()).contains(&recurrence.len()) || recurrence.iter().any(|a| a.unsigned_abs() > MAX_TOTAL) {
        return Err(format!(
            "the recurrence needs from 1 coefficient to one for each listed term, each up to {MAX_TOTAL}"
        ));
    }
    loop {
        let next: i128 = recurrence.iter().zip(terms.iter().rev()).map(|(&a, &s)| i128::from(a) * i128::from(s)).sum();
        let last = terms[terms.len() - 1];
        if next <= i128::from(last) {
            return Err(format!("the terms must increase, but the recurrence gives {next} after {last}"));
        }
        match i64::try_from(next) {
            Ok(next) if terms.len() < MAX_TERMS => terms.push(next as u64),
            next => return Ok(next.ok().map(|next| next as u64)),
        }
    }
}

fn instances(written: &str, terms: &[u64], lossy: bool) -> Result<Vec<MoveVector>, String> {
    let pattern = Pattern::parse(written)?;
    if let Some(index) = pattern.first_indices().find(|&index| index > terms.len() as i64) {
        return Err(format!("bad index: it reaches S[{index}], and the last term is S[{}]", terms.len()));
    }
    let check = |m: MoveVector| {
        let (taken, given) = (value(terms, &m.take), value(terms, &m.give));
        if given == taken || (given < taken && lossy) {
            return Ok(m);
        }
        let remedy = if given < taken { "; if the loss is meant, add 'lossy = true'" } else { "" };
        Err(format!("{} takes a total of {taken} and gives {given}{remedy}", m.name(terms)))
    };
    pattern.instances(terms.len()).map(check).collect()
}
