//! What a command has to write. It is declared before any search, so that a wrong format or column is refused at once,
//! and so that a CSV without rows still has its header.

use serde_json::{Value, json};
use zeckon::records::{Record, question};
use zeckon::{Game, Request, Result};

use crate::cli::errors::refusal;

#[derive(Default)]
pub struct Offering {
    /// A record with every field in its place, whatever their values. A list of objects has one.
    pub(super) blank: Record,
    /// The field that holds a list of objects, if there is one.
    pub(super) list: Option<&'static str>,
    /// The fields of a table for a paper.
    pub(super) main_fields: Vec<String>,
    /// If there is a record for each n: the fields that a b-file may show.
    pub(super) integers: Option<Vec<&'static str>>,
    pub(super) is_of_edges: bool,
    pub(super) has_picture: bool,
}

fn nulls(names: &[impl AsRef<str>]) -> impl Iterator<Item = (String, Value)> {
    names.iter().map(|name| (name.as_ref().to_owned(), Value::Null))
}

impl Offering {
    /// Records that start with their question. A table for a paper shows the parts of that which are not the usual.
    pub fn about(request: &Request) -> Self {
        let blank = question(request);
        let usual = question(&Request::from_position(Game::fibonacci(), request.start.clone()));
        let mut main_fields: Vec<String> = blank.keys().filter(|&name| blank[name] != usual[name]).cloned().collect();
        if request.game.start(request.start.total()).ok().as_ref() != Some(&request.start) {
            main_fields.push("start".into());
        }
        Self { blank, main_fields, ..Self::default() }
    }

    /// Records that start with a question which is not yet known.
    pub fn about_some_game() -> Self {
        Self::about(&Request::new(Game::fibonacci(), 1).expect("that is a game"))
    }

    /// Adds fields.
    pub fn with(mut self, names: &[impl AsRef<str>]) -> Self {
        self.blank.extend(nulls(names));
        self
    }

    /// Makes a field a list of so many numbers.
    pub fn with_numbers(mut self, name: &str, len: usize) -> Self {
        self.blank.insert(name.into(), json!(vec![Value::Null; len]));
        self
    }

    /// Adds a last field: a list of objects, each with these `fields`.
    pub fn with_list(mut self, name: &'static str, fields: &[&str]) -> Self {
        self.blank.insert(name.into(), json!([Record::from_iter(nulls(fields))]));
        Self { list: Some(name), ..self }
    }

    /// Adds to the fields of a table for a paper those of `names` that it has.
    pub fn showing(mut self, names: &[impl AsRef<str>]) -> Self {
        for name in names.iter().map(|name| name.as_ref().to_owned()) {
            if self.field_names().contains(&name) && !self.main_fields.contains(&name) {
                self.main_fields.push(name);
            }
        }
        self
    }

    pub fn with_b_file_of(self, integers: &[&'static str]) -> Self {
        Self { integers: Some(integers.to_vec()), ..self }
    }

    /// Its records are the edges of a graph, and can be written as DOT.
    pub fn of_edges(self) -> Self {
        Self { is_of_edges: true, ..self }
    }

    pub fn with_picture(self) -> Self {
        Self { has_picture: true, ..self }
    }

    /// The fields of the objects in its list.
    pub(super) fn item_fields(&self) -> Vec<String> {
        let item = self.list.and_then(|list| self.blank[list][0].as_object());
        item.map_or(Vec::new(), |item| item.keys().cloned().collect())
    }

    fn field_names(&self) -> Vec<String> {
        self.blank.keys().cloned().chain(self.item_fields()).collect()
    }

    /// The fields that `--columns` names.
    pub(super) fn columns_named(&self, typed: &[String]) -> Result<Vec<String>> {
        let known = self.field_names();
        let mut columns = Vec::new();
        for text in typed {
            let name = text.trim().to_lowercase().replace([' ', '-'], "_");
            if !known.contains(&name) {
                return refusal(format!("this request has no field '{text}'; its fields are {}", known.join(", ")));
            }
            if columns.contains(&name) {
                return refusal(format!("--columns names {name} twice"));
            }
            columns.push(name);
        }
        Ok(columns)
    }
}
