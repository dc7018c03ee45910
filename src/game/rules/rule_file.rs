//! Games that users bring: the text of a rule file, checked once for every n. `docs/rule-files.md` gives the format.
//!
//! The file lists terms, perhaps with a recurrence that continues them, and patterns of moves. Each pattern is spelled
//! out on all the terms. The game at one total then keeps the terms and the moves that the total can pay for.

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::carries::carries;
use super::general::{GeneralRules, Unlisted};
use super::monovariant;
use super::move_pattern::MovePattern;
use super::move_vector::{MoveVector, truncated, value};
use crate::error::{Error, Result, refuse};
use crate::game::notation::MAX_TOTAL;
use crate::text::is_deceptive;

/// The largest rule file that is read.
pub const MAX_RULE_FILE_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 200;
const MAX_TERMS: usize = 64;
const MAX_PATTERNS: usize = 128;
/// Cycles are sought among this many moves on the smallest terms; each n checks its own monovariant again.
const CYCLE_MOVES: usize = 256;
/// A file means the same whichever version it states, or if it states none.
const LATEST_VERSION: i64 = 2;

#[derive(Debug)]
pub struct RuleFile {
    pub text: String,
    pub name: String,
    terms: Vec<u64>,
    /// The recurrence goes on beyond `terms`, to this term.
    next_term: Option<u64>,
    /// In the order of the largest term that each takes or gives.
    moves: Vec<MoveVector>,
    /// The moves beyond those.
    unlisted: Unlisted,
}

/// Two files are the same game however they are laid out, and in whatever order they list the moves.
impl PartialEq for RuleFile {
    fn eq(&self, other: &Self) -> bool {
        let own_moves: HashSet<&MoveVector> = self.moves.iter().collect();
        self.terms == other.terms && own_moves == other.moves.iter().collect()
    }
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_RULE_FILE_BYTES {
        refuse!("a rule file may be at most {} KiB", MAX_RULE_FILE_BYTES >> 10);
    }
    Ok(())
}

