//! A selection's conditions as linear forms in the counts, and a walk over the partitions of n that meet them.
//!
//! A count, the layer and the number of pieces are all linear in the counts, so each condition tests one *form*
//! f = f0 + Σ a(t) s(t). Among the partitions of n the ones are what the other counts leave, and f is
//!
//! ```text
//! f(n ones) + Σ over t > 1 of b(t) s(t),    b(t) = a(t) - a(1) S(t).
//! ```
//!
//! The walk fixes the counts from the largest term down. Say that those above t are fixed, that they bring the form to
//! g, and that they leave the value r. With c pieces of term t, the smaller terms share r - c S(t). Each unit of that
//! adds at least the *slope* m, the least b(u) / S(u) among them (for the ones it is 0). So in the end
//!
//! ```text
//! f ≥ g + c b(t) + m (r - c S(t)),
//! ```
//!
//! which is linear in c. If f must be at most 0, only a range of c is worth trying. A lower bound on f is an upper
//! bound on -f. Remainders and `!=` bound nothing, and are tested as soon as the last count that they depend on is
//! fixed.

pub mod conditions;

use std::ops::RangeInclusive;

use num_integer::Integer;

use self::conditions::{Condition, PositionKind, Quantity, Relation, Selection};
use super::rules::Rules;
use crate::error::Result;

/// `constant + Σ coefficients[t] · counts[t]`.
#[derive(Clone)]
struct LinearForm {
    constant: i128,
    coefficients: Vec<i128>,
}

impl LinearForm {
    fn of(quantity: Quantity, rules: &Rules) -> Self {
        let coefficient = |term: usize| match quantity {
            Quantity::Count(counted) => (term == counted).into(),
            Quantity::Layer => -i128::from(rules.weights[term]),
            Quantity::Pieces => 1,
            Quantity::Total => rules.terms[term].into(),
            Quantity::Constant(_) => 0,
        };
        let constant = match quantity {
            Quantity::Layer => rules.level(&vec![0; rules.terms.len()]),
            Quantity::Constant(number) => number.into(),
            _ => 0,
        };
        Self { constant, coefficients: (0..rules.terms.len()).map(coefficient).collect() }
    }

    fn minus(&self, other: &Self) -> Self {
        let coefficients = self.coefficients.iter().zip(&other.coefficients).map(|(own, other)| own - other).collect();
        Self { constant: self.constant - other.constant, coefficients }
    }

    /// The form that is the same on the partitions of n, and does not depend on the ones.
    fn without_ones(&self, rules: &Rules) -> Self {
        let of_a_one = self.coefficients[0];
        let by_term = self.coefficients.iter().zip(&rules.terms);
        Self {
            constant: self.constant + of_a_one * i128::from(rules.n),
            coefficients: by_term.map(|(own, &term)| own - of_a_one * i128::from(term)).collect(),
        }
    }

    fn at(&self, counts: &[u32]) -> i128 {
        let products =
            self.coefficients.iter().zip(counts).map(|(coefficient, &count)| coefficient * i128::from(count));
        self.constant + products.sum::<i128>()
    }
}

/// A condition without `..`, in one game.
struct FormTest {
    left: LinearForm,
    right: LinearForm,
    condition: Condition,
}

impl FormTest {
    fn holds(&self, counts: &[u32]) -> bool {
        let mut left = self.left.at(counts);
        if let Some(modulus) = self.condition.modulus {
            left = left.rem_euclid(modulus.get().into());
        }
        self.condition.relation.holds(left, self.right.at(counts))
    }

    /// Forms that are at most 0 wherever it holds.
    fn ceilings(&self) -> Vec<LinearForm> {
        if self.condition.modulus.is_some() {
            return Vec::new();
        }
        let excess = self.left.minus(&self.right);
        let shortfall = self.right.minus(&self.left);
        let strictly = |form: LinearForm| LinearForm { constant: form.constant + 1, ..form };
        match self.condition.relation {
            Relation::Equal => vec![excess, shortfall],
            Relation::Unequal => Vec::new(),
            Relation::Below => vec![strictly(excess)],
            Relation::AtMost => vec![excess],
            Relation::Above => vec![strictly(shortfall)],
            Relation::AtLeast => vec![shortfall],
        }
    }

    /// Among the partitions of n, the smallest term above the ones on whose count it depends.
    fn last_term(&self, rules: &Rules) -> Option<usize> {
        let difference = self.left.minus(&self.right).without_ones(rules);
        difference.coefficients.iter().position(|&coefficient| coefficient != 0)
    }
}

/// The fraction b(u) / S(u).
#[derive(Clone, Copy)]
struct Slope {
    rise: i128,
    run: i128,
}

/// A form that must be at most 0, and does not depend on the ones.
struct Ceiling {
    form: LinearForm,
    /// By term, the least slope among the smaller ones.
    slopes: Vec<Slope>,
}

