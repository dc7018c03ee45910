//! The numbering of the lists of each value.

/// For every value up to some n, whose lists must be fewer than 2^64.
pub struct ListRanks<'a> {
    terms: &'a [u64],
    /// By value and term: the lists that end in a smaller term. One more entry has all lists.
    before: Vec<Vec<usize>>,
}

impl<'a> ListRanks<'a> {
    pub fn new(terms: &'a [u64], n: usize) -> Self {
        // The empty list ends in no term.
        let mut ranks = Self { terms, before: vec![vec![1]] };
        for value in 1..=n {
            let mut before = vec![0];
            for last in ranks.last_pieces(value) {
                before.push(before[last] + ranks.lists(value - ranks.term(last)));
            }
            ranks.before.push(before);
        }
        ranks
    }

    pub fn term(&self, index: usize) -> usize {
        self.terms[index] as usize
    }

    /// The indices of the terms that a list of this `value` can end in.
    pub fn last_pieces(&self, value: usize) -> std::ops::Range<usize> {
        0..self.terms.partition_point(|&term| term as usize <= value)
    }

    /// How many lists have this `value`.
    pub fn lists(&self, value: usize) -> usize {
        *self.before[value].last().expect("every value has its total")
    }

    /// The rank of the first list of this `value` that has the `ending`, whose pieces are indices of terms.
    pub fn first_with(&self, value: usize, ending: &[u32]) -> usize {
        let mut rank = 0;
        let mut left = value;
        for &piece in ending.iter().rev() {
            rank += self.before[left][piece as usize];
            left -= self.term(piece as usize);
        }
        rank
    }

    /// The lists of this `value`, in the order of their ranks.
    pub fn all(&self, value: usize) -> Vec<Vec<u32>> {
        let mut lists = if value == 0 { vec![Vec::new()] } else { Vec::new() };
        for last in self.last_pieces(value) {
            for mut list in self.all(value - self.term(last)) {
                list.push(last as u32);
                lists.push(list);
            }
        }
        lists
    }
}