impl RuleFile {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        check_size(bytes.len())?;
        // The byte-order mark decides, so that Notepad's UTF-16 reads like UTF-8.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            refuse!("this is not UTF-8 text; save it as UTF-8");
        }
        Self::parse(&text)
    }

    pub fn parse(text: &str) -> Result<Self> {
        check_size(text.len())?;
        let text = RuleText::new(text);
        // The version comes first, so that a later version is not blamed for its keys.
        text.check_version()?;
        let keys: RuleKeys = text.read()?;
        let name = text.name(&keys)?;
        let mut terms = listed_terms(keys.terms.get_ref()).map_err(|cause| text.fault_in(&keys.terms, &cause))?;
        let mut next_term = None;
        if let Some(recurrence) = &keys.recurrence {
            next_term = extend(&mut terms, recurrence.get_ref()).map_err(|cause| text.fault_in(recurrence, &cause))?;
        }
        let (written, unlisted) = text.moves(&keys, &terms, next_term)?;
        check_for_cycle(&written, &terms)?;
        let moves = written.into_iter().map(|written| written.vector).collect();
        Ok(Self { text: text.0, name, terms, next_term, moves, unlisted })
    }

    /// The terms up to `n`, or a refusal if they are more than the file keeps.
    pub fn terms(&self, n: u64) -> Result<Vec<u64>> {
        if let Some(next) = self.next_term
            && next <= n
        {
            let largest = next - 1;
            refuse!(
                "these rules have more than {MAX_TERMS} terms up to n = {n}; the largest n they allow is {largest}"
            );
        }
        Ok(self.terms_up_to(n))
    }

    pub fn terms_up_to(&self, n: u64) -> Vec<u64> {
        self.terms.iter().copied().take_while(|&term| term <= n).collect()
    }

    pub fn general_rules(&self) -> GeneralRules {
        let Self { terms, moves, unlisted, .. } = self;
        GeneralRules {
            terms: terms.clone(),
            one: 0,
            moves: moves.clone(),
            unlisted: *unlisted,
            accelerated: false,
            has_black_hole: false,
        }
    }

    pub fn has_lossy_split(&self) -> bool {
        self.moves.iter().any(|played| played.is_split_on(&self.terms) != played.is_split())
    }

    /// The distinct moves that a total of `n` can pay for, on its `terms`.
    pub fn moves(&self, terms: &[u64], n: u64) -> Vec<MoveVector> {
        let affordable = self.moves.iter().filter(|played| value(&self.terms, &played.take) <= u128::from(n));
        truncated(affordable.cloned().collect(), terms.len())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleKeys {
    /// It has been checked already.
    #[serde(rename = "version")]
    _version: Option<i64>,
    name: Option<Spanned<String>>,
    terms: Spanned<Vec<i64>>,
    recurrence: Option<Spanned<Vec<i64>>>,
    /// Whether a move may give less than it takes.
    #[serde(default)]
    lossy: bool,
    /// Whether the carries of the terms are moves too.
    carries: Option<Spanned<bool>>,
    moves: Option<Spanned<Vec<Spanned<String>>>>,
}

#[derive(Deserialize)]
struct VersionKey {
    version: Option<Spanned<i64>>,
}

/// An instance of the pattern on `line`, or a carry that is asked for there.
struct WrittenMove {
    vector: MoveVector,
    line: usize,
}

/// The text of a rule file, with plain line ends. Its errors name the line at fault.
struct RuleText(String);

impl RuleText {
    fn new(text: &str) -> Self {
        Self(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// The line, from 1, of the byte at `offset`.
    fn line(&self, offset: usize) -> usize {
        1 + self.0.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn fault_at(&self, offset: usize, cause: &str) -> Error {
        Error::Request(format!("line {}: {cause}", self.line(offset)))
    }

    fn fault_in<T>(&self, value: &Spanned<T>, cause: &str) -> Error {
        self.fault_at(value.span().start, cause)
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.0).map_err(|error| self.syntax_fault(&error))
    }

    /// The parser's complaint, and any character on its line that is not what it seems.
    fn syntax_fault(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let line = self.0.lines().nth(self.line(offset) - 1).unwrap_or_default();
        let before_comment = line.split('#').next().unwrap_or_default();
        match before_comment.chars().find(|&character| is_deceptive(character) && character != '\t') {
            Some(character) => self.fault_at(offset, &format!("{}; the line has '{character}'", error.message())),
            None => self.fault_at(offset, error.message()),
        }
    }

    fn check_version(&self) -> Result<()> {
        let key: VersionKey = self.read()?;
        if let Some(version) = key.version
            && !(1..=LATEST_VERSION).contains(version.get_ref())
        {
            let found = version.get_ref();
            let cause =
                format!("this is a version {found} rule file; this program reads versions 1 to {LATEST_VERSION}");
            return Err(self.fault_in(&version, &cause));
        }
        Ok(())
    }

    fn name(&self, keys: &RuleKeys) -> Result<String> {
        let Some(given) = &keys.name else { return Ok("unnamed".into()) };
        let name = given.get_ref();
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) || name.contains(char::is_control) {
            let cause =
                format!("the name must be 1 to {MAX_NAME_BYTES} bytes, with no line break or other control character");
            return Err(self.fault_in(given, &cause));
        }
        Ok(name.clone())
    }

    /// The carries and every instance of every pattern, in the order of the largest term that each takes or gives;
    /// and what is known of those beyond `terms`.
    fn moves(&self, keys: &RuleKeys, terms: &[u64], next_term: Option<u64>) -> Result<(Vec<WrittenMove>, Unlisted)> {
        let mut moves = Vec::new();
        let mut unlisted = Unlisted::NONE;
        let terms_go_on = keys.recurrence.is_some();
        let carries_key = keys.carries.as_ref().filter(|key| *key.get_ref());
        let patterns = keys.moves.as_ref().map_or(&[][..], |moves| moves.get_ref());
        if patterns.len() > MAX_PATTERNS || (patterns.is_empty() && carries_key.is_none()) {
            let offset = keys.moves.as_ref().map_or(0, |moves| moves.span().start);
            let cause = format!("there must be from 1 to {MAX_PATTERNS} moves, or else 'carries = true'");
            return Err(self.fault_at(offset, &cause));
        }
        for written in patterns {
            let fault = |cause: String| self.fault_in(written, &format!("move \"{}\": {cause}", written.get_ref()));
            let line = self.line(written.span().start);
            let pattern = MovePattern::parse(written.get_ref()).map_err(fault)?;
            let instances = pattern.instances(terms.len()).map_err(fault)?;
            if terms_go_on {
                unlisted = unlisted.and(pattern.unlisted(&instances, terms, keys.terms.get_ref().len()));
            }
            for vector in instances {
                keys.check_value(&vector, terms).map_err(fault)?;
                moves.push(WrittenMove { vector, line });
            }
        }
        if let Some(key) = carries_key {
            let line = self.line(key.span().start);
            moves.extend(carries(terms, MAX_TOTAL).map(|vector| WrittenMove { vector, line }));
            if terms_go_on || terms[terms.len() - 1] > MAX_TOTAL / 2 {
                let limit = next_term.map_or(MAX_TOTAL, |next| MAX_TOTAL.min(next - 1));
                unlisted = unlisted.and(Unlisted::carries_beyond(terms, limit));
            }
        }
        if keys.recurrence.as_ref().is_some_and(|key| !increases_for_ever(key.get_ref())) && unlisted != Unlisted::NONE
        {
            // Later terms may be small again, so that play meets infinitely many positions, and a carry takes anything.
            unlisted.rises_from = None;
            unlisted.takes_from = if carries_key.is_some() { 0 } else { unlisted.takes_from };
        }
        moves.sort_by_key(|written| written.vector.top_term());
        Ok((moves, unlisted))
    }
}

impl RuleKeys {
    /// No move may gain value, and one may lose it only if the file says so.
    fn check_value(&self, played: &MoveVector, terms: &[u64]) -> Result<(), String> {
        let taken = value(terms, &played.take);
        let given = value(terms, &played.give);
        if given == taken || (given < taken && self.lossy) {
            return Ok(());
        }
        let remedy = if given < taken { "; if the loss is meant, add 'lossy = true'" } else { "" };
        Err(format!("{} takes a total of {taken} and gives {given}{remedy}", played.name(terms)))
    }
}

fn listed_terms(listed: &[i64]) -> Result<Vec<u64>, String> {
    if listed.first() != Some(&1) || listed.len() > MAX_TERMS {
        return Err(format!("the terms must start with 1, and at most {MAX_TERMS} may be listed"));
    }
    if let Some(pair) = listed.windows(2).find(|pair| pair[1] <= pair[0]) {
        return Err(format!("the terms must increase, but {} follows {}", pair[1], pair[0]));
    }
    Ok(listed.iter().map(|&term| term as u64).collect())
}

/// Continues `terms` as far as they are kept, and returns the first that is not, if it fits 63 bits.
fn extend(terms: &mut Vec<u64>, recurrence: &[i64]) -> Result<Option<u64>, String> {
    let has_large_coefficient = recurrence.iter().any(|coefficient| coefficient.unsigned_abs() > MAX_TOTAL);
    if !(1..=terms.len()).contains(&recurrence.len()) || has_large_coefficient {
        return Err(format!(
            "the recurrence needs from 1 coefficient to one for each listed term, each up to {MAX_TOTAL}"
        ));
    }
    loop {
        let summands = recurrence.iter().zip(terms.iter().rev());
        let next: i128 = summands.map(|(&coefficient, &term)| i128::from(coefficient) * i128::from(term)).sum();
        let last = terms[terms.len() - 1];
        if next <= i128::from(last) {
            return Err(format!("the terms must increase, but the recurrence gives {next} after {last}"));
        }
        if next > i128::from(i64::MAX) {
            return Ok(None);
        }
        if terms.len() == MAX_TERMS {
            return Ok(Some(next as u64));
        }
        terms.push(next as u64);
    }
}

/// Whether terms that `recurrence` has once increased are known to increase for ever.
///
/// Their differences obey it too, and so stay positive if no coefficient is negative. Or else let P(j) be the sum of the
/// first j coefficients, of which there are L. The next term less the last is the sum of P(j) - 1 times the j-th last
/// difference, for j < L, and of P(L) - 1 times the L-th last term. So it is also enough that no P(j) is below 1.
fn increases_for_ever(recurrence: &[i64]) -> bool {
    recurrence.iter().all(|&coefficient| coefficient >= 0)
        || (1..=recurrence.len()).all(|count| recurrence[..count].iter().sum::<i64>() >= 1)
}

fn check_for_cycle(written: &[WrittenMove], terms: &[u64]) -> Result<()> {
    let smallest: Vec<MoveVector> = written.iter().take(CYCLE_MOVES).map(|written| written.vector.clone()).collect();
    let Some(cycle) = monovariant::find_cycle(&smallest, terms.len()) else { return Ok(()) };
    let name = |&index: &usize| format!("{} (line {})", smallest[index].name(terms), written[index].line);
    let names: Vec<String> = cycle.iter().map(name).collect();
    refuse!("these rules can cycle, so they have no monovariant; these moves cancel out: {}", names.join(", "))
}
