//! Groups on their way into or out of a kernel, in the stored layout. They travel many at a time, since each trip to
//! a GPU costs a wait.

use crate::sweep::layout::{Board, Group};

#[derive(Clone, Copy)]
struct Enclosed {
    group: Group,
    words: usize,
}

#[derive(Default)]
pub struct Parcel {
    contents: Vec<Enclosed>,
    words: Vec<u32>,
}

impl Parcel {
    /// Makes this a parcel of `groups`, with all words 0.
    pub fn reset(&mut self, board: &Board, groups: impl IntoIterator<Item = Group>) {
        self.contents = groups.into_iter().map(|group| Enclosed { group, words: board.words(group) }).collect();
        let words = self.contents.iter().map(|enclosed| enclosed.words).sum();
        self.words.clear();
        self.words.reserve_exact(words);
        self.words.resize(words, 0);
    }

    pub fn is_empty(&self) -> bool {
        self.contents.is_empty()
    }

    pub fn groups(&self) -> impl Iterator<Item = (Group, &[u32])> {
        let mut rest = &self.words[..];
        self.contents
            .iter()
            .map(move |&Enclosed { group, words }| (group, rest.split_off(..words).expect("the words add up")))
    }

    pub fn groups_mut(&mut self) -> impl Iterator<Item = (Group, &mut [u32])> {
        let mut rest = &mut self.words[..];
        self.contents
            .iter()
            .map(move |&Enclosed { group, words }| (group, rest.split_off_mut(..words).expect("the words add up")))
    }
}

/// Cuts `items` into slices whose sizes add up to at most `limit`, but for single items that are larger.
pub fn portions<T>(items: &[T], limit: usize, size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut portions = Vec::new();
    let mut first = 0;
    let mut total = 0;
    for (index, item) in items.iter().enumerate() {
        if index > first && total + size(item) > limit {
            portions.push(&items[first..index]);
            first = index;
            total = 0;
        }
        total += size(item);
    }
    if first < items.len() {
        portions.push(&items[first..]);
    }
    portions
}