impl Ceiling {
    fn new(form: LinearForm, terms: &[u64]) -> Self {
        let mut slopes = Vec::new();
        let mut least = Slope { rise: 0, run: 1 };
        for (&rise, &term) in form.coefficients.iter().zip(terms) {
            slopes.push(least);
            let run = i128::from(term);
            if rise * least.run < least.rise * run {
                least = Slope { rise, run };
            }
        }
        Self { form, slopes }
    }

    /// The part of a `range` of counts of `term` that the ceiling leaves open. Up to that term, `counts` has only ones.
    fn narrow(&self, range: RangeInclusive<i128>, term: usize, size: u64, counts: &[u32]) -> RangeInclusive<i128> {
        let Slope { rise, run } = self.slopes[term];
        // The bound on f, times `run`, is `at_none + per_piece · c`.
        let at_none = run * self.form.at(counts) + rise * i128::from(counts[0]);
        let per_piece = run * self.form.coefficients[term] - rise * i128::from(size);
        let (least, most) = range.into_inner();
        match per_piece.signum() {
            1 => least..=most.min(Integer::div_floor(&-at_none, &per_piece)),
            -1 => least.max(Integer::div_ceil(&at_none, &-per_piece))..=most,
            _ if at_none > 0 => least..=least - 1,
            _ => least..=most,
        }
    }
}

/// What a walk comes upon.
pub enum Sifted<'c> {
    /// A partition that meets the conditions. If it comes straight after another, it has the next rank.
    Kept(&'c [u32]),
    /// Any other step. It shows that time passes.
    Passed,
}

/// All that a selection says of the counts of a position, in one game.
pub struct Sieve<'a> {
    rules: &'a Rules,
    tests: Vec<FormTest>,
    wants_ends: bool,
    ceilings: Vec<Ceiling>,
    /// By term, the indices of the tests that its count decides. Those that no count does are at 0.
    decided_by: Vec<Vec<usize>>,
}

impl<'a> Sieve<'a> {
    pub fn new(selection: &Selection, rules: &'a Rules) -> Result<Self> {
        let mut sieve = Self {
            rules,
            tests: Vec::new(),
            wants_ends: selection.only == Some(PositionKind::Terminal),
            ceilings: Vec::new(),
            decided_by: vec![Vec::new(); rules.terms.len()],
        };
        for (index, condition) in selection.conditions_in(rules)?.into_iter().enumerate() {
            let left = LinearForm::of(condition.left, rules);
            let right = LinearForm::of(condition.right, rules);
            let test = FormTest { left, right, condition };
            if rules.is_complete() {
                let ceiling = |form: LinearForm| Ceiling::new(form.without_ones(rules), &rules.terms);
                sieve.ceilings.extend(test.ceilings().into_iter().map(ceiling));
                sieve.decided_by[test.last_term(rules).unwrap_or(0)].push(index);
            }
            sieve.tests.push(test);
        }
        Ok(sieve)
    }

    pub fn keeps_all(&self) -> bool {
        self.tests.is_empty() && !self.wants_ends
    }

    /// The plain test of one position, of any game.
    pub fn keeps(&self, counts: &[u32]) -> bool {
        self.tests.iter().all(|test| test.holds(counts)) && self.is_of_the_kind(counts)
    }

    fn is_of_the_kind(&self, counts: &[u32]) -> bool {
        !self.wants_ends || self.rules.turn_count(counts) == 0
    }

    /// Shows `visit` the partitions of n that it keeps, in the order of their ranks. The game must be complete.
    pub fn walk<E>(&self, mut visit: impl FnMut(Sifted) -> Result<(), E>) -> Result<(), E> {
        let mut counts = self.rules.ones();
        if self.passes_at(0, &counts) {
            self.walk_from(counts.len() - 1, &mut counts, &mut visit)?;
        }
        Ok(())
    }

    fn passes_at(&self, term: usize, counts: &[u32]) -> bool {
        self.decided_by[term].iter().all(|&test| self.tests[test].holds(counts))
    }

    /// Tries each count of `term` and of the smaller terms. Up to `term`, `counts` has only ones, before and after.
    fn walk_from<E>(
        &self,
        term: usize,
        counts: &mut [u32],
        visit: &mut impl FnMut(Sifted) -> Result<(), E>,
    ) -> Result<(), E> {
        if term == 0 {
            return visit(if self.is_of_the_kind(counts) { Sifted::Kept(counts) } else { Sifted::Passed });
        }
        let size = self.rules.terms[term];
        let left = counts[0];
        let mut range = 0..=i128::from(u64::from(left) / size);
        for ceiling in &self.ceilings {
            range = ceiling.narrow(range, term, size, counts);
        }
        for count in range {
            counts[term] = count as u32;
            counts[0] = left - (count as u64 * size) as u32;
            if self.passes_at(term, counts) {
                self.walk_from(term - 1, counts, visit)?;
            } else {
                visit(Sifted::Passed)?;
            }
        }
        counts[term] = 0;
        counts[0] = left;
        visit(Sifted::Passed)
    }
}
